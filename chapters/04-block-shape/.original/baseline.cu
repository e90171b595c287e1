// What chapter 4's speedup is measured against: the starter, made right but no faster.

#include <algorithm>

constexpr int kMostBlocksInY = 65535;  // CUDA's limit on gridDim.y

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  const int first_row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= n) return;

  // The grid may be shorter than c, so it strides down the rows.
  for (int row = first_row; row < m; row += gridDim.y * blockDim.y) {
    float sum = 0;
    for (int i = 0; i < k; ++i) {
      sum += a[row * k + i] * b[i * n + col];
    }
    c[row * n + col] = sum;
  }
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(1, 256);
  const dim3 grid(ceil_div(n, block.x), std::min(ceil_div(m, block.y), kMostBlocksInY));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
