// A stream for each engine, but chunks of only 128 KiB, so that the host's calls set the time.

#include <algorithm>

#include "filter_kernel.cuh"
#include "scratch.cuh"

constexpr int kChunk = 128;

void filter_frames(const float* signal, const float* weights, float* out, float* peaks, int frames, int taps) {
  const std::size_t samples = std::size_t{kFrame} * frames;
  float* d_signal = scratch(2 * samples + frames + taps);
  float* d_out = d_signal + samples;
  float* d_peaks = d_out + samples;
  float* d_weights = d_peaks + frames;

  cudaStream_t up, work, down;
  for (cudaStream_t* stream : {&up, &work, &down}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  cudaEvent_t uploaded, filtered;
  cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
  cudaEventCreateWithFlags(&filtered, cudaEventDisableTiming);

  cudaMemcpyAsync(d_weights, weights, taps * sizeof(float), cudaMemcpyHostToDevice, up);
  for (int first = 0; first < frames; first += kChunk) {
    const int count = std::min(kChunk, frames - first);
    const int at = first * kFrame;
    const std::size_t bytes = sizeof(float) * kFrame * count;
    cudaMemcpyAsync(d_signal + at, signal + at, bytes, cudaMemcpyHostToDevice, up);
    cudaEventRecord(uploaded, up);
    cudaStreamWaitEvent(work, uploaded);
    filter_kernel<<<count, kFrame, 0, work>>>(d_signal, d_weights, d_out, d_peaks, first, taps);
    cudaEventRecord(filtered, work);
    cudaStreamWaitEvent(down, filtered);
    cudaMemcpyAsync(out + at, d_out + at, bytes, cudaMemcpyDeviceToHost, down);
  }
  cudaMemcpyAsync(peaks, d_peaks, frames * sizeof(float), cudaMemcpyDeviceToHost, down);
  cudaStreamSynchronize(down);

  cudaEventDestroy(uploaded);
  cudaEventDestroy(filtered);
  for (cudaStream_t stream : {up, work, down}) cudaStreamDestroy(stream);
}
