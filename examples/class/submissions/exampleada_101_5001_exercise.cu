// One thread for each cell, counted along the rows.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  const int cell = blockIdx.x * 512 + threadIdx.x;
  if (cell >= m * n) return;
  float total = 0;
  for (int i = 0; i < k; ++i) total += a[cell / n * k + i] * b[i * n + cell % n];
  c[cell] = total;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<<<(m * n + 511) / 512, 512>>>(a, b, c, m, n, k);
}
