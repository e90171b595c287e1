#include "analysis/counting.hpp"

#include "analysis/access_cost.hpp"
#include "sim/block.hpp"

namespace warpwise::analysis {

using Kind = sim::Access::Kind;

void Counting::on_block(sim::Block& block) { weight_ = block.assignment().weight; }

void Counting::on_instruction(const sim::Event& event) {
  const MachineCost& cost = costs_[event.pc];
  if (cost.instructions == 0) return;
  Tally& tally = tallies_[event.pc];
  tally[kInstructions] += weight_ * cost.instructions;
  tally[kBusyLanes] += weight_ * cost.instructions * sim::count_lanes(event.active);
  if (cost.multiplies != 0)
    tally[kMultiplies] += weight_ * cost.multiplies * sim::count_lanes(event.executed);
  for (const sim::Access& access : event.accesses) count_access(access, cost, tally);
}

void Counting::count_access(const sim::Access& access, const MachineCost& cost,
                            Tally& tally) const {
  const bool is_load = access.kind == Kind::kLoad;
  if (access.space == ptx::Space::kShared && access.kind != Kind::kAtomic) {
    const unsigned bytes = std::max(access.bytes, cost.merged_bytes);
    tally[is_load ? kSharedLoadRequests : kSharedStoreRequests] += weight_;
    tally[is_load ? kSharedLoadWavefronts : kSharedStoreWavefronts] +=
        weight_ * wavefronts(access.addresses, access.lanes, bytes, is_load);
  }
  if (access.space != ptx::Space::kGlobal) return;
  if (access.kind == Kind::kAtomic) {
    tally[kGlobalAtomics] += weight_ * sim::count_lanes(access.lanes);
    return;
  }
  const Footprint touched = footprint(access.addresses);
  tally[is_load ? kGlobalLoadRequests : kGlobalStoreRequests] += weight_;
  tally[is_load ? kGlobalLoadSectors : kGlobalStoreSectors] += weight_ * touched.sectors;
  tally[kGlobalLines] += weight_ * touched.lines;
  tally[kGlobalWords] += weight_ * ((access.bytes + 3) / 4);
}

}  // namespace warpwise::analysis
