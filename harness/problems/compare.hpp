/// @file
/// Compares an output with the reference, and reads the pattern of the wrong cells.
#pragma once

#include <span>

#include "problems/problem.hpp"
#include "report/measurement.hpp"

namespace warpwise {

/// How `got`, which is laid out as `output`, differs from `reference`.
Mismatch compare(std::span<const float> got, const Reference& reference, const Operand& output);

}  // namespace warpwise
