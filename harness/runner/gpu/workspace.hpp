/// @file
/// A call's arrays in device memory, which the GPU backend fills and verifies.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "runner/backend.hpp"
#include "runner/gpu/kernels.hpp"
#include "runner/gpu/resources.hpp"
#include "runner/host_arrays.hpp"

namespace warpwise::gpu {

/// The arrays for one Instance. They serve any number of calls.
class Workspace {
 public:
  /// Allocates them.
  explicit Workspace(Instance instance);

  /// What it was made for.
  [[nodiscard]] const Instance& instance() const { return instance_; }
  /// The arguments to pass to the function.
  [[nodiscard]] ArgumentList arguments() const {
    return {instance_, instance_.is_on_host ? on_host_.pointers : arrays_};
  }
  /// Makes new inputs, and fills the outputs and the guard bands.
  void fill(std::uint64_t seed);
  /// Adds stray writes and the mismatch to `report`. It spoils the inputs.
  /// The reference is computed only now, so that the call could not have found it in memory. The
  /// course's own code is compared with the last one, if that was for the same inputs.
  void verify(const Call& call, CallReport& report);

 private:
  void copy_host_arrays(cudaMemcpyKind way);
  void* allocate(std::int64_t bytes);
  [[nodiscard]] std::vector<StrayWrite> find_stray_writes(std::uint64_t seed) const;
  [[nodiscard]] bool solve(const Call& call);
  void solve_on_gpu(const CompiledProblem& problem) const;
  void solve_on_cpu(const CompiledProblem& problem) const;
  [[nodiscard]] Mismatch mismatch_in(std::size_t output) const;

  Instance instance_;
  std::vector<DeviceArray<std::byte>> storage_;
  std::vector<void*> arrays_;
  HostArrays on_host_;                        // copies, for a problem that asks for them
  std::vector<Pinning> pinnings_;             // of those
  std::map<std::size_t, RightValues> right_;  // by the output's place in `arrays_`
  std::optional<std::uint64_t> solved_seed_;  // whose values those are
  std::set<void*> trusted_and_verified_;
  DeviceArray<Counter> counter_{1};
};

}  // namespace warpwise::gpu
