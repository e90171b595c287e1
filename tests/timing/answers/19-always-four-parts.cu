// Four parts for every shape, on the starter's 128-row tile. A thread for each cell adds them up.

#include "scratch.cuh"
#include "tile.cuh"

constexpr int kParts = 4;

__global__ void __launch_bounds__(kThreads) part_kernel(const Bf16* a, const Bf16* bt, float* partial, int m, int n, int k, int length) {
  Tile<128> tile(blockIdx.x, m, n);
  const int begin = blockIdx.y * length;
  tile.multiply(a, bt, k, begin, min(begin + length, k));
  tile.store(partial + std::size_t{blockIdx.y} * m * n);
}

__global__ void add_kernel(const float* partial, Bf16* c, int cells, int parts) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  float sum = 0;
  for (std::size_t part = 0; part < parts; ++part) sum += partial[part * cells + cell];
  c[cell] = __float2bfloat16(sum);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n, int k) {
  constexpr int kBytes = Tile<128>::kSharedBytes;
  cudaFuncSetAttribute(part_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const int length = ceil_div(k, kParts * kDepth) * kDepth;
  const int parts = ceil_div(k, length);
  float* partial = scratch(std::size_t{1} * parts * m * n);
  part_kernel<<<dim3(Tile<128>::count(m, n), parts), kThreads, kBytes>>>(a, bt, partial, m, n, k, length);
  add_kernel<<<ceil_div(m * n, 256), 256>>>(partial, c, m * n, parts);
}
