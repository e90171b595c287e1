// Eight warps of 16 rows, q in registers, and two padded stages of k and v. Longest blocks first.

#include "attention.cuh"
#include "tensor_cores.cuh"

constexpr int kRows = 128;
constexpr int kKeys = 64;

struct Stage {
  Bf16 k[kKeys][kWidth + 8];
  Bf16 v[kKeys][kWidth + 8];
};

__device__ void fetch(Stage& stage, const Bf16* k, const Bf16* v, int first, int length) {
#pragma unroll
  for (int pass = 0; pass < kKeys; pass += 16) {
    const int y = pass + threadIdx.x / 16, x = threadIdx.x % 16 * 8;
    const int at = min(first + y, length - 1) * kWidth + x;
    copy_async(&stage.k[y][x], k + at, first + y < length);
    copy_async(&stage.v[y][x], v + at, first + y < length);
  }
  commit_copies();
}

__global__ void __launch_bounds__(256) attention_kernel(const Bf16* q, const Bf16* k, const Bf16* v, Bf16* out, int length) {
  extern __shared__ __align__(16) unsigned char raw[];
  Stage* stages = reinterpret_cast<Stage*>(raw);
  const int lane = threadIdx.x % 32;
  const int head = blockIdx.x * length * kWidth;
  const int top = (gridDim.y - 1 - blockIdx.y) * kRows;
  const int warp_top = top + threadIdx.x / 32 * 16;
  const int row = warp_top + lane / 4;
  fetch(stages[0], k + head, v + head, 0, length);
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
  const int end = min(length, top + kRows);
  for (int first = 0, now = 0; first < end; first += kKeys, now ^= 1) {
    wait_for_copies<0>();
    __syncthreads();
    if (first + kKeys < end) fetch(stages[now ^ 1], k + head, v + head, first + kKeys, length);
    if (first > warp_top || warp_top >= length) continue;
    const Stage& stage = stages[now];
    float s[8][4] = {};
#pragma unroll
    for (int step = 0; step < 8; ++step) {
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        unsigned b[4];
        load_matrices(b, &stage.k[j * 16 + lane / 16 * 8 + lane % 8][step * 16 + lane / 8 % 2 * 8]);
        mma(s[2 * j], query[step], b[0], b[1]);
        mma(s[2 * j + 1], query[step], b[2], b[3]);
      }
    }
    if (first + kKeys > warp_top) {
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
      const float shrink = fast_exp2((largest[h] - most) * kScaleForExp2);
      largest[h] = most;
      total[h] *= shrink;
#pragma unroll
      for (int i = 2 * h; i < 2 * h + 2; ++i) {
#pragma unroll
        for (int x = 0; x < 8; ++x) {
          s[x][i] = fast_exp2((s[x][i] - most) * kScaleForExp2);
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
        load_transposed(b, &stage.v[j * 16 + lane % 16][x * 16 + lane / 16 * 8]);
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
  constexpr int kBytes = 2 * sizeof(Stage);
  cudaFuncSetAttribute(attention_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  attention_kernel<<<dim3(heads, ceil_div(length, kRows)), 256, kBytes>>>(q, k, v, out, length);
}
