// A block for each 16 x 8 cells. Its warps share out k, and feed mma straight from global memory.

#include "tensor_cores.cuh"

constexpr int kWarps = 16;

__device__ uint4 load_eight(const Bf16* matrix, int row, int rows, int col, int k) {
  return row < rows && col < k ? *reinterpret_cast<const uint4*>(matrix + row * k + col) : uint4{};
}

__global__ void __launch_bounds__(32 * kWarps) gemm_kernel(const Bf16* a, const Bf16* bt, Bf16* c, int m, int n, int k) {
  __shared__ float4 parts[kWarps][32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int warps = blockDim.x / 32;
  const int down = (m + 15) / 16;
  const int row = blockIdx.x % down * 16 + lane / 4;
  const int left = blockIdx.x / down * 8;

  // The order of a sum's terms does not matter, so a lane may take any eight that match.
  float sums[4] = {};
#pragma unroll 4
  for (int t = warp * 32; t < k; t += warps * 32) {
    const int col = t + lane % 4 * 8;
    const uint4 upper = load_eight(a, row, m, col, k);
    const uint4 lower = load_eight(a, row + 8, m, col, k);
    const uint4 b = load_eight(bt, left + lane / 4, n, col, k);
    mma(sums, {upper.x, lower.x, upper.y, lower.y}, b.x, b.y);
    mma(sums, {upper.z, lower.z, upper.w, lower.w}, b.z, b.w);
  }
  parts[warp][lane] = {sums[0], sums[1], sums[2], sums[3]};
  __syncthreads();
  if (warp > 0) return;

  float4 total = {};
  for (int other = 0; other < warps; ++other) {
    const float4 x = parts[other][lane];
    total = {total.x + x.x, total.y + x.y, total.z + x.z, total.w + x.w};
  }
  const int col = left + lane % 4 * 2;
  if (row < m) *reinterpret_cast<unsigned*>(c + row * n + col) = round_pair(total.x, total.y);
  if (row + 8 < m) *reinterpret_cast<unsigned*>(c + (row + 8) * n + col) = round_pair(total.z, total.w);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n, int k) {
  const int warps = k > 8192 ? kWarps : k > 256 ? 4 : 1;
  gemm_kernel<<<(m + 15) / 16 * (n / 8), 32 * warps>>>(a, bt, c, m, n, k);
}
