// expect: low-parallelism
// A large array is processed by only four blocks, so almost all of the GPU has nothing to do.
#include <algorithm>
#include <cstdio>
#include <vector>

template <class T>
struct Span {
  T* first;
  size_t size;
};

template <class T>
__global__ void clamp_all(Span<T> s, T low, T high) {
  const size_t hop = size_t(gridDim.x) * blockDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < s.size; i += hop) {
    T v = s.first[i];
    s.first[i] = v < low ? low : v > high ? high : v;
  }
}

int main() {
  std::vector<float> raw(1 << 19), cooked(raw.size());
  for (size_t i = 0; i < raw.size(); ++i) raw[i] = float(i % 401) - 200.f;
  Span<float> s{nullptr, raw.size()};
  cudaMalloc(&s.first, s.size * sizeof(float));
  cudaMemcpy(s.first, raw.data(), s.size * sizeof(float), cudaMemcpyHostToDevice);
#ifdef FIXED
  const unsigned blocks = (s.size + 255) / 256;
#else
  const unsigned blocks = 4;  // <- here
#endif
  clamp_all<<<blocks, 256>>>(s, -50.f, 75.f);  // <- here
  cudaMemcpy(cooked.data(), s.first, s.size * sizeof(float), cudaMemcpyDeviceToHost);
  for (float& v : raw) v = std::min(75.f, std::max(-50.f, v));
  std::puts(raw == cooked ? "ok" : "mismatch");
  cudaFree(s.first);
  return raw != cooked;
}
