/// @file
/// Decides where each register's values are kept. decode() and the slices of `sampling/` call it.
#pragma once

#include "sim/program.hpp"

namespace warpwise::sim {

/// Sets Slot::place throughout `program`, and Program::stored_bytes.
///
/// PTX has a new register for nearly every value, so an unrolled loop has thousands, which would
/// not fit in the host's caches. Those that are needed only briefly take turns in one place.
void place_registers(Program& program);

}  // namespace warpwise::sim
