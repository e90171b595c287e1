/// @file
/// The grader's end of a runner: starts that process, sends it requests and keeps its deadlines.
/// All that calls an exercise, on a card or on the simulator, does so through this.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "problems/problem.hpp"
#include "report/protocol.hpp"
#include "support/process.hpp"

namespace warpwise {

/// How a runner was lost in the middle of a request. It is thrown.
struct RunnerLost {
  /// What happened.
  enum class How { kEnded, kTimeout, kFlood, kOutOfMemory, kGaveUp };
  How how = How::kEnded;          ///< What happened.
  bool in_exercise = false;       ///< Whether an exercise's code was running.
  ExitStatus status{};            ///< For How::kEnded.
  std::uint64_t code_offset = 0;  ///< Where the exercise crashed; 0 if unknown.
};

/// What the simulator has said along the way.
struct Observations {
  std::vector<LaunchProfile> launches{};  ///< In order.
  std::vector<RunnerFinding> findings{};  ///< In order.
};

/// A runner in a child process, which ends with this object.
class RunnerProcess {
 public:
  /// Starts `program` and waits until it has looked for a device. An exercise's call may take
  /// `call_limit`. Throws RunnerLost if the device is full, and UserError if the program is broken.
  RunnerProcess(const Path& program, Seconds call_limit);
  /// The same, for Toolchain::runner_command().
  RunnerProcess(const Command& command, Seconds call_limit);

  /// The device, if there is one.
  [[nodiscard]] const std::optional<Device>& device() const { return device_; }
  /// Why there is none.
  [[nodiscard]] const std::string& why_no_device() const { return why_no_device_; }
  /// How long an exercise's call may take.
  [[nodiscard]] Seconds call_limit() const { return call_limit_; }
  /// Makes a request and returns the answer. Throws RunnerLost, or UserError if the runner is
  /// killed from outside.
  Reply ask(const Request& request);
  /// The same for a call. If `problem`'s reference fails, the UserError names its file.
  CallReport call(const CallRequest& request, const Problem& problem);
  /// Sends a call's request, and does not wait. The next call() must be the same one.
  void start(const CallRequest& request, const Problem& problem);
  /// Waits for that call. What it returns or throws is kept for call().
  void wait() const { report_.wait(); }
  /// What was printed since this was last called. It is shown, and never parsed.
  std::string take_output() { return child_.take_output(); }

  /// What the simulator has said since this was last called.
  Observations take_observations() { return std::exchange(observations_, {}); }

 private:
  Reply receive(const Path& problem_file = {});

  Child child_;
  Seconds call_limit_;
  std::future<CallReport> report_;  // of the call that has been started
  std::optional<Device> device_;
  std::string why_no_device_;
  Observations observations_;
};

}  // namespace warpwise
