// Chapter 4: Block shape.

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

// The block to use when c is m x n: a warp wide, unless half of it would hang over an edge.
dim3 choose_block(int m, int n) {
  int width = 32;
  while (width / 2 >= n) width /= 2;        // c is thin
  while (256 / width / 2 >= m) width *= 2;  // c is short
  return dim3(width, 256 / width);
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
#ifdef BLOCK_X  // the sweep sets these, to try one shape after another
  const dim3 block(BLOCK_X, BLOCK_Y);
#else
  const dim3 block = choose_block(m, n);
#endif
  const dim3 grid(ceil_div(n, block.x), std::min(ceil_div(m, block.y), kMostBlocksInY));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
