#include "runner/host_arrays.hpp"

#include <bit>

#include "problems/compare.hpp"
#include "problems/values.hpp"

namespace warpwise {

std::size_t guarded_size(const Operand& operand) {
  return static_cast<std::size_t>(operand.size() + 2 * kGuardElements);
}

HostArrays::HostArrays(const Call& call, const std::vector<float*>& storage)
    : call_(call),
      operands_(call.problem.operands(call.shape)),
      has_whole_inputs_(call.problem.exactness(call.shape) == Exactness::kExactOnWholeNumbers) {
  for (std::size_t position = 0; position < operands_.size(); ++position) {
    float* array = arrays_.emplace_back(storage[position] + kGuardElements);
    for (std::int64_t i = -kGuardElements; i < operands_[position].size() + kGuardElements; ++i) {
      array[i] = std::bit_cast<float>(initial_bits(position, i));
    }
  }
}

std::uint32_t HostArrays::initial_bits(std::size_t position, std::int64_t index) const {
  if (index < 0 || index >= operands_[position].size()) return kGuardBits;
  if (position + 1 == operands_.size()) return kUnwrittenBits;
  return std::bit_cast<std::uint32_t>(
      input_value(input_seed(call_.seed, position), index, has_whole_inputs_));
}

void HostArrays::verify(CallReport& report) const {
  for (std::size_t position = 0; position < operands_.size(); ++position) {
    const Operand& operand = operands_[position];
    for (std::int64_t i = -kGuardElements; i < operand.size() + kGuardElements; ++i) {
      const std::uint32_t initial = initial_bits(position, i);
      if (initial != kUnwrittenBits &&
          std::bit_cast<std::uint32_t>(arrays_[position][i]) != initial) {
        report.stray_writes.push_back({operand.name, i, operand.size()});
        break;
      }
    }
  }
  if (!report.stray_writes.empty()) return;
  const Operand& output = operands_.back();
  report.mismatch = compare({arrays_.back(), static_cast<std::size_t>(output.size())},
                            call_.problem.host_reference(arrays_, call_.shape), output);
}

}  // namespace warpwise
