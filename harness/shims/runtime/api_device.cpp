// The runtime API: the device, and errors.
#include <cstdio>
#include <cstring>

#include "device/card.hpp"
#include "shims/runtime/attributes.hpp"
#include "sim/model.hpp"

using namespace warpwise::device;
using warpwise::sim::Allocation;
namespace model = warpwise::sim::model;

namespace {

int attribute(cudaDeviceAttr which) {
  switch (which) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
      return model::kThreadsInBlock;
    case cudaDevAttrMaxBlockDimZ:
      return model::kBlockDepth;
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxPitch:
      return model::kGridWidth;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
      return model::kGridHeight;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return model::kSharedInBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return model::card.shared_opt_in;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return model::card.shared_on_sm;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      return model::card.shared_reserved;
    case cudaDevAttrTotalConstantMemory:
      return 64 * 1024;
    case cudaDevAttrWarpSize:
      return warpwise::sim::kLanes;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor:
      return model::card.registers_on_sm;
    case cudaDevAttrMultiProcessorCount:
      return model::card.multiprocessors;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return model::card.threads_on_sm;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
      return model::card.blocks_on_sm;
    case cudaDevAttrComputeCapabilityMajor:
      return model::card.architecture / 10;
    case cudaDevAttrComputeCapabilityMinor:
      return model::card.architecture % 10;
    case cudaDevAttrClockRate:
      return static_cast<int>(model::card.clock_mhz * 1000);
    case cudaDevAttrMemoryClockRate:
      return model::card.memory_clock_khz;
    case cudaDevAttrGlobalMemoryBusWidth:
      return model::card.memory_bus_bits;
    case cudaDevAttrL2CacheSize:
      return model::card.l2_size;
    case cudaDevAttrTextureAlignment:
    case cudaDevAttrSurfaceAlignment:
      return kTextureAlignment;
    case cudaDevAttrTexturePitchAlignment:
      return kTexturePitchAlignment;
    case cudaDevAttrMaxTexture1DLinearWidth:
      return 1 << 28;
    case cudaDevAttrMaxTexture2DLinearPitch:
      return (1 << 21) - kTexturePitchAlignment;
    case cudaDevAttrMaxTexture1DWidth:
    case cudaDevAttrMaxTexture2DWidth:
    case cudaDevAttrMaxTexture2DLinearWidth:
    case cudaDevAttrMaxSurface2DWidth:
      return 131072;
    case cudaDevAttrMaxTexture2DHeight:
    case cudaDevAttrMaxSurface2DHeight:
      return 65536;
    case cudaDevAttrMaxTexture2DLinearHeight:
      return 65000;
    case cudaDevAttrMaxTexture1DLayeredWidth:
    case cudaDevAttrMaxTexture2DLayeredWidth:
    case cudaDevAttrMaxTexture2DLayeredHeight:
    case cudaDevAttrMaxTextureCubemapWidth:
    case cudaDevAttrMaxSurface1DWidth:
      return 32768;
    case cudaDevAttrMaxTexture3DWidth:
    case cudaDevAttrMaxTexture3DHeight:
    case cudaDevAttrMaxTexture3DDepth:
    case cudaDevAttrMaxSurface3DWidth:
    case cudaDevAttrMaxSurface3DHeight:
    case cudaDevAttrMaxSurface3DDepth:
      return 16384;
    case cudaDevAttrMaxTexture1DLayeredLayers:
    case cudaDevAttrMaxTexture2DLayeredLayers:
      return 2048;
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrPciBusId:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrMemoryPoolsSupported:
      return 1;
    case cudaDevAttrCooperativeLaunch:  // a check samples launches, which these do not allow
      return Card::get().client.program_work_scale() ? 1 : 0;
    case cudaDevAttrAsyncEngineCount:
      return 2;
    case cudaDevAttrClusterLaunch:
      return model::card.architecture >= 90 ? 1 : 0;
    default:
      return 0;  // every feature that is not modelled
  }
}

