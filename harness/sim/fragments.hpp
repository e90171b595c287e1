/// @file
/// Where the tensor cores keep a matrix: in a warp's registers, and in shared memory. The simulator
/// computes with these tables, and the book's figures are drawn from them.
#pragma once

#include <bit>
#include <cstdint>

namespace warpwise::sim {

/// A place in a matrix.
struct Coord {
  unsigned row;  ///< From 0.
  unsigned col;  ///< From 0.
};

/// Every fragment is made of 8 x 8 squares. Four lanes share a row of one, two neighbours each.
constexpr Coord in_square(unsigned lane, unsigned half) { return {lane / 4, lane % 4 * 2 + half}; }

/// Where a lane's element number `index` is in a fragment of a, whose columns run along k.
/// A fragment of sums is laid out in the same way, and may be any multiple of 8 wide.
constexpr Coord in_a(unsigned lane, unsigned index) {
  const Coord coord = in_square(lane, index % 2);
  return {coord.row + index / 2 % 2 * 8, coord.col + index / 4 * 8};
}

/// The same for a fragment of b, transposed: here too the columns run along k.
constexpr Coord in_bt(unsigned lane, unsigned index) {
  const Coord coord = in_square(lane, index % 2);
  return {coord.row + index / 4 * 8, coord.col + index / 2 % 2 * 8};
}

/// The bytes that a swizzle moves as one, and that `ldmatrix` reads as a row of a square.
inline constexpr std::uint32_t kChunkBytes = 16;

/// Where a swizzle over `span` bytes (32, 64 or 128; 16 for none) puts the byte meant for
/// `address`. It goes by the address in shared memory, and not by the offset in a tile.
constexpr std::uint32_t swizzled(std::uint32_t address, std::uint32_t span) {
  return address ^ (address / 128 * kChunkBytes & (span - 1));
}

/// What a `wgmma` descriptor says about a tile of 16-bit elements in shared memory.
struct Descriptor {
  std::uint32_t start;    ///< The tile's address.
  std::uint32_t leading;  ///< The "leading dimension byte offset".
  std::uint32_t stride;   ///< The "stride dimension byte offset".
  std::uint32_t skew;     ///< How far past a multiple of 1,024 the swizzle's pattern starts.
  std::uint32_t span;     ///< As for swizzled().

  /// Reads a descriptor's fields.
  static constexpr Descriptor of(std::uint64_t bits) {
    const auto field = [&](unsigned shift, unsigned width) {
      return static_cast<std::uint32_t>(bits >> shift) & ((1U << width) - 1);
    };
    return {field(0, 14) * kChunkBytes, field(16, 14) * kChunkBytes, field(32, 14) * kChunkBytes,
            field(49, 3) * 128, field(62, 2) == 0 ? kChunkBytes : 256U >> field(62, 2)};
  }

  /// The address of an element, whose column runs along k. Neighbours in memory are neighbours
  /// along k, unless the tile `is_transposed`.
  [[nodiscard]] constexpr std::uint32_t address(Coord coord, bool is_transposed) const {
    return swizzle(unswizzled(coord, is_transposed));
  }
  /// Where it would be with no swizzle.
  [[nodiscard]] constexpr std::uint32_t unswizzled(Coord coord, bool is_transposed) const {
    const std::uint32_t line = is_transposed ? coord.col : coord.row;
    const std::uint32_t byte = 2 * (is_transposed ? coord.row : coord.col);
    const bool swaps_offsets = is_transposed && span == kChunkBytes;
    return start + line / 8 * (swaps_offsets ? leading : stride) + line % 8 * span +
           (byte >> std::countr_zero(span)) * (swaps_offsets ? stride : leading) +
           (byte & (span - 1));
  }
  /// Where the swizzle moves such an address to.
  [[nodiscard]] constexpr std::uint32_t swizzle(std::uint32_t plain) const {
    return swizzled(plain - skew, span) + skew;
  }
};

}  // namespace warpwise::sim
