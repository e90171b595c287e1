// The recording is cut into just two halves, with a stream for each.

#include <algorithm>

#include "filter_kernel.cuh"
#include "scratch.cuh"

void filter_frames(const float* signal, const float* weights, float* out, float* peaks, int frames, int taps) {
  const std::size_t samples = std::size_t{kFrame} * frames;
  float* d_signal = scratch(2 * samples + frames + taps);
  float* d_out = d_signal + samples;
  float* d_peaks = d_out + samples;
  float* d_weights = d_peaks + frames;
  cudaMemcpy(d_weights, weights, taps * sizeof(float), cudaMemcpyHostToDevice);

  cudaStream_t streams[2];
  cudaStreamCreate(&streams[0]);
  cudaStreamCreate(&streams[1]);
  cudaEvent_t first_half_in;
  cudaEventCreate(&first_half_in);

  const int edges[3] = {0, (frames + 1) / 2, frames};
  for (int half = 0; half < 2; ++half) {
    const int count = edges[half + 1] - edges[half];
    if (count == 0) break;
    const int at = edges[half] * kFrame;
    const std::size_t bytes = sizeof(float) * kFrame * count;
    cudaMemcpyAsync(d_signal + at, signal + at, bytes, cudaMemcpyHostToDevice, streams[half]);
    if (half == 0) {
      cudaEventRecord(first_half_in, streams[0]);
    } else {
      cudaStreamWaitEvent(streams[1], first_half_in);
    }
    filter_kernel<<<count, kFrame, 0, streams[half]>>>(d_signal, d_weights, d_out, d_peaks, edges[half], taps);
    cudaMemcpyAsync(out + at, d_out + at, bytes, cudaMemcpyDeviceToHost, streams[half]);
  }
  cudaStreamSynchronize(streams[0]);
  cudaStreamSynchronize(streams[1]);
  cudaMemcpy(peaks, d_peaks, frames * sizeof(float), cudaMemcpyDeviceToHost);

  cudaEventDestroy(first_half_in);
  cudaStreamDestroy(streams[0]);
  cudaStreamDestroy(streams[1]);
}
