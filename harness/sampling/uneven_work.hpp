/// @file
/// Tells how well a few blocks stand for a grid whose blocks loop for different lengths, as those
/// of a triangular matrix do.
#pragma once

#include <optional>
#include <span>

#include "sim/block_plan.hpp"
#include "sim/launch.hpp"

namespace warpwise::sampling {

/// The work of the grid's average block, over the weighted mean of those in `sample`. It runs only
/// `loops`, which is from slice_counted_loops(). It is 1 if the two are close, or if that cannot be
/// told.
double work_beside(const sim::Launch& launch, const sim::Program& loops,
                   std::span<const sim::Assignment> sample);

/// The warp instructions of a grid's clusters, going by their loops.
struct UnevenGrid {
  double first;           ///< Of cluster 0.
  double mean;            ///< Of them all.
  std::uint64_t typical;  ///< A cluster that has about the mean, or 0 if none was found.
};

/// Nothing if the clusters are all like the first, or if that cannot be told.
std::optional<UnevenGrid> find_uneven_grid(const sim::Launch& launch, const sim::Program& loops);

}  // namespace warpwise::sampling
