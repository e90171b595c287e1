// Chapter 2: Grid-stride loops.    Check your work with: make check-chapter2
//
// This chapter allows at most 1,024 blocks, so each thread has to take many elements. Here they are
// shared out as on a CPU: one chunk for each thread. Share them out the way a GPU likes.

constexpr int kBlocks = 1024;
constexpr int kThreads = 256;

// x and out: rows x cols. out[row][col] = x[row][col] * factors[col].
__global__ void scale_columns_kernel(const float* x, const float* factors, float* out, int rows,
                                     int cols) {
  const unsigned count = rows * cols;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned threads = gridDim.x * blockDim.x;
  const unsigned chunk = (count + threads - 1) / threads;
  for (unsigned i = thread * chunk; i < (thread + 1) * chunk && i < count; ++i) {
    out[i] = x[i] * factors[i % cols];
  }
}

void scale_columns(const float* x, const float* factors, float* out, int rows, int cols) {
  scale_columns_kernel<<<kBlocks, kThreads>>>(x, factors, out, rows, cols);
}
