// Chapter 2: Grid-stride loops.

constexpr int kBlocks = 1024;
constexpr int kThreads = 256;

// x and out: rows x cols. out[row][col] = x[row][col] * factors[col].
__global__ void scale_columns_kernel(const float* x, const float* factors, float* out, int rows,
                                     int cols) {
  const unsigned count = rows * cols;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned threads = gridDim.x * blockDim.x;
  // On every trip, neighbouring threads take neighbouring elements.
  for (unsigned i = thread; i < count; i += threads) {
    out[i] = x[i] * factors[i % cols];
  }
}

void scale_columns(const float* x, const float* factors, float* out, int rows, int cols) {
  scale_columns_kernel<<<kBlocks, kThreads>>>(x, factors, out, rows, cols);
}
