/// @file
/// Spares a replay that has been made before. Launches repeat each other, and a slow answer's is
/// replayed once for its time and again for its findings. A Predictor calls this.
#pragma once

#include "report/measurement.hpp"
#include "timing/replay.hpp"

namespace warpwise::timing {

/// A number that stands for all that replay() reads of a launch, on one card.
std::uint64_t digest_of(const KernelCode& code, const LaunchTrace& trace, const MemoryUse& memory);

/// What replay() would give. It is taken from `known` if that has it, and added to it if it was
/// long. `launch` is the digest_of() the scenario's code, trace and memory. Several threads may
/// call it at once.
Replayed replay_once(const Scenario& scenario, std::uint64_t launch, Replays& known);

}  // namespace warpwise::timing
