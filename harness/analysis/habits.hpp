/// @file
/// The observer that gathers what the slow findings need beyond the counters.
#pragma once

#include <map>

#include "analysis/machine_cost.hpp"
#include "sim/memory.hpp"
#include "sim/observer.hpp"

namespace warpwise::analysis {

/// What one Op tends to do. Counts are scaled up for sampled blocks, like the counters.
struct Habit {
  std::uint64_t executions = 0;        ///< By warps.
  std::uint64_t ended_lanes = 0;       ///< Instructions times the lanes that had no thread.
  std::uint64_t parted_lanes = 0;      ///< The same for lanes left idle by this branch.
  std::uint64_t lanes = 0;             ///< That accessed memory.
  std::uint64_t least_sectors = 0;     ///< If its global accesses were contiguous.
  std::uint64_t least_wavefronts = 0;  ///< If its shared accesses had no conflict.
  std::uint64_t local_requests = 0;    ///< To an array in local memory.
  std::uint64_t repeated_stores = 0;   ///< Global requests to where the warp has just stored.
  std::uint64_t redundant_lanes = 0;   ///< That stored what another thread also stored.
  std::uint64_t colliding_lanes = 0;   ///< Of an atomic, that share an address with a lower lane.
  std::map<std::uint64_t, std::uint64_t> atomics_at{};  ///< For its first few global addresses.

  sim::Access example{};                ///< Its costliest early access in `example_block`.
  std::uint64_t example_block = ~0ULL;  ///< The first block that got to it.
  unsigned example_cost = 0;            ///< The example's sectors or wavefronts.
  unsigned examples_seen = 0;           ///< How many it was picked from.

  /// Adds what another observer saw.
  void merge(const Habit& other);
};

/// Keeps a Habit for each Op.
class Habits final : public sim::Observer {
 public:
  /// `costs` has an entry for each Op, and must outlive this.
  explicit Habits(const std::vector<MachineCost>& costs) : costs_(costs), habits_(costs.size()) {}

  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;

  /// Notes that one lane of Op `pc` stored what another thread stores too.
  void note_redundant_store(std::uint32_t pc) { habits_[pc].redundant_lanes += weight_; }
  /// One for each Op.
  [[nodiscard]] const std::vector<Habit>& habits() const { return habits_; }

 private:
  struct WarpState {
    std::uint32_t parted_at = 0;                   // the last branch that split the whole warp
    std::array<std::uint64_t, 4> recent_stores{};  // digests of their addresses
    std::size_t next_store = 0;
  };

  void note_access(const sim::Event& event, const sim::Access& access, Habit& habit);
  void note_atomic(const sim::Access& access, Habit& habit) const;
  void note_example(const sim::Access& access, unsigned bytes, Habit& habit) const;

  const std::vector<MachineCost>& costs_;
  std::vector<Habit> habits_;
  std::vector<WarpState> warps_;
  std::uint64_t block_ = 0;
  std::uint64_t weight_ = 1;
};

}  // namespace warpwise::analysis
