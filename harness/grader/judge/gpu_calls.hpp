/// @file
/// Calls an exercise and its rivals through a runner, and judges every call. `check` and `sweep`
/// time with it.
#pragma once

#include <map>
#include <set>

#include "grader/compile/compile.hpp"
#include "grader/explain/explain.hpp"
#include "grader/judge/timer.hpp"

namespace warpwise {

/// One chapter's calls on one runner. None of the learner's goes unverified, timed or not.
class GpuCalls final : public Timer {
 public:
  /// `runner` must have a device, and `problem_library` is the chapter's problem compiled for it.
  /// The same `seed` gives the learner's calls the same inputs.
  GpuCalls(RunnerProcess& runner, const Chapter& chapter, Path problem_library, std::uint32_t seed);

  /// Sets the learner's code, which must outlive this, and the symbol to call in it.
  void set_learner(const Compilation& compiled, const std::string& symbol);
  /// Sets the shared object of the solution or the baseline.
  void set_reference(Contestant who, const Path& library);

  [[nodiscard]] Device device() const override { return runner_.device().value_or(Device{}); }
  [[nodiscard]] const Problem& problem() const override { return chapter_.problem; }
  double time(Contestant who, const Shape& shape) override;
  double lost_share() override;

  /// How many different shapes the learner's code got right.
  [[nodiscard]] int shapes_checked() const { return static_cast<int>(right_shapes_.size()); }
  /// What the call that failed printed, or else the first call that printed anything.
  [[nodiscard]] const std::string& output() const { return output_; }
  /// The shape of that call.
  [[nodiscard]] const Shape& output_shape() const { return output_shape_; }

 private:
  double time_learner(const Shape& shape, std::size_t input_case);
  double time_reference(Contestant who, const Shape& shape);

  RunnerProcess& runner_;
  const Chapter& chapter_;
  Path problem_library_;
  const Compilation* learner_ = nullptr;
  std::string symbol_;
  std::map<Contestant, CallRequest> references_;  // each has only its library and symbol
  std::uint64_t next_seed_;
  std::set<Shape> right_shapes_;
  std::string output_;
  Shape output_shape_;
};

}  // namespace warpwise
