/// @file
/// Turns a warp's addresses into the simulator's own pointers, and checks them on the way.
#pragma once

#include "sim/launch.hpp"
#include "sim/warp.hpp"

namespace warpwise::sim {

/// Where each lane's bytes are.
struct Places {
  /// Every one can be read. For a lane that is not in `valid`, what it reads means nothing.
  alignas(64) PerLane<std::byte*> pointers;
  Mask valid;  ///< The lanes that may go ahead.
};

/// Resolves the addresses of the memory operation `op`, and fills in Warp::accesses.
/// A bad address is reported, or thrown as a Fault if a card would stop at it.
Places resolve(const Op& op, Warp& warp, Mask mask, Access::Kind kind);

/// The simulator's pointer to `bytes` at a generic address, for one lane; null if it is not valid.
const std::byte* peek(Warp& warp, unsigned lane, std::uint64_t address, unsigned bytes);

/// Words for the array that `address` is in, such as "`tile`" or "the array passed as argument 2".
std::string describe_array(const Launch& launch, ptx::Space space, std::uint64_t address);

/// Words for the memory at `address`, such as "byte 64 of `tile`".
std::string describe_address(const Block& block, ptx::Space space, std::uint64_t address);

}  // namespace warpwise::sim
