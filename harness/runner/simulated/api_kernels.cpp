// The runtime API: launches, and a kernel's attributes.
#include "runner/simulated/card.hpp"
#include "sim/model.hpp"

using namespace warpwise::simulated;
namespace model = warpwise::sim::model;

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t /*stream*/) {
  const cudaError_t status =
      Card::api(__func__, [&](Card& card) { card.launch(kernel, grid, block, arguments, shared); });
  Card::launch_site = nullptr;
  return status;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  if (config->numAttrs > 0) Card::get().lacks("launch attributes, such as clusters");
  return cudaLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                          config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return Card::api(__func__, [&](Card& card) {
    const Kernel& kernel = card.kernel(function);
    *attributes = {};
    attributes->sharedSizeBytes = kernel.program->shared_bytes;
    attributes->localSizeBytes = kernel.program->functions.front().frame_bytes;
    attributes->maxThreadsPerBlock = most_threads(kernel);
    attributes->numRegs = kernel.resources.registers;
    attributes->ptxVersion = attributes->binaryVersion = model::kArchitecture;
    attributes->maxDynamicSharedSizeBytes = dynamic_shared_room(kernel);
    attributes->preferredShmemCarveout = -1;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return Card::api(__func__, [&](Card& card) {
    Kernel& kernel = card.kernel(function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)  // it only affects timing
      return require(value >= -1 && value <= 100, "a carveout is a percentage");
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      card.lacks("the attributes of clusters");
    require(
        value >= 0 && value <= model::kSharedOptIn - static_cast<int>(kernel.program->shared_bytes),
        "a block can have at most 227 KiB of shared memory");
    kernel.most_dynamic_shared = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*config*/) {
  return Card::api(__func__, [&](Card& card) { card.kernel(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared,
                                                                   unsigned /*flags*/) {
  return Card::api(__func__, [&](Card& card) {
    require(threads > 0, "a block needs at least one thread");
    *blocks = blocks_on_one_sm(card.kernel(function), threads, shared);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared,
                                                                0);
}
