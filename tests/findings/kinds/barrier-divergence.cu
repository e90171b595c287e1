// Each half of the block waits at a barrier of its own.
#include "../program.cuh"

__global__ void hand_down(int* x) {
  __shared__ int upper[32];
  const int i = threadIdx.x;
#ifdef FIXED
  if (i >= 32) upper[i - 32] = x[i];
  __syncthreads();
  if (i < 32) x[i] = upper[i];
#else
  if (i < 32) {
    __syncthreads();  // expect: barrier-divergence
    x[i] = upper[i];
  } else {
    upper[i - 32] = x[i];
    __syncthreads();
  }
#endif
}

int main() { hand_down<<<1, 64>>>(filled<int>(64)); }
