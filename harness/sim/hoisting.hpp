/// @file
/// Takes the work that is the same for every block out of a program. Dry runs use it, since their
/// threads are so short that reading the parameters is much of what they do.
#pragma once

#include "sim/program.hpp"

namespace warpwise::sim {

/// Moves those Ops to Program::prologue. Observers no longer hear of them. The program must have
/// one function.
void hoist_invariants(Program& program);

}  // namespace warpwise::sim
