/// @file
/// Predicts a launch's time on a card, says what limits it, and weighs the findings about it. This
/// is the folder's front door: the simulated card calls it after each launch that it has traced.
/// `docs/simulator.md` describes the model.
#pragma once

#include <future>

#include "analysis/slow/detector.hpp"
#include "timing/remembered.hpp"

namespace warpwise::timing {

/// What a launch takes of a multiprocessor.
struct Occupancy {
  int resident = 1;      ///< The blocks that fit at once.
  int shared_bytes = 0;  ///< For each block.
  int local_bytes = 0;   ///< For each thread.
};

/// One launch.
class Predictor {
 public:
  /// The first three and `known` must outlive this. `trace` must have a block.
  Predictor(const CardModel& card, const KernelCode& code, const sim::Launch& launch,
            LaunchTrace trace, Occupancy occupancy, Replays& known);

  /// Starts the replays that both kinds of gain need, on threads of their own.
  void start_gains();
  /// The time from its first block's start to its last one's end, and where that goes.
  [[nodiscard]] analysis::Timing predict() const;
  /// How many times faster it would be with `finding` mended, and nothing else.
  [[nodiscard]] double gain(const analysis::SlowFinding& finding) const;
  /// How many times faster it would be with its arrays in the L2 cache, if they fit there.
  [[nodiscard]] double gain_in_cache() const;

 private:
  [[nodiscard]] double sleep() const;
  [[nodiscard]] double with_waits(double cycles) const;
  [[nodiscard]] bool fits_in_cache() const;
  void plan_gains(std::launch policy);
  [[nodiscard]] double quick_cycles() const { return quick_cycles_.get(); }
  [[nodiscard]] Scenario scenario(std::uint64_t most_instructions,
                                  const MemoryUse* memory = nullptr) const;
  [[nodiscard]] std::pair<double, Replayed> time_of(Scenario scenario) const;

  const CardModel& card_;
  const KernelCode& code_;
  const sim::Launch& launch_;
  LaunchTrace trace_;
  Occupancy occupancy_;
  std::uint64_t blocks_each_;  // on the busiest multiprocessor
  MemoryUse memory_;
  Replays& known_;
  std::uint64_t digest_;
  // By the short replay that gains are found with. These come last, so that their threads end
  // first.
  std::shared_future<double> quick_cycles_;   // unchanged
  std::shared_future<double> cached_cycles_;  // with its arrays in L2
};

/// The cycles of a memset, or of a copy within the card.
double copy_cycles(const CardModel& card, double bytes, bool reads);

}  // namespace warpwise::timing
