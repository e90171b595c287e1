// A shuffle names lanes that are waiting at a barrier.
#include "../program.cuh"

__global__ void spread(int* x) {
  int value = x[threadIdx.x];
#ifdef FIXED
  const unsigned lanes = 0xFFFF;
#else
  const unsigned lanes = 0xFFFFFFFF;
#endif
  if (threadIdx.x < 16) value = __shfl_sync(lanes, value, 0);  // expect: deadlock
  __syncthreads();
  x[threadIdx.x] = value;
}

int main() { spread<<<1, 32>>>(filled<int>(32)); }
