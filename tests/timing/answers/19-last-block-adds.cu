// One launch: the last of a tile's blocks to finish adds up the parts. Tiles of 32 or 64 rows.

#include <algorithm>

#include "scratch.cuh"
#include "tile.cuh"

constexpr int kWave = 264;

__device__ unsigned finished[kWave];  // for each tile. atomicInc wraps it back to 0

template <int kRows>
__global__ void __launch_bounds__(kThreads) gemm_kernel(const Bf16* a, const Bf16* bt, Bf16* c, float* partial, int m, int n, int k, int length) {
  Tile<kRows> tile(blockIdx.x, m, n);
  const int begin = blockIdx.y * length;
  tile.multiply(a, bt, k, begin, min(k, begin + length));
  if (gridDim.y == 1) {
    tile.store(c);
    return;
  }
  tile.store(partial + blockIdx.y * m * n);
  __threadfence();
  __syncthreads();
  const bool last = threadIdx.x == 0 && atomicInc(&finished[blockIdx.x], gridDim.y - 1) == gridDim.y - 1;
  __threadfence();
  if (!__syncthreads_or(last)) return;

  // k is split only when c is one row of tiles.
  const int col = blockIdx.x * kTileCols + threadIdx.x % 32 * 4;
  if (col >= n) return;
  for (int row = threadIdx.x / 32; row < m; row += kThreads / 32) {
    float4 sum = {};
    for (int part = 0; part < gridDim.y; ++part) {
      const float4 x = __ldcg(reinterpret_cast<const float4*>(partial + (part * m + row) * n + col));
      sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
    }
    *reinterpret_cast<uint2*>(c + row * n + col) = {round_pair(sum.x, sum.y), round_pair(sum.z, sum.w)};
  }
}

template <int kRows>
void launch(const Bf16* a, const Bf16* bt, Bf16* c, int m, int n, int k) {
  constexpr int kBytes = Tile<kRows>::kSharedBytes;
  cudaFuncSetAttribute(gemm_kernel<kRows>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const int tiles = Tile<kRows>::count(m, n);
  const int wanted = m <= kRows ? std::max(1, kWave / tiles) : 1;
  const int length = std::max(512, ceil_div(ceil_div(k, wanted), kDepth) * kDepth);
  const int parts = ceil_div(k, length);
  float* partial = parts > 1 ? scratch(std::size_t{1} * parts * m * n) : nullptr;
  gemm_kernel<kRows><<<dim3(tiles, parts), kThreads, kBytes>>>(a, bt, c, partial, m, n, k, length);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n, int k) {
  if (m <= 32) {
    launch<32>(a, bt, c, m, n, k);
  } else {
    launch<64>(a, bt, c, m, n, k);
  }
}
