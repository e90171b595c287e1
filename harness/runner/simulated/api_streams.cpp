// The runtime API: streams and events. All work is done in the order in which it is queued, which
// is one of the orders that CUDA allows, so there is never anything to wait for.
#include "runner/simulated/card.hpp"

using namespace warpwise::simulated;

// NOLINTBEGIN(readability-identifier-naming): CUDA declares these, and leaves them for us to
// define.
struct CUstream_st {
  unsigned flags;
};

struct CUevent_st {
  bool can_time;
  bool is_recorded = false;
};
// NOLINTEND(readability-identifier-naming)

namespace {

// The live handles of one type.
template <typename Handle>
std::map<Handle*, std::unique_ptr<Handle>>& live() {
  static auto& handles = *new std::map<Handle*, std::unique_ptr<Handle>>;
  return handles;
}

template <typename Handle>
cudaError_t create(const char* name, Handle** handle, const Handle& value,
                   unsigned unknown_flags = 0) {
  return Card::api(name, [&](Card&) {
    require(handle != nullptr, "it needs the address of a handle to fill in");
    require(unknown_flags == 0, "there is no such flag");
    auto made = std::make_unique<Handle>(value);
    *handle = made.get();
    live<Handle>()[*handle] = std::move(made);
  });
}

template <typename Handle>
Handle& checked(Handle* handle) {
  if (!live<Handle>().contains(handle))
    throw ApiError{cudaErrorInvalidResourceHandle, "it was never created, or has been destroyed"};
  return *handle;
}

template <typename Handle>
cudaError_t destroy(const char* name, Handle* handle) {
  return Card::api(name, [&](Card&) { live<Handle>().erase(&checked(handle)); });
}

cudaError_t wait_for(const char* name, cudaEvent_t event) {
  return Card::api(name, [&](Card& card) {
    checked(event);
    card.synchronize();
  });
}

cudaError_t wait(const char* name) {
  return Card::api(name, [](Card& card) { card.synchronize(); });
}

}  // namespace

cudaError_t cudaDeviceSynchronize() { return wait(__func__); }

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(__func__, stream, {0}); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return create(__func__, stream, {flags}, flags & ~unsigned{cudaStreamNonBlocking});
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  const bool is_built_in =
      stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  return Card::api(__func__, [&](Card&) { *flags = is_built_in ? 0 : checked(stream).flags; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(__func__, stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return wait(__func__); }

cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return wait(__func__); }

cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t event, unsigned /*flags*/) {
  return Card::api(__func__, [&](Card&) { checked(event); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t /*stream*/, cudaHostFn_t function, void* data) {
  return Card::api(__func__, [&](Card&) { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
  return Card::api(__func__, [&](Card&) { callback(stream, cudaSuccess, data); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(__func__, event, {true}); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  constexpr unsigned kKnown =
      cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  return create(__func__, event, {(flags & cudaEventDisableTiming) == 0}, flags & ~kKnown);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(__func__, event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  return Card::api(__func__, [&](Card&) { checked(event).is_recorded = true; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return wait_for(__func__, event); }

cudaError_t cudaEventQuery(cudaEvent_t event) { return wait_for(__func__, event); }

// The simulator does not know how long a card would take, and does not make a time up.
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  return Card::api(__func__, [&](Card&) {
    for (cudaEvent_t event : {start, stop}) {
      if (checked(event).is_recorded && event->can_time) continue;
      throw ApiError{cudaErrorInvalidResourceHandle,
                     "both events must have been recorded, with timing on"};
    }
    *ms = 0;
  });
}
