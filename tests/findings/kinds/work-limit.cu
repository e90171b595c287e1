// A grid-stride loop takes its stride from the wrong variable, which is 0.
#include "../program.cuh"

__global__ void sum_squares(float* sums, int count) {
#ifdef FIXED
  const int step = gridDim.x * blockDim.x;
#else
  const int step = blockIdx.x * blockDim.x;
#endif
  float sum = 0;
  for (int i = threadIdx.x; i < count; i += step) sum += i * i;  // expect: work-limit
  sums[thread_in_grid()] = sum;
}

int main() { sum_squares<<<1, 32>>>(unwritten<float>(32), 64); }
