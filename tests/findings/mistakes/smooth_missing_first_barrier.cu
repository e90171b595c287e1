// expect: race
// The block copies its filter weights to shared memory and uses them with no barrier in between.
#include <cstdio>
#include <vector>

constexpr int kTaps = 9, kBlock = 128, kCount = kBlock * 300;

__global__ void smooth(const int* signal, const int* weights, int* result) {
  __shared__ int w[kTaps];
  if (threadIdx.x < kTaps) w[threadIdx.x] = weights[threadIdx.x];  // <- here
#ifdef FIXED
  __syncthreads();
#endif
  const int i = blockIdx.x * kBlock + threadIdx.x;
  int total = 0;
  for (int t = 0; t < kTaps; ++t) total += w[t] * signal[i + t];  // <- here
  result[i] = total;
}

int main() {
  std::vector<int> signal(kCount + kTaps), result(kCount), weights{1, 2, 4, 7, 9, 7, 4, 2, 1};
  for (size_t i = 0; i < signal.size(); ++i) signal[i] = i * 13 % 101;
  int *dSignal, *dWeights, *dResult;
  cudaMalloc(&dSignal, signal.size() * sizeof(int));
  cudaMalloc(&dWeights, kTaps * sizeof(int));
  cudaMalloc(&dResult, kCount * sizeof(int));
  cudaMemcpy(dSignal, signal.data(), signal.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(dWeights, weights.data(), kTaps * sizeof(int), cudaMemcpyHostToDevice);
  smooth<<<kCount / kBlock, kBlock>>>(dSignal, dWeights, dResult);
  cudaMemcpy(result.data(), dResult, kCount * sizeof(int), cudaMemcpyDeviceToHost);
  bool good = true;
  for (int i = 0; i < kCount; ++i) {
    int want = 0;
    for (int t = 0; t < kTaps; ++t) want += weights[t] * signal[i + t];
    good = good && want == result[i];
  }
  puts(good ? "ok" : "mismatch");
  cudaFree(dSignal);
  cudaFree(dWeights);
  cudaFree(dResult);
  return !good;
}
