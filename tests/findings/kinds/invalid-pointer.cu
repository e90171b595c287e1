// A kernel is given one of the host's own arrays.
#include "../program.cuh"

__global__ void increment(int* x) {
  x[threadIdx.x] += 1;  // expect: invalid-pointer
}

int main() {
#ifdef FIXED
  int* x = zeros<int>(32);
#else
  static int x[32];
#endif
  increment<<<1, 32>>>(x);
}
