#include "sim/bad_access.hpp"

#include <fmt/format.h>

#include "report/shape.hpp"
#include "support/text.hpp"

namespace warpwise::sim {
namespace {

std::int64_t offset_of(const BadAccess& access) {
  return static_cast<std::int64_t>(access.address - access.array.begin);
}

// The bytes that its message counts in: an element's if that comes out even, and else 1.
std::uint64_t unit_of(const BadAccess& access) {
  const std::uint64_t declared = access.array.layout.element_bytes;
  const std::uint64_t unit = declared > 0 ? declared : access.element_bytes;
  const bool is_even = unit > 0 && offset_of(access) % static_cast<std::int64_t>(unit) == 0 &&
                       access.bytes % unit == 0;
  return is_even ? unit : 1;
}

// "Here thread 0 of block 0 reads 4 elements from `a[1][0]`"
std::string what_happens(const BadAccess& access) {
  const std::uint64_t unit = unit_of(access);
  const std::string amount =
      access.bytes == unit
          ? ""
          : counted(access.bytes / unit, unit > 1 ? "element" : "byte") + " starting at ";
  return fmt::format("Here {} {}{}", access.deed, amount,
                     access.array.describe(access.address, access.element_bytes));
}

std::string size_of_array(const BadAccess& access) {
  const NamedArray& array = access.array;
  if (array.layout.element_bytes > 0)
    return "of " + (array.layout.extents.empty() ? "1" : to_string(array.layout.extents));
  const std::string bytes = "which has " + counted(array.size, "byte");
  const std::uint64_t unit = unit_of(access);
  return unit == 1 ? bytes
                   : fmt::format("{}: room for {}", bytes, counted(array.size / unit, "element"));
}

std::string how_far_out(const BadAccess& access) {
  const std::int64_t offset = offset_of(access);
  const std::uint64_t bytes =
      offset < 0 ? access.array.begin - access.address
                 : access.address + access.bytes - access.array.begin - access.array.size;
  const std::uint64_t unit = bytes % unit_of(access) == 0 ? unit_of(access) : 1;
  // The code may well have one index where the declaration has several.
  const std::string flat = unit > 1 && access.array.layout.extents.size() > 1
                               ? fmt::format("is flat index {}, and ",
                                             with_sign(offset / static_cast<std::int64_t>(unit)))
                               : "";
  return fmt::format("That {}reaches {} {}.", flat,
                     counted(bytes / unit, unit > 1 ? "element" : "byte"),
                     offset < 0 ? "before its start" : "past its end");
}

const char* advice_on_bounds(const BadAccess& access) {
  const std::int64_t index = offset_of(access) / static_cast<std::int64_t>(unit_of(access));
  if (access.space == ptx::Space::kLocal || access.space == ptx::Space::kParam)
    return "Check the index against the size of the thread's own array.";
  if (offset_of(access) < 0) {
    return "The index is below 0. If this thread has no element there, guard the access with an "
           "`if`. If it has one, look for a wrong sign, or a type too narrow for the index.";
  }
  if (index >> 20 == 0xFFF) {
    return "That is just under 2^32, as an unsigned index is when it goes below 0. Look at what is "
           "subtracted from it.";
  }
  if (access.array.layout.is_given) {
    return "Work this thread's index out by hand. If it is the one that you meant, the thread has "
           "no element there, and an `if` or the loop's bound must keep it out.";
  }
  if (access.space == ptx::Space::kShared && access.array.name.empty())
    return "Check the index, and the launch's third argument: it gives this size in bytes.";
  if (!access.array.name.empty())
    return "Work this thread's index out by hand, and compare it with the array's declaration.";
  return "Check the index, the guard for threads beyond the edge, and the size that was "
         "allocated, which is in bytes.";
}

// Of the array's start, the length of its rows and the place in a row, names the one at fault.
std::string advice_on_alignment(const BadAccess& access) {
  const NamedArray& array = access.array;
  const ArrayLayout& layout = array.layout;
  if (array.begin % access.bytes != 0) {
    return fmt::format("{} itself does not start at such a multiple. Declare it with alignas({}).",
                       array.words, access.bytes);
  }
  const std::uint64_t unit = unit_of(access);
  const auto count = static_cast<std::int64_t>(access.bytes / unit);
  if (unit == 1) return "Look at the pointer's cast, and at the bytes that are added to it.";
  const std::int64_t index = offset_of(access) / static_cast<std::int64_t>(unit);
  const std::int64_t row = layout.extents.size() > 1 ? layout.extents.back() : 0;
  if (row > 0 && row % count != 0 && index % row % count == 0) {
    const bool is_named = !layout.row_length.empty() && layout.row_length != std::to_string(row);
    return fmt::format(
        "The length of a row, {}{}, is not a multiple of {}, so not every row starts at such a "
        "place. {}",
        is_named ? layout.row_length + " = " : "", row, count,
        layout.is_given ? "At such sizes, take one element at a time."
                        : "Pad the rows until it is, or take one element at a time.");
  }
  if (layout.element_bytes > 0) {
    return fmt::format(
        "Its flat index, {}, is not a multiple of {}. Look at how it is worked out, or take one "
        "element at a time here.",
        with_sign(index), count);
  }
  return fmt::format(
      "The index must be a multiple of {0}. If a row starts here, so must the length of a row: pad "
      "the rows, or take one element at a time.",
      count);
}

}  // namespace

Fault invalid_pointer(const Op& op, const std::string& deed, std::uint64_t address, bool is_freed) {
  const auto fault = [&](const char* through, const char* advice) {
    return Fault{FindingKind::kInvalidPointer, op.line,
                 fmt::format("Here {} through {}.", deed, through), advice, Stop::kIllegalAddress};
  };
  if (is_freed) {
    return fault("a pointer to memory that has been freed",
                 "Call cudaFree only after the last kernel that uses the memory.");
  }
  if (address < kNearMiss) {
    return fault("a null pointer",
                 "Check that cudaMalloc is called for it, succeeds, and fills in this very pointer "
                 "and not a copy.");
  }
  if (address / kDeviceWindow == 1) {
    return fault("a pointer that is gigabytes away from every allocation",
                 "Look at the index, or at whatever else is added to the pointer.");
  }
  return fault("a pointer that is not to the GPU's memory",
               "A kernel cannot reach the host's own arrays. Copy the data to memory from "
               "cudaMalloc, or use cudaMallocManaged.");
}

Fault out_of_bounds(const BadAccess& access) {
  return {.kind = FindingKind::kOutOfBounds,
          .message = fmt::format("{}, {}. {}", what_happens(access), size_of_array(access),
                                 how_far_out(access)),
          .advice = advice_on_bounds(access)};
}

Fault misaligned(const BadAccess& access) {
  return {
      .kind = FindingKind::kMisaligned,
      .message = fmt::format("{0}. An access of {1} bytes must start at a multiple of {1} bytes.",
                             what_happens(access), access.bytes),
      .advice = advice_on_alignment(access),
      .stop = Stop::kMisaligned};
}

}  // namespace warpwise::sim
