// Chapter 1: One thread, one element.    Check your work with: make check-chapter1
//
// This CPU loop was pasted into a kernel. The answer is right, and the GPU is slower than the CPU.
// Make each thread do only its own share of the work.

// x and out: rows x cols. out[row][col] = x[row][col] * factors[col].
__global__ void scale_columns_kernel(const float* x, const float* factors, float* out, int rows,
                                     int cols) {
  for (int i = 0; i < rows * cols; ++i) {
    out[i] = x[i] * factors[i % cols];
  }
}

// The check calls this function. Its pointers are already in the GPU's memory.
void scale_columns(const float* x, const float* factors, float* out, int rows, int cols) {
  const int threads = 256;
  const int blocks = 16;
  scale_columns_kernel<<<blocks, threads>>>(x, factors, out, rows, cols);
}
