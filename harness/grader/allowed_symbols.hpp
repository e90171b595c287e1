/// @file
/// What an exercise's host code may call.
#pragma once

#include <string_view>

namespace warpwise {

/// Whether an exercise may leave `symbol` undefined. Anything that is not listed is refused, which
/// covers libraries, new streams, threads, files and loading code without naming each.
bool is_allowed_symbol(std::string_view symbol);

}  // namespace warpwise
