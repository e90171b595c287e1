// wmma for both products. The scores, the weights and the running sums all live in shared memory.

#include <mma.h>

#include "attention.cuh"
#include "tensor_cores.cuh"

namespace wmma = nvcuda::wmma;

constexpr int kTile = 64;
constexpr int kPadded = kWidth + 8;

struct Shared {
  Bf16 tile[kTile][kPadded];  // of q, and then of k and v in turn
  float scores[kTile][kTile + 4];
  Bf16 weights[kTile][kTile + 8];
  float sums[kTile][kWidth + 4];
};

using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, Bf16, wmma::row_major>;
using Result = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__device__ void load_tile(Shared& shared, const Bf16* from, int first, int length) {
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kTile; pass += 8) {
    const int y = pass + threadIdx.x / 16, x = threadIdx.x % 16 * 8;
    *reinterpret_cast<uint4*>(&shared.tile[y][x]) = first + y < length ? *reinterpret_cast<const uint4*>(from + (first + y) * kWidth + x) : uint4{};
  }
  __syncthreads();
}

__global__ void __launch_bounds__(128) attention_kernel(const Bf16* q, const Bf16* k, const Bf16* v, Bf16* out, int length) {
  extern __shared__ __align__(128) unsigned char raw[];
  Shared& shared = *reinterpret_cast<Shared*>(raw);
  const int head = blockIdx.y * length * kWidth;
  const int top = blockIdx.x * kTile;
  const int strip = threadIdx.x / 32 * 16;
  const int y = threadIdx.x / 2, side = threadIdx.x % 2;  // two threads look after each row

  load_tile(shared, q + head, top, length);
  Left query[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) wmma::load_matrix_sync(query[i], &shared.tile[strip][16 * i], kPadded);
  for (int x = side; x < kWidth; x += 2) shared.sums[y][x] = 0;

  float largest = -INFINITY, total = 0;
  for (int first = 0; first <= top; first += kTile) {
    load_tile(shared, k + head, first, length);
    for (int j = 0; j < kTile; j += 16) {
      Result scores;
      wmma::fill_fragment(scores, 0.0F);
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, Bf16, wmma::col_major> keys;
        wmma::load_matrix_sync(keys, &shared.tile[j][16 * i], kPadded);
        wmma::mma_sync(scores, query[i], keys, scores);
      }
      wmma::store_matrix_sync(&shared.scores[strip][j], scores, kTile + 4, wmma::mem_row_major);
    }
    __syncwarp();

    float mine[kTile / 2];
    float most = largest;
#pragma unroll
    for (int i = 0; i < kTile / 2; ++i) {
      const int x = 2 * i + side;
      mine[i] = first + x <= top + y ? shared.scores[y][x] * kScale : -INFINITY;
      most = fmaxf(most, mine[i]);
    }
    most = fmaxf(most, __shfl_xor_sync(~0U, most, 1));
    const float shrink = __expf(largest - most);
    largest = most;
    total *= shrink;
#pragma unroll
    for (int i = 0; i < kTile / 2; ++i) {
      const float weight = __expf(mine[i] - most);
      total += weight;
      shared.weights[y][2 * i + side] = __float2bfloat16(weight);
    }
#pragma unroll
    for (int x = 0; x < kWidth; x += 2) shared.sums[y][x + side] *= shrink;

    load_tile(shared, v + head, first, length);
    Left weights[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) wmma::load_matrix_sync(weights[j], &shared.weights[strip][16 * j], kTile + 8);
    for (int x = 0; x < kWidth; x += 16) {
      Result sums;
      wmma::load_matrix_sync(sums, &shared.sums[strip][x], kWidth + 4, wmma::mem_row_major);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, Bf16, wmma::row_major> values;
        wmma::load_matrix_sync(values, &shared.tile[16 * j][x], kPadded);
        wmma::mma_sync(sums, weights[j], values, sums);
      }
      wmma::store_matrix_sync(&shared.sums[strip][x], sums, kWidth + 4, wmma::mem_row_major);
    }
  }
  __syncwarp();

  total += __shfl_xor_sync(~0U, total, 1);
  if (top + y >= length) return;
  for (int x = side; x < kWidth; x += 2) {
    out[head + (top + y) * kWidth + x] = __float2bfloat16(shared.sums[y][x] / total);
  }
}

void attention(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v, __nv_bfloat16* out, int heads, int length) {
  cudaFuncSetAttribute(attention_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
  attention_kernel<<<dim3(ceil_div(length, kTile), heads), 128, sizeof(Shared)>>>(q, k, v, out, length);
}
