// `cp.async.bulk`, with and without a tensor map: the copies of Hopper's TMA. They are done at
// once. That the bytes may not have moved until they are waited for is the observers' business.
#include <fmt/format.h>

#include <cstring>

#include "sim/addressing.hpp"
#include "sim/cluster.hpp"
#include "sim/fragments.hpp"
#include "sim/instructions/table.hpp"
#include "sim/program_builder.hpp"
#include "sim/tensor_map.hpp"

namespace warpwise::sim {
namespace {

// The sources. Fragments::sources has a box's coordinates, or else the size in bytes.
enum BulkSource : std::uint8_t { kInShared, kInGlobal, kBarrier, kBlocks };

// Sixteen bytes of a copy. The widest member comes first, so that there is no padding.
struct Piece {
  U64 global;
  U32 shared;
  U32 inside;  // how many of its bytes are inside the array
};

// One lane's copy.
struct Copy {
  const Op& op;
  Warp& warp;
  unsigned lane;
  Access::Kind kind;  // what it does to global memory

  [[nodiscard]] U64 source(std::size_t index) const {
    return warp.registers().get(op.sources[index], lane);
  }
  [[nodiscard]] S64 coordinate(std::size_t axis) const {
    return static_cast<S32>(warp.registers().get(op.fragments->sources[axis], lane));
  }
  void insist(bool holds, FindingKind kind_of_fault, const char* fault, const char* advice,
              Stop stop) const {
    if (holds) return;
    throw Fault{kind_of_fault, op.line,
                fmt::format("Here {} starts a bulk copy {}.", warp.describe(lane), fault), advice,
                stop};
  }
};

TensorMap map_of(const Copy& copy) {
  TensorMap map{.mark = 0};
  if (const std::byte* bytes = peek(copy.warp, copy.lane, copy.source(kInGlobal), sizeof map))
    std::memcpy(&map, bytes, sizeof map);
  const bool is_local = copy.source(kInGlobal) >> 32 == kLocalWindow >> 32;
  copy.insist(map.mark == TensorMap::kMark && !is_local, FindingKind::kInvalidPointer,
              "with something that is not a tensor map that it can reach",
              "Check what cuTensorMapEncodeTiled returns. Pass the map as a `const "
              "__grid_constant__` parameter, and never copy it in the kernel.",
              Stop::kIllegalAddress);
  copy.insist(map.rank == copy.op.target, FindingKind::kInvalidPointer,
              "whose tensor map has another number of dimensions",
              "Give one coordinate for each of the map's dimensions.", Stop::kIllegalInstruction);
  return map;
}

std::vector<Piece> pieces_of_box(const Copy& copy, U32 start) {
  const TensorMap map = map_of(copy);
  const auto element = static_cast<S64>(map.strides[0]);
  copy.insist(
      start % 128 == 0, FindingKind::kMisaligned, "whose box is not at a multiple of 128 bytes",
      "Align each tile in shared memory: to 1,024 bytes if it is swizzled.", Stop::kMisaligned);
  copy.insist(copy.coordinate(0) * element % kChunkBytes == 0, FindingKind::kMisaligned,
              "whose box does not start a multiple of 16 bytes into a row",
              "The first coordinate runs along a row of memory, and the second picks the row.",
              Stop::kIllegalInstruction);

  const U32 row_bytes = map.box[0] * static_cast<U32>(element);
  U32 rows = 1;
  for (unsigned axis = 1; axis < map.rank; ++axis) rows *= map.box[axis];
  const S64 first_byte = copy.coordinate(0) * element;
  const S64 row_end = static_cast<S64>(map.sizes[0]) * element;
  // A store does not stop at the end of a row until the next multiple of 16 bytes.
  const S64 least = copy.kind == Access::Kind::kStore ? kChunkBytes : 0;
  // Every row of the box is cut up in the same way.
  std::vector<U32> inside;
  for (S64 offset = first_byte; offset < first_byte + row_bytes; offset += kChunkBytes) {
    const S64 left = offset >= 0 ? row_end - offset : 0;
    inside.push_back(left > 0 ? static_cast<U32>(std::clamp<S64>(left, least, kChunkBytes)) : 0);
  }
  const U32 span = map.swizzle_span;
  std::vector<Piece> pieces(rows * inside.size());
  auto piece = pieces.begin();
  for (U32 row = 0; row < rows; ++row) {
    U32 shared = start + row * std::max(row_bytes, span);
    U64 global = map.address + static_cast<U64>(first_byte);
    bool is_inside = true;
    for (U32 axis = 1, rest = row; axis < map.rank; rest /= map.box[axis++]) {
      const auto position = static_cast<U64>(copy.coordinate(axis) + rest % map.box[axis]);
      is_inside = is_inside && position < map.sizes[axis];
      global += position * map.strides[axis];
    }
    for (const U32 bytes : inside) {
      *piece++ = {global, swizzled(shared, span), is_inside ? bytes : 0};
      shared += kChunkBytes;
      global += kChunkBytes;
    }
  }
  return pieces;
}

// Op::target is the number of dimensions, and 0 for a plain run of bytes.
std::vector<Piece> pieces_of(const Copy& copy, U32 start) {
  if (copy.op.target > 0) return pieces_of_box(copy, start);
  const auto size = static_cast<U32>(copy.coordinate(0));
  copy.insist((start | size | copy.source(kInGlobal)) % kChunkBytes == 0, FindingKind::kMisaligned,
              "whose size or addresses are not multiples of 16 bytes",
              "Pad the rows, or copy the odd end with ordinary loads.", Stop::kMisaligned);
  std::vector<Piece> pieces;
  for (U32 byte = 0; byte < std::min(size, 2 * kDynamicShared); byte += kChunkBytes)
    pieces.push_back({copy.source(kInGlobal) + byte, start + byte, kChunkBytes});
  return pieces;
}

// A short cut for the usual load. If its pieces lie in dynamic shared memory, and each is wholly in
// one array or wholly past the tensor's edge, this notes their reading and returns the first one's
// bytes. Otherwise it is null.
const std::byte* read_at_once(const Copy& copy, const std::vector<Piece>& pieces,
                              const Block& owner) {
  if (copy.kind != Access::Kind::kLoad || pieces.empty() || pieces.front().inside == 0)
    return nullptr;
  const Extent dynamic = owner.shared_variables().back().extent;
  const U64 start = pieces.front().global;
  U64 furthest = 0;
  for (const Piece& piece : pieces) {
    if (piece.shared % kChunkBytes != 0 ||
        U64{piece.shared - dynamic.offset} + kChunkBytes > dynamic.size)
      return nullptr;
    if (piece.inside == 0) continue;
    if (piece.inside != kChunkBytes || piece.global < start) return nullptr;
    furthest = std::max(furthest, piece.global - start);
  }
  Allocation* array = owner.launch().memory.find(start, furthest + kChunkBytes);
  if (array == nullptr) return nullptr;
  if (owner.launch().detail == Detail::kValues) return array->data(start);
  Access access{.space = ptx::Space::kGlobal, .kind = copy.kind, .bytes = kChunkBytes};
  for (const Piece& piece : pieces) {
    if (piece.inside == 0) continue;
    access.addresses[copy.lane] = piece.global;
    track_global(copy.warp, *array, access, kLaneBit[copy.lane]);
  }
  return array->data(start);
}

// Moves the pieces between global memory and `owner`.
void move_pieces(const Copy& copy, const std::vector<Piece>& pieces, Block& owner) {
  if (const std::byte* source = read_at_once(copy, pieces, owner)) {
    std::byte* const tiles = owner.shared_memory();
    const U64 start = pieces.front().global;
    for (const Piece& piece : pieces) {
      if (piece.inside == 0) {
        std::memset(tiles + piece.shared, 0, kChunkBytes);
      } else {
        std::memcpy(tiles + piece.shared, source + (piece.global - start), kChunkBytes);
      }
    }
    return;
  }
  const bool is_load = copy.kind == Access::Kind::kLoad;
  for (const Piece& piece : pieces) {
    std::byte* shared = shared_bytes(copy.op, copy.warp, owner, piece.shared, kChunkBytes,
                                     is_load ? Access::Kind::kStore : Access::Kind::kLoad);
    if (is_load) std::memset(shared, 0, kChunkBytes);
    if (piece.inside == 0) continue;
    std::byte* global =
        global_bytes(copy.op, copy.warp, copy.lane, piece.global, piece.inside, copy.kind);
    if (global != nullptr)
      std::memcpy(is_load ? shared : global, is_load ? global : shared, piece.inside);
  }
}

// Moves them, and tells the observers of `owner`.
void transfer_pieces(const Copy& copy, const std::vector<Piece>& pieces, Block& owner,
                     Ticket ticket, bool is_first) {
  move_pieces(copy, pieces, owner);
  if (!owner.observers().empty()) {
    std::vector<U32> chunks(pieces.size());
    std::vector<U64> global_chunks(pieces.size());
    U64 moved = 0;
    std::size_t inside = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      chunks[i] = pieces[i].shared;
      global_chunks[inside] = pieces[i].global;
      inside += pieces[i].inside > 0 ? 1 : 0;
      moved += pieces[i].inside;
    }
    global_chunks.resize(inside);
    owner.announce({copy.op, copy.warp, chunks, ticket, copy.kind == Access::Kind::kLoad,
                    is_first ? moved : 0, global_chunks});
  }
  copy.warp.block().add_work(pieces.size() / kLanes, copy.op);
}

void load_in_bulk(const Op& op, Warp& warp, Mask mask) {
  Cluster& cluster = warp.block().cluster();
  for_lanes(mask, [&](unsigned lane) {
    const Copy copy{op, warp, lane, Access::Kind::kLoad};
    const auto [target, start] = cluster.locate(op, warp, copy.source(kInShared));
    const U32 barrier_address = cluster.locate(op, warp, copy.source(kBarrier)).second;
    const std::vector<Piece> pieces = pieces_of(copy, start);
    const Mask ranks = op.sources[kBlocks] ? static_cast<Mask>(copy.source(kBlocks) & 0xFFFF)
                                           : kLaneBit[target.rank()];
    for_lanes(ranks, [&](unsigned rank) {
      Mbarrier& barrier =
          Mbarrier::at(op, warp, (rank + 1) * Cluster::kRankStride + barrier_address);
      transfer_pieces(copy, pieces, *barrier.owner, barrier.ticket(), rank == first_lane(ranks));
      barrier.receive(static_cast<S64>(pieces.size() * kChunkBytes));
    });
  });
}

Channel channel_of_stores(const Warp& warp, unsigned lane) {
  return {Channel::Kind::kBulkStores, warp.block().rank(), warp.index() * kLanes + lane};
}

void store_in_bulk(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const Copy copy{op, warp, lane, Access::Kind::kStore};
    for (unsigned axis = 0; axis < op.target; ++axis) {
      copy.insist(copy.coordinate(axis) >= 0, FindingKind::kOutOfBounds,
                  "that stores at a negative coordinate",
                  "Only a load's box may start before the array.", Stop::kIllegalInstruction);
    }
    const U32 start = warp.block().cluster().locate(op, warp, copy.source(kInShared)).second;
    transfer_pieces(copy, pieces_of(copy, start), warp.block(),
                    {channel_of_stores(warp, lane), warp.groups.bulk_stores[lane] + 1}, true);
  });
}

