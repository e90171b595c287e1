/// @file
/// Masks and arrays for the 32 lanes of a warp, which the whole simulator and its observers use.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace warpwise::sim {

/// The threads in a warp.
inline constexpr unsigned kLanes = 32;

/// A set of lanes, one bit each.
using Mask = std::uint32_t;

/// All 32.
inline constexpr Mask kAllLanes = ~Mask{0};

/// One value for each lane.
template <typename Value>
using PerLane = std::array<Value, kLanes>;

/// Each lane's bit. A loop that reads this table vectorises, where one that shifts may not.
inline constexpr PerLane<Mask> kLaneBit = [] {
  PerLane<Mask> bits{};
  for (unsigned lane = 0; lane < kLanes; ++lane) bits[lane] = Mask{1} << lane;
  return bits;
}();

/// Whether `lane` is in `mask`.
inline bool has_lane(Mask mask, unsigned lane) { return (mask & kLaneBit[lane]) != 0; }

/// The lowest lane in `mask`.
inline unsigned first_lane(Mask mask) { return static_cast<unsigned>(std::countr_zero(mask)); }

/// How many lanes are in `mask`.
inline unsigned count_lanes(Mask mask) { return static_cast<unsigned>(std::popcount(mask)); }

/// `memcpy` for a whole number of rows of 32 words. The compiler's own moves 16 bytes at a time,
/// and a wider load that comes next then has to wait.
template <std::size_t kBytes>
void copy_rows(void* to, const void* from) {
  static_assert(kBytes % (kLanes * sizeof(std::uint32_t)) == 0);
  using Piece [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = char;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kBytes / sizeof(Piece); ++i)
    static_cast<Piece*>(to)[i] = static_cast<const Piece*>(from)[i];
}

/// Calls `visit(lane)` for each lane in `mask`, from the lowest.
template <typename Visit>
void for_lanes(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_lane(mask));
}

}  // namespace warpwise::sim
