/// @file
/// Says why a call as a whole is slow, where no one of its kernels can tell.
#pragma once

#include "grader/explain/explain.hpp"
#include "report/profile.hpp"

namespace warpwise {

/// Weighs the `findings` of a call's `launches` against the whole call, and adds those about the
/// launches together: too many of them, or too many trips through memory between them. `report`
/// has the call's predicted time, on a card with that clock.
std::vector<Finding> explain_slow_call(std::vector<Finding> findings,
                                       const std::vector<LaunchProfile>& launches,
                                       const CallReport& report, const CallContext& call,
                                       double clock_mhz);

}  // namespace warpwise
