// Chapter 6: Shared-memory tiling.    Check your work with: make check-chapter6
//
// This kernel looks tiled, and its answer is wrong. Make it right, and then make sure that both a
// and b reach the inner loop through shared memory.

constexpr int kTile = 32;  // a block of kTile x kTile threads computes one tile of c

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int col = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < k; start += kTile) {
    // Each thread fetches one element. Past an edge it stores 0, which adds nothing to a sum.
    a_tile[y][x] = row < m && x < k ? a[row * k + x] : 0.0F;

    for (int i = 0; i < kTile; ++i) {
      if (start + i < k && col < n) sum += a_tile[y][i] * b[(start + i) * n + col];
    }
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kTile, kTile);
  const dim3 grid(ceil_div(n, kTile), ceil_div(m, kTile));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
