// Twelve chunks with a stream each, which are kept. All copies in, then all kernels, then all out.

#include <algorithm>

#include "filter_kernel.cuh"
#include "scratch.cuh"

constexpr int kChunks = 12;

struct Lane {
  cudaStream_t stream;
  cudaEvent_t arrived;

  Lane() {
    cudaStreamCreate(&stream);
    cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);
  }
};

void filter_frames(const float* signal, const float* weights, float* out, float* peaks, int frames, int taps) {
  const std::size_t samples = std::size_t{kFrame} * frames;
  float* d_signal = scratch(2 * samples + frames + taps);
  float* d_out = d_signal + samples;
  float* d_peaks = d_out + samples;
  float* d_weights = d_peaks + frames;
  static Lane lanes[kChunks];
  const int size = (frames + kChunks - 1) / kChunks;
  const int chunks = (frames + size - 1) / size;
  const auto count = [&](int i) { return std::min(size, frames - i * size); };
  const auto bytes = [&](int i) { return sizeof(float) * kFrame * count(i); };

  cudaMemcpyAsync(d_weights, weights, taps * sizeof(float), cudaMemcpyHostToDevice);
  for (int i = 0; i < chunks; ++i) {
    const int at = i * size * kFrame;
    cudaMemcpyAsync(d_signal + at, signal + at, bytes(i), cudaMemcpyHostToDevice, lanes[i].stream);
    cudaEventRecord(lanes[i].arrived, lanes[i].stream);
  }
  for (int i = 0; i < chunks; ++i) {
    if (i > 0) cudaStreamWaitEvent(lanes[i].stream, lanes[i - 1].arrived);
    filter_kernel<<<count(i), kFrame, 0, lanes[i].stream>>>(d_signal, d_weights, d_out, d_peaks, i * size, taps);
  }
  for (int i = 0; i < chunks; ++i) {
    const int at = i * size * kFrame;
    cudaMemcpyAsync(out + at, d_out + at, bytes(i), cudaMemcpyDeviceToHost, lanes[i].stream);
  }
  // The default stream waits for all the others.
  cudaMemcpy(peaks, d_peaks, frames * sizeof(float), cudaMemcpyDeviceToHost);
}
