#include "sim/addressing.hpp"

#include <cstring>

#include "sim/bad_access.hpp"
#include "sim/usual_access.hpp"
#include "support/text.hpp"

namespace warpwise::sim {
namespace {

using ptx::Space;

// What a lane with a bad address reads.
alignas(64) std::array<std::byte, 32> poison = [] {
  std::array<std::byte, 32> bytes{};
  bytes.fill(std::byte{0xFF});
  return bytes;
}();

const char* verb_for(Access::Kind kind) {
  return kind == Access::Kind::kLoad ? " reads" : " writes";
}

// A bad index may lead nearer to another shared array than to its own.
NamedArray array_meant(const Op& op, const Launch& launch, const Region& region) {
  const SharedVariable* variable =
      region.space == Space::kShared ? shared_variable_behind(op, launch.program) : nullptr;
  return array_at(launch, region.space,
                  variable != nullptr ? variable->extent.offset : region.begin - region.window);
}

void bad_address(const Op& op, Warp& warp, unsigned lane, Access::Kind kind, const Region& region,
                 std::uint64_t address) {
  const unsigned bytes = op.type.bytes() * op.count;
  if (region.data == nullptr && region.space != Space::kLocal && region.space != Space::kParam) {
    throw invalid_pointer(op, warp.describe(lane) + verb_for(kind) + " " + counted(bytes, "byte"),
                          address, region.allocation != nullptr);
  }
  if (const std::uint64_t mark = (address - region.window) / Cluster::kRankStride;
      region.space == Space::kShared && mark > 0 && mark <= volume(warp.block().launch().cluster) &&
      volume(warp.block().launch().cluster) > 1) {
    throw Fault{FindingKind::kUnsupported, op.line,
                "The simulator lacks loads and stores in another block's shared memory.",
                "docs/simulator.md lists what it models. This code needs a real GPU.",
                Stop::kUnsupported};
  }
  const bool is_aligned = address % bytes == 0;
  const std::uint64_t distance = static_cast<std::int64_t>(address - region.begin) < 0
                                     ? region.begin - address
                                     : address + bytes - region.begin - region.size;
  const bool goes_on = is_aligned && distance <= kNearMiss;
  if (goes_on && !warp.block().is_unreported(op, FindingKind::kOutOfBounds)) return;

  // A thread's arrays and a kernel's parameters lie one after another, whatever their types.
  const bool is_one_array = region.space != Space::kLocal && region.space != Space::kParam;
  const BadAccess access{.deed = warp.describe(lane) + verb_for(kind),
                         .array = array_meant(op, warp.block().launch(), region),
                         .space = region.space,
                         .address = address - region.window,
                         .bytes = bytes,
                         .element_bytes = is_one_array ? element_bytes_of(op) : 0};
  Fault fault = is_aligned ? out_of_bounds(access) : misaligned(access);
  if (goes_on) return warp.block().report(op, std::move(fault));
  fault.line = op.line;
  if (is_aligned) fault.stop = Stop::kIllegalAddress;
  throw Fault(fault);
}

std::uint64_t address_of(const Op& op, const Registers& registers, unsigned lane) {
  const std::uint64_t base = registers.get(op.sources[0], lane);
  return op.sources[0].width == Slot::Width::k32 ? address_of(op, static_cast<std::uint32_t>(base))
                                                 : address_of(op, base);
}

Places resolve_each_lane(const Op& op, Warp& warp, Mask mask, Access::Kind kind) {
  const unsigned bytes = op.type.bytes() * op.count;
  warp.trail += address_of(op, warp.registers(), first_lane(mask));
  Places places{{}, 0};
  places.pointers.fill(poison.data());
  for_lanes(mask, [&](unsigned lane) {
    const std::uint64_t address = address_of(op, warp.registers(), lane);
    const Region region = region_at(warp, op.space, address);
    if (!region.holds(address, bytes) || address % bytes != 0)
      return bad_address(op, warp, lane, kind, region, address);
    places.pointers[lane] = region.data + (address - region.begin) + lane * region.lane_stride;
    places.valid |= kLaneBit[lane];
    Access& access = access_in(warp, region.space, kind, bytes);
    if (access.lanes == 0) access.addresses.fill(address - region.window);
    access.addresses[lane] = address - region.window;
    access.lanes |= kLaneBit[lane];
    if (region.allocation != nullptr)
      track_global(warp, *region.allocation, access, kLaneBit[lane]);
  });
  if (is_pretence(warp, kind)) places.valid = 0;
  return places;
}

Places places_of(const PlacesInArray& in_array) {
  Places places;
  places.valid = in_array.valid;
  for (unsigned lane = 0; lane < kLanes; ++lane) places.pointers[lane] = in_array[lane];
  return places;
}

template <Space kSpace, typename Base>
[[gnu::noinline]] bool resolve_any_size(const Op& op, Warp& warp, Mask mask, Access::Kind kind,
                                        PlacesInArray& places) {
  return resolve_in<kSpace, Base>(op, warp, mask, kind, op.type.bytes() * op.count, places);
}

}  // namespace

void track_global(Warp& warp, Allocation& allocation, Access& access, Mask lanes) {
  Block& block = warp.block();
  const bool writes = access.kind != Access::Kind::kLoad;
  // Storing goes a lane at a time, and so does noting which bytes were used.
  const bool notes_bytes =
      block.launch().tracking == Tracking::kAllBytes || allocation.is_on_host();
  block.add_extra_work(count_lanes(lanes) * ((writes ? 4U : 0U) + (notes_bytes ? 2U : 0U)) /
                       kLanes);
  if (writes) allocation.lose_uniformity();
  if (auto& deferred = block.cluster().deferred; deferred && block.conflicts() == nullptr)
    deferred->note_unguarded(allocation, access.kind == Access::Kind::kAtomic);
  if (block.launch().tracking != Tracking::kNone) block.footprint().note(allocation, access, lanes);
  if (block.launch().detail >= Detail::kValues) return;
  if (ParallelGuard* conflicts = block.conflicts()) {
    const std::uint64_t first_thread =
        (block.assignment().index * block.warps().size() + warp.index()) * kLanes;
    conflicts->note(allocation, access.addresses, lanes, access.bytes,
                    static_cast<std::uint32_t>(first_thread), access.kind);
  }
  if (allocation.written(allocation.address) == nullptr) return;
  if (!writes && warp.interest() < Interest::kEverything) return;  // nobody asks what was unwritten
  if (access.kind == Access::Kind::kStore && access.is_one_run) {
    std::memset(allocation.written(access.addresses[0]), 1, std::size_t{kLanes} * access.bytes);
    return;
  }
  if (access.kind == Access::Kind::kStore && access.spread == 0)
    lanes = kLaneBit[first_lane(lanes)];
  for_lanes(lanes, [&](unsigned lane) {
    std::byte* marks = allocation.written(access.addresses[lane]);
    // One written byte will do: a struct's padding is often copied along with it.
    std::byte any{};
    std::byte all{1};
    for (const std::byte mark : std::span(marks, access.bytes)) {
      any |= mark;
      all &= mark;
    }
    if (any == std::byte{0} && access.kind != Access::Kind::kStore)
      access.unwritten |= kLaneBit[lane];
    // Writing marks that are there already would take their cache line from the other cores.
    if (writes && all == std::byte{0}) std::memset(marks, 1, access.bytes);
  });
  // Which block was the first to add to garbage shows only if they run in order.
  if (access.kind == Access::Kind::kAtomic && access.unwritten != 0 && block.conflicts() != nullptr)
    throw Conflict();
}

bool resolve_in_array(const Op& op, Warp& warp, Mask mask, Access::Kind kind,
                      PlacesInArray& places) {
  using enum Space;
  if (op.sources[0].width == Slot::Width::k32) {
    return op.space == kShared
               ? resolve_any_size<kShared, std::uint32_t>(op, warp, mask, kind, places)
               : resolve_any_size<kGeneric, std::uint32_t>(op, warp, mask, kind, places);
  }
  return op.space == kGlobal
             ? resolve_any_size<kGlobal, std::uint64_t>(op, warp, mask, kind, places)
             : resolve_any_size<kGeneric, std::uint64_t>(op, warp, mask, kind, places);
}

Places resolve(const Op& op, Warp& warp, Mask mask, Access::Kind kind) {
  PlacesInArray in_array;
  if (!resolve_in_array(op, warp, mask, kind, in_array))
    return resolve_each_lane(op, warp, mask, kind);
  return places_of(in_array);
}

std::byte* shared_bytes(const Op& op, const Warp& warp, const Block& owner, std::uint32_t address,
                        unsigned bytes, Access::Kind kind) {
  const Extent extent = nearest_shared(owner, address).extent;
  const bool is_inside = address >= extent.offset && address + bytes <= extent.offset + extent.size;
  if (is_inside && address % bytes == 0) return owner.shared_memory() + address;
  const BadAccess access{.deed = warp.describe() + verb_for(kind),
                         .array = array_at(owner.launch(), Space::kShared, extent.offset),
                         .space = Space::kShared,
                         .address = address,
                         .bytes = bytes,
                         .element_bytes = 0};
  Fault fault = is_inside ? misaligned(access) : out_of_bounds(access);
  fault.line = op.line;
  if (is_inside) throw Fault(fault);
  fault.advice =
      "Check the tile's size against the box or the descriptor, the number of the stage, and the "
      "launch's third argument.";
  fault.stop = Stop::kIllegalAddress;
  throw Fault(fault);
}

std::byte* global_bytes(const Op& op, Warp& warp, unsigned lane, std::uint64_t address,
                        unsigned bytes, Access::Kind kind) {
  const Region region = region_at(warp, Space::kGlobal, address);
  if (!region.holds(address, bytes)) {
    if (region.data == nullptr)
      throw invalid_pointer(op, warp.describe(lane) + " copies", address,
                            region.allocation != nullptr);
    if (!warp.block().is_unreported(op, FindingKind::kOutOfBounds)) return nullptr;
    Fault fault =
        out_of_bounds({.deed = warp.describe(lane) + " starts a copy that" + verb_for(kind),
                       .array = array_at(warp.block().launch(), Space::kGlobal, address),
                       .space = Space::kGlobal,
                       .address = address,
                       .bytes = bytes,
                       .element_bytes = 0});
    fault.advice = "A tensor map's sizes must be the array's own, the length of a row first.";
    warp.block().report(op, std::move(fault));
    return nullptr;
  }
  if (is_pretence(warp, kind)) return nullptr;
  if (kind == Access::Kind::kLoad && warp.block().launch().detail == Detail::kValues)
    return region.data + (address - region.begin);  // nothing is noted of it
  Access access{.space = Space::kGlobal, .kind = kind, .bytes = bytes};
  access.addresses[lane] = address;
  track_global(warp, *region.allocation, access, kLaneBit[lane]);
  return region.data + (address - region.begin);
}

const std::byte* peek(Warp& warp, unsigned lane, std::uint64_t address, unsigned bytes) {
  const Region region = region_at(warp, Space::kGeneric, address);
  return region.holds(address, bytes)
             ? region.data + (address - region.begin) + lane * region.lane_stride
             : nullptr;
}

}  // namespace warpwise::sim
