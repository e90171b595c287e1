// The runner defines CUDA's launch functions itself, so an exercise's launches come here first, are
// noted, and go on to the real runtime. The names that start with two underscores are private to
// nvcc and differ between toolkits: CUDA 12 launches through cudaLaunchKernel, 13 through
// __cudaLaunchKernel.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "runner/launch_log.hpp"

namespace {

template <typename Function>
Function* real(Function* /*hook*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

cudaError_t note(const void* site, dim3 grid, dim3 block, cudaError_t status) {
  warpwise::LaunchLog::note_site(site);
  warpwise::LaunchLog::note({.grid = {grid.x, grid.y, grid.z},
                             .block = {block.x, block.y, block.z},
                             .error = status == cudaSuccess ? "" : cudaGetErrorString(status)});
  return status;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA chose these names.
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  static const auto forward = real(__cudaPushCallConfiguration, __func__);
  warpwise::LaunchLog::note_site(__builtin_return_address(0));
  return forward(grid, block, shared, stream);
}

cudaError_t __cudaLaunchKernel(void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                               cudaStream_t stream) {
  static const auto forward = real(__cudaLaunchKernel, __func__);
  return note(__builtin_return_address(0), grid, block,
              forward(kernel, grid, block, arguments, shared, stream));
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  static const auto forward = real(cudaLaunchKernel, __func__);
  return note(__builtin_return_address(0), grid, block,
              forward(kernel, grid, block, arguments, shared, stream));
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
  static const auto forward = real(cudaLaunchCooperativeKernel, __func__);
  return note(__builtin_return_address(0), grid, block,
              forward(kernel, grid, block, arguments, shared, stream));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  static const auto forward = real(cudaLaunchKernelExC, __func__);
  return note(__builtin_return_address(0), config->gridDim, config->blockDim,
              forward(config, kernel, arguments));
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
