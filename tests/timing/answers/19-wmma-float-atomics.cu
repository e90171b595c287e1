// wmma on 16 x 64 tiles with plain loads. The parts meet by float atomics, and are rounded after.

#include <mma.h>

#include <algorithm>

#include "scratch.cuh"
#include "tensor_cores.cuh"

namespace wmma = nvcuda::wmma;

constexpr int BM = 16, BN = 64, BK = 64;
constexpr int LD = BK + 8;
constexpr int THREADS = 128;

__host__ __device__ inline int ceil_div(int a, int b) { return (a - 1) / b + 1; }

template <int ROWS>
__device__ void load_tile(Bf16 (&tile)[ROWS][LD], const Bf16* from, int rows, int k, int top, int t) {
#pragma unroll
  for (int pass = 0; pass < ROWS; pass += 16) {
    const int y = pass + threadIdx.x / 8, x = threadIdx.x % 8 * 8;
    uint4 eight = {};
    if (top + y < rows && t + x < k) eight = *reinterpret_cast<const uint4*>(from + (top + y) * k + t + x);
    *reinterpret_cast<uint4*>(&tile[y][x]) = eight;
  }
}

__global__ void __launch_bounds__(THREADS) gemm_kernel(const Bf16* a, const Bf16* bt, float* sums, int m, int n, int k, int length) {
  __shared__ __align__(32) Bf16 As[BM][LD];
  __shared__ __align__(32) Bf16 Bs[BN][LD];
  __shared__ __align__(32) float Cs[BM][BN];
  const int down = ceil_div(m, BM);
  const int top = blockIdx.x % down * BM, left = blockIdx.x / down * BN;
  const int warp = threadIdx.x / 32;
  const int begin = blockIdx.y * length, end = min(k, begin + length);

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc;
  wmma::fill_fragment(acc, 0.0F);
  for (int t = begin; t < end; t += BK) {
    load_tile(As, a, m, k, top, t);
    load_tile(Bs, bt, n, k, left, t);
    __syncthreads();
#pragma unroll
    for (int p = 0; p < BK; p += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, Bf16, wmma::row_major> fa;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, Bf16, wmma::col_major> fb;
      wmma::load_matrix_sync(fa, &As[0][p], LD);
      wmma::load_matrix_sync(fb, &Bs[warp * 16][p], LD);
      wmma::mma_sync(acc, fa, fb, acc);
    }
    __syncthreads();
  }
  wmma::store_matrix_sync(&Cs[0][warp * 16], acc, BN, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < BM * BN; i += THREADS) {
    const int row = top + i / BN, col = left + i % BN;
    if (row < m && col < n) atomicAdd(&sums[row * n + col], Cs[i / BN][i % BN]);
  }
}

__global__ void round_kernel(const float* sums, Bf16* c, int cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cells) c[i] = __float2bfloat16(sums[i]);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n, int k) {
  const int tiles = ceil_div(m, BM) * ceil_div(n, BN);
  const int length = std::max(4, ceil_div(ceil_div(k, BK), ceil_div(1024, tiles))) * BK;
  float* sums = scratch(m * n);
  cudaMemsetAsync(sums, 0, sizeof(float) * m * n);
  gemm_kernel<<<dim3(tiles, ceil_div(k, length)), THREADS>>>(a, bt, sums, m, n, k, length);
  round_kernel<<<ceil_div(m * n, 256), 256>>>(sums, c, m * n);
}
