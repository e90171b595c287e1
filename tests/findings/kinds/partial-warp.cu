// Blocks of 8 threads leave three quarters of each warp empty.
#include "../program.cuh"

__global__ void triple(float* x) { x[thread_in_grid()] *= 3; }

int main() {
  float* x = filled<float>(8192);
#ifdef FIXED
  triple<<<64, 128>>>(x);
#else
  triple<<<1024, 8>>>(x);  // expect: partial-warp
#endif
}
