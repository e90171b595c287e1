// Four rows for each thread, so that one float of b serves four sums.
__global__ void four_rows(const float* a, const float* b, float* c, int m, int n, int k) {
  const int top = (blockIdx.y * 8 + threadIdx.y) * 4;
  const int col = blockIdx.x * 32 + threadIdx.x;
  if (col >= n) return;
  float sums[4] = {};
  for (int i = 0; i < k; ++i) {
    for (int j = 0; j < 4; ++j) sums[j] += a[min(top + j, m - 1) * k + i] * b[i * n + col];
  }
  for (int j = 0; j < 4; ++j) {
    if (top + j < m) c[(top + j) * n + col] = sums[j];
  }
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  four_rows<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(32, 8)>>>(a, b, c, m, n, k);
}
