/// @file
/// Puts an access that is out of bounds, misaligned or through a bad pointer into words.
/// `addressing.cpp` finds them.
#pragma once

#include "sim/element_names.hpp"

namespace warpwise::sim {

/// One such access.
struct BadAccess {
  std::string deed;        ///< Such as "thread 5 of block 0 reads".
  NamedArray array;        ///< What it was meant for.
  ptx::Space space;        ///< Where that is.
  std::uint64_t address;   ///< Where it starts.
  unsigned bytes;          ///< How many it takes.
  unsigned element_bytes;  ///< See element_bytes_of().
};

/// The fault for a `deed` at an address that is in no array, or in one that `is_freed`.
Fault invalid_pointer(const Op& op, const std::string& deed, std::uint64_t address, bool is_freed);

/// The fault for one that leaves its array. It has no line, and does not stop the launch.
Fault out_of_bounds(const BadAccess& access);

/// The fault for one that does not start at a multiple of its size. It has no line.
Fault misaligned(const BadAccess& access);

}  // namespace warpwise::sim
