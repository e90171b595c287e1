#include "grader/run/runner_process.hpp"

#include <fmt/format.h>

#include <cstring>

#include "grader/compile/machine_fault.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

// For the runner's own work. Starting CUDA on a cold machine can take many seconds.
constexpr Seconds kOwnWorkLimit{120};

// Later launches keep only their totals.
constexpr std::size_t kLaunchesWithLines = 1000;

}  // namespace

RunnerProcess::RunnerProcess(const Path& program, Seconds call_limit)
    : RunnerProcess({.arguments = {program}, .with_channel = true}, call_limit) {}

RunnerProcess::RunnerProcess(const Command& command, Seconds call_limit)
    : child_(command), call_limit_(call_limit) {
  try {
    const Reply first = receive();
    if (first.kind == Reply::Kind::kReady) device_ = first.device;
    why_no_device_ = first.message;
  } catch (const RunnerLost& lost) {
    if (lost.how == RunnerLost::How::kOutOfMemory) throw;
    const std::string said(trim(take_output()));
    // Without CUDA's runtime there is still the simulator.
    if (const std::size_t library = said.find("libcu"); library != std::string::npos) {
      why_no_device_ =
          said.substr(library, said.find(':', library) - library) + " cannot be loaded";
      return;
    }
    throw UserError(fmt::format("{} did not start. `make doctor` says what to do. It said: {}",
                                display_path(command.arguments.front()), said));
  }
}

void RunnerProcess::start(const CallRequest& request, const Problem& problem) {
  child_.send_line(encode(Request{Request::Kind::kCall, request}));
  report_ = std::async(std::launch::deferred, [this, file = problem.folder / "problem.cu"] {
    return receive(file).report;
  });
}

CallReport RunnerProcess::call(const CallRequest& request, const Problem& problem) {
  if (!report_.valid()) start(request, problem);
  return report_.get();
}

Reply RunnerProcess::ask(const Request& request) {
  child_.send_line(encode(request));
  return receive();
}

Reply RunnerProcess::receive(const Path& problem_file) {
  RunnerLost lost;
  for (;;) {
    const Child::Event event =
        child_.wait(lost.in_exercise ? call_limit_ : std::max(kOwnWorkLimit, call_limit_));
    if (event != Child::Event::kLine) {
      lost.how = event == Child::Event::kTimeout ? RunnerLost::How::kTimeout
                 : event == Child::Event::kFlood ? RunnerLost::How::kFlood
                                                 : RunnerLost::How::kEnded;
      lost.status = child_.status();
      // Through the isolation, exit(137) looks like SIGKILL. But then the runner has named a line.
      if (lost.code_offset == 0 && was_killed_from_outside(lost.status, child_.unread_output())) {
        throw_machine_fault(
            fmt::format("the runner was stopped from outside ({}). Memory may have run out",
                        ::strsignal(lost.status.signal)));
      }
      throw RunnerLost(lost);
    }
    Reply reply = decode_reply(child_.take_line()).value_or(Reply{.message = "a garbled reply"});
    switch (reply.kind) {
      case Reply::Kind::kEntering:
      case Reply::Kind::kLeft:
        lost.in_exercise = reply.kind == Reply::Kind::kEntering;
        break;
      case Reply::Kind::kCrashing:
        lost.code_offset = reply.code_offset;
        break;
      case Reply::Kind::kLaunched:
        if (observations_.launches.size() >= kLaunchesWithLines) reply.profile.lines.clear();
        observations_.launches.push_back(std::move(reply.profile));
        break;
      case Reply::Kind::kFound:
        observations_.findings.push_back(std::move(reply.found));
        break;
      case Reply::Kind::kGivingUp:
        throw RunnerLost{.how = RunnerLost::How::kGaveUp};
      case Reply::Kind::kOutOfMemory:
        throw RunnerLost{.how = RunnerLost::How::kOutOfMemory};
      case Reply::Kind::kBadProblem:
        throw UserError(display_path(problem_file) + reply.message);
      case Reply::Kind::kFailed:
        throw UserError("the runner failed: " + reply.message);
      default:
        return reply;
    }
  }
}

}  // namespace warpwise
