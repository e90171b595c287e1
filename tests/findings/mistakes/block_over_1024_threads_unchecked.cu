// expect: invalid-launch
// A 64 by 64 block has 4096 threads, so the launch is refused, and nothing checks the error.
#include <cstdio>

constexpr int W = 320, H = 256;

__global__ void times_table(int* table) {
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < H && j < W) table[i * W + j] = (i + 1) * (j + 1);
}

int main() {
  static int host[H][W];
  int* table;
  cudaMalloc(&table, sizeof(host));
  cudaMemset(table, 0, sizeof(host));
#ifdef FIXED
  dim3 threads(32, 8);
#else
  dim3 threads(64, 64);  // <- here
#endif
  dim3 blocks((W + threads.x - 1) / threads.x, (H + threads.y - 1) / threads.y);
  times_table<<<blocks, threads>>>(table);  // <- here
  cudaDeviceSynchronize();
  cudaMemcpy(host, table, sizeof(host), cudaMemcpyDeviceToHost);
  int misses = 0;
  for (int i = 0; i < H; i++)
    for (int j = 0; j < W; j++) misses += host[i][j] != (i + 1) * (j + 1);
  printf(misses ? "mismatch\n" : "ok\n");
  cudaFree(table);
  return misses > 0;
}
