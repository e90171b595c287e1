#include "grader/run/gpu_session.hpp"

namespace warpwise {
namespace {

// The driver takes a moment to free the card of a runner that was killed.
constexpr Seconds kTimeToFreeCard{3};

}  // namespace

GpuSession::GpuSession(const Toolchain& tools, Seconds call_limit)
    : tools_(tools), call_limit_(call_limit) {
  const auto start_as = [&](GpuLock::Use use, Seconds patience) {
    presence_.reset();
    presence_.emplace(tools.cache, use);
    const GpuLock starting(tools.cache, GpuLock::Use::kStarting);
    start_runner(patience);
  };
  start_as(GpuLock::Use::kAmongOthers, Seconds{0});
  if (was_refused()) start_as(GpuLock::Use::kAlone, kTimeToFreeCard);
}

void GpuSession::wait_to_time() {
  if (!timing_) timing_.emplace(tools_.cache, GpuLock::Use::kTiming);
}

void GpuSession::restart() { start_runner(kTimeToFreeCard); }

bool GpuSession::was_refused() const { return runner_ && runner_->why_no_device() == kCardIsTaken; }

void GpuSession::start_runner(Seconds patience) {
  for (const Stopwatch trying;; pause_for(Seconds{0.2})) {
    runner_.emplace(tools_.runner_command(tools_.gpu_runner), call_limit_);  // ends the old first
    if (!was_refused() || trying.elapsed() >= patience) return;
  }
}

}  // namespace warpwise
