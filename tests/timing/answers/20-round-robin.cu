// Chunks take turns on four streams, each with all three of its steps. Peaks come back at the end.

#include <algorithm>

#include "filter_kernel.cuh"
#include "scratch.cuh"

constexpr int kChunk = 4096;
constexpr int kStreams = 4;

void filter_frames(const float* signal, const float* weights, float* out, float* peaks, int frames, int taps) {
  const std::size_t samples = std::size_t{kFrame} * frames;
  float* d_signal = scratch(2 * samples + frames + taps);
  float* d_out = d_signal + samples;
  float* d_peaks = d_out + samples;
  float* d_weights = d_peaks + frames;
  cudaMemcpy(d_weights, weights, taps * sizeof(float), cudaMemcpyHostToDevice);

  cudaStream_t streams[kStreams];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  cudaEvent_t arrived;
  cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);

  for (int first = 0; first < frames; first += kChunk) {
    const cudaStream_t stream = streams[first / kChunk % kStreams];
    const int count = std::min(kChunk, frames - first);
    const int at = first * kFrame;
    const std::size_t bytes = sizeof(float) * kFrame * count;
    if (first > 0) cudaStreamWaitEvent(stream, arrived);  // the chunk before this one
    cudaMemcpyAsync(d_signal + at, signal + at, bytes, cudaMemcpyHostToDevice, stream);
    cudaEventRecord(arrived, stream);
    filter_kernel<<<count, kFrame, 0, stream>>>(d_signal, d_weights, d_out, d_peaks, first, taps);
    cudaMemcpyAsync(out + at, d_out + at, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
  cudaMemcpy(peaks, d_peaks, frames * sizeof(float), cudaMemcpyDeviceToHost);

  cudaEventDestroy(arrived);
  for (auto stream : streams) cudaStreamDestroy(stream);
}
