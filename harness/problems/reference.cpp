#include "problems/reference.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <numeric>

#include "support/text.hpp"

namespace warpwise {
namespace {

// Checking indices slows a reference several times over. A slip shows on small shapes too.
constexpr std::int64_t kLargestChecked = 1 << 14;
constexpr std::int64_t kLargestInFull = 32 << 20;  // bytes

}  // namespace

ArgumentList::ArgumentList(const Instance& instance, Buffers arrays) {
  for (const double number : instance.numbers) each_.push_back({.number = number});
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Operand& array = instance.arrays[i];
    each_[array.position] = {.data = arrays[i], .size = array.size()};
    if (array.is_output && extents_ == nullptr) extents_ = array.extents.data();
  }
}

void ArgumentList::redirect(const Operand& output, RightValues right) {
  each_[output.position] = {right.values.data, right.bounds, output.size()};
}

int count_parts(const CompiledProblem& problem, const Instance& instance) {
  std::vector<int> shared;
  for (const Operand& array : instance.arrays) {
    if (!array.is_output) continue;
    const auto leading = array.extents.begin();
    const bool has_enough = std::ssize(array.extents) >= problem.indices;
    if (has_enough && shared.empty()) shared.assign(leading, leading + problem.indices);
    if (has_enough && std::equal(shared.begin(), shared.end(), leading)) continue;
    throw BadProblem(fmt::format(
        ": the reference takes {} after the signature's parameters, so every output must start "
        "with the same {}, and `{}` does not. Take fewer, and loop over the rest",
        problem.indices == 1 ? "1 index" : fmt::format("{} indices", problem.indices),
        problem.indices == 1 ? "extent" : counted(static_cast<unsigned>(problem.indices), "extent"),
        array.name));
  }
  return std::accumulate(shared.begin(), shared.end(), 1, std::multiplies());
}

Reference::Reference(const CompiledProblem& problem, const Instance& instance, Buffers arrays)
    : problem_(problem),
      instance_(instance),
      arguments_(instance, arrays),
      parts_(count_parts(problem, instance)) {
  for (const Operand& array : instance.arrays) {
    if (!array.is_output) continue;
    const Element type = right_value_type(array.element);
    arguments_.redirect(array, {{zeros(array.size() * type.bytes), type},
                                static_cast<float*>(zeros(array.size() * int{sizeof(float)}))});
  }
}

void Reference::Unmap::operator()(void* memory) const { ::munmap(memory, bytes); }

// Unlike those of a vector or of calloc(), these pages take no time until they are written.
void* Reference::zeros(std::int64_t bytes) {
  const auto size = static_cast<std::size_t>(std::max<std::int64_t>(bytes, 1));
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  // Of a very large output only parts here and there are asked for, and huge pages are slow to
  // clear.
  ::madvise(memory, size, bytes > kLargestInFull && parts_ > 1 ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  return storage_.emplace_back(memory, Unmap{size}).get();
}

RightValues Reference::of(const Operand& output, std::int64_t first, std::int64_t count) {
  is_computed_.resize(static_cast<std::size_t>(parts_));
  const auto end = is_computed_.begin() + (first + count - 1) / cells_in_part(output) + 1;
  for (auto part = is_computed_.begin() + first / cells_in_part(output); part != end;) {
    const auto missing = std::find(part, end, false);
    part = std::find(missing, end, true);
    compute(arguments_, static_cast<int>(missing - is_computed_.begin()),
            static_cast<int>(part - missing));
    std::fill(missing, part, true);
  }
  const Argument& result = arguments_.get().each[output.position];
  return {{result.data, right_value_type(output.element)}, result.bounds};
}

RightValues Reference::briefly(const Operand& output, std::int64_t first, std::int64_t count) {
  // What is computed along with other cells, or other outputs, is worth keeping.
  if (cells_in_part(output) > 1 ||
      std::ranges::count(instance_.arrays, true, &Operand::is_output) > 1 || is_checked())
    return of(output, first, count);
  const Element type = right_value_type(output.element);
  brief_values_.assign(static_cast<std::size_t>(count * type.bytes), {});
  brief_bounds_.assign(static_cast<std::size_t>(count), 0);
  const RightValues right{{brief_values_.data() - first * type.bytes, type},
                          brief_bounds_.data() - first};
  ArgumentList list = arguments_;
  list.redirect(output, right);
  compute(list, static_cast<int>(first), static_cast<int>(count));
  return right;
}

RightValues Reference::again(const Operand& output, std::int64_t cell) {
  const std::int64_t part = cell / cells_in_part(output);
  for (const Operand& array : instance_.arrays) {
    if (!array.is_output) continue;
    const std::int64_t bytes = cells_in_part(array) * right_value_type(array.element).bytes;
    std::fill_n(static_cast<char*>(arguments_.get().each[array.position].data) + part * bytes,
                bytes, 0);
  }
  if (!is_computed_.empty()) is_computed_[static_cast<std::size_t>(part)] = false;
  return of(output, cell, 1);
}

bool Reference::is_checked() const {
  return has_listener_ || std::ranges::all_of(instance_.arrays, [](const Operand& array) {
           return array.size() <= kLargestChecked;
         });
}

void Reference::compute(const ArgumentList& list, int first_part, int parts) const {
  const Arguments arguments = list.get(is_checked());
  try {
    is_running = true;
    problem_.reference(arguments, first_part, parts);
    is_running = false;
  } catch (const BadIndex& bad) {
    is_running = false;
    const Operand& array = *std::ranges::find(instance_.arrays, bad.data, [&](const Operand& one) {
      return arguments.each[one.position].data;
    });
    throw BadProblem(
        fmt::format(":{}: the reference uses {}[{}], but `{}` has {}. Mend the index, or the "
                    "extents in problem.json",
                    bad.line, array.name, bad.index, array.name,
                    counted(static_cast<std::uint64_t>(array.size()), "element")));
  }
}

}  // namespace warpwise
