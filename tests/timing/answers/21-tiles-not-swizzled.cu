// 64-row blocks that copy v during the scores and k during the rest, in tiles with no swizzle.

#include "attention.cuh"
#include "tensor_cores.cuh"

constexpr int kTile = 64;

__device__ void start_copy(Bf16 (&tile)[kTile][kWidth], const Bf16* from, int first, int length) {
  for (int i = threadIdx.x; i < kTile * 16; i += blockDim.x) {
    const int y = i / 16, x = i % 16 * 8;
    copy_async(&tile[y][x], from + min(first + y, length - 1) * kWidth + x, first + y < length);
  }
  commit_copies();
}

__global__ void __launch_bounds__(128) attention_kernel(const Bf16* q, const Bf16* k, const Bf16* v, Bf16* out, int length) {
  __shared__ __align__(128) Bf16 keys[kTile][kWidth];
  __shared__ __align__(128) Bf16 values[kTile][kWidth];
  const int lane = threadIdx.x % 32;
  const int head = blockIdx.y * length * kWidth;
  const int top = blockIdx.x * kTile;
  const int row = top + threadIdx.x / 32 * 16 + lane / 4;
  start_copy(keys, k + head, 0, length);
  unsigned query[8][4];
#pragma unroll
  for (int step = 0; step < 8; ++step) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int y = min(row + i % 2 * 8, length - 1), x = step * 16 + i / 2 * 8 + lane % 4 * 2;
      query[step][i] = *reinterpret_cast<const unsigned*>(q + head + y * kWidth + x);
    }
  }

  float sums[16][4] = {};
  float largest[2] = {-INFINITY, -INFINITY}, total[2] = {};
  for (int first = 0; first <= top; first += kTile) {
    wait_for_copies<0>();
    __syncthreads();
    start_copy(values, v + head, first, length);
    float s[8][4] = {};
#pragma unroll
    for (int step = 0; step < 8; ++step) {
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        unsigned b[4];
        load_matrices(b, &keys[j * 16 + lane / 16 * 8 + lane % 8][step * 16 + lane / 8 % 2 * 8]);
        mma(s[2 * j], query[step], b[0], b[1]);
        mma(s[2 * j + 1], query[step], b[2], b[3]);
      }
    }
    wait_for_copies<0>(); __syncthreads(); if (first < top) { start_copy(keys, k + head, first + kTile, length); } else {
#pragma unroll
    for (int x = 0; x < 8; ++x) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (first + 8 * x + lane % 4 * 2 + i % 2 > row + i / 2 * 8) s[x][i] = -INFINITY;
      }
    }
    }
#pragma unroll
    for (int h = 0; h < 2; ++h) {
      float most = largest[h];
#pragma unroll
      for (int x = 0; x < 8; ++x) most = fmaxf(most, fmaxf(s[x][2 * h], s[x][2 * h + 1]));
      most = row_max(most);
      const float shrink = exp2f((largest[h] - most) * kScaleForExp2);
      largest[h] = most;
      total[h] *= shrink;
#pragma unroll
      for (int i = 2 * h; i < 2 * h + 2; ++i) {
#pragma unroll
        for (int x = 0; x < 8; ++x) {
          s[x][i] = exp2f((s[x][i] - most) * kScaleForExp2);
          total[h] += s[x][i];
        }
#pragma unroll
        for (int x = 0; x < 16; ++x) sums[x][i] *= shrink;
      }
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const unsigned weights[4] = {round_pair(s[2 * j][0], s[2 * j][1]), round_pair(s[2 * j][2], s[2 * j][3]), round_pair(s[2 * j + 1][0], s[2 * j + 1][1]), round_pair(s[2 * j + 1][2], s[2 * j + 1][3])};
#pragma unroll
      for (int x = 0; x < 8; ++x) {
        unsigned b[4];
        load_transposed(b, &values[j * 16 + lane % 16][x * 16 + lane / 16 * 8]);
        mma(sums[2 * x], weights, b[0], b[1]);
        mma(sums[2 * x + 1], weights, b[2], b[3]);
      }
    }
  }
#pragma unroll
  for (int h = 0; h < 2; ++h) {
    const float inverse = 1 / row_sum(total[h]);
    if (row + 8 * h >= length) continue;
    Bf16* to = out + head + (row + 8 * h) * kWidth + lane % 4 * 2;
#pragma unroll
    for (int x = 0; x < 16; ++x) {
      *reinterpret_cast<unsigned*>(to + 8 * x) = round_pair(sums[x][2 * h] * inverse, sums[x][2 * h + 1] * inverse);
    }
  }
}

void attention(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v, __nv_bfloat16* out, int heads, int length) {
  attention_kernel<<<dim3(ceil_div(length, kTile), heads), 128>>>(q, k, v, out, length);
}
