// A block for each row of c.
__global__ void one_row(const float* a, const float* b, float* c, int n, int k) {
  a += blockIdx.x * k;
  for (int col = threadIdx.x; col < n; col += blockDim.x) {
    float sum = 0;
    for (int i = 0; i < k; ++i) sum = fmaf(a[i], b[i * n + col], sum);
    c[blockIdx.x * n + col] = sum;
  }
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  one_row<<<m, 256>>>(a, b, c, n, k);
}
