// The lowest tile that holds m, but the number of parts is rounded up, to just over a block per SM.

#include "scratch.cuh"
#include "tile.cuh"

template <int kRows, class Element>
__global__ void __launch_bounds__(kThreads) gemm_kernel(const Bf16* a, const Bf16* bt, Element* to, int m, int n, int k) {
  const int eights = k / 8;
  Tile<kRows> tile(blockIdx.y + gridDim.y * blockIdx.z, m, n);
  tile.multiply(a, bt, k, eights * blockIdx.x / gridDim.x * 8, eights * (blockIdx.x + 1) / gridDim.x * 8);
  tile.store(to + blockIdx.x * m * n);
}

// A warp for each cell, and a lane for each part.
__global__ void add_kernel(const float* partial, Bf16* c, int cells, int parts) {
  const int cell = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int part = threadIdx.x; part < parts; part += 32) sum += partial[part * cells + cell];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x == 0) c[cell] = __float2bfloat16(sum);
}

template <int kRows, class Element>
void multiply(const Bf16* a, const Bf16* bt, Element* to, int m, int n, int k, int parts) {
  constexpr int kBytes = Tile<kRows>::kSharedBytes;
  cudaFuncSetAttribute(gemm_kernel<kRows, Element>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const dim3 grid(parts, ceil_div(m, kRows), ceil_div(n, kTileCols));
  gemm_kernel<kRows><<<grid, kThreads, kBytes>>>(a, bt, to, m, n, k);
}

template <int kRows>
void launch(const Bf16* a, const Bf16* bt, Bf16* c, int m, int n, int k) {
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  const int parts = min(ceil_div(sms, Tile<kRows>::count(m, n)), ceil_div(k, 256));
  if (parts == 1) return multiply<kRows>(a, bt, c, m, n, k, 1);
  float* partial = scratch(parts * m * n);
  multiply<kRows>(a, bt, partial, m, n, k, parts);
  add_kernel<<<m * n / 8, dim3(32, 8)>>>(partial, c, m * n, parts);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n, int k) {
  if (m <= 16) return launch<16>(a, bt, c, m, n, k);
  if (m <= 64) return launch<64>(a, bt, c, m, n, k);
  launch<128>(a, bt, c, m, n, k);
}
