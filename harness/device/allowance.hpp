/// @file
/// Shares out the work that the simulator may do for one program, so that it ends in about half a
/// minute whatever it asks for. It goes only by counts, so it decides the same on every machine.
#pragma once

#include "report/timeline.hpp"
#include "sim/launch.hpp"

namespace warpwise::device {

/// How much a launch or a library call is like those before it.
enum class Likeness : std::uint8_t {
  kNewArguments,
  kOldArguments,
  kSameAgain,  ///< It has the arguments of the one just before, as in a timing loop.
};

/// What has gone on the launches of one kernel with one grid, or on one size of a library call.
struct Spending {
  std::uint64_t calls = 0;     ///< How many there have been.
  std::uint64_t watched = 0;   ///< The cost of those that were watched.
  std::uint64_t total = 0;     ///< The cost of all.
  std::uint64_t looks = 0;     ///< How many with new arguments were watched.
  bool has_varied = false;     ///< Whether their times have differed.
  bool uses_one_core = false;  ///< Whether their blocks run one after another.
};

/// Costs are in plain warp instructions that run unwatched, on two cores.
class Allowance {
 public:
  /// `scale` multiplies every limit.
  explicit Allowance(std::uint64_t scale) : scale_(scale) {}

  /// The limits of the next launch, which will take about `work`. Once those like it have had
  /// their share of watching, it gets only a glance.
  [[nodiscard]] sim::Limits limits(const Spending& earlier, std::uint64_t work,
                                   Likeness likeness) const;
  /// What to do with a launch that will take about `work`, and is not a plain repeat.
  [[nodiscard]] Handling choose(const Spending& earlier, std::uint64_t work,
                                Likeness likeness) const;
  /// Whether there is room to run `work` unwatched.
  [[nodiscard]] bool affords(const Spending& earlier, std::uint64_t work, Likeness likeness) const;
  /// Notes a launch that ran `work`, of which it watched `watched`.
  void charge(Spending& spending, std::uint64_t work, std::uint64_t watched);
  /// Notes any call to CUDA.
  void charge_call();
  /// Notes that so many bytes have been copied, set or compared.
  void charge_bytes(std::uint64_t bytes);
  /// Notes a write of up to `bytes` to `array`. The first one to each page is slow, because the
  /// host's system has to find memory for it.
  void charge_pages(const sim::Allocation& array, std::uint64_t bytes);
  /// Whether the program should be stopped.
  [[nodiscard]] bool is_used_up() const;

  /// Notes `work` of a launch that was not run.
  void note_left_out(const Spending& spending, std::uint64_t work);
  /// A scale with which nothing would have been left out so far. It is 0 if nothing has been.
  [[nodiscard]] std::uint64_t enough_scale() const;
  /// What multiplies every limit now.
  [[nodiscard]] std::uint64_t scale() const { return scale_; }

  /// A launch of no more work than this is always run.
  static constexpr std::uint64_t kSmallLaunch = 2000;

 private:
  [[nodiscard]] std::uint64_t whole() const;
  [[nodiscard]] std::uint64_t left() const;
  [[nodiscard]] std::uint64_t room(const Spending& earlier, Likeness likeness) const;

  std::uint64_t scale_;
  std::uint64_t on_kernels_ = 0;
  std::uint64_t on_memory_ = 0;
  std::uint64_t on_calls_ = 0;
  double left_out_ = 0;                                   // it may be too large for an integer
  std::map<const sim::Allocation*, std::uint64_t> paid_;  // the bytes whose pages were charged
};

}  // namespace warpwise::device
