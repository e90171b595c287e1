// Tiles of 128 x 128 on wmma, with k in parts. Rows past the edge are copies of the last row, so
// with a thin a every block asks for that one row again and again.
// setting: BLOCKS=132
// setting: BLOCKS=264

#include <mma.h>

#include <algorithm>

#include "scratch.cuh"
#include "tensor_cores.cuh"

namespace wmma = nvcuda::wmma;

constexpr int kTile = 128;
constexpr int kDepth = 64;
constexpr int kPitch = kDepth + 8;
constexpr int kStages = 3;
constexpr int kThreads = 256;

struct alignas(128) Stage {
  Bf16 a[kTile][kPitch];
  Bf16 bt[kTile][kPitch];
};

__host__ __device__ int ceil_div(int count, int step) { return (count - 1) / step + 1; }

__device__ void copy_rows(Bf16 (&to)[kTile][kPitch], const Bf16* matrix, int rows, int k, int top,
                          int start, int end) {
  const int x = threadIdx.x % 8 * 8;
#pragma unroll
  for (int down = 0; down < kTile; down += kThreads / 8) {
    const int y = down + threadIdx.x / 8;
    copy_async(&to[y][x], matrix + min(top + y, rows - 1) * k + start + x, start + x < end);
  }
}

// `partial` has whole tiles: it is gridDim.y * kTile rows by gridDim.x * kTile for each part.
__global__ void __launch_bounds__(kThreads, 2)
    gemm_kernel(const Bf16* a, const Bf16* bt, float* partial, int m, int n, int k, int depth) {
  extern __shared__ Stage stages[];
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  const int begin = blockIdx.z * depth, end = min(k, begin + depth);
  const int y = threadIdx.x / 32 / 4 * 64, x = threadIdx.x / 32 % 4 * 32;
  const auto copy = [&](int slice) {
    copy_rows(stages[slice % kStages].a, a, m, k, top, begin + slice * kDepth, end);
    copy_rows(stages[slice % kStages].bt, bt, n, k, left, begin + slice * kDepth, end);
    commit_copies();
  };
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4][2];
#pragma unroll
  for (int i = 0; i < 8; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0);
  for (int slice = 0; slice < kStages - 1; ++slice) copy(slice);
  for (int slice = 0; slice < ceil_div(end - begin, kDepth); ++slice) {
    wait_for_copies<kStages - 2>();
    __syncthreads();
    copy(slice + kStages - 1);
    const Stage& stage = stages[slice % kStages];
#pragma unroll
    for (int step = 0; step < kDepth; step += 16) {
      wmma::fragment<wmma::matrix_b, 16, 16, 16, Bf16, wmma::col_major> right[2];
#pragma unroll
      for (int j = 0; j < 2; ++j)
        wmma::load_matrix_sync(right[j], &stage.bt[x + 16 * j][step], kPitch);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, Bf16, wmma::row_major> rows;
        wmma::load_matrix_sync(rows, &stage.a[y + 16 * i][step], kPitch);
#pragma unroll
        for (int j = 0; j < 2; ++j) wmma::mma_sync(sums[i][j], rows, right[j], sums[i][j]);
      }
    }
  }
  wait_for_copies<0>();
  const int pitch = gridDim.x * kTile;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int row = top + y + i / 2 * 16;
    float* corner =
        partial + (1LL * blockIdx.z * gridDim.y * kTile + row) * pitch + left + x + i % 2 * 16;
    if (row < m) wmma::store_matrix_sync(corner, sums[i / 2][i % 2], pitch, wmma::mem_row_major);
  }
}

__global__ void add_parts(const float* partial, Bf16* c, int m, int n, dim3 grid) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= m * n) return;
  float sum = 0;
#pragma unroll 4
  for (int part = 0; part < grid.z; ++part)
    sum += partial[(1LL * part * grid.y * kTile + cell / n) * grid.x * kTile + cell % n];
  c[cell] = __float2bfloat16(sum);
}

#ifndef BLOCKS
#define BLOCKS 264
#endif

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n,
               int k) {
  dim3 grid(ceil_div(n, kTile), ceil_div(m, kTile));
  const int wanted = std::max<int>(std::min<int>(BLOCKS / (grid.x * grid.y), k / 512), 1);
  const int depth = ceil_div(ceil_div(k, kDepth), wanted) * kDepth;
  grid.z = ceil_div(k, depth);
  float* partial = scratch(1LL * grid.x * grid.y * grid.z * kTile * kTile);
  cudaFuncSetAttribute(gemm_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       kStages * sizeof(Stage));
  gemm_kernel<<<grid, kThreads, kStages * sizeof(Stage)>>>(a, bt, partial, m, n, k, depth);
  add_parts<<<ceil_div(m * n, 256), 256>>>(partial, c, m, n, grid);
}
