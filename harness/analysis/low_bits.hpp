/// @file
/// What a compiler can prove about the alignment of each register's value.
#pragma once

#include <map>
#include <optional>

#include "sim/program.hpp"

namespace warpwise::analysis {

/// The known end of a value: it equals `value` modulo 2 to the power `count`.
struct LowBits {
  unsigned count = 0;  ///< From 0 to 4.
  unsigned value = 0;  ///< Below 2 to the power `count`.

  /// Compares both fields.
  bool operator==(const LowBits&) const = default;
};

/// The low bits of every slot of a program.
class LowBitsOfSlots {
 public:
  /// Works them out.
  explicit LowBitsOfSlots(const sim::Program& program);

  /// What is known of `slot`, wherever it is read.
  [[nodiscard]] LowBits of(sim::Slot slot) const { return find(slot).value_or(LowBits{}); }
  /// The value of a slot that is a constant.
  [[nodiscard]] std::optional<std::uint64_t> constant(sim::Slot slot) const;

 private:
  [[nodiscard]] std::optional<LowBits> find(sim::Slot slot) const;
  [[nodiscard]] std::optional<LowBits> result_of(const sim::Op& op) const;

  std::map<std::int32_t, std::uint64_t> constants_;
  std::map<std::int32_t, LowBits> known_;
};

}  // namespace warpwise::analysis
