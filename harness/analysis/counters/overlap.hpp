/// @file
/// Counts the multiplies that a warp does while its global loads are in flight, for Counting.
#pragma once

#include <optional>

#include "analysis/counters/copy_groups.hpp"
#include "analysis/counters/machine_cost.hpp"
#include "analysis/counters/tally.hpp"
#include "sim/warp.hpp"

namespace warpwise::analysis {

/// For each global load, counts the multiplies that its warp issues before it first uses the value,
/// or waits for the copy. So prefetching into registers and `cp.async` are measured alike.
class Overlap {
 public:
  /// More than this many count as this many, so that one early load cannot speak for the rest.
  static constexpr std::uint64_t kEnough = 256;

  /// Sets MachineCost::loaded, and MachineCost::affects_overlap, by which follow() passes over all
  /// other Ops.
  static void mark_loads_and_uses(const sim::Program& program, std::vector<MachineCost>& costs);

  /// Begins a block, whose counts are multiplied by its weight.
  void start(const sim::Block& block);
  /// Follows one instruction, and adds to `tallies`.
  void follow(const sim::Event& event, const MachineCost& cost, std::vector<Tally>& tallies) {
    if (cost.multiplies != 0) note_multiply(event.warp);
    if (cost.affects_overlap && event.executed != 0)
      follow_load_or_use(event, cost.loaded, tallies);
  }

  /// The same for a multiply that uses no loaded value.
  void note_multiply(const sim::Warp& warp) { ++warps_[warp.index()].multiplies; }

  /// A bulk load is for the whole block, so all of the block's multiplies count for it.
  void start_bulk_load(std::uint32_t pc, sim::Ticket ticket);
  /// Some warp has seen `ticket`.
  void end_bulk_loads(sim::Ticket ticket, std::vector<Tally>& tallies);

 private:
  struct Load {
    std::uint64_t issued = 0;  // the warp's multiplies by then; 0 for no load
    std::uint32_t pc = 0;
  };
  struct WarpState {
    std::uint64_t multiplies = 1;
    std::vector<std::optional<Load>> awaited;  // see LoadedRegisters
    CopyGroups<Load> copies;

    void await(unsigned number, Load load) {
      if (number >= awaited.size()) awaited.resize(number + 1);
      awaited[number] = load;
    }
  };

  [[nodiscard]] std::uint64_t multiplies_in_block() const;
  void follow_load_or_use(const sim::Event& event, const LoadedRegisters& loaded,
                          std::vector<Tally>& tallies);

  std::vector<WarpState> warps_;
  std::vector<std::pair<sim::Ticket, Load>> bulk_loads_;
  std::uint64_t weight_ = 1;
};

}  // namespace warpwise::analysis
