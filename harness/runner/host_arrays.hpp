/// @file
/// Room for a call's arrays in host memory. Both backends use it.
#pragma once

#include "runner/backend.hpp"

namespace warpwise {

/// The arrays of a problem whose function gets them in the host's memory.
struct HostArrays {
  /// Makes room for them, if `instance` is such a problem's.
  explicit HostArrays(const Instance& instance);

  std::vector<std::vector<std::byte>> banded;  ///< Each between its guard bands.
  std::vector<void*> pointers;                 ///< To their first elements.
};

}  // namespace warpwise
