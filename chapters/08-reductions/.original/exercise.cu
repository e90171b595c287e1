// Chapter 8: Reductions.    Check your work with: make check-chapter8
//
// This dot product is right, but every element queues for the same address. Add up more before each
// atomicAdd. Do the TODOs in order: each leaves a working kernel.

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

static_assert(kThreads % kWarp == 0, "a block must be a whole number of warps");

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

__global__ void dot_kernel(const float* x, const float* y, float* result, int n) {
  // The index is unsigned, because its last step may pass the largest int.
  for (unsigned i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    // TODO 1: add up this thread's products in a register, and make one atomicAdd after the loop.
    atomicAdd(result, x[i] * y[i]);
  }
  // TODO 2: add up a warp's sums with __shfl_down_sync, and make one atomicAdd a warp.
  // TODO 3: add up the warps' sums through shared memory, and make one atomicAdd a block.
}

void dot(const float* x, const float* y, float* result, int n) {
  cudaMemsetAsync(result, 0, sizeof(float));  // the kernel only adds to it
  const int blocks = std::min(ceil_div(n, kThreads), kMostBlocks);
  dot_kernel<<<blocks, kThreads>>>(x, y, result, n);
}
