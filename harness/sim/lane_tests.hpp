/// @file
/// Asks a question of all 32 lanes at once, for the code that runs for every instruction.
#pragma once

#include <cstring>

#include "sim/lanes.hpp"

namespace warpwise::sim {

/// The lanes for which `holds(lane)`. It is asked of all of them, and must have no branches.
template <typename Test>
[[gnu::always_inline]] inline Mask lanes_where(Test holds) {
  Mask lanes = 0;
#ifdef __AVX2__  // one instruction collects eight answers, and no compiler thinks of it
  PerLane<Mask> answers;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kLanes; ++lane) answers[lane] = 0 - Mask{holds(lane)};
#pragma GCC unroll 4
  for (unsigned first = 0; first < kLanes; first += 8) {
    [[gnu::vector_size(32)]] float eight;
    std::memcpy(&eight, &answers[first], sizeof eight);
    lanes |= static_cast<Mask>(__builtin_ia32_movmskps256(eight)) << first;
  }
#else
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes |= kLaneBit[lane] & (0 - Mask{holds(lane)});
#endif
  return lanes;
}

}  // namespace warpwise::sim
