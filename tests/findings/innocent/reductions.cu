// Right and fast reductions, with idle lanes, atomics and data that passes between blocks.
#include <initializer_list>

#include "../program.cuh"

constexpr int kBlocks = 132, kThreads = 256, kCount = kBlocks * kThreads;

// Thread 0 gets the sum. Most lanes of `parts` are loaded unwritten, and never reach it.
__device__ float block_sum(float value) {
  __shared__ float parts[32];
  value = warp_sum(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  return threadIdx.x < 32 ? warp_sum(parts[threadIdx.x], kThreads / 32) : 0;
}

__global__ void with_shuffles(const float* x, float* total) {
  const float sum = block_sum(x[thread_in_grid()]);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void last_block_done(const float* x, float* sums, unsigned* done, float* total) {
  __shared__ bool is_last;
  const float sum = block_sum(x[thread_in_grid()]);
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicAdd(done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  const float all = block_sum(threadIdx.x < gridDim.x ? sums[threadIdx.x] : 0);
  if (threadIdx.x != 0) return;
  *total = all;
  *done = 0;
}

__global__ void with_an_idle_tail(const float* x, float* sums) {
  extern __shared__ float slots[];
  slots[threadIdx.x] = x[thread_in_grid()];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) slots[threadIdx.x] += slots[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = slots[0];
}

__global__ void every_lane_stores(const float* x, float* sums) {
  sums[thread_in_grid() / 32] = __shfl_sync(~0U, warp_sum(x[thread_in_grid()]), 0);
}

__global__ void histogram(const unsigned char* keys, int* counts, unsigned bins) {
  __shared__ int mine[kThreads];
  mine[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&mine[keys[thread_in_grid()] & (bins - 1)], 1);
  __syncthreads();
  if (threadIdx.x < bins) atomicAdd(&counts[threadIdx.x], mine[threadIdx.x]);
}

// The first load races with other blocks' atomics, and the loop makes up for it.
__global__ void largest_by_swapping(const float* x, int* bits) {
  int seen = *bits;
  for (int expected = ~seen; expected != seen;) {
    expected = seen;
    seen =
        atomicCAS(bits, expected, __float_as_int(fmaxf(x[blockIdx.x], __int_as_float(expected))));
  }
}

int main() {
  const float* x = filled<float>(kCount);
  float* sums = unwritten<float>(kCount / 32);
  with_shuffles<<<kBlocks, kThreads>>>(x, zeros<float>(1));
  last_block_done<<<kBlocks, kThreads>>>(x, sums, zeros<unsigned>(1), unwritten<float>(1));
  for (const int threads : {32, 64, kThreads})
    with_an_idle_tail<<<kBlocks, threads, threads * sizeof(float)>>>(x, sums);
  largest_by_swapping<<<8, 1>>>(x, zeros<int>(1));
  every_lane_stores<<<kBlocks, kThreads>>>(x, sums);
  const auto* keys = filled<unsigned char>(kCount, 256);
  for (const unsigned bins : {8, 256})
    histogram<<<kBlocks, kThreads>>>(keys, zeros<int>(bins), bins);
}
