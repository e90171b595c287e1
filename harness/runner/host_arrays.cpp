#include "runner/host_arrays.hpp"

#include "problems/values.hpp"

namespace warpwise {

HostArrays::HostArrays(const Instance& instance) {
  if (!instance.is_on_host) return;
  for (const Operand& array : instance.arrays) {
    const std::int64_t band = kGuardElements * array.element.bytes;
    const auto bytes = static_cast<std::size_t>(array.bytes() + 2 * band);
    // Memory is pinned by the page, so no two arrays may share one.
    constexpr std::size_t kLargestPage = 1 << 16;
    banded.emplace_back().reserve(bytes + kLargestPage);
    banded.back().resize(bytes);
    pointers.push_back(banded.back().data() + band);
  }
}

}  // namespace warpwise
