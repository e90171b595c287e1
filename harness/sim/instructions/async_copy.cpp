// `cp.async`: a load from global memory and a store to shared memory. Both are done at once. That
// the bytes may not have arrived until they are waited for is the observers' business.
#include <cstring>

#include "sim/addressing.hpp"
#include "sim/instructions/table.hpp"
#include "sim/lane_tests.hpp"
#include "sim/mbarrier.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

// The second source is how many bytes each lane reads. The rest are zeros.
void fetch(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  const unsigned whole = 4 * op.count;
  const U32* asked = registers.row<U32>(op.sources[1]);
  if (lanes_where([&](unsigned lane) { return asked[lane] < whole; }) == 0)
    return word_load(op.count)(op, warp, mask);

  PerLane<std::array<U32, 4>> words{};
  const auto read = [&](const Op& part, Mask lanes, unsigned first_byte) {
    if (lanes == 0) return;
    warp.access_count = 0;
    const Places places = resolve(part, warp, lanes, Access::Kind::kLoad);
    const unsigned bytes = part.type.bytes() * part.count;
    for_lanes(lanes, [&](unsigned lane) {
      auto* to = reinterpret_cast<std::byte*>(words[lane].data()) + first_byte;
      // The usual sizes are constants here, so that each is one move.
      bytes == 16  ? std::memcpy(to, places.pointers[lane], 16)
      : bytes == 4 ? std::memcpy(to, places.pointers[lane], 4)
                   : std::memcpy(to, places.pointers[lane], bytes);
    });
  };
  const auto lanes_with = [&](unsigned bytes) {
    return lanes_where([&](unsigned lane) { return asked[lane] >= bytes; }) & mask;
  };

  // A lane at the ragged end of an array must not touch a byte more than it asked for.
  const Mask full = lanes_with(whole);
  for (unsigned i = 0; (lanes_with(i + 1) & ~full) != 0; ++i) {
    Op byte = op;
    byte.type.bits = 8;
    byte.count = 1;
    byte.offset += i;
    read(byte, lanes_with(i + 1) & ~full, i);
  }
  read(op, full, 0);
  std::array<PerLane<U32>, 4> rows;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < rows.size(); ++i) rows[i][lane] = words[lane][i];
  }
  for (unsigned i = 0; i < op.count; ++i) registers.set_row(op.results[i], rows[i], mask);
}

// Gives 0 to the lanes whose predicate holds, and Op::target to the others.
void none_where(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  registers.fill_row(op.results[0], op.target, mask);
  registers.fill_row(op.results[0], U32{0}, mask & registers.predicate(op.sources[0]));
}

// The fourth operand is a number of bytes, or a predicate that means none.
Slot bytes_to_read(Decoder& d, U64 size) {
  const std::size_t operands = d.operand_count() - (d.has("L2::cache_hint") ? 1 : 0);
  if (operands == 3) return d.constant(size, ptx::kU32);
  const Slot given = d.raw(d.operand(3), ptx::kU32);
  require(given.width != Slot::Width::k64);
  if (given.width != Slot::Width::kPredicate) return given;
  Op& op = d.emit(none_where, d.temporary(ptx::kU32), {given});
  op.target = static_cast<U32>(size);
  return op.results[0];
}

void emit_mark(Decoder& d, Role role, U64 groups = 0) {
  d.emit({.run = run_nothing, .role = role, .target = static_cast<U32>(groups)});
}

// Without `.noinc`, the barrier first expects one arrival more, so its count stays as it is.
void arrive_for_copies(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    Mbarrier::at(op, warp, warp.registers().get(op.sources[0], lane)).arrive(op, warp, op.target);
  });
}

void decode_arrival_of_copies(Decoder& d) {
  require(d.take("arrive") && d.take("b64"));
  d.builder().program().has_transfers = true;
  d.take_all("shared");
  const Slot barrier = d.whole_address(0);
  emit_mark(d, Role::kHandOverCopies);
  d.emit({.run = arrive_for_copies, .sources = {barrier}, .target = d.take("noinc") ? 1U : 0U});
}

void decode_asynchronous_copy(Decoder& d) {
  require(d.take("async"));
  if (d.take("bulk")) return decode_bulk_copy(d);
  if (d.take("mbarrier")) return decode_arrival_of_copies(d);
  if (d.take("commit_group")) return emit_mark(d, Role::kCommitCopies);
  if (d.take("wait_group")) return emit_mark(d, Role::kWaitForCopies, d.operand(0).value);
  if (d.take("wait_all")) {
    emit_mark(d, Role::kCommitCopies);
    return emit_mark(d, Role::kWaitForCopies);
  }
  require(!d.take_any({"ca", "cg"}).empty());
  d.take_all("L2::");
  d.take_space();
  const U64 size = d.operand(2).value;
  require(size == 4 || size == 8 || size == 16);

  Op read{.run = fetch,
          .role = Role::kCopyFrom,
          .type = ptx::kU32,
          .count = static_cast<unsigned>(size / 4),
          .space = ptx::Space::kGlobal};
  Op write{.run = word_store(read.count),
           .role = Role::kCopyTo,
           .type = read.type,
           .count = read.count,
           .space = ptx::Space::kShared};
  for (unsigned i = 0; i < read.count; ++i)
    write.sources[i + 1] = read.results[i] = d.temporary(ptx::kU32);
  read.sources[1] = bytes_to_read(d, size);
  d.set_address(read, 1);
  d.emit(read);
  d.set_address(write, 0);
  d.emit(write);
}

}  // namespace

Family async_copy_family() { return {{"cp", decode_asynchronous_copy}}; }

}  // namespace warpwise::sim
