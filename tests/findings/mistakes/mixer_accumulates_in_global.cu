// expect: global-accumulate
// The running sum lives in the output array, so every loop step writes to global memory.
#include <cstdio>

#define TRACKS 24
__constant__ float gain[TRACKS];

__global__ void mix_down(float* master, float* tracks, int track_count, int frames) {
  int f = blockIdx.x * blockDim.x + threadIdx.x;
  if (f >= frames) return;
#ifdef FIXED
  float level = 0.0f;
  for (int t = 0; t < track_count; t++) level += gain[t] * tracks[t * frames + f];
  master[f] = level;
#else
  master[f] = 0.0f;
  for (int t = 0; t < track_count; t++) master[f] += gain[t] * tracks[t * frames + f];  // <- here
#endif
}

int main() {
  const int frames = 35840;
  float g[TRACKS], *master, *tracks;
  for (int t = 0; t < TRACKS; t++) g[t] = 0.125f * (t + 1);
  cudaMemcpyToSymbol(gain, g, sizeof(g));
  cudaMallocManaged(&master, frames * sizeof(float));
  cudaMallocManaged(&tracks, TRACKS * frames * sizeof(float));
  for (int i = 0; i < TRACKS * frames; i++) tracks[i] = float(i % 17 - 8);
  mix_down<<<frames / 128, 128>>>(master, tracks, TRACKS, frames);
  cudaDeviceSynchronize();
  bool equal = true;
  for (int f = 0; f < frames; f++) {
    float level = 0.0f;
    for (int t = 0; t < TRACKS; t++) level += g[t] * tracks[t * frames + f];
    if (level != master[f]) equal = false;
  }
  printf("%s\n", equal ? "ok" : "mismatch");
  cudaFree(master);
  cudaFree(tracks);
  return !equal;
}
