/// @file
/// Turns a warp's addresses into the simulator's own pointers, and checks them. The memory
/// instructions call it.
#pragma once

#include "sim/element_names.hpp"
#include "sim/warp.hpp"

namespace warpwise::sim {

/// Where each lane's bytes are.
struct Places {
  /// Every one can be read. For a lane that is not in `valid`, what it reads means nothing.
  alignas(64) PerLane<std::byte*> pointers;
  Mask valid;  ///< The lanes that may go ahead.

  /// One lane's.
  std::byte* operator[](unsigned lane) const { return pointers[lane]; }
};

/// The same for the usual access, whose lanes are all well inside one array.
struct PlacesInArray {
  /// The patterns that can be moved without a look at each lane.
  enum class Pattern : std::uint8_t { kOther, kOnePlace, kOneRun };

  alignas(32) PerLane<std::int32_t> offsets;  ///< From `first`. 0 for a lane that takes no part.
  std::byte* first;                           ///< The first lane's bytes.
  Mask valid;                                 ///< The lanes that may go ahead.
  Pattern pattern;                            ///< For kOneRun, see Access::is_one_run.
  std::uint32_t spread;                       ///< See Access::spread.

  /// One lane's.
  std::byte* operator[](unsigned lane) const { return first + offsets[lane]; }
};

/// The running instruction's entry for `space` in Warp::accesses. A new one has no lanes yet.
[[gnu::always_inline]] inline Access& access_in(Warp& warp, ptx::Space space, Access::Kind kind,
                                                unsigned bytes) {
  for (std::size_t i = 0; i < warp.access_count; ++i) {
    if (warp.accesses[i].space == space) return warp.accesses[i];
  }
  Access& access = warp.accesses[warp.access_count++];
  access.space = space;
  access.kind = kind;
  access.bytes = bytes;
  access.lanes = access.unwritten = access.unchanged = 0;
  access.is_one_run = false;
  access.spread = kUnknownSpread;
  return access;
}

/// Resolves the addresses of the memory operation `op`, and fills in Warp::accesses.
/// A bad address is reported, or thrown as a Fault if a card would stop at it.
Places resolve(const Op& op, Warp& warp, Mask mask, Access::Kind kind);

/// A short cut: resolve() for the usual access. If this is false, it has done nothing. It leaves
/// out an access that nobody would hear of.
bool resolve_in_array(const Op& op, Warp& warp, Mask mask, Access::Kind kind,
                      PlacesInArray& places);

/// Notes what `lanes` of an access do to `allocation`, and fills in Access::unwritten. resolve()
/// does this itself.
void track_global(Warp& warp, Allocation& allocation, Access& access, Mask lanes);

/// The simulator's pointer to `bytes` of `owner`'s shared memory, for an instruction that reaches
/// it without a lane's address. They must be aligned and inside one variable, or a Fault is thrown.
std::byte* shared_bytes(const Op& op, const Warp& warp, const Block& owner, std::uint32_t address,
                        unsigned bytes, Access::Kind kind);

/// The same for up to 16 aligned bytes of global memory. Null if they are just outside their array,
/// which is reported, or if the launch stores nothing.
std::byte* global_bytes(const Op& op, Warp& warp, unsigned lane, std::uint64_t address,
                        unsigned bytes, Access::Kind kind);

/// The simulator's pointer to `bytes` at a generic address, for one lane; null if it is not valid.
const std::byte* peek(Warp& warp, unsigned lane, std::uint64_t address, unsigned bytes);

}  // namespace warpwise::sim
