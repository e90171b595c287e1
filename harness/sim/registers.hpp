/// @file
/// A warp's registers, each with its 32 lanes' values side by side, as instructions use them.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

#include "sim/op.hpp"

namespace warpwise::sim {

/// What a lane's `Value` is stored as.
template <typename Value>
using Cell = std::conditional_t<sizeof(Value) == 8, std::uint64_t, std::uint32_t>;

/// The storage that Slot::place points into.
class Registers {
 public:
  /// Makes room for `constant_bytes` below place 0 and `register_bytes` from there on.
  Registers(std::int32_t constant_bytes, std::int32_t register_bytes)
      : rows_(static_cast<std::size_t>((constant_bytes + register_bytes) / kSlotBytes)),
        origin_(reinterpret_cast<std::byte*>(rows_.data()) + constant_bytes),
        register_bytes_(static_cast<std::size_t>(register_bytes)) {}
  Registers(const Registers&) = delete;
  Registers& operator=(const Registers&) = delete;

  /// Sets every register to all ones, a NaN, so that a block never sees what the last one left.
  void scrub() { std::memset(origin_, 0xFF, register_bytes_); }

  /// The lanes of a slot whose width is `Stored`'s.
  template <typename Stored>
  [[nodiscard]] Stored* row(Slot slot) const {
    return reinterpret_cast<Stored*>(origin_ + slot.place);
  }
  /// The lanes for which a predicate is true.
  [[nodiscard]] Mask predicate(Slot slot) const { return *row<Mask>(slot); }

  /// Sets a predicate in the lanes of `mask`.
  void set_predicate(Slot slot, Mask value, Mask mask) {
    *row<Mask>(slot) = (predicate(slot) & ~mask) | (value & mask);
  }
  /// Sets a slot in the lanes of `mask`.
  template <typename Stored>
  void set_row(Slot slot, const PerLane<Stored>& values, Mask mask) {
    auto* target = row<Stored>(slot);
    if (mask == kAllLanes) return copy_rows<sizeof values>(target, values.data());
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      target[lane] = has_lane(mask, lane) ? values[lane] : target[lane];
    }
  }

  /// One lane of a slot of any width; 0 if the slot is not in use.
  [[nodiscard]] std::uint64_t get(Slot slot, unsigned lane) const {
    if (slot.width == Slot::Width::k32) return row<std::uint32_t>(slot)[lane];
    if (slot.width == Slot::Width::k64) return row<std::uint64_t>(slot)[lane];
    return slot && has_lane(predicate(slot), lane) ? 1 : 0;
  }
  /// The same for every lane at once, which is much quicker.
  [[nodiscard]] PerLane<std::uint64_t> get_all(Slot slot) const {
    PerLane<std::uint64_t> values;
    if (slot.width == Slot::Width::k32) {
      std::copy_n(row<std::uint32_t>(slot), kLanes, values.begin());
    } else if (slot.width == Slot::Width::k64) {
      copy_rows<sizeof values>(values.data(), row<std::uint64_t>(slot));
    } else {
      const std::uint64_t bits = slot ? predicate(slot) : 0;
      for (std::uint64_t lane = 0; lane < kLanes; ++lane) values[lane] = bits >> lane & 1;
    }
    return values;
  }
  /// Sets one lane of a slot of any width.
  void set(Slot slot, unsigned lane, std::uint64_t value) {
    if (slot.width == Slot::Width::k32)
      row<std::uint32_t>(slot)[lane] = static_cast<std::uint32_t>(value);
    if (slot.width == Slot::Width::k64) row<std::uint64_t>(slot)[lane] = value;
    if (slot.width == Slot::Width::kPredicate)
      set_predicate(slot, value != 0 ? kAllLanes : 0, kLaneBit[lane]);
  }
  /// Gives all the lanes of `mask` one value.
  void fill(Slot slot, std::uint64_t value, Mask mask = kAllLanes) {
    if (slot.width == Slot::Width::k32) fill_row(slot, static_cast<std::uint32_t>(value), mask);
    if (slot.width == Slot::Width::k64) fill_row(slot, value, mask);
    if (slot.width == Slot::Width::kPredicate)
      set_predicate(slot, value != 0 ? kAllLanes : 0, mask);
  }
  /// The same for a slot whose width is `Stored`'s.
  template <typename Stored>
  void fill_row(Slot slot, Stored value, Mask mask) {
    auto* target = row<Stored>(slot);
    if (mask == kAllLanes) {
      for (unsigned lane = 0; lane < kLanes; ++lane) target[lane] = value;
      return;
    }
    for (unsigned lane = 0; lane < kLanes; ++lane)
      target[lane] = has_lane(mask, lane) ? value : target[lane];
  }

 private:
  struct alignas(64) Row {
    std::array<std::byte, kSlotBytes> bytes;
  };

  std::vector<Row> rows_;
  std::byte* origin_;
  std::size_t register_bytes_;
};

}  // namespace warpwise::sim
