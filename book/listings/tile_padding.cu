// A transpose through a 32 x 32 tile, with a choice of padding for its rows:
//   warpwise sweep 7 --file book/listings/tile_padding.cu PADDING=0,16,8,4,2,1

#ifndef PADDING
#define PADDING 1
#endif

constexpr int kSide = 32;
constexpr int kWarps = 4;

__global__ void transpose_kernel(const float* in, float* out, int rows, int cols, int tiles_down) {
  __shared__ float tile[kSide][kSide + PADDING];
  const int top = blockIdx.x % tiles_down * kSide;
  const int left = blockIdx.x / tiles_down * kSide;
  const int lane = threadIdx.x;
#pragma unroll
  for (int i = 0; i < kSide; i += kWarps) {
    const int y = i + threadIdx.y;
    tile[y][lane] = top + y < rows && left + lane < cols ? in[(top + y) * cols + left + lane] : 0;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kSide; i += kWarps) {
    const int x = i + threadIdx.y;
    if (left + x < cols && top + lane < rows) out[(left + x) * rows + top + lane] = tile[lane][x];
  }
}

void transpose(const float* in, float* out, int rows, int cols) {
  const int tiles_down = (rows - 1) / kSide + 1;
  const int blocks = tiles_down * ((cols - 1) / kSide + 1);
  transpose_kernel<<<blocks, dim3(kSide, kWarps)>>>(in, out, rows, cols, tiles_down);
}
