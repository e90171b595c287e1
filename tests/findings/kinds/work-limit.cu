// A grid-stride loop takes its stride from the wrong variable, which is 0.
#include "../program.cuh"

__global__ void halve(float* x, int count) {
#ifdef FIXED
  const int step = gridDim.x * blockDim.x;
#else
  const int step = blockIdx.x * blockDim.x;
#endif
  for (int i = threadIdx.x; i < count; i += step) x[i] /= 2;  // expect: work-limit
}

int main() { halve<<<1, 32>>>(filled<float>(64), 64); }
