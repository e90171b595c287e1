/// @file
/// A warp's `cp.async` copies that have not been waited for. Overlap and the race detectors use it.
#pragma once

#include <vector>

#include "sim/observer.hpp"

namespace warpwise::analysis {

/// Keeps a `Note` for each copy, by the rules of `cp.async`: every thread has its own groups, and a
/// wait covers only those that have been committed. Copies that are handed over to an `mbarrier`
/// count as the thread's own stores from then on, which other warps must still wait for.
template <typename Note>
class CopyGroups {
 public:
  /// `lanes` have started a copy. False if too many are open to keep track of one more.
  bool start(sim::Mask lanes, const Note& note) {
    if (copies_.size() == kMostCopies) return false;
    copies_.push_back({lanes, committed_, note});
    return true;
  }

  /// Calls `visit(note, lanes)` for each copy that has not been waited for.
  template <typename Visit>
  void each_open(Visit visit) const {
    for (const Copy& copy : copies_) visit(copy.note, copy.lanes);
  }

  /// Follows a commit or a wait. For each copy that is now complete, calls `landed(note, lanes)`.
  template <typename Landed>
  void follow(const sim::Event& event, Landed landed) {
    if (event.op.role == sim::Role::kCommitCopies)
      return sim::for_lanes(event.executed, [&](unsigned lane) { ++committed_[lane]; });
    for (Copy& copy : copies_) {
      sim::Mask done = 0;
      for (unsigned lane = 0; lane < sim::kLanes; ++lane)
        done |= committed_[lane] - copy.group[lane] > event.op.target ? sim::kLaneBit[lane] : 0;
      if (event.op.role == sim::Role::kHandOverCopies) done = sim::kAllLanes;
      done &= copy.lanes & event.executed;
      if (done != 0) landed(copy.note, done);
      copy.lanes &= ~done;
    }
    std::erase_if(copies_, [](const Copy& copy) { return copy.lanes == 0; });
  }

  /// Whether `op` is for follow().
  static bool concerns(const sim::Op& op) {
    return op.role == sim::Role::kCommitCopies || op.role == sim::Role::kWaitForCopies ||
           op.role == sim::Role::kHandOverCopies;
  }

 private:
  static constexpr std::size_t kMostCopies = 1024;

  struct Copy {
    sim::Mask lanes;
    sim::PerLane<std::uint32_t> group;
    Note note;
  };

  sim::PerLane<std::uint32_t> committed_{};
  std::vector<Copy> copies_;
};

}  // namespace warpwise::analysis
