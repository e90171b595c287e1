// Two grid-stride loops, with a choice of grid size:
//   warpwise sweep 2 --file book/listings/grid_sizes.cu LOOP=flat,by_rows BLOCKS=1,16,128,512,1024

#ifndef BLOCKS
#define BLOCKS 1024
#endif
#ifndef LOOP
#define LOOP by_rows
#endif

constexpr int kThreads = 256;

__global__ void flat(const float* x, const float* factors, float* out, int rows, int cols) {
  const unsigned count = rows * cols;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    out[i] = x[i] * factors[i % cols];
  }
}

// ANCHOR: by_rows
__global__ void by_rows(const float* __restrict__ x, const float* __restrict__ factors,
                        float* __restrict__ out, int rows, int cols) {
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    for (int col = threadIdx.x; col < cols; col += kThreads) {
      out[row * cols + col] = x[row * cols + col] * factors[col];
    }
  }
}
// ANCHOR_END: by_rows

void scale_columns(const float* x, const float* factors, float* out, int rows, int cols) {
  LOOP<<<BLOCKS, kThreads>>>(x, factors, out, rows, cols);
}
