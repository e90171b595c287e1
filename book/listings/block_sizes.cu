// One thread an element, with a choice of block size:
//   warpwise sweep 1 --file book/listings/block_sizes.cu THREADS=1,8,32,64,128,256,1024

#ifndef THREADS
#define THREADS 256
#endif

__global__ void scale_columns_kernel(const float* x, const float* factors, float* out, int rows,
                                     int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) out[i] = x[i] * factors[i % cols];
}

void scale_columns(const float* x, const float* factors, float* out, int rows, int cols) {
  scale_columns_kernel<<<(rows * cols - 1) / THREADS + 1, THREADS>>>(x, factors, out, rows, cols);
}
