#include "runner/filled_arrays.hpp"

#include "problems/compare.hpp"

namespace warpwise {

// With everything inlined, what is the same for each element is worked out once.
[[gnu::flatten]] void fill(Elements array, Filling filling, std::int64_t count) {
  for (std::int64_t at = 0; at < count; ++at)
    array.set(at, filling.is_output ? kUnwrittenBits : filling.drawn(at));
}

void fill_arrays(const CallRequest& request, Buffers arrays) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Filling filling(request.instance.arrays[i], request.seed);
    const Elements array{arrays[i], filling.element};
    for (std::int64_t at = 0; at < kGuardElements; ++at) {
      array.set(-1 - at, kGuardBits);
      array.set(filling.size + at, kGuardBits);
    }
    fill(array, filling, filling.size);
  }
}

[[gnu::flatten]] void verify_arrays(const Call& call, Buffers arrays, CallReport& report) {
  const std::vector<Operand>& operands = call.request.instance.arrays;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Filling filling(operands[i], call.request.seed);
    for (std::int64_t at = -kGuardElements; at < filling.size + kGuardElements; ++at) {
      if (!filling.is_stray_write({arrays[i], filling.element}, at)) continue;
      report.stray_writes.push_back({operands[i].name, at, filling.size});
      break;
    }
  }
  if (!report.stray_writes.empty()) return;
  Reference reference(call.problem, call.request.instance, arrays);
  for (std::size_t i = 0; i < arrays.size() && report.mismatch.wrong_cells == 0; ++i) {
    const Operand& array = operands[i];
    if (array.is_output)
      report.mismatch = compare(array, arrays[i], reference.of(array, 0, array.size()));
  }
}

}  // namespace warpwise
