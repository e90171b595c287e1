// Every part is 512 terms long, however many that makes, and every tile is 16 rows high.

#include "scratch.cuh"
#include "tile.cuh"

constexpr int kLength = 512;

__global__ void __launch_bounds__(kThreads) part_kernel(const Bf16* a, const Bf16* bt, float* partial, int m, int n, int k) {
  Tile<16> tile(blockIdx.x, m, n);
  const int begin = blockIdx.y * kLength;
  tile.multiply(a, bt, k, begin, min(begin + kLength, k));
  tile.store(partial + std::size_t{blockIdx.y} * m * n);
}

__global__ void add_kernel(const float2* partial, unsigned* c, int pairs, int parts) {
  const int pair = blockIdx.x * blockDim.x + threadIdx.x;
  if (pair >= pairs) return;
  float left = 0, right = 0;
  for (int part = 0; part < parts; ++part, partial += pairs) {
    const float2 two = partial[pair];
    left += two.x;
    right += two.y;
  }
  c[pair] = round_pair(left, right);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n, int k) {
  constexpr int kBytes = Tile<16>::kSharedBytes;
  cudaFuncSetAttribute(part_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const int parts = ceil_div(k, kLength);
  const int pairs = m * n / 2;
  float* partial = scratch(std::size_t{1} * parts * m * n);
  part_kernel<<<dim3(Tile<16>::count(m, n), parts), kThreads, kBytes>>>(a, bt, partial, m, n, k);
  add_kernel<<<ceil_div(pairs, 128), 128>>>(reinterpret_cast<const float2*>(partial), reinterpret_cast<unsigned*>(c), pairs, parts);
}
