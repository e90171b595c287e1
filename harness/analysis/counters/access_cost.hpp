/// @file
/// The sectors, cache lines and shared-memory wavefronts of one warp's access. Counting and
/// StatisticsCollector call it.
#pragma once

#include "sim/observer.hpp"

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

/// The same, with a short cut for an access that is known to lie within one row of banks.
inline unsigned wavefronts(const sim::Access& access, unsigned bytes, bool is_load) {
  if (bytes <= 4 && access.spread <= 124) return 1;
  return wavefronts(access.addresses, access.lanes, bytes, is_load);
}

/// The same as for its addresses, with a short cut for an access that has no gaps.
inline Footprint footprint(const sim::Access& access) {
  if (!access.is_one_run && access.spread != 0) return footprint(access.addresses);
  const auto pieces = [first = access.addresses[0], &access](std::uint64_t bytes) {
    return static_cast<unsigned>((first + access.spread) / bytes - first / bytes + 1);
  };
  return {pieces(32), pieces(128)};
}

}  // namespace warpwise::analysis
