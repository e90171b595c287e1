// Works on 32 x 32.
__global__ void unguarded(const float* a, const float* b, float* c, int n, int k) {
  const int row = blockIdx.y;
  const int col = blockIdx.x * 32 + threadIdx.x;
  float dot = 0;
  for (int i = 0; i < k; ++i) dot += a[row * k + i] * b[i * n + col];
  c[row * n + col] = dot;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  unguarded<<<dim3((n + 31) / 32, m), 32>>>(a, b, c, n, k);
}
