// Chapter 3: Coalescing.

constexpr int kSide = 32;  // a block is kSide x kSide threads

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;  // a warp lies along a row of memory
  if (row >= m || col >= n) return;

  float sum = 0;
  for (int i = 0; i < k; ++i) {
    sum += a[row * k + i] * b[i * n + col];
  }
  c[row * n + col] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kSide, kSide);
  const dim3 grid(ceil_div(n, kSide), ceil_div(m, kSide));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
