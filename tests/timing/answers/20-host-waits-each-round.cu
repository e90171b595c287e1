// No events: the host waits for each chunk's copy in, and for its peaks, which go to pageable memory.

#include <algorithm>

#include "filter_kernel.cuh"
#include "scratch.cuh"

constexpr int kChunk = 1024;

void filter_frames(const float* signal, const float* weights, float* out, float* peaks, int frames, int taps) {
  const std::size_t samples = std::size_t{kFrame} * frames;
  float* d_signal = scratch(2 * samples + frames + taps);
  float* d_out = d_signal + samples;
  float* d_peaks = d_out + samples;
  float* d_weights = d_peaks + frames;

  cudaStream_t in, rest;
  cudaStreamCreate(&in);
  cudaStreamCreate(&rest);

  cudaMemcpyAsync(d_weights, weights, taps * sizeof(float), cudaMemcpyHostToDevice, in);
  for (int first = 0; first < frames; first += kChunk) {
    const int count = std::min(kChunk, frames - first);
    const int at = first * kFrame;
    const std::size_t bytes = sizeof(float) * kFrame * count;
    cudaMemcpyAsync(d_signal + at, signal + at, bytes, cudaMemcpyHostToDevice, in);
    cudaStreamSynchronize(in);
    filter_kernel<<<count, kFrame, 0, rest>>>(d_signal, d_weights, d_out, d_peaks, first, taps);
    cudaMemcpyAsync(peaks + first, d_peaks + first, count * sizeof(float), cudaMemcpyDeviceToHost, rest);
    cudaMemcpyAsync(out + at, d_out + at, bytes, cudaMemcpyDeviceToHost, rest);
  }
  cudaStreamSynchronize(rest);

  cudaStreamDestroy(in);
  cudaStreamDestroy(rest);
}
