/// @file
/// The happens-before order that barriers, fences and atomics give a block's accesses. RaceDetector
/// keeps one, and ClusterOrder adds to it.
#pragma once

#include <unordered_map>

#include "sim/launch.hpp"

namespace warpwise::analysis {

/// A logical time. It moves on at every act of synchronisation.
using Time = std::uint32_t;

/// The time of an asynchronous copy that has not been waited for: after everything.
inline constexpr Time kInFlight = ~0U;

/// Who made an access, and when.
struct Stamp {
  Time time = 0;             ///< 0 for none.
  std::uint32_t block = 0;   ///< Its number in the grid.
  std::uint16_t thread = 0;  ///< Its number in the block.
};

/// What blocks that run in order have in common: the clock, and what has been released through
/// a fence and then an atomic.
struct ReleaseLog {
  /// A fence that was followed by a write to a flag.
  struct Release {
    unsigned warp;     ///< The warp that made the fence.
    Time fenced;       ///< It covers that warp's accesses up to this time,
    Time barrier;      ///< and the whole block's up to this one.
    Time signalled;    ///< When the flag was written.
    sim::Scope scope;  ///< For whom the fence holds.
  };
  Time now = 1;                                                        ///< The clock.
  std::unordered_map<std::uint32_t, std::vector<Release>> by_block{};  ///< In order of time.
  std::unordered_map<std::uint64_t, Time> flags{};  ///< When each was last signalled.
  /// For each block of a cooperative launch: when it got to each `grid.sync()`.
  std::vector<std::vector<Time>> grid_arrivals{};

  /// A store to a flag with no fence before it. That shows nothing of what its block has written,
  /// but what the block read before its last barrier can no longer change.
  struct Notice {
    Time barrier;  ///< It covers the block's reads up to this time.
    Time given;    ///< When the flag was written.
  };
  std::unordered_map<std::uint32_t, std::vector<Notice>>
      notices{};                                           ///< By block, in order of time.
  std::unordered_map<std::uint64_t, Time> notice_flags{};  ///< When each last gave one.
};

/// The order that one block's barriers, `__syncwarp`s, fences and atomics have established.
class SyncOrder {
 public:
  /// `release_log` must outlive this.
  explicit SyncOrder(ReleaseLog& release_log) : release_log_(release_log) {}

  /// Begins `block`.
  void start(const sim::Block& block);
  /// Notes a barrier. It is `whole` if every thread that is left took part.
  void barrier(std::span<const sim::Arrival> arrivals, bool whole);
  /// Notes a `__syncwarp`. It is `whole` if every lane that is left took part.
  void sync_warp(unsigned warp, sim::Mask lanes, bool whole);
  /// Notes a fence.
  void fence(unsigned warp, sim::Scope scope);
  /// Notes an atomic or volatile access to a possible flag. A load that `acquires` is its own
  /// fence.
  void use_flag(const sim::Access& access, bool acquires);
  /// Notes an atomic load or store in global memory, which may give or take a ReleaseLog::Notice.
  void use_notice(const sim::Access& access);
  /// Whether this block has had notice that the read `earlier`, by another block, is over.
  [[nodiscard]] bool has_notice_of(const Stamp& earlier) const;
  /// Whether this block has given notice.
  [[nodiscard]] bool has_given_notice() const { return release_log_.notices.contains(block_); }
  /// Notes an access that is a part of `grid.sync()`.
  void use_grid_barrier(const sim::Access& access);
  /// Notes that `warp` now comes after what warp `other` did up to `time`.
  void learn(unsigned warp, unsigned other, Time time) {
    warp_has_seen_[warp][other] = std::max(warp_has_seen_[warp][other], time);
  }
  /// Moves the clock on, and returns the time that has just ended.
  Time tick() { return release_log_.now++; }

  /// The stamp for an access that `thread` makes now.
  [[nodiscard]] Stamp stamp(unsigned thread) const {
    return {release_log_.now, block_, static_cast<std::uint16_t>(thread)};
  }
  /// Every access of this block up to this time is before all of its threads' next ones.
  [[nodiscard]] Time last_barrier() const { return last_barrier_; }
  /// Whether the order is the same for all lanes of a warp, but that each follows its own accesses.
  [[nodiscard]] bool treats_lanes_alike() const {
    return last_partial_sync_ == 0 && acquired_ == 0 && !has_given_notice();
  }
  /// Whether `earlier` is certain to come before what `thread` does now.
  [[nodiscard]] bool is_before(const Stamp& earlier, unsigned thread) const;
  /// Whether it would be, if every fence held for the whole device.
  [[nodiscard]] bool lacks_only_scope(const Stamp& earlier) const {
    return was_released(earlier, sim::Scope::kBlock, acquired_);
  }
  /// Whether `earlier`, by another block, was handed over by a flag with no fence after its
  /// reading. An ordinary load may then still find an old value in the multiprocessor's own cache.
  [[nodiscard]] bool lacks_readers_fence(const Stamp& earlier) const {
    return fenced_ < acquired_ && earlier.block != block_ && grid_syncs_ == 0 &&
           was_released(earlier, sim::Scope::kBlock, acquired_) &&
           !was_released(earlier, sim::Scope::kBlock, fenced_);
  }
  /// The narrowest scope that has both this block and `other` in it.
  [[nodiscard]] sim::Scope scope_with(std::uint32_t other) const;

 private:
  [[nodiscard]] bool was_released(const Stamp& earlier, sim::Scope needed, Time by) const;

  ReleaseLog& release_log_;
  const sim::Launch* launch_ = nullptr;
  std::uint32_t block_ = 0;
  Time last_barrier_ = 0;
  Time last_partial_sync_ = 0;  // nothing in lane_has_seen_ is later
  Time acquired_ = 0;
  Time fenced_ = 0;  // what had been acquired at the last fence
  Time noticed_ = 0;
  std::size_t grid_syncs_ = 0;                     // that this block has waited for
  std::vector<sim::PerLane<Time>> warp_has_seen_;  // [warp][other warp]
  std::vector<sim::PerLane<Time>> lane_has_seen_;  // [thread][other lane of its warp]
  std::vector<ReleaseLog::Release> fences_;        // not yet signalled
};

inline bool SyncOrder::is_before(const Stamp& earlier, unsigned thread) const {
  if (earlier.time == 0) return true;
  if (earlier.time == kInFlight) return false;
  if (earlier.block == block_) {
    const unsigned warp = thread / sim::kLanes;
    const unsigned other_warp = earlier.thread / sim::kLanes;
    if (earlier.time <= last_barrier_ || earlier.thread == thread ||
        earlier.time <= warp_has_seen_[warp][other_warp] ||
        (earlier.time <= last_partial_sync_ && warp == other_warp &&
         earlier.time <= lane_has_seen_[thread][earlier.thread % sim::kLanes])) {
      return true;
    }
  }
  if (grid_syncs_ > 0) {
    const std::vector<Time>& arrivals = release_log_.grid_arrivals[earlier.block];
    if (arrivals.size() >= grid_syncs_ && earlier.time <= arrivals[grid_syncs_ - 1]) return true;
  }
  return acquired_ != 0 && was_released(earlier, scope_with(earlier.block), acquired_);
}

}  // namespace warpwise::analysis
