/// @file
/// The sectors, cache lines and shared-memory wavefronts of one warp's access. Counting and
/// StatisticsCollector call it.
#pragma once

#include "sim/lanes.hpp"

namespace warpwise::analysis {

/// A warp's addresses. Lanes that take no part repeat the address of one that does.
using Addresses = sim::PerLane<std::uint64_t>;

/// The pieces of global memory that an aligned access touches.
struct Footprint {
  unsigned sectors;  ///< Of 32 bytes.
  unsigned lines;    ///< Of 128 bytes.
};

/// Each distinct sector and line counts once.
Footprint footprint(const Addresses& addresses);

/// For each of `lanes`, how many of them up to itself have its address, as far as `bits` go. So it
/// is 1 for the first with each address, and 0 for a lane that takes no part.
sim::PerLane<unsigned> places_in_queue(const Addresses& addresses, sim::Mask lanes,
                                       std::uint64_t bits = ~0ULL);

/// How many different addresses `lanes` have.
unsigned distinct_addresses(const Addresses& addresses, sim::Mask lanes);

/// The passes that shared memory needs for an access of `bytes` in each of `lanes`.
unsigned wavefronts(const Addresses& addresses, sim::Mask lanes, unsigned bytes, bool is_load);

}  // namespace warpwise::analysis
