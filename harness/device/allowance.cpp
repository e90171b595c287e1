#include "device/allowance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpwise::device {
namespace {

constexpr std::uint64_t kMillion = 1'000'000;
constexpr std::uint64_t kForAProgram = 1500 * kMillion;
// Watching an instruction costs so many times as much as only running it.
constexpr std::uint64_t kWatching = 5;
// Telling the grader of a launch, and predicting its time, which replays only so much of it.
constexpr std::uint64_t kWatchedLaunch = 25'000;
constexpr std::uint64_t kMostReplayed = 400'000;
// Enough of a launch to predict its time from.
constexpr std::uint64_t kGlance = 50'000;
constexpr std::uint64_t kForOneCall = 1500;
constexpr std::uint64_t kBytesForAnInstruction = 60;
constexpr std::uint64_t kFreshBytesForAnInstruction = 12;

std::uint64_t slowness(const Spending& spending) { return spending.uses_one_core ? 2 : 1; }

std::uint64_t less(std::uint64_t all, std::uint64_t part) { return all - std::min(part, all); }

}  // namespace

std::uint64_t Allowance::whole() const { return kForAProgram * scale_; }

std::uint64_t Allowance::left() const { return less(whole(), on_kernels_ + on_memory_); }

// A program checks the results of a first launch, and seldom those of its repeats. So the more a
// launch repeats, the more it must leave. None gets all, so there is always something for the next.
std::uint64_t Allowance::room(const Spending& earlier, Likeness likeness) const {
  const std::uint64_t reserve = likeness == Likeness::kSameAgain      ? whole() / 2
                                : likeness == Likeness::kOldArguments ? whole() / 5
                                                                      : 0;
  const std::uint64_t most =
      earlier.calls == 0
          ? std::min(left() / 4 * 3, whole() / 2)
          : std::min({left() / 2, less(left(), reserve), less(2 * left(), earlier.total)});
  return most / slowness(earlier);
}

sim::Limits Allowance::limits(const Spending& earlier, std::uint64_t work,
                              Likeness likeness) const {
  const std::uint64_t watched = std::max(left() / kWatching / 12, kMillion / 4);
  const bool is_a_glance = work > 2 * kGlance && earlier.watched > left() / 90;
  return {
      .whole = is_a_glance ? kGlance : watched,
      .sample = is_a_glance ? kGlance : watched / 8,
      .block = 60 * kMillion * scale_,
      // Its first block may suggest more than `work`, which must not cost it its results.
      .finish = affords(earlier, work, likeness) ? std::max(room(earlier, likeness), 2 * work) : 0,
      .weighs_work = true};
}

bool Allowance::affords(const Spending& earlier, std::uint64_t work, Likeness likeness) const {
  return work <= std::max(kSmallLaunch, room(earlier, likeness));
}

Handling Allowance::choose(const Spending& earlier, std::uint64_t work, Likeness likeness) const {
  if (earlier.calls == 0) return Handling::kWatched;
  // New arguments can bring new mistakes. New data seldom does, and gets a look ever less often.
  const bool has_new_arguments = likeness == Likeness::kNewArguments;
  const bool can_run = affords(earlier, work, likeness);
  const bool deserves_a_look = has_new_arguments || (can_run && std::has_single_bit(earlier.calls));
  if (deserves_a_look && earlier.watched <= left() / (has_new_arguments ? 22 : 45))
    return Handling::kWatched;
  // Arguments often decide the time, and then no earlier launch can stand for this one.
  const bool may_differ = earlier.has_varied || earlier.looks < 4;
  if (has_new_arguments && may_differ && work > 2 * kGlance && left() > 0)
    return Handling::kWatched;
  return can_run ? Handling::kUnwatched : Handling::kSkipped;
}

void Allowance::charge(Spending& spending, std::uint64_t work, std::uint64_t watched) {
  std::uint64_t cost = slowness(spending) * (work + (kWatching - 1) * watched);
  if (watched > 0) {
    cost += std::min(watched, kMostReplayed) + kWatchedLaunch;
    spending.watched += cost;
  }
  spending.total += cost;
  on_kernels_ += cost;
}

void Allowance::charge_call() { on_calls_ += kForOneCall; }

void Allowance::charge_bytes(std::uint64_t bytes) { on_memory_ += bytes / kBytesForAnInstruction; }

void Allowance::charge_pages(const sim::Allocation& array, std::uint64_t bytes) {
  std::uint64_t& paid = paid_[&array];
  const std::uint64_t fresh = std::min(bytes, array.size - paid);
  paid += fresh;
  on_memory_ += fresh / kFreshBytesForAnInstruction;
}

// A copy cannot be left out, so a program that goes on copying has to be stopped.
bool Allowance::is_used_up() const {
  return on_kernels_ + on_memory_ + on_calls_ > 2 * whole() || on_memory_ > whole() / 4 * 5;
}

void Allowance::note_left_out(const Spending& spending, std::uint64_t work) {
  left_out_ += static_cast<double>(slowness(spending)) * static_cast<double>(work);
}

// A timing loop gets only half of the whole, and with more to spend, more goes on watching.
std::uint64_t Allowance::enough_scale() const {
  if (left_out_ == 0) return 0;
  const double wanted = 3 * (static_cast<double>(on_kernels_ + on_memory_) + left_out_);
  const double scale = std::max(wanted / kForAProgram, static_cast<double>(scale_ + 1));
  double step = 1;  // two digits are all that it is good for
  while (scale > 100 * step) step *= 10;
  return static_cast<std::uint64_t>(std::min(std::ceil(scale / step) * step, 1e18));
}

}  // namespace warpwise::device
