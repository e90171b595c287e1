// The driver API: the device, and the names of errors.
#include <cstdio>
#include <cstring>

#include "shims/driver/call.hpp"
#include "sim/model.hpp"

using namespace warpwise::device;
using namespace warpwise::device::driver;

namespace {

CUresult ask_device(const char* name, CUdevice device, const std::function<void()>& body) {
  return query(name, [&](Card&) {
    if (device != 0) throw ApiError{cudaErrorInvalidDevice, "the simulator has one GPU, number 0"};
    body();
  });
}

const char* name_of(CUresult error) {
  switch (static_cast<int>(error)) {
#define WARPWISE_ERROR(name, number) \
  case number:                       \
    return #name;
#include "driver_errors.inc"
#undef WARPWISE_ERROR
    default:
      return nullptr;
  }
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return query(__func__, [&](Card&) { require(flags == 0, "its flags must be 0"); });
}

CUresult cuDriverGetVersion(int* version) { return answer(__func__, version, CUDA_VERSION); }

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = name_of(error);
  return *name == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = name_of(error) == nullptr ? nullptr : cudaGetErrorString(static_cast<cudaError_t>(error));
  return *text == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) { return answer(__func__, count, 1); }

CUresult cuDeviceGet(CUdevice* device, int number) {
  return ask_device(__func__, number, [&] { give(device, 0); });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return ask_device(__func__, device, [&] {
    require(name != nullptr && room > 0, "it needs room for the name");
    std::snprintf(name, static_cast<size_t>(room), "%s", warpwise::sim::model::name().c_str());
  });
}

// A newer program may ask about features that our toolkit has not heard of. The card has none.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  return ask_device(__func__, device, [&] {
    if (static_cast<int>(which) >= cudaDevAttrMax) return give(value, 0);
    pass_on(cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(which), device));
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return ask_device(__func__, device, [&] {
    give(major, warpwise::sim::model::card.architecture / 10);
    give(minor, warpwise::sim::model::card.architecture % 10);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return ask_device("cuDeviceTotalMem", device,
                    [&] { give(bytes, warpwise::sim::model::memory_bytes()); });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return ask_device(__func__, device | peer, [&] { give(can, 0); });
}

// Toolkits differ in which of these two they call by the plain name.
#undef cuDeviceGetUuid
// NOLINTBEGIN(readability-identifier-naming): CUDA chose these names.
extern "C" CUresult cuDeviceGetUuid(CUuuid* identity, CUdevice device) {
  return ask_device(__func__, device, [&] { give(identity, CUuuid{"Warpwise's card"}); });
}

extern "C" CUresult cuDeviceGetUuid_v2(CUuuid* identity, CUdevice device) {
  return cuDeviceGetUuid(identity, device);
}

// There is no profiler to switch.
extern "C" CUresult cuProfilerStart() { return CUDA_SUCCESS; }
extern "C" CUresult cuProfilerStop() { return CUDA_SUCCESS; }
// NOLINTEND(readability-identifier-naming)
