/// @file
/// What loads and stores, in `memory.cpp`, have in common with atomics, in `atomics.cpp`.
#pragma once

#include <cstring>
#include <span>

#include "sim/instructions/table.hpp"

namespace warpwise::sim {

/// Calls `visit` with an unsigned integer of so many `bytes`. A memcpy whose size is not a constant
/// is a call, and a slow one for so few.
template <typename Visit>
auto with_unsigned_type(unsigned bytes, Visit visit) {
  return bytes == 4   ? visit(U32{})
         : bytes == 8 ? visit(U64{})
         : bytes == 2 ? visit(std::uint16_t{})
                      : visit(std::uint8_t{});
}

/// An integer of 1, 2, 4 or 8 `bytes`.
inline U64 read_bytes(const std::byte* from, unsigned bytes) {
  return with_unsigned_type(bytes, [&](auto value) {
    std::memcpy(&value, from, sizeof value);
    return U64{value};
  });
}

/// The reverse of read_bytes().
inline void write_bytes(std::byte* to, U64 bits, unsigned bytes) {
  with_unsigned_type(bytes, [&](auto value) {
    value = static_cast<decltype(value)>(bits);
    std::memcpy(to, &value, sizeof value);
  });
}

/// Whether all `slots` are 32 bits wide.
inline bool are_words(std::span<const Slot> slots) {
  return std::ranges::all_of(slots, [](Slot slot) { return slot.width == Slot::Width::k32; });
}

/// Tells the warp what `lanes` have just read with a volatile load or an atomic.
void note_poll(const Op& op, Warp& warp, Mask lanes);

/// Takes the modifiers that every access has, and its address from operand `address_index`.
Op memory_op(Decoder& d, Op::Run run, std::size_t address_index);

}  // namespace warpwise::sim
