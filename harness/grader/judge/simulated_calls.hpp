/// @file
/// Calls an exercise on the simulator, and judges every call. simulated_check.cpp chooses
/// the calls.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "grader/explain/explain.hpp"
#include "grader/judge/budgets.hpp"
#include "grader/judge/simulated_check.hpp"

namespace warpwise {

/// Enough to watch the start of a launch of any size, in warp instructions.
inline constexpr WorkLimits kGlance{0, 200'000, 300'000, true};

/// A call that is yet to be made.
struct SimulatedCall {
  Shape shape;                 ///< Its sizes.
  Method method;               ///< How the simulator goes about it.
  WorkLimits limits;           ///< How much work it gets.
  std::size_t input_case = 0;  ///< Which of the problem's kinds of input it has.
};

/// One exercise's calls. Each throws Rejection if it shows a mistake.
///
/// A call that leaves blocks out may leave the exercise's variables and scratch memory in a state
/// that no card would. Unless it is known not to have, the call after it gets a new runner.
class SimulatedCalls {
 public:
  /// What a call by Method::kSample showed.
  struct Sample {
    Compared compared{};                        ///< How much of the output.
    std::vector<LaunchProfile> launches{};      ///< With no counters.
    Leftovers leftovers = Leftovers::kSpoiled;  ///< What its last try left.
  };

  /// Warnings, and what the exercise prints, go into `result`.
  SimulatedCalls(const SimulatedExercise& exercise, Result& result);

  /// Makes a call by any method but Method::kSample.
  CallCounts watch(const Shape& shape, Method method, const WorkLimits& limits,
                   std::size_t input_case = 0);
  /// If there is a core to spare, starts a call by Method::kTime or kExplain in a runner of its
  /// own. A later watch() with the same arguments takes its result.
  void start_early(const SimulatedCall& call);
  /// The same, whatever the cores, and waits until it is over.
  void make_early(const SimulatedCall& call) { early_runner(call).wait(); }
  /// Ends those that no watch() has taken.
  void drop_early_calls() { early_.clear(); }
  /// Tells which other calls are likely to come, in order. If the exercise keeps nothing from one
  /// call to the next, some of them then run ahead, on other cores. No result depends on that.
  /// It replaces any earlier plan.
  void plan(const std::vector<SimulatedCall>& calls);
  /// Starts the first few of them now, with `idle` as the runner of one.
  void run_ahead(std::unique_ptr<RunnerProcess> idle = {});
  /// Makes a call by Method::kSample, and again while that brings its kernels' inputs into reach.
  Sample sample(const Shape& shape, const WorkLimits& limits, std::size_t input_case = 0);
  /// Gives the next call a new runner, as it needs after one that has thrown.
  void restart();
  /// Adds a warning to the result, unless it has one of that kind at that line.
  void keep_warning(const Finding& finding);

  /// What explains a call with `shape`.
  [[nodiscard]] CallContext context(const Shape& shape, std::size_t input_case = 0) const;
  /// Whether no call of the exercise can leave anything for the next.
  [[nodiscard]] bool keeps_nothing() const { return keeps_nothing_; }
  /// Whether watch() has seen a launch of the kernel of that name.
  [[nodiscard]] bool has_watched(const std::string& kernel) const {
    return watched_.contains(kernel);
  }
  /// Where the last call that was cut short had got to.
  [[nodiscard]] const Finding& work_limit() const { return work_limit_; }

 private:
  struct Planned {
    std::string key;  // the same for any seed
    CallRequest request;
    std::unique_ptr<RunnerProcess> runner{};  // once it has been started
    bool is_first_call = true;                // of that runner
  };

  RunnerProcess& runner();
  RunnerProcess& early_runner(const SimulatedCall& call);
  [[nodiscard]] bool is_short_of_cores() const;
  [[nodiscard]] std::unique_ptr<RunnerProcess> new_runner() const;
  [[nodiscard]] CallRequest timed_request(const CallContext& called, Method method,
                                          const WorkLimits& limits) const;
  CallReport call(const CallRequest& request, const CallContext& called, CallCounts& counts);
  [[nodiscard]] CallRequest prepare(const CallContext& called, Method method,
                                    const WorkLimits& limits);
  Rejection trace_wrong_result(const CallRequest& request, const CallContext& called,
                               CallReport report, double work);
  std::vector<Finding> sort_out(const std::vector<RunnerFinding>& findings,
                                const CallContext& called, CallCounts& counts);

  const SimulatedExercise& exercise_;
  Result& result_;
  std::unique_ptr<RunnerProcess> runner_;
  std::map<std::string, std::unique_ptr<RunnerProcess>> early_;  // by request
  std::deque<Planned> plan_;
  bool keeps_nothing_;           // from one call to the next
  bool has_called_ = false;      // with this runner
  std::vector<Stretch> wanted_;  // by this runner's last sample
  Replays replays_;              // of all the predictions so far
  std::uint64_t seed_;
  std::set<std::pair<FindingKind, int>> warned_;
  std::set<std::string> watched_;
  Finding work_limit_;
};

}  // namespace warpwise
