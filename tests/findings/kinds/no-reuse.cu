// Every thread fetches the whole of its window from global memory.
#include "../program.cuh"

__global__ void window_sums(const float* in, float* out) {
  const float* window = in + blockIdx.x * 128;
#ifdef FIXED
  __shared__ float tile[128 + 64];
  for (int i = threadIdx.x; i < 128 + 64; i += 128) tile[i] = window[i];
  __syncthreads();
  window = tile;
#endif
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += window[threadIdx.x + i];  // expect: no-reuse
  out[thread_in_grid()] = sum;
}

int main() { window_sums<<<32, 128>>>(filled<float>(4096 + 64), unwritten<float>(4096)); }
