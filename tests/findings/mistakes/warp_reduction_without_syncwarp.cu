// expect: race
// Lanes of a warp exchange partial sums through shared memory, trusting lockstep instead of
// __syncwarp.
#include <cstdio>

#define WARPS 4
#define LEN 128

__global__ void row_energy(const float* __restrict__ x, float* __restrict__ energy) {
  __shared__ float part[WARPS][32];
  const int lane = threadIdx.x % 32, w = threadIdx.x / 32;
  const int row = blockIdx.x * WARPS + w;
  float e = 0.0f;
  for (int j = lane; j < LEN; j += 32) e += x[row * LEN + j] * x[row * LEN + j];
  part[w][lane] = e;  // <- here
  for (int d = 16; d > 0; d >>= 1) {
#ifdef FIXED
    __syncwarp();
#endif
    if (lane < d) part[w][lane] += part[w][lane + d];  // <- here
  }
  if (lane == 0) energy[row] = part[w][0];
}

int main() {
  const int rows = 270 * WARPS;
  float *x, *energy;
  cudaMallocManaged(&x, rows * LEN * sizeof(float));
  cudaMallocManaged(&energy, rows * sizeof(float));
  for (int i = 0; i < rows * LEN; i++) x[i] = float(i % 11 - 5);
  row_energy<<<rows / WARPS, 32 * WARPS>>>(x, energy);
  cudaDeviceSynchronize();
  int off = 0;
  for (int r = 0; r < rows; r++) {
    float e = 0.0f;
    for (int j = 0; j < LEN; j++) e += x[r * LEN + j] * x[r * LEN + j];
    if (e != energy[r]) off++;
  }
  puts(off ? "mismatch" : "ok");
  cudaFree(x);
  cudaFree(energy);
  return off != 0;
}
