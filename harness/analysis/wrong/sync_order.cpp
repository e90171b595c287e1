#include "analysis/wrong/sync_order.hpp"

#include <algorithm>

#include "sim/block.hpp"

namespace warpwise::analysis {
namespace {

using sim::kLanes;

void absorb(sim::PerLane<Time>& into, const sim::PerLane<Time>& from) {
  for (unsigned i = 0; i < kLanes; ++i) into[i] = std::max(into[i], from[i]);
}

}  // namespace

// The clock never goes back, so what earlier blocks left in the tables is harmless.
void SyncOrder::start(const sim::Block& block) {
  const std::size_t warps = block.warps().size();
  launch_ = &block.launch();
  block_ = static_cast<std::uint32_t>(block.assignment().index);
  last_barrier_ = tick();
  acquired_ = fenced_ = noticed_ = 0;
  grid_syncs_ = 0;
  fences_.clear();
  warp_has_seen_.resize(warps);
  lane_has_seen_.resize(warps * kLanes);
}

void SyncOrder::barrier(std::span<const sim::Arrival> arrivals, bool whole) {
  const Time time = tick();
  if (whole) {
    last_barrier_ = time;
    return;
  }
  sim::PerLane<Time> seen{};
  for (const sim::Arrival& arrival : arrivals) absorb(seen, warp_has_seen_[arrival.warp]);
  for (const sim::Arrival& arrival : arrivals) seen[arrival.warp] = time;
  for (const sim::Arrival& arrival : arrivals) warp_has_seen_[arrival.warp] = seen;
}

void SyncOrder::sync_warp(unsigned warp, sim::Mask lanes, bool whole) {
  const Time time = tick();
  if (whole) {
    warp_has_seen_[warp][warp] = time;
    return;
  }
  last_partial_sync_ = time;
  sim::PerLane<Time> seen{};
  sim::for_lanes(lanes, [&](unsigned lane) { absorb(seen, lane_has_seen_[warp * kLanes + lane]); });
  sim::for_lanes(lanes, [&](unsigned lane) { seen[lane] = time; });
  sim::for_lanes(lanes, [&](unsigned lane) { lane_has_seen_[warp * kLanes + lane] = seen; });
}

void SyncOrder::fence(unsigned warp, sim::Scope scope) {
  std::erase_if(fences_, [&](const ReleaseLog::Release& older) {
    return older.warp == warp && older.scope <= scope;
  });
  if (scope > sim::Scope::kBlock) fenced_ = acquired_;
  fences_.push_back({warp, tick(), last_barrier_, 0, scope});
}

sim::Scope SyncOrder::scope_with(std::uint32_t other) const {
  if (other == block_) return sim::Scope::kBlock;
  if (sim::volume(launch_->cluster) == 1) return sim::Scope::kDevice;
  return launch_->cluster_of(other) == launch_->cluster_of(block_) ? sim::Scope::kCluster
                                                                   : sim::Scope::kDevice;
}

// This errs towards "ordered": a block that has read one flag is credited with every release that
// was signalled up to then. A missing fence, or a missing flag, is still found.
void SyncOrder::use_flag(const sim::Access& access, bool acquires) {
  if (fences_.empty() && release_log_.by_block.empty()) return;
  const auto each_flag = [&](auto visit) {
    sim::for_lanes(access.lanes, [&](unsigned lane) { visit(access.addresses[lane]); });
  };
  if (access.kind != sim::Access::Kind::kStore) {
    each_flag([&](std::uint64_t address) {
      if (const auto flag = release_log_.flags.find(address); flag != release_log_.flags.end())
        acquired_ = std::max(acquired_, flag->second);
    });
    // The last block to take a ticket is let off too, as in NVIDIA's own reduction.
    if (acquires || access.kind == sim::Access::Kind::kAtomic) fenced_ = acquired_;
  }
  if (access.kind == sim::Access::Kind::kLoad ||
      (fences_.empty() && !release_log_.by_block.contains(block_)))
    return;
  const Time time = tick();
  for (ReleaseLog::Release& release : fences_) {
    release.signalled = time;
    release_log_.by_block[block_].push_back(release);
  }
  fences_.clear();
  each_flag([&](std::uint64_t address) { release_log_.flags[address] = time; });
}

// As in use_flag(), one flag stands for all that were written before it.
void SyncOrder::use_notice(const sim::Access& access) {
  std::unordered_map<std::uint64_t, Time>& flags = release_log_.notice_flags;
  if (access.kind == sim::Access::Kind::kLoad) {
    return sim::for_lanes(access.lanes, [&](unsigned lane) {
      if (const auto flag = flags.find(access.addresses[lane]); flag != flags.end())
        noticed_ = std::max(noticed_, flag->second);
    });
  }
  const Time time = tick();
  std::vector<ReleaseLog::Notice>& given = release_log_.notices[block_];
  if (given.empty() || given.back().barrier != last_barrier_)
    given.push_back({last_barrier_, time});
  sim::for_lanes(access.lanes, [&](unsigned lane) { flags[access.addresses[lane]] = time; });
}

bool SyncOrder::has_notice_of(const Stamp& earlier) const {
  const auto given = release_log_.notices.find(earlier.block);
  return given != release_log_.notices.end() &&
         std::ranges::any_of(given->second, [&](const ReleaseLog::Notice& notice) {
           return earlier.time <= notice.barrier && notice.given <= noticed_;
         });
}

// As a flag, this would credit a block that is late to wake with what others have done since. So
// the barriers are counted: a block comes after all that each other one did before the same one.
void SyncOrder::use_grid_barrier(const sim::Access& access) {
  release_log_.grid_arrivals.resize(sim::volume(launch_->grid));
  std::vector<Time>& arrivals = release_log_.grid_arrivals[block_];
  if (access.kind == sim::Access::Kind::kLoad) {
    grid_syncs_ = arrivals.size();
  } else {
    arrivals.push_back(last_barrier_);
  }
}

bool SyncOrder::was_released(const Stamp& earlier, sim::Scope needed, Time by) const {
  const auto releases = release_log_.by_block.find(earlier.block);
  if (releases == release_log_.by_block.end()) return false;
  return std::any_of(
      releases->second.rbegin(), releases->second.rend(), [&](const ReleaseLog::Release& release) {
        return release.signalled <= by && release.scope >= needed &&
               earlier.time <=
                   (release.warp == earlier.thread / kLanes ? release.fenced : release.barrier);
      });
}

}  // namespace warpwise::analysis
