// What the small programs under this folder share.
#pragma once

#include <cstddef>

// Memory that both sides can reach, holding scrambled whole numbers from 0 up to `limit`.
template <typename T>
T* filled(std::size_t count, unsigned limit = 100) {
  T* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(T));
  unsigned state = 1;
  for (std::size_t i = 0; i < count; ++i) {
    state = state * 1664525U + 1013904223U;
    values[i] = static_cast<T>((state >> 8) % limit);
  }
  return values;
}

template <typename T>
T* zeros(std::size_t count) {
  return filled<T>(count, 1);
}

template <typename T>
T* unwritten(std::size_t count) {
  T* values = nullptr;
  cudaMalloc(&values, count * sizeof(T));
  return values;
}

__device__ inline int thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Lane 0 gets the sum of the first `lanes` lanes' values.
__device__ inline float warp_sum(float value, int lanes = 32) {
  for (int gap = lanes / 2; gap > 0; gap /= 2) value += __shfl_down_sync(~0U, value, gap);
  return value;
}
