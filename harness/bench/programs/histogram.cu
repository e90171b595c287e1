// The simulator's benchmark for atomics: a histogram in global memory. Prints the seconds that the
// launch takes. -DTIMES=10 makes it ten times as large.
#include <cstdio>
#include <vector>

#include "real_seconds.cuh"

constexpr int kBins = 256;
#ifndef TIMES
#define TIMES 1
#endif
constexpr int kCount = TIMES << 24;

__global__ void histogram(const unsigned char* bytes, unsigned* bins) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[bytes[i]], 1);
}

int main() {
  std::vector<unsigned char> input(kCount);
  for (unsigned i = 0; i < kCount; ++i)
    input[i] = static_cast<unsigned char>(i * i * 2654435761U >> 24);
  unsigned char* bytes = nullptr;
  unsigned* bins = nullptr;
  cudaMalloc(&bytes, kCount);
  cudaMalloc(&bins, kBins * sizeof(unsigned));
  cudaMemcpy(bytes, input.data(), kCount, cudaMemcpyHostToDevice);
  cudaMemset(bins, 0, kBins * sizeof(unsigned));

  const double start = real_seconds();
  histogram<<<TIMES * 2048, 256>>>(bytes, bins);
  cudaDeviceSynchronize();
  std::printf("%.4f s\n", real_seconds() - start);

  std::vector<unsigned> counts(kBins);
  cudaMemcpy(counts.data(), bins, kBins * sizeof(unsigned), cudaMemcpyDeviceToHost);
  for (const unsigned char byte : input) --counts[byte];
  return counts == std::vector<unsigned>(kBins) ? 0 : 1;
}
