// The runtime API: what its calls do, and how they fail.
#include <cstdio>
#include <numeric>
#include <vector>

// Prints what a call returns, and what it leaves as the last error.
#define TRY(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__), show_launch(#__VA_ARGS__)
#define VALUE(expression) \
  std::printf("%s = %lld\n", #expression, static_cast<long long>(expression))

constexpr auto kToDevice = cudaMemcpyHostToDevice;
constexpr auto kToHost = cudaMemcpyDeviceToHost;

__device__ int variable[4] = {1, 2, 3, 4};
__constant__ int constant[4];

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void add_constant(int* numbers) { numbers[threadIdx.x] += constant[threadIdx.x % 4]; }
__global__ void with_shared(int* numbers) {
  __shared__ int tile[2500];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (numbers != nullptr) *numbers = tile[*numbers];
}

void show(const char* call, cudaError_t error) {
  const cudaError_t last = cudaGetLastError();
  std::printf("%s: %s, %s", call, cudaGetErrorName(error), cudaGetErrorString(error));
  std::printf(last == error ? "\n" : ", then %s\n", cudaGetErrorName(last));
}

// CUDA 13 calls a bad shape an invalid value, where CUDA 12 has an error of its own for it.
void show_launch(const char* launch) {
  const cudaError_t error = cudaGetLastError();
  const bool is_old = CUDART_VERSION < 13000 && error == cudaErrorInvalidConfiguration;
  std::printf("%s: %s\n", launch, cudaGetErrorName(is_old ? cudaErrorInvalidValue : error));
}

void show_numbers(const int* numbers, int count) {
  std::vector<int> copy(count);
  cudaMemcpy(copy.data(), numbers, count * sizeof(int), cudaMemcpyDefault);
  for (const int number : copy) std::printf("%x ", number);
  std::printf("are the numbers\n");
}

void allocation(int* device, int* pinned, int* host) {
  void* other = nullptr;
  size_t pitch = 0;
  TRY(cudaMalloc(&other, 0));
  VALUE(other == nullptr);
  TRY(cudaMalloc(&other, size_t{1} << 50));
  TRY(cudaMalloc(nullptr, 4));
  TRY(cudaMallocPitch(&other, &pitch, 513, 3));
  VALUE(pitch);
  VALUE(reinterpret_cast<size_t>(other) % 256);
  TRY(cudaFree(other));
  TRY(cudaFree(other));
  TRY(cudaFree(nullptr));
  TRY(cudaFree(device + 1));
  TRY(cudaFree(host));
  TRY(cudaFreeHost(device));
  TRY(cudaFreeHost(host));
  TRY(cudaHostGetDevicePointer(&other, pinned, 0));
  TRY(cudaMallocAsync(&other, 64, nullptr));
  TRY(cudaFreeAsync(other, nullptr));
  for (const int* pointer : {device + 1, pinned, host}) {
    cudaPointerAttributes attributes{};
    TRY(cudaPointerGetAttributes(&attributes, pointer));
    std::printf("type %d, device %d, pointers %d %d\n", attributes.type, attributes.device,
                attributes.devicePointer == pointer, attributes.hostPointer == pointer);
  }
}

void copies(int* device, int* pinned, int* host) {
  TRY(cudaMemcpy(device, host, 64, kToDevice));
  TRY(cudaMemset(device + 1, 0x1AB, 6));
  TRY(cudaMemcpy2D(device + 4, 16, host + 8, 12, 8, 2, kToDevice));
  TRY(cudaMemset2D(device + 7, 16, 1, 3, 2));
  TRY(cudaMemcpy(device + 14, device, 8, cudaMemcpyDeviceToDevice));
  show_numbers(device, 16);
  TRY(cudaMemcpy(device, host, 64, kToHost));
  TRY(cudaMemcpy(host, device, 64, kToDevice));
  TRY(cudaMemcpy(device, host, 64, cudaMemcpyDeviceToDevice));
  TRY(cudaMemcpy(device + 16, device, 64, kToDevice));
  TRY(cudaMemcpy(device + 16, device, 64, kToHost));
  TRY(cudaMemcpy(pinned, device, 64, kToDevice));
  TRY(cudaMemcpy(pinned, host, 64, cudaMemcpyHostToHost));
  TRY(cudaMemcpy(device, host, 64, static_cast<cudaMemcpyKind>(7)));
  TRY(cudaMemcpy(device, host, 2048, kToDevice));
  TRY(cudaMemcpy(nullptr, host, 4, kToDevice));
  TRY(cudaMemcpy(nullptr, nullptr, 0, kToDevice));
  TRY(cudaMemcpy2D(device, 8, host, 16, 12, 2, kToDevice));
  TRY(cudaMemset(device, 0, 2048));
  TRY(cudaMemset(host, 0, 4));
  TRY(cudaMemset(pinned, 0, 4));
  TRY(cudaMemset2D(device, 8, 0, 12, 2));

  void* address = nullptr;
  size_t size = 0;
  TRY(cudaMemcpyToSymbol(constant, host + 5, 12, 4));
  TRY(cudaMemcpyFromSymbol(pinned, variable, 16));
  add_constant<<<1, 4>>>(pinned);
  TRY(cudaDeviceSynchronize());
  show_numbers(pinned, 4);
  TRY(cudaMemcpyToSymbol(constant, host, 16, 4));
  TRY(cudaMemcpyToSymbol(constant, host, 4, 1 << 20));
  TRY(cudaMemcpyToSymbol(constant, host, 4, 0, kToHost));
  TRY(cudaMemcpyFromSymbol(host, variable, 4, 0, kToDevice));
  TRY(cudaMemcpyToSymbol("constant", host, 4));
  TRY(cudaGetSymbolSize(&size, variable));
  VALUE(size);
  TRY(cudaGetSymbolAddress(&address, variable));
  show_numbers(static_cast<int*>(address), 4);
}

void increment(void* number) { ++*static_cast<int*>(number); }

void streams_and_events(int* device, int* pinned) {
  cudaStream_t stream = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t untimed = nullptr;
  unsigned flags = 0;
  float ms = 0;
  TRY(cudaStreamCreateWithFlags(&stream, 64));
  TRY(cudaEventCreateWithFlags(&start, 64));
  TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  TRY(cudaStreamGetFlags(stream, &flags));
  VALUE(flags);
  TRY(cudaEventCreate(&start));
  TRY(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  TRY(cudaEventQuery(start));
  TRY(cudaEventElapsedTime(&ms, start, start));
  TRY(cudaEventRecord(start, stream));
  TRY(cudaMemsetAsync(device, 1, 32, stream));
  add_constant<<<1, 8, 0, stream>>>(device);
  TRY(cudaEventRecord(untimed, stream));
  TRY(cudaStreamWaitEvent(cudaStreamPerThread, untimed));
  TRY(cudaMemcpyAsync(pinned, device, 32, kToHost, cudaStreamPerThread));
  TRY(cudaLaunchHostFunc(cudaStreamPerThread, increment, pinned));
  TRY(cudaStreamSynchronize(cudaStreamPerThread));
  show_numbers(pinned, 8);
  TRY(cudaEventSynchronize(untimed));
  TRY(cudaEventElapsedTime(&ms, start, start));
  TRY(cudaEventElapsedTime(&ms, start, untimed));
  TRY(cudaEventRecord(nullptr));
  TRY(cudaEventSynchronize(nullptr));
  TRY(cudaEventDestroy(start));
  TRY(cudaEventDestroy(untimed));
  TRY(cudaStreamDestroy(stream));
}

void launches() {
  LAUNCH(nothing<<<0, 1>>>());
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(nothing<<<1, 1025>>>());
  LAUNCH(nothing<<<1, dim3(32, 33)>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<1U << 31, 1>>>());
  LAUNCH(nothing<<<1, 1024, 49152>>>());
  LAUNCH(nothing<<<1, 1, 49153>>>());
  LAUNCH(bounded<<<1, 129>>>());
  LAUNCH(with_shared<<<1, 1, 40000>>>(nullptr));
  TRY(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 222449));
  TRY(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 222448));
  TRY(cudaFuncSetAttribute(with_shared, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  LAUNCH(with_shared<<<1, 1, 222448>>>(nullptr));

  // An error stays until it is taken, whatever succeeds in between.
  cudaSetDevice(99);
  nothing<<<1, 1>>>();
  VALUE(cudaDeviceSynchronize());
  VALUE(cudaPeekAtLastError());
  VALUE(cudaGetLastError());
  VALUE(cudaGetLastError());
}

void attributes() {
  cudaFuncAttributes kernel{};
  TRY(cudaFuncGetAttributes(&kernel, with_shared));
  VALUE(kernel.sharedSizeBytes);
  VALUE(kernel.maxDynamicSharedSizeBytes);
  TRY(cudaFuncGetAttributes(&kernel, bounded));
  VALUE(kernel.maxThreadsPerBlock);
  int blocks = 0;
  int threads = 0;
  for (const int size : {1, 65, 200, 1024, 1025}) {
    std::printf("blocks of %d that fit:", size);
    for (const size_t shared : {0, 6000, 49152, 100000, 230000}) {
      for (const void* function :
           {reinterpret_cast<void*>(nothing), reinterpret_cast<void*>(bounded),
            reinterpret_cast<void*>(with_shared)}) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, size, shared);
        std::printf(" %d", blocks);
      }
    }
    std::printf("\n");
  }
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 0, 0));
  TRY(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, with_shared));
  VALUE(threads);

  // Only what every card of compute capability 9.0 has in common.
  cudaDeviceProp p{};
  TRY(cudaGetDeviceProperties(&p, 99));
  TRY(cudaGetDeviceProperties(&p, 0));
  std::printf("%d.%d: %d %d %d %d %d %d %d %d\n", p.major, p.minor, p.warpSize,
              p.maxThreadsPerBlock, p.maxThreadsDim[2], p.maxGridSize[0], p.maxGridSize[1],
              p.regsPerBlock, p.maxThreadsPerMultiProcessor, p.maxBlocksPerMultiProcessor);
  std::printf("%zu %zu %zu %zu %zu %zu\n", p.sharedMemPerBlock, p.sharedMemPerBlockOptin,
              p.sharedMemPerMultiprocessor, p.reservedSharedMemPerBlock, p.totalConstMem,
              p.memPitch);
  TRY(cudaDeviceGetAttribute(&threads, static_cast<cudaDeviceAttr>(0), 0));
  TRY(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
}

int main() {
  int* device = nullptr;
  int* pinned = nullptr;
  std::vector<int> host(1024);
  std::iota(host.begin(), host.end(), 0);
  TRY(cudaMalloc(&device, 1024));
  TRY(cudaMallocHost(&pinned, 1024));
  allocation(device, pinned, host.data());
  copies(device, pinned, host.data());
  streams_and_events(device, pinned);
  launches();
  attributes();
  TRY(cudaFree(device));
  TRY(cudaFree(pinned));
  std::printf("done: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
