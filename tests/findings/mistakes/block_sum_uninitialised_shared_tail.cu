// expect: uninitialized-read
// The last block sums shared slots that no thread wrote, on the belief that shared memory starts at
// zero.
#include <cstdio>

template <typename T, unsigned WIDTH>
__global__ void partial_sums(const T* data, T* sums, unsigned length) {
  __shared__ T slot[WIDTH];  // <- here
  const unsigned t = threadIdx.x, g = blockIdx.x * WIDTH + t;
#ifdef FIXED
  slot[t] = g < length ? data[g] : T(0);
#else
  if (g < length) slot[t] = data[g];  // <- here
#endif
  for (unsigned half = WIDTH >> 1; half; half >>= 1) {
    __syncthreads();
    if (t < half) slot[t] += slot[t + half];  // <- here
  }
  if (t == 0) sums[blockIdx.x] = slot[0];
}

int main() {
  constexpr unsigned width = 256, length = 270 * width + 77;
  constexpr unsigned blocks = (length + width - 1) / width;
  int *data, *sums;
  cudaMallocManaged(&data, length * sizeof *data);
  cudaMallocManaged(&sums, blocks * sizeof *sums);
  long long expected = 0, actual = 0;
  for (unsigned i = 0; i < length; ++i) expected += data[i] = 1 + i % 19;
  partial_sums<int, width><<<blocks, width>>>(data, sums, length);
  cudaDeviceSynchronize();
  for (unsigned b = 0; b < blocks; ++b) actual += sums[b];
  std::puts(actual == expected ? "ok" : "mismatch");
  cudaFree(data);
  cudaFree(sums);
  return actual != expected;
}
