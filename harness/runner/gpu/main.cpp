// warpwise-gpu-runner: makes calls on a real card, times them and checks them against cuBLAS.
#include <algorithm>
#include <optional>

#include "runner/exercise_library.hpp"
#include "runner/gpu/device.hpp"
#include "runner/gpu/workspace.hpp"
#include "runner/launch_log.hpp"
#include "runner/serve.hpp"

namespace warpwise::gpu {
namespace {

// The GPU waits this long before the start event. The host queues the call's kernels meanwhile, so
// that its own overhead, which for cuBLAS is tens of microseconds, is not timed.
constexpr Counter kHeadStartNanoseconds = 200'000;

// Many time slices long, and short for a card that drives a display.
constexpr Counter kProbeNanoseconds = 20'000'000;

class GpuBackend final : public Backend {
 public:
  GpuBackend() {
    require(cudaMemset(cache_filler_.data(), 0,
                       static_cast<std::size_t>(cache_filler_.size()) * sizeof(float)));
  }

  [[nodiscard]] Device device() const override { return describe_device(); }

  CallReport call(const Call& call) override {
    Workspace& workspace = workspace_for(call);
    workspace.fill(call.seed);
    evict_cache(cache_filler_.data(), cache_filler_.size());
    spin(kHeadStartNanoseconds, lost_.data());
    require(cudaGetLastError());

    CallReport report;
    require(cudaEventRecord(start_.get()));
    if (call.function == nullptr) {
      cublas_.solve(call.problem, workspace.arrays(), call.shape);
    } else {
      const LaunchLog log(report);
      invoke_exercise(call, workspace.arrays());
    }
    const cudaError_t left_behind = cudaGetLastError();
    cudaEventRecord(stop_.get());  // if a kernel has faulted, the next line says so
    const cudaError_t fault = cudaDeviceSynchronize();
    call.finished();

    if (fault != cudaSuccess) {
      report.device_fault = cudaGetErrorString(fault);
      return report;
    }
    if (left_behind != cudaSuccess) report.api_error = cudaGetErrorString(left_behind);
    float ms = 0;
    require(cudaEventElapsedTime(&ms, start_.get(), stop_.get()));
    report.ms = ms;
    workspace.verify(cublas_, report);
    return report;
  }

  double lost_share() override {
    spin(kProbeNanoseconds, lost_.data());
    return std::min(1.0,
                    static_cast<double>(download(lost_.data(), 1).front()) / kProbeNanoseconds);
  }

 private:
  Workspace& workspace_for(const Call& call) {
    if (workspace_ && workspace_->suits(call.problem, call.shape)) return *workspace_;
    return workspace_.emplace(call.problem, call.shape);  // frees the old one first
  }

  Cublas cublas_;
  Event start_ = make_event();
  Event stop_ = make_event();
  // As many floats as the cache has bytes: four times its size.
  DeviceArray<float> cache_filler_{std::max(attribute(cudaDevAttrL2CacheSize), 1)};
  DeviceArray<Counter> lost_{1};
  std::optional<Workspace> workspace_;
};

}  // namespace
}  // namespace warpwise::gpu

int main() {
  return warpwise::serve([] {
    warpwise::gpu::open_device();
    return std::make_unique<warpwise::gpu::GpuBackend>();
  });
}
