// expect: atomic-contention
// Every thread does its own atomicAdd on one global total, so all the additions queue up.
#include <cstdio>

constexpr int kThreads = 256, kCells = 264 * kThreads;

__global__ void total_mass(const float* density, const float* volume, float* total) {
  const int cell = blockIdx.x * kThreads + threadIdx.x;
  float m = density[cell] * volume[cell];
#ifdef FIXED
  __shared__ float perWarp[kThreads / 32];
  for (int d = 16; d; d /= 2) m += __shfl_down_sync(0xffffffffu, m, d);
  if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = m;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int w = 1; w < kThreads / 32; ++w) m += perWarp[w];
  atomicAdd(total, m);
#else
  atomicAdd(total, m);  // <- here
#endif
}

int main() {
  float *density, *volume, *total, expected = 0.f;
  cudaMallocManaged(&density, kCells * sizeof(float));
  cudaMallocManaged(&volume, kCells * sizeof(float));
  cudaMallocManaged(&total, sizeof(float));
  *total = 0.f;
  for (int i = 0; i < kCells; ++i) {
    density[i] = float(1 + i % 5);
    volume[i] = float(1 + i % 3);
    expected += density[i] * volume[i];
  }
  total_mass<<<kCells / kThreads, kThreads>>>(density, volume, total);
  cudaDeviceSynchronize();
  const bool agree = *total == expected;
  puts(agree ? "ok" : "mismatch");
  cudaFree(density);
  cudaFree(volume);
  cudaFree(total);
  return !agree;
}
