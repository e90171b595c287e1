// I made the block thinner, and it helped a bit.
__global__ void thin(const float* a, const float* b, float* c, int m, int n, int k) {
  const int r = blockIdx.x * 8 + threadIdx.x;
  const int s = blockIdx.y * 32 + threadIdx.y;
  if (r < m && s < n) {
    float acc = 0;
    for (int j = 0; j < k; ++j) acc += a[r * k + j] * b[j * n + s];
    c[r * n + s] = acc;
  }
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  thin<<<dim3((m + 7) / 8, (n + 31) / 32), dim3(8, 32)>>>(a, b, c, m, n, k);
}
