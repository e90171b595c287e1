#pragma once

static __global__ void by_rows(const float* a, const float* b, float* c, int m, int n, int k) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  float value = 0;
  for (int i = 0; x < n && y < m && i < k; ++i) value += a[y * k + i] * b[i * n + x];
  if (x < n && y < m) c[y * n + x] = value;
}
