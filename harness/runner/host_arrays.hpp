/// @file
/// A call's arrays in host memory, for backends that run on the CPU.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runner/backend.hpp"

namespace warpwise {

/// An array's length with a guard band on each side.
std::size_t guarded_size(const Operand& operand);

/// Fills a call's arrays, and verifies them afterwards against an FP64 reference.
class HostArrays {
 public:
  /// Fills `storage`, which has guarded_size() floats for each of the call's operands.
  HostArrays(const Call& call, const std::vector<float*>& storage);

  /// The arrays to pass to the function.
  [[nodiscard]] Arrays arrays() const { return arrays_; }
  /// Adds stray writes and the mismatch to `report`.
  void verify(CallReport& report) const;

 private:
  [[nodiscard]] std::uint32_t initial_bits(std::size_t position, std::int64_t index) const;

  const Call& call_;
  std::vector<Operand> operands_;
  bool has_whole_inputs_;
  std::vector<float*> arrays_;
};

}  // namespace warpwise
