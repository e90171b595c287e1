/// @file
/// The host functions that exercises define.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwise {

/// One problem's function.
struct Signature {
  std::string name;                ///< The function's name, which is also the problem's.
  std::string declaration;         ///< As a learner writes it.
  std::string symbol;              ///< As the compiler writes it.
  std::vector<std::string> sizes;  ///< The names of its integer parameters.
  /// For each array, the positions in `sizes` whose product is its length.
  std::vector<std::vector<std::size_t>> arrays;
  /// Whether it does no arithmetic. Budgets then count an element stored as a multiply.
  bool only_moves = false;
};

/// Every problem's function.
const std::vector<Signature>& all_signatures();

/// The function called `name`, or null.
const Signature* find_signature(std::string_view name);

}  // namespace warpwise
