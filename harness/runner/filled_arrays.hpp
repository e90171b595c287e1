/// @file
/// Fills a call's arrays in host memory, and verifies them afterwards. The simulated backend calls
/// it for the shapes that it runs whole.
#pragma once

#include "runner/backend.hpp"

namespace warpwise {

/// Sets the first `count` elements of `array` as `filling` says.
void fill(Elements array, Filling filling, std::int64_t count);

/// Fills `arrays`, each of which has room for a guard band before and after it.
void fill_arrays(const CallRequest& request, Buffers arrays);

/// Adds stray writes to `report`, or else how the first wrong output differs from the reference.
void verify_arrays(const Call& call, Buffers arrays, CallReport& report);

}  // namespace warpwise
