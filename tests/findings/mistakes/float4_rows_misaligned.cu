// expect: misaligned
// Rows of 510 floats are read as float4, so every second row starts off a 16-byte boundary.
#include <cstdio>

const int ROWS = 300, COLS = 510;
#ifdef FIXED
const int STRIDE = (COLS + 3) / 4 * 4;
#else
const int STRIDE = COLS;  // <- here
#endif

__global__ void halve_rows(float* m, int stride) {
  float* row = m + blockIdx.x * stride;  // <- here
  int quads = COLS / 4, t = threadIdx.x;
  if (t < quads) {
    float4 v = reinterpret_cast<float4*>(row)[t];  // <- here
    v.x *= 0.5f;
    v.y *= 0.5f;
    v.z *= 0.5f;
    v.w *= 0.5f;
    reinterpret_cast<float4*>(row)[t] = v;  // <- here
  }
  if (t < COLS % 4) row[4 * quads + t] *= 0.5f;
}

int main() {
  static float host[ROWS * STRIDE];
  for (int r = 0; r < ROWS; ++r)
    for (int c = 0; c < COLS; ++c) host[r * STRIDE + c] = float(r + c);
  float* m;
  cudaMalloc(&m, sizeof host);
  cudaMemcpy(m, host, sizeof host, cudaMemcpyHostToDevice);
  halve_rows<<<ROWS, 128>>>(m, STRIDE);
  cudaMemcpy(host, m, sizeof host, cudaMemcpyDeviceToHost);
  bool right = true;
  for (int r = 0; r < ROWS; ++r)
    for (int c = 0; c < COLS; ++c) right &= host[r * STRIDE + c] == 0.5f * (r + c);
  puts(right ? "ok" : "mismatch");
  cudaFree(m);
  return !right;
}
