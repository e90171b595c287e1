/// @file
/// Resolves the usual access, whose lanes are all inside one array. This is a header so that the
/// commonest load can have a copy of its own, with all that is known of it filled in.
#pragma once

#include "sim/address_patterns.hpp"
#include "sim/cluster.hpp"

/// @cond
namespace warpwise::sim {

// A stretch of memory that an access must stay inside.
struct Region {
  ptx::Space space = ptx::Space::kGlobal;
  std::uint64_t window = 0;  // what a generic address has added to it
  std::uint64_t begin = 0;   // with the window added
  std::uint64_t size = 0;
  std::byte* data = nullptr;
  std::uint64_t lane_stride = 0;  // each lane has its own local memory
  Allocation* allocation = nullptr;

  [[nodiscard]] bool holds(std::uint64_t address, unsigned bytes) const {
    return data != nullptr && bytes <= size && address - begin <= size - bytes;
  }
};

inline const SharedVariable& nearest_shared(const Block& block, std::int64_t offset) {
  const std::vector<SharedVariable>& variables = block.shared_variables();
  for (std::size_t i = 0; i + 1 < variables.size(); ++i) {
    const Extent extent = variables[i].extent;
    if (2 * offset < std::int64_t{extent.offset} + extent.size + variables[i + 1].extent.offset)
      return variables[i];
  }
  return variables.back();
}

// The region that `address` is in, or else the one that it was most likely meant to be in.
[[gnu::always_inline]] inline Region region_at(Warp& warp, ptx::Space space,
                                               std::uint64_t address) {
  const Block& block = warp.block();
  std::uint64_t window = 0;
  if (space == ptx::Space::kGeneric) {
    for (const auto& [start, inner] : {std::pair{kSharedWindow, ptx::Space::kShared},
                                       {kLocalWindow, ptx::Space::kLocal},
                                       {kParamWindow, ptx::Space::kParam}}) {
      if (address - start + (1ULL << 31) >= 1ULL << 32) continue;
      window = start;
      space = inner;
    }
  }
  if (space == ptx::Space::kShared) {
    const Extent extent = nearest_shared(block, static_cast<std::int64_t>(address - window)).extent;
    return {space, window, window + extent.offset, extent.size,
            block.shared_memory() + extent.offset};
  }
  if (space == ptx::Space::kLocal) {
    const std::uint64_t size = block.launch().program.local_bytes;
    return {space, window, window, size, warp.local_memory(0), size};
  }
  if (space == ptx::Space::kParam) {
    const std::vector<std::byte>& parameters = block.launch().parameters;
    return {space, window, window, parameters.size(), const_cast<std::byte*>(parameters.data())};
  }
  Allocation* allocation = block.launch().memory.nearest(address);
  if (allocation == nullptr) return {};
  return {
      allocation->kind == Allocation::Kind::kConstant ? ptx::Space::kConst : ptx::Space::kGlobal,
      0,
      allocation->address,
      allocation->size,
      allocation->is_freed ? nullptr : allocation->data(allocation->address),
      0,
      allocation};
}

// 32-bit addresses wrap round, and may go below 0 on the way.
template <typename Base>
std::uint64_t address_of(const Op& op, Base base) {
  const auto sum = static_cast<std::make_signed_t<Base>>(base + static_cast<Base>(op.offset));
  return static_cast<std::uint64_t>(std::int64_t{sum});
}

// Whether an observer or track_global() needs to know of an access.
[[gnu::always_inline]] inline bool is_heard_of(const Op& op, const Warp& warp, Access::Kind kind,
                                               const Allocation* allocation) {
  if (op.ordering != Ordering::kPlain || warp.interest() == Interest::kEverything) return true;
  const Block& block = warp.block();
  return allocation != nullptr &&
         (kind != Access::Kind::kLoad || warp.interest() == Interest::kGlobalAccesses ||
          block.conflicts() != nullptr || block.cluster().deferred || allocation->is_on_host() ||
          block.launch().tracking == Tracking::kAllBytes);
}

inline bool is_pretence(const Warp& warp, Access::Kind kind) {
  return kind != Access::Kind::kLoad && warp.block().launch().detail == Detail::kAddresses;
}

// resolve_in_array(), for `bytes` in each lane. With a `kSpace` that is not generic, the compiler
// leaves out all that concerns the others.
template <ptx::Space kSpace, typename Base>
[[gnu::always_inline]] inline bool resolve_in(const Op& op, Warp& warp, Mask mask,
                                              Access::Kind kind, unsigned bytes,
                                              PlacesInArray& places) {
  const Base* bases = warp.registers().row<Base>(op.sources[0]);
  const std::uint64_t first = address_of(op, bases[first_lane(mask)]);
  const Region region = region_at(warp, kSpace == ptx::Space::kGeneric ? op.space : kSpace, first);
  if (!region.holds(first, bytes) || (first & (bytes - 1)) != 0) return false;
  if (!find_pattern(bases, mask, bytes, first - region.begin, region.size, places)) return false;
  warp.trail += first;
  places.first = region.data + (first - region.begin);
  places.valid = is_pretence(warp, kind) ? 0 : mask;

  if (is_heard_of(op, warp, kind, region.allocation)) {
    Access& access = access_in(warp, region.space, kind, bytes);
    access.lanes = mask;
    access.is_one_run = places.pattern == PlacesInArray::Pattern::kOneRun;
    access.spread = places.spread;
    const std::uint64_t start = first - region.window;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kLanes; ++lane)
      access.addresses[lane] = start + static_cast<std::uint64_t>(places.offsets[lane]);
    if (region.allocation != nullptr) track_global(warp, *region.allocation, access, mask);
  } else if (region.allocation != nullptr && warp.block().launch().tracking != Tracking::kNone) {
    warp.block().footprint().note_read(*region.allocation);
  }

  if (region.lane_stride != 0) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      places.offsets[lane] += static_cast<std::int32_t>(lane * region.lane_stride);
    places.pattern = PlacesInArray::Pattern::kOther;
  } else if (std::byte* same = region.allocation ? region.allocation->uniform() : nullptr) {
    places = {{}, same, places.valid, PlacesInArray::Pattern::kOnePlace, 0};
  } else if (region.allocation != nullptr && places.spread != kUnknownSpread) {
    places.first = region.allocation->data_to_read(first);
  }
  return true;
}

}  // namespace warpwise::sim
/// @endcond
