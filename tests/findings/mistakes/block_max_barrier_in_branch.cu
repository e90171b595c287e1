// expect: barrier-divergence
// A helper holding a barrier is called only by the threads still active in the reduction.
#include <stdio.h>
#include <stdlib.h>
#define THREADS 256
#define BLOCKS 280

__device__ void keep_larger(int* s, int me, int gap) {
  s[me] = max(s[me], s[me + gap]);
#ifndef FIXED
  __syncthreads();  // <- here
#endif
}

__global__ void block_max(const int* in, int* peaks) {
  __shared__ int s[THREADS];
  int me = threadIdx.x;
  s[me] = in[blockIdx.x * THREADS + me];
  __syncthreads();
  for (int gap = THREADS / 2; gap >= 1; gap /= 2) {
    if (me < gap)               // <- here
      keep_larger(s, me, gap);  // <- here
#ifdef FIXED
    __syncthreads();
#endif
  }
  if (me == 0) peaks[blockIdx.x] = s[0];
}

int main(void) {
  static int in[BLOCKS * THREADS], peaks[BLOCKS];
  int *d_in, *d_peaks, bad = 0;
  for (int i = 0; i < BLOCKS * THREADS; i++) in[i] = rand() % 100000;
  cudaMalloc((void**)&d_in, sizeof in);
  cudaMalloc((void**)&d_peaks, sizeof peaks);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  block_max<<<BLOCKS, THREADS>>>(d_in, d_peaks);
  cudaMemcpy(peaks, d_peaks, sizeof peaks, cudaMemcpyDeviceToHost);
  for (int b = 0; b < BLOCKS; b++) {
    int top = 0;
    for (int t = 0; t < THREADS; t++)
      if (in[b * THREADS + t] > top) top = in[b * THREADS + t];
    if (top != peaks[b]) bad = 1;
  }
  printf(bad ? "mismatch\n" : "ok\n");
  cudaFree(d_in);
  cudaFree(d_peaks);
  return bad;
}
