// Chapter 6: Shared-memory tiling.

constexpr int kTile = 32;  // a block of kTile x kTile threads computes one tile of c

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int col = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < k; start += kTile) {
    // Each thread fetches one element. Past an edge it stores 0, which adds nothing to a sum.
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0F;
    b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0F;
    __syncthreads();  // nobody reads the tiles until they are full

    for (int i = 0; i < kTile; ++i) {
      sum += a_tile[y][i] * b_tile[i][x];
    }
    __syncthreads();  // nobody refills the tiles until everyone has read them
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kTile, kTile);
  const dim3 grid(ceil_div(n, kTile), ceil_div(m, kTile));
  sgemm_kernel<<<grid, block>>>(a, b, c, m, n, k);
}
