// What the runtime says after a kernel has failed. That lasts for the process, so each way of
// failing has a run of its own.
// Runs: illegal misaligned trap assert
#include <cassert>
#include <cstdio>
#include <string>

#define TRY(call) std::printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void store(int* place) { *place = 1; }
__global__ void trap() { __trap(); }
__global__ void insist(const int* place) { assert(place == nullptr); }

int main(int argc, char** argv) {
  const std::string way = argc > 1 ? argv[1] : "";
  int* device = nullptr;
  int host = 0;
  cudaDeviceProp properties{};
  cudaEvent_t event = nullptr;
  cudaMalloc(&device, 64);
  if (way == "illegal") store<<<1, 1>>>(nullptr);
  if (way == "misaligned")
    store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(device) + 2));
  if (way == "trap") trap<<<1, 1>>>();
  if (way == "assert") insist<<<1, 1>>>(device);
  std::printf("%s: %s\n", way.c_str(), cudaGetErrorString(cudaDeviceSynchronize()));
  TRY(cudaGetLastError());
  TRY(cudaGetLastError());
  TRY(cudaPeekAtLastError());
  TRY(cudaGetDevice(&host));
  TRY(cudaSetDevice(0));
  TRY(cudaDeviceGetAttribute(&host, cudaDevAttrWarpSize, 0));
  TRY(cudaGetDeviceProperties(&properties, 0));
  TRY(cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost));
  TRY(cudaEventCreate(&event));
  TRY(cudaFree(device));
  TRY(cudaMalloc(&device, 64));
  TRY(cudaGetLastError());
  store<<<1, 1>>>(device);
  TRY(cudaGetLastError());
  std::printf("done: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
