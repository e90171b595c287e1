/// @file
/// Finds how a warp's addresses lie, so that `usual_access.hpp` can check them all at once. The
/// loops have no branches, so that they vectorise.
#pragma once

#include "sim/addressing.hpp"
#include "sim/lane_tests.hpp"

namespace warpwise::sim {

/// Each lane's distance from the first in a run of elements of 1, 2, 4, 8, 16 and 32 bytes, and
/// last in no run at all. Reading these is quicker than multiplying.
template <typename Base>
alignas(64) inline constexpr auto kEvenSteps = [] {
  std::array<PerLane<Base>, 7> steps{};
  for (unsigned shift = 0; shift + 1 < steps.size(); ++shift) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      steps[shift][lane] = static_cast<Base>(lane) << shift;
  }
  return steps;
}();

/// Whether each lane's address is as far above the first's as `steps` says.
template <typename Base>
bool has_steps(const Base* bases, const PerLane<Base>& steps) {
  Base gaps = 0;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLanes; ++lane) gaps |= bases[lane] ^ (bases[0] + steps[lane]);
  return gaps == 0;
}

/// Finds how far each lane's address is from the first's. Returns all those distances' bits.
template <typename Base>
[[gnu::always_inline]] inline Base find_offsets(const Base* bases, Mask mask,
                                                PerLane<std::int32_t>& offsets) {
  const Base first = bases[first_lane(mask)];
  Base bits = 0;
  PerLane<std::int32_t> found;  // the compiler cannot tell that `offsets` is apart from `bases`
  const auto note = [&](unsigned lane, Base distance) {
    found[lane] = static_cast<std::int32_t>(distance);
    bits |= distance;
  };
  if (mask == kAllLanes) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kLanes; ++lane) note(lane, bases[lane] - first);
  } else {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      note(lane, (bases[lane] - first) & (0 - Base{has_lane(mask, lane)}));
  }
  copy_rows<sizeof found>(offsets.data(), found.data());
  return bits;
}

/// Whether every lane is at most `before` below the first and `after` above it. This is the slow
/// way to tell, for lanes that lie below the first or near the end of their array.
template <typename Base>
bool are_all_within(const Base* bases, Mask mask, Base before, Base after) {
  const Base lowest = bases[first_lane(mask)] - before;
  const auto is_outside = [&](unsigned lane) { return bases[lane] - lowest > before + after; };
  return (lanes_where(is_outside) & mask) == 0;
}

/// Fills in the offsets, pattern and spread of `places`. False unless every lane is aligned and
/// inside an array of `size`, as the first, `start` bytes into it, is known to be.
template <typename Base>
[[gnu::always_inline]] inline bool find_pattern(const Base* bases, Mask mask, unsigned bytes,
                                                std::uint64_t start, std::uint64_t size,
                                                PlacesInArray& places) {
  using enum PlacesInArray::Pattern;
  constexpr std::uint64_t kFar = 1 << 30;
  const auto after = static_cast<Base>(std::min(size - bytes - start, kFar));
  const Base length = bases[kLanes - 1] - bases[0];
  if (mask == kAllLanes && (length == 0 || length == Base{kLanes - 1} * bytes)) {
    const auto kind = static_cast<unsigned>(length == 0 ? 6 : std::countr_zero(bytes));
    if (has_steps(bases, kEvenSteps<Base>[kind])) {
      copy_rows<sizeof places.offsets>(places.offsets.data(),
                                       kEvenSteps<std::uint32_t>[kind].data());
      places.pattern = length == 0 ? kOnePlace : kOneRun;
      places.spread = static_cast<std::uint32_t>(length);
      return length <= after;
    }
  }
  const Base bits = find_offsets(bases, mask, places.offsets);
  if ((bits & (bytes - 1)) != 0) return false;
  places.pattern = bits == 0 ? kOnePlace : kOther;
  places.spread = bits <= kFar ? static_cast<std::uint32_t>(bits) : kUnknownSpread;
  return bits <= after ||
         are_all_within(bases, mask, static_cast<Base>(std::min(start, kFar)), after);
}

}  // namespace warpwise::sim
