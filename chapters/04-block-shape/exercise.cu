// Chapter 4: Block shape.    Check your work with: make check-chapter4
//
// This product only works on square matrices, and is slow on them. First make it right for every
// shape. Then run `make sweep-chapter4`, and let choose_block() pick a block that suits c.

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;

  float sum = 0;
  for (int i = 0; i < k; ++i) {
    sum += a[row * k + i] * b[i * n + col];
  }
  c[row * n + col] = sum;
}

// The block to use when c is m x n.
dim3 choose_block([[maybe_unused]] int m, [[maybe_unused]] int n) {
  const int width = 1;
  return dim3(width, 256 / width);
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
#ifdef BLOCK_X  // the sweep sets these, to try one shape after another
  const dim3 block(BLOCK_X, BLOCK_Y);
#else
  const dim3 block = choose_block(m, n);
#endif
  const dim3 grid(ceil_div(m, block.x), ceil_div(n, block.y));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
