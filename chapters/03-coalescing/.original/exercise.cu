// Chapter 3: Coalescing.    Check your work with: make check-chapter3
//
// One thread computes one cell of c. The answer is right, and about a hundred times slower than
// cuBLAS. Change which thread takes which cell, so that a warp reads neighbouring addresses.

constexpr int kSide = 32;  // a block is kSide x kSide threads

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;

  float sum = 0;
  for (int i = 0; i < k; ++i) {
    sum += a[row * k + i] * b[i * n + col];
  }
  c[row * n + col] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kSide, kSide);
  const dim3 grid(ceil_div(m, kSide), ceil_div(n, kSide));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
