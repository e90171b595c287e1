// A whole CUDA program: it squares a million numbers on the GPU, and times the kernel.
#include <cstdio>
#include <cstdlib>
#include <vector>

// ANCHOR: check
void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
  std::exit(1);
}
// ANCHOR_END: check

// ANCHOR: kernel
__global__ void square(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}
// ANCHOR_END: kernel

int main() {
  // ANCHOR: allocate
  const int count = 1'000'000;
  const std::size_t bytes = count * sizeof(float);
  std::vector<float> numbers(count, 3.0F);

  float* in = nullptr;
  float* out = nullptr;
  check(cudaMalloc(&in, bytes), "allocating");
  check(cudaMalloc(&out, bytes), "allocating");
  check(cudaMemcpy(in, numbers.data(), bytes, cudaMemcpyHostToDevice), "copying in");
  // ANCHOR_END: allocate

  // ANCHOR: launch
  const int threads = 256;
  const int blocks = (count + threads - 1) / threads;  // rounds up, to 3,907
  square<<<blocks, threads>>>(in, out, count);
  // ANCHOR_END: launch
  // ANCHOR: errors
  check(cudaGetLastError(), "launching");     // was the launch accepted?
  check(cudaDeviceSynchronize(), "running");  // did the kernel reach its end?
  // ANCHOR_END: errors

  // ANCHOR: time
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start), "making an event");
  check(cudaEventCreate(&stop), "making an event");

  check(cudaEventRecord(start), "recording");
  square<<<blocks, threads>>>(in, out, count);
  check(cudaEventRecord(stop), "recording");
  check(cudaEventSynchronize(stop), "waiting");

  float ms = 0;
  check(cudaEventElapsedTime(&ms, start, stop), "reading the time");
  // ANCHOR_END: time

  // ANCHOR: finish
  check(cudaMemcpy(numbers.data(), out, bytes, cudaMemcpyDeviceToHost), "copying out");
  check(cudaFree(in), "freeing");
  check(cudaFree(out), "freeing");
  // ANCHOR_END: finish
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  std::printf("3 squared is %g, and the kernel took %g ms\n", numbers.back(), ms);
}
