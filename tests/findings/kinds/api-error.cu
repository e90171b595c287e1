// An allocation is sized in elements, and the call that then fails goes unchecked.
#include "../program.cuh"

int main() {
  float* x = nullptr;
#ifdef FIXED
  cudaMalloc(&x, 100 * sizeof(float));
#else
  cudaMalloc(&x, 100);
#endif
  cudaMemset(x, 0, 100 * sizeof(float));  // expect: api-error
}
