// Chapter 1: One thread, one element.

// x and out: rows x cols. out[row][col] = x[row][col] * factors[col].
__global__ void scale_columns_kernel(const float* x, const float* factors, float* out, int rows,
                                     int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) {  // the last block may have threads to spare
    out[i] = x[i] * factors[i % cols];
  }
}

// The check calls this function. Its pointers are already in the GPU's memory.
void scale_columns(const float* x, const float* factors, float* out, int rows, int cols) {
  const int threads = 256;
  const int blocks = (rows * cols - 1) / threads + 1;  // rounds up
  scale_columns_kernel<<<blocks, threads>>>(x, factors, out, rows, cols);
}
