// Only the copies in overlap the kernels. The results come back in one piece, after the last kernel.

#include <algorithm>

#include "filter_kernel.cuh"
#include "scratch.cuh"

constexpr int kChunk = 3000;

void filter_frames(const float* signal, const float* weights, float* out, float* peaks, int frames, int taps) {
  const std::size_t samples = std::size_t{kFrame} * frames;
  float* d_signal = scratch(2 * samples + frames + taps);
  float* d_out = d_signal + samples;
  float* d_peaks = d_out + samples;
  float* d_weights = d_peaks + frames;

  cudaStream_t copy, compute;
  cudaStreamCreate(&copy);
  cudaStreamCreate(&compute);
  cudaEvent_t ready;
  cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);

  cudaMemcpyAsync(d_weights, weights, taps * sizeof(float), cudaMemcpyHostToDevice, compute);
  for (int first = 0; first < frames; first += kChunk) {
    const int count = std::min(kChunk, frames - first);
    const int at = first * kFrame;
    cudaMemcpyAsync(d_signal + at, signal + at, sizeof(float) * kFrame * count, cudaMemcpyHostToDevice, copy);
    cudaEventRecord(ready, copy);
    cudaStreamWaitEvent(compute, ready);
    filter_kernel<<<count, kFrame, 0, compute>>>(d_signal, d_weights, d_out, d_peaks, first, taps);
  }
  cudaMemcpyAsync(out, d_out, samples * sizeof(float), cudaMemcpyDeviceToHost, compute);
  cudaMemcpyAsync(peaks, d_peaks, frames * sizeof(float), cudaMemcpyDeviceToHost, compute);
  cudaStreamSynchronize(compute);

  cudaEventDestroy(ready);
  cudaStreamDestroy(copy);
  cudaStreamDestroy(compute);
}
