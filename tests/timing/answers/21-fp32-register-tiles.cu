// The online softmax with no tensor cores: a thread has 4 x 4 scores and 4 x 16 sums, in FP32.

#include "attention.cuh"
#include "tensor_cores.cuh"

constexpr int kRows = 64;
constexpr int kKeys = 32;
constexpr int kPadded = kWidth + 4;

struct Shared {
  float q[kRows][kPadded];
  float k[kKeys][kPadded];
  float v[kKeys][kPadded];
  float weights[kKeys][kRows + 4];
};

__device__ float4& four(float& first) { return reinterpret_cast<float4&>(first); }

template <int kHeight>
__device__ void load_tile(float (&tile)[kHeight][kPadded], const Bf16* from, int first, int length) {
#pragma unroll 8
  for (int pass = 0; pass < kHeight; pass += 4) {
    const int y = pass + threadIdx.x / 32, x = threadIdx.x % 32 * 4;
    const uint2 bits = *reinterpret_cast<const uint2*>(from + min(first + y, length - 1) * kWidth + x);
    four(tile[y][x]) = {__uint_as_float(bits.x << 16), __uint_as_float(bits.x & 0xffff0000), __uint_as_float(bits.y << 16), __uint_as_float(bits.y & 0xffff0000)};
  }
}

__global__ void __launch_bounds__(128) attention_kernel(const Bf16* q, const Bf16* k, const Bf16* v, Bf16* out, int length) {
  extern __shared__ __align__(16) unsigned char raw[];
  Shared& shared = *reinterpret_cast<Shared*>(raw);
  const int head = blockIdx.y * length * kWidth;
  const int top = blockIdx.x * kRows;
  const int tx = threadIdx.x % 8, y = threadIdx.x / 8 * 4;
  load_tile(shared.q, q + head, top, length);

  float4 sums[4][4] = {};
  float largest[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}, total[4] = {};
  for (int first = 0; first < min(length, top + kRows); first += kKeys) {
    load_tile(shared.k, k + head, first, length);
    load_tile(shared.v, v + head, first, length);
    __syncthreads();

    float s[4][4] = {};
#pragma unroll 2
    for (int x = 0; x < kWidth; x += 4) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          const float4 a = four(shared.q[y + i][x]), b = four(shared.k[tx + 8 * j][x]);
          s[i][j] = s[i][j] + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
        }
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      float most = largest[i];
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        s[i][j] = first + tx + 8 * j <= top + y + i ? s[i][j] * kScale : -INFINITY;
        most = fmaxf(most, s[i][j]);
      }
      most = row_max(fmaxf(most, __shfl_xor_sync(~0U, most, 4)));
      const float shrink = __expf(largest[i] - most);
      largest[i] = most;
      total[i] *= shrink;
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        s[i][j] = __expf(s[i][j] - most);
        total[i] += s[i][j];
        float4& sum = sums[i][j];
        sum = {sum.x * shrink, sum.y * shrink, sum.z * shrink, sum.w * shrink};
      }
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) four(shared.weights[tx + 8 * j][y]) = {s[0][j], s[1][j], s[2][j], s[3][j]};
    __syncwarp();

#pragma unroll 2
    for (int key = 0; key < kKeys; ++key) {
      const float4 packed = four(shared.weights[key][y]);
      const float w[4] = {packed.x, packed.y, packed.z, packed.w};
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const float4 b = four(shared.v[key][32 * j + 4 * tx]);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          float4& sum = sums[i][j];
          sum = {sum.x + w[i] * b.x, sum.y + w[i] * b.y, sum.z + w[i] * b.z, sum.w + w[i] * b.w};
        }
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float inverse = 1 / row_sum(total[i] + __shfl_xor_sync(~0U, total[i], 4));
    if (top + y + i >= length) continue;
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const float4 sum = sums[i][j];
      *reinterpret_cast<uint2*>(out + head + (top + y + i) * kWidth + 32 * j + 4 * tx) = {round_pair(sum.x * inverse, sum.y * inverse), round_pair(sum.z * inverse, sum.w * inverse)};
    }
  }
}

void attention(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v, __nv_bfloat16* out, int heads, int length) {
  cudaFuncSetAttribute(attention_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
  attention_kernel<<<dim3(ceil_div(length, kRows), heads), 128, sizeof(Shared)>>>(q, k, v, out, length);
}
