// Chapter 8: Reductions.

#include <algorithm>

#ifndef THREADS  // the sweep sets these, to try one size after another
#define THREADS 256
#endif
#ifndef MOST_BLOCKS
#define MOST_BLOCKS 16384
#endif

constexpr int kWarp = 32;
constexpr int kThreads = THREADS;         // in a block
constexpr int kMostBlocks = MOST_BLOCKS;  // enough to fill a large GPU several times over
constexpr int kBatch = 8;                 // pairs that a thread asks for before it needs the first
constexpr int kStretch = kBatch * kThreads;  // and that a block takes in one step
constexpr unsigned kAllLanes = 0xffffffff;

static_assert(kThreads % kWarp == 0, "a block must be a whole number of warps");

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// Lane 0 gets the sum over its warp. Each round halves the number of lanes that still matter.
__device__ float warp_sum(float value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(kAllLanes, value, distance);
  }
  return value;
}

// Thread 0 gets the sum over its block. Every thread of the block must call this.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[kThreads / kWarp];
  const int lane = threadIdx.x % kWarp;
  const int warp = threadIdx.x / kWarp;

  value = warp_sum(value);
  if (lane == 0) warp_sums[warp] = value;
  __syncthreads();
  if (warp == 0) value = warp_sum(lane < kThreads / kWarp ? warp_sums[lane] : 0.0F);
  return value;
}

__global__ void dot_kernel(const float* x, const float* y, float* result, int n) {
  // The index is unsigned, because its last step may pass the largest int.
  float sum = 0;
  for (unsigned first = blockIdx.x * kStretch; first < n; first += gridDim.x * kStretch) {
#pragma unroll
    for (int step = 0; step < kBatch; ++step) {
      const unsigned i = first + step * kThreads + threadIdx.x;
      if (i < n) sum += x[i] * y[i];
    }
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

void dot(const float* x, const float* y, float* result, int n) {
  cudaMemsetAsync(result, 0, sizeof(float));  // the kernel only adds to it
  const int blocks = std::min(ceil_div(n, kStretch), kMostBlocks);
  dot_kernel<<<blocks, kThreads>>>(x, y, result, n);
}
