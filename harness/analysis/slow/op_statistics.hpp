/// @file
/// The observer that records each instruction's idle lanes, repeated stores and address patterns.
/// Analysis attaches it to a launch, and the detectors in this folder read its results.
#pragma once

#include <unordered_map>

#include "analysis/counters/machine_cost.hpp"
#include "sim/memory.hpp"
#include "sim/observer.hpp"

namespace warpwise::analysis {

/// The atomics that one Op aims at one address.
struct AtomicQueue {
  std::uint64_t address = 0;          ///< Which.
  std::uint64_t first_block = ~0ULL;  ///< The first block to join it.
  std::uint64_t scaled =
      0;  ///< How many there are, if each block stands for its share of the grid.
  std::uint64_t guessed = 0;  ///< How many of those stand in for blocks beside the first.

  /// Until a second block has joined, nothing says that the blocks left out of a sample would.
  [[nodiscard]] std::uint64_t length() const { return scaled - guessed; }
};

/// What one Op did, beyond its counters. Like those, these counts are scaled up for sampled blocks.
struct OpStatistics {
  sim::Access example{};                ///< Its costliest early access in `example_block`.
  std::uint64_t example_block = ~0ULL;  ///< The first block that got to it.
  unsigned example_cost = 0;            ///< The example's sectors or wavefronts.
  unsigned examples_seen = 0;           ///< How many it was picked from.

  std::uint64_t executions = 0;        ///< By warps.
  std::uint64_t idle_lanes = 0;        ///< Instructions times the lanes that this branch left idle.
  std::uint64_t splits = 0;            ///< Times that it split a whole warp.
  std::uint64_t striped_splits = 0;    ///< Those of them in a short, repeating pattern.
  std::uint64_t early_exits = 0;       ///< Times that it led lanes to their end before any access.
  std::uint64_t lanes = 0;             ///< That accessed memory.
  std::uint64_t least_sectors = 0;     ///< If its global accesses were contiguous.
  std::uint64_t least_wavefronts = 0;  ///< If its shared accesses had no conflict.
  std::uint64_t local_requests = 0;    ///< To an array in local memory.
  std::uint64_t repeated_stores = 0;   ///< Global requests to where the warp has just stored.
  std::uint64_t redundant_lanes = 0;   ///< That stored what another thread also stored.
  std::uint64_t redundant_in_grid = 0;  ///< Those of them for which that was in another block.
  std::uint64_t colliding_lanes = 0;    ///< Of an atomic, that share an address with a lower lane.
  /// In global memory. Words that are far apart may have one key, and then the first to be used
  /// keeps it. That bounds their number, and a busy word is nearly always among the first.
  std::unordered_map<std::uint64_t, AtomicQueue> atomics_at{};

  /// Adds what another observer saw.
  void merge(const OpStatistics& other);
};

/// Keeps an OpStatistics for each Op.
class StatisticsCollector final : public sim::Observer {
 public:
  /// `costs` has an entry for each Op, and must outlive this.
  explicit StatisticsCollector(const std::vector<MachineCost>& costs)
      : costs_(costs), statistics_(costs.size()) {}

  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override;
  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;
  void on_barrier(std::span<const sim::Arrival> arrivals) override;

  /// Notes that one lane of Op `pc` stored what another thread stores too.
  void note_redundant_store(std::uint32_t pc, bool is_in_another_block, unsigned lanes = 1) {
    statistics_[pc].redundant_lanes += weight_ * lanes;
    if (is_in_another_block) statistics_[pc].redundant_in_grid += weight_ * lanes;
  }
  /// One for each Op.
  [[nodiscard]] const std::vector<OpStatistics>& statistics() const { return statistics_; }

 private:
  struct WarpState {
    sim::Mask threads = 0;                          // the lanes that began with one
    std::uint32_t diverged_at = 0;                  // the last branch that split the whole warp
    std::uint32_t left_at = 0;                      // the last one that led some lanes to their end
    bool has_accessed = false;                      // memory, in any lane
    std::array<std::uint64_t, 16> recent_stores{};  // digests of their addresses
    std::size_t stores = 0;                         // since the last barrier
  };

  void follow(const sim::Event& event);
  [[nodiscard]] bool wants_example(const OpStatistics& stats) const;
  void note_flow(const sim::Event& event, OpStatistics& stats);
  void note_store(const sim::Event& event, const sim::Access& access, OpStatistics& stats);
  void note_access(const sim::Event& event, const sim::Access& access, OpStatistics& stats);
  void note_atomic(const sim::Access& access, OpStatistics& stats) const;
  void note_example(const sim::Access& access, unsigned bytes, OpStatistics& stats) const;

  const std::vector<MachineCost>& costs_;
  std::vector<OpStatistics> statistics_;
  std::vector<WarpState> warps_;
  std::uint64_t block_ = 0;
  std::uint64_t weight_ = 1;
};

}  // namespace warpwise::analysis
