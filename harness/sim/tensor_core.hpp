/// @file
/// The arithmetic of an H100's tensor cores, for the `mma`, `wmma` and `wgmma` instructions.
#pragma once

#include <array>
#include <span>

#include "sim/formats.hpp"
#include "sim/fragments.hpp"
#include "sim/registers.hpp"

namespace warpwise::sim {

/// The products that a tensor core adds to a sum in one step.
inline constexpr unsigned kDepth = 16;

/// Eight rows of a or of b transposed, each kDepth long.
class Strip {
 public:
  /// Sets the element at `coord`, whose row is taken modulo 8, from its `bits` in `format`.
  void set(Coord coord, std::uint32_t bits, Format format);
  /// Sets all eight rows at one step along k.
  void set_step(unsigned step, const std::array<std::uint16_t, 8>& bits, Format format);
  /// Sets eight steps from `first` on. `pairs` has four words for each row, as a warp's register
  /// has.
  void set_square(unsigned first, const std::uint32_t* pairs, Format format);

  /// Where a row is among the eight. The even ones come first, as they do in a fragment of sums.
  static constexpr unsigned place_of(unsigned row) { return row % 2 * 4 + row % 8 / 2; }

  /// By step along k, and then by place_of() the row.
  template <typename Value>
  using Table = std::array<std::array<Value, 8>, kDepth>;
  alignas(32) Table<float> values;  ///< The elements. They start unset.
};

/// Fills `strips` from a fragment in `slots`, whose elements lie as `layout` says.
void read_fragment(std::span<Strip> strips, const Registers& registers, std::span<const Slot> slots,
                   Coord (*layout)(unsigned lane, unsigned index), Format format);

/// Sets the fragment of sums in `results` to that in `addends`, plus the product of the 16 rows of
/// `a` and the strips of `bt`. With no `addends` it is the product alone. The factors were in
/// `format`.
void multiply_add(Warp& warp, std::span<const Slot> results, std::span<const Slot> addends,
                  std::span<const Strip, 2> a, std::span<const Strip> bt, Format format);

}  // namespace warpwise::sim