void commit_bulk_stores(const Op& /*op*/, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) { ++warp.groups.bulk_stores[lane]; });
}

// Op::target groups may stay under way.
void wait_for_bulk_stores(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const U32 committed = warp.groups.bulk_stores[lane];
    if (committed <= op.target) return;
    for (Observer* observer : warp.block().observers())
      observer->on_seen(op, warp, {channel_of_stores(warp, lane), committed - op.target});
  });
}

// to, from, [size,] [barrier,] [blocks,] [cache hint]. A tensor is `[map, {coordinates}]`.
void decode_transfer(Decoder& d) {
  const std::string_view dimensions = d.take_any({"1d", "2d", "3d", "4d", "5d"});
  const bool is_load = d.take("mbarrier::complete_tx::bytes");
  require(d.take("tensor") != dimensions.empty() && d.take("global") &&
          is_load != d.take("bulk_group"));
  d.take("tile");
  d.take_all("shared");
  d.take("L2::cache_hint");

  Op op{.run = is_load ? load_in_bulk : store_in_bulk,
        .target = dimensions.empty() ? 0 : static_cast<U32>(dimensions.front() - '0'),
        .stores = !is_load};
  const std::size_t global_index = is_load ? 1 : 0;
  std::size_t next = 2;
  op.sources[kInShared] = d.whole_address(1 - global_index);
  op.sources[kInGlobal] = d.whole_address(global_index);
  Fragments extent;
  if (op.target == 0) extent.sources.push_back(d.source(next++, ptx::kU32));
  for (const ptx::Operand& coordinate : d.operand(global_index).elements.back().elements)
    extent.sources.push_back(d.raw(coordinate, ptx::kS32));
  require(extent.sources.size() == std::max(op.target, 1U));
  op.fragments = std::make_shared<Fragments>(std::move(extent));
  if (is_load) op.sources[kBarrier] = d.whole_address(next++);
  if (d.take("multicast::cluster")) op.sources[kBlocks] = d.raw(d.operand(next), ptx::kU32);
  d.emit(op);
}

}  // namespace

void decode_bulk_copy(Decoder& decoder) {
  decoder.builder().program().has_transfers = true;
  if (decoder.take("prefetch")) {  // it only ever affects timing
    decoder.take_all("");
    decoder.emit(run_nothing, {});
  } else if (decoder.take("commit_group")) {
    decoder.emit(commit_bulk_stores, {});
  } else if (decoder.take("wait_group")) {
    decoder.take("read");
    decoder.emit(
        {.run = wait_for_bulk_stores, .target = static_cast<U32>(decoder.operand(0).value)});
  } else {
    decode_transfer(decoder);
  }
}

}  // namespace warpwise::sim
