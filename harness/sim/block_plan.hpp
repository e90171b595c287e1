/// @file
/// Hands out a grid's blocks in batches, all of them or a sample, for run() and run_chosen().
#pragma once

#include <cstdint>

#include "sim/launch.hpp"

namespace warpwise::sim {

/// A block to run.
struct Assignment {
  std::uint64_t index;   ///< Its number in the grid.
  std::uint64_t weight;  ///< How many blocks it stands for: 1 unless it is a sample, and 0 if
                         ///< nobody watches it.
};

/// Some blocks out of a range, which is cut into equal strata with one block picked from each.
struct Batch {
  std::uint64_t first = 0;                ///< The range's start.
  std::uint64_t covers = 0;               ///< The range's length.
  std::uint64_t size = 0;                 ///< How many are picked; 0 when the launch is over.
  const std::uint64_t* chosen = nullptr;  ///< The list that the range is in, if not the grid.
  /// If all of the range runs and only a sample is watched: the size of that sample.
  std::uint64_t watched = 0;
  bool is_dense = false;      ///< Whether the range's first blocks stand for its strata instead.
  std::uint64_t typical = 0;  ///< Unless it is 0, the one block that stands for the range.

  /// The block picked from stratum `position`. The weights add up to `covers`.
  Assignment operator[](std::uint64_t position) const;
};

/// Hands out the grid in growing batches, and turns to a sample once the rest looks too long.
/// It goes only by counts, so it decides the same on every machine.
class BlockPlan {
 public:
  /// Plans a grid of `blocks`, or those of them that `choice` names, if it is not null. If blocks
  /// `may_wait` for earlier ones, a sample leaves no gaps.
  BlockPlan(std::uint64_t blocks, const Limits& limits, const Choice* choice, bool may_wait)
      : blocks_(blocks),
        limits_(limits),
        choice_(choice),
        may_wait_(may_wait),
        needed_(choice != nullptr ? choice->needed : 0) {}

  /// The next batch, given the `work` that all earlier ones took.
  Batch next(std::uint64_t work);
  /// The work that a block of the batch before took.
  [[nodiscard]] std::uint64_t work_a_block() const { return work_a_block_; }
  /// How many blocks have been handed out.
  [[nodiscard]] std::uint64_t handed_out() const { return handed_out_; }
  /// How many of those are watched.
  [[nodiscard]] std::uint64_t watched() const {
    return last_watched_ == 0 ? handed_out_ : last_watched_;
  }
  /// Whether any block has been left out.
  [[nodiscard]] bool is_sampled() const { return is_sampled_; }

 private:
  Batch next_of_grid(std::uint64_t work);
  Batch next_of_choice(std::uint64_t work);
  [[nodiscard]] std::uint64_t affordable(std::uint64_t limit, std::uint64_t work) const;

  std::uint64_t blocks_;
  Limits limits_;
  const Choice* choice_;
  bool may_wait_;
  std::uint64_t needed_;
  Batch last_;
  std::uint64_t work_before_ = 0;
  std::uint64_t work_a_block_ = 0;
  std::uint64_t handed_out_ = 0;
  std::uint64_t last_watched_ = 0;  // set only once blocks go unwatched
  bool is_sampled_ = false;
};

}  // namespace warpwise::sim
