// expect: wrong-result
// The block count is rounded down by integer division, so the last elements are never processed.
#include <cstdio>

#define SAMPLES 70001
#define PER_BLOCK 256

__global__ void raise_terrain(int* height, int lift, int n) {
  int i = threadIdx.x + PER_BLOCK * blockIdx.x;
  if (i < n) height[i] += lift;
}

int main() {
  int *h = new int[SAMPLES], *d;
  for (int i = 0; i < SAMPLES; i++) h[i] = i % 900;
  cudaMalloc(&d, SAMPLES * sizeof(int));
  cudaMemcpy(d, h, SAMPLES * sizeof(int), cudaMemcpyHostToDevice);
#ifdef FIXED
  int blocks = (SAMPLES + PER_BLOCK - 1) / PER_BLOCK;
#else
  int blocks = SAMPLES / PER_BLOCK;  // <- here
#endif
  raise_terrain<<<blocks, PER_BLOCK>>>(d, 40, SAMPLES);  // <- here
  cudaMemcpy(h, d, SAMPLES * sizeof(int), cudaMemcpyDeviceToHost);
  int i = 0;
  while (i < SAMPLES && h[i] == i % 900 + 40) i++;
  printf("%s\n", i == SAMPLES ? "ok" : "mismatch");
  cudaFree(d);
  delete[] h;
  return i != SAMPLES;
}
