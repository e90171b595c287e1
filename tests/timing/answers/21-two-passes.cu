// Two passes over tiles of 32 keys: one finds each row's largest score, so that no sum need shrink.

#include "attention.cuh"
#include "tensor_cores.cuh"

constexpr int kRows = 64;
constexpr int kKeys = 32;

__device__ int place(int y, int x) { return y * kWidth + (x ^ (y % 8 * 8)); }

__device__ void copy_tile(Bf16* tile, const Bf16* from, int first, int length) {
#pragma unroll
  for (int pass = 0; pass < kKeys; pass += 8) {
    const int y = pass + threadIdx.x / 16, x = threadIdx.x % 16 * 8;
    copy_async(tile + place(y, x), from + min(first + y, length - 1) * kWidth + x, true);
  }
  commit_copies();
}

__device__ __forceinline__ void score(float (&s)[4][4], const unsigned (&query)[8][4], const Bf16* keys, int first, int row) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int x = 0; x < 4; ++x) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      s[x][i] = first + 8 * x + lane % 4 * 2 + i % 2 > row + i / 2 * 8 ? -INFINITY : 0;
    }
#pragma unroll
    for (int step = 0; step < 8; step += 2) {
      unsigned b[4];
      load_matrices(b, keys + place(8 * x + lane % 8, 16 * step + lane / 8 * 8));
      mma(s[x], query[step], b[0], b[1]);
      mma(s[x], query[step + 1], b[2], b[3]);
    }
  }
}

__global__ void __launch_bounds__(128) attention_kernel(const Bf16* q, const Bf16* k, const Bf16* v, Bf16* out, int length) {
  __shared__ __align__(128) Bf16 keys[kKeys * kWidth];
  __shared__ __align__(128) Bf16 values[kKeys * kWidth];
  const int lane = threadIdx.x % 32;
  const int head = blockIdx.y * length * kWidth;
  const int row = blockIdx.x * kRows + threadIdx.x / 32 * 16 + lane / 4;
  const int end = min(length, (blockIdx.x + 1) * kRows);
  unsigned query[8][4];
#pragma unroll
  for (int step = 0; step < 8; ++step) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int y = min(row + i % 2 * 8, length - 1), x = step * 16 + i / 2 * 8 + lane % 4 * 2;
      query[step][i] = *reinterpret_cast<const unsigned*>(q + head + y * kWidth + x);
    }
  }

  float s[4][4];
  float largest[2] = {-INFINITY, -INFINITY};
  for (int first = 0; first < end; first += kKeys) {
    copy_tile(keys, k + head, first, length);
    wait_for_copies<0>();
    __syncthreads();
    score(s, query, keys, first, row);
#pragma unroll
    for (int i = 0; i < 16; ++i) largest[i % 4 / 2] = fmaxf(largest[i % 4 / 2], s[i / 4][i % 4]);
    __syncthreads();
  }
  for (float& most : largest) most = row_max(most);

  float sums[16][4] = {};
  float total[2] = {};
  for (int first = 0; first < end; first += kKeys) {
    copy_tile(keys, k + head, first, length);
    copy_tile(values, v + head, first, length);
    wait_for_copies<0>();
    __syncthreads();
    score(s, query, keys, first, row);
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      float& weight = s[i / 4][i % 4];
      weight = fast_exp2((weight - largest[i % 4 / 2]) * kScaleForExp2);
      total[i % 4 / 2] += weight;
    }
#pragma unroll
    for (int j = 0; j < 2; ++j) {
      const unsigned weights[4] = {round_pair(s[2 * j][0], s[2 * j][1]), round_pair(s[2 * j][2], s[2 * j][3]), round_pair(s[2 * j + 1][0], s[2 * j + 1][1]), round_pair(s[2 * j + 1][2], s[2 * j + 1][3])};
#pragma unroll
      for (int x = 0; x < 8; ++x) {
        unsigned b[4];
        load_transposed(b, values + place(j * 16 + lane % 16, x * 16 + lane / 16 * 8));
        mma(sums[2 * x], weights, b[0], b[1]);
        mma(sums[2 * x + 1], weights, b[2], b[3]);
      }
    }
    __syncthreads();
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
  attention_kernel<<<dim3(ceil_div(length, kRows), heads), 128>>>(q, k, v, out, length);
}
