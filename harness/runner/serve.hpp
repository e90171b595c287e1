/// @file
/// The runner's main loop.
#pragma once

#include <functional>
#include <memory>

#include "report/protocol.hpp"
#include "runner/backend.hpp"

namespace warpwise {

/// Sends a line to the grader. False if it is not listening.
bool send(const Reply& reply);

/// Starts a backend and answers the grader's requests until it hangs up. Returns the exit code.
int serve(const std::function<std::unique_ptr<Backend>()>& start_backend);

}  // namespace warpwise
