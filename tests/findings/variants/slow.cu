// Slow kinds in shapes other than the plainest.
#include "../program.cuh"

constexpr int kBlocks = 64, kThreads = 256, kCount = kBlocks * kThreads;

__global__ void striped_reduction(const int* x, int* sums) {
  __shared__ int parts[kThreads];
  const unsigned i = threadIdx.x;
  parts[i] = x[thread_in_grid()];
  for (unsigned step = 1; step < kThreads; step *= 2) {
    __syncthreads();
#ifdef FIXED
    if (i < kThreads / 2 / step) parts[i] += parts[i + kThreads / 2 / step];
#else
    if (i % (2 * step) == 0) parts[i] += parts[i + step];  // expect: divergence
#endif
  }
  if (i == 0) sums[blockIdx.x] = parts[0];
}

__global__ void count_rare_values(const int* x, int* count) {
  const bool is_rare = x[thread_in_grid()] < 15;
#ifdef FIXED
  const int in_block = __syncthreads_count(is_rare);
  if (threadIdx.x == 0) atomicAdd(count, in_block);
#else
  if (is_rare) atomicAdd(count, 1);                        // expect: atomic-contention
#endif
}

__global__ void atomics_to_its_own_sum(const int* x, int* sums, int rows) {
  const int col = thread_in_grid();
#ifdef FIXED
  int sum = 0;
  for (int row = 0; row < rows; ++row) sum += x[row * 1024 + col];
  sums[col] = sum;
#else
  for (int row = 0; row < rows; ++row)
    atomicAdd(&sums[col], x[row * 1024 + col]);               // expect: global-accumulate
#endif
}

__global__ void narrow_rows(float* x, int cols) {
  if (threadIdx.x >= cols) return;
  float& mine = x[(blockIdx.x * blockDim.y + threadIdx.y) * cols + threadIdx.x];
  mine = sqrtf(mine) / 3;
}

int main() {
#ifdef FIXED
  narrow_rows<<<16, dim3(4, 64)>>>(filled<float>(4096), 4);
#else
  narrow_rows<<<128, dim3(32, 8)>>>(filled<float>(4096), 4);  // expect: partial-warp
#endif
  const int* x = filled<int>(kCount);
  striped_reduction<<<kBlocks, kThreads>>>(x, unwritten<int>(kBlocks));
  count_rare_values<<<kBlocks, kThreads>>>(x, zeros<int>(1));
  atomics_to_its_own_sum<<<16, 64>>>(x, zeros<int>(1024), kCount / 1024);
}