// The properties that are `int`s, each with the attribute that says the same.
std::vector<std::pair<int*, cudaDeviceAttr>> numbers_in(cudaDeviceProp& p) {
  std::vector<std::pair<int*, cudaDeviceAttr>> numbers = {
      {&p.major, cudaDevAttrComputeCapabilityMajor},
      {&p.minor, cudaDevAttrComputeCapabilityMinor},
      {&p.warpSize, cudaDevAttrWarpSize},
      {&p.multiProcessorCount, cudaDevAttrMultiProcessorCount},
      {&p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock},
      {&p.maxThreadsDim[0], cudaDevAttrMaxBlockDimX},
      {&p.maxThreadsDim[1], cudaDevAttrMaxBlockDimY},
      {&p.maxThreadsDim[2], cudaDevAttrMaxBlockDimZ},
      {&p.maxGridSize[0], cudaDevAttrMaxGridDimX},
      {&p.maxGridSize[1], cudaDevAttrMaxGridDimY},
      {&p.maxGridSize[2], cudaDevAttrMaxGridDimZ},
      {&p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock},
      {&p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor},
      {&p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor},
      {&p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor},
      {&p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth},
      {&p.l2CacheSize, cudaDevAttrL2CacheSize},
      {&p.unifiedAddressing, cudaDevAttrUnifiedAddressing},
      {&p.managedMemory, cudaDevAttrManagedMemory},
      {&p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess},
      {&p.canMapHostMemory, cudaDevAttrCanMapHostMemory},
      {&p.concurrentKernels, cudaDevAttrConcurrentKernels},
      {&p.asyncEngineCount, cudaDevAttrAsyncEngineCount},
      {&p.cooperativeLaunch, cudaDevAttrCooperativeLaunch},
      {&p.clusterLaunch, cudaDevAttrClusterLaunch},
      {&p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported},
      {&p.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported},
      {&p.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported},
      {&p.computePreemptionSupported, cudaDevAttrComputePreemptionSupported},
      {&p.hostRegisterSupported, cudaDevAttrHostRegisterSupported},
      {&p.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem},
      {&p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported},
      {&p.pciBusID, cudaDevAttrPciBusId},
      {&p.maxTexture1D, cudaDevAttrMaxTexture1DWidth},
      {&p.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth},
      {&p.maxSurface1D, cudaDevAttrMaxSurface1DWidth},
      {&p.maxTexture2D[0], cudaDevAttrMaxTexture2DWidth},
      {&p.maxTexture2D[1], cudaDevAttrMaxTexture2DHeight},
      {&p.maxTexture3D[0], cudaDevAttrMaxTexture3DWidth},
      {&p.maxTexture3D[1], cudaDevAttrMaxTexture3DHeight},
      {&p.maxTexture3D[2], cudaDevAttrMaxTexture3DDepth},
      {&p.maxTexture2DLinear[0], cudaDevAttrMaxTexture2DLinearWidth},
      {&p.maxTexture2DLinear[1], cudaDevAttrMaxTexture2DLinearHeight},
      {&p.maxTexture2DLinear[2], cudaDevAttrMaxTexture2DLinearPitch},
      {&p.maxTexture1DLayered[0], cudaDevAttrMaxTexture1DLayeredWidth},
      {&p.maxTexture1DLayered[1], cudaDevAttrMaxTexture1DLayeredLayers},
      {&p.maxTexture2DLayered[0], cudaDevAttrMaxTexture2DLayeredWidth},
      {&p.maxTexture2DLayered[1], cudaDevAttrMaxTexture2DLayeredHeight},
      {&p.maxTexture2DLayered[2], cudaDevAttrMaxTexture2DLayeredLayers},
      {&p.maxSurface2D[0], cudaDevAttrMaxSurface2DWidth},
      {&p.maxSurface2D[1], cudaDevAttrMaxSurface2DHeight},
      {&p.maxSurface3D[0], cudaDevAttrMaxSurface3DWidth},
      {&p.maxSurface3D[1], cudaDevAttrMaxSurface3DHeight},
      {&p.maxSurface3D[2], cudaDevAttrMaxSurface3DDepth}};
#if CUDART_VERSION < 13000
  numbers.insert(numbers.end(), {{&p.clockRate, cudaDevAttrClockRate},
                                 {&p.memoryClockRate, cudaDevAttrMemoryClockRate},
                                 {&p.deviceOverlap, cudaDevAttrGpuOverlap},
                                 {&p.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth}});
#endif
  return numbers;
}

}  // namespace

cudaError_t cudaGetLastError() { return Card::last_error(true); }

cudaError_t cudaPeekAtLastError() { return Card::last_error(false); }

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return Card::query(__func__, [&](Card&) { require_device_0(device); });
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return Card::query(__func__, [&](Card&) { require_device_0(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return cudaGetDevice(device);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return Card::query(__func__, [&](Card&) {
    require_device_0(device);
    require(text != nullptr && length > 0, "it needs room for the text");
    std::snprintf(text, static_cast<size_t>(length), "0000:%02X:00.0",
                  attribute(cudaDevAttrPciBusId));
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return Card::query(__func__, [&](Card&) {
    require_device_0(device);
    require_device_0(peer);
    *can = 0;  // no card is its own peer
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return Card::api(__func__, [](Card&) {
    throw ApiError{cudaErrorInvalidDevice, "the simulator has no other GPU"};
  });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
  return Card::query(__func__, [](Card& card) {
    card.clear_errors();
    card.synchronize();
    for (Allocation* allocation : card.memory.live()) {
      if (allocation->name.empty()) card.memory.release(*allocation);  // variables have names
    }
  });
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
#endif

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  return Card::query(__func__, [&](Card&) {
    require_device_0(device);
    require(value != nullptr, "it needs the address of an int to fill in");
    require(which > 0 && which < cudaDevAttrMax, "there is no such attribute");
    *value = attribute(which);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return Card::query(__func__, [&](Card&) {
    require_device_0(device);
    require(properties != nullptr, "it needs the address of a cudaDeviceProp to fill in");
    cudaDeviceProp& p = *properties = {};
    std::strncpy(p.name, model::name().c_str(), sizeof p.name - 1);
    p.totalGlobalMem = model::memory_bytes();
    for (const auto& [field, which] : numbers_in(p)) *field = attribute(which);
    for (const auto& [field, which] : std::initializer_list<std::pair<size_t*, cudaDeviceAttr>>{
             {&p.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock},
             {&p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
             {&p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor},
             {&p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock},
             {&p.totalConstMem, cudaDevAttrTotalConstantMemory},
             {&p.memPitch, cudaDevAttrMaxPitch},
             {&p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment},
             {&p.surfaceAlignment, cudaDevAttrSurfaceAlignment},
             {&p.textureAlignment, cudaDevAttrTextureAlignment}}) {
      *field = static_cast<size_t>(attribute(which));
    }
  });
}
