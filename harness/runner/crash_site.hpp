/// @file
/// Finds where an exercise's host code crashed.
#pragma once

#include <cstdint>

namespace warpwise {

/// On a fatal signal, calls `report` with the innermost place on the stack that is in the current
/// exercise (see offset_in_exercise()), and then dies of the signal.
void report_crash_sites(void (*report)(std::uint64_t offset));

}  // namespace warpwise
