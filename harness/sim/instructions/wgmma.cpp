// `wgmma`: a warpgroup multiplies tiles that are in shared memory. Each warp computes its 16 rows
// at once. That the product is still under way until it is waited for is the observers' business.
#include <fmt/format.h>

#include <cstring>

#include "sim/addressing.hpp"
#include "sim/cluster.hpp"
#include "sim/instructions/matrix.hpp"
#include "sim/program_builder.hpp"
#include "sim/tensor_core.hpp"
#include "support/text.hpp"

namespace warpwise::sim {
namespace {

constexpr unsigned kWarpsInGroup = 4;

// The bits of Op::target.
enum Setting : U32 { kNegateA = 1, kNegateB = 2, kTransposeA = 4, kTransposeB = 8 };

Channel channel_of_multiplies(const Warp& warp) {
  return {Channel::Kind::kMultiplies, warp.block().rank(), warp.index() / kWarpsInGroup};
}

// Reads rows of the tile that the descriptor in `source` describes, and notes the `chunks` read.
void read_tile(std::span<Strip> strips, unsigned first_row, const Op& op, Warp& warp, Slot source,
               bool is_transposed, std::vector<U32>& chunks) {
  const Descriptor tile = Descriptor::of(warp.registers().get(source, 0));
  const Format format = Format::of(op.type);
  const Block& block = warp.block();
  const Extent dynamic = block.shared_variables().back().extent;
  for (unsigned nth = 0; nth < strips.size(); ++nth) {
    const unsigned row = first_row + 8 * nth;
    std::array<U32, kDepth> addresses;
    if (is_transposed) {
      for (unsigned step = 0; step < kDepth; ++step)
        addresses[step] = tile.address({row, step}, true);
    } else {
      // The rows of a strip are one span apart before they are swizzled.
      const std::array starts = {tile.unswizzled({row, 0}, false),
                                 tile.unswizzled({row, 8}, false)};
      for (unsigned i = 0; i < 8; ++i) {
        addresses[2 * i] = tile.swizzle(starts[0] + i * tile.span);
        addresses[2 * i + 1] = tile.swizzle(starts[1] + i * tile.span);
      }
    }
    // Tiles are nearly always in dynamic shared memory, and need no search then.
    U32 furthest = 0;
    for (const U32 address : addresses) furthest = std::max(furthest, address - dynamic.offset);
    if (std::uint64_t{furthest} + kChunkBytes > dynamic.size) {
      for (const U32 address : addresses)
        shared_bytes(op, warp, block, address, kChunkBytes, Access::Kind::kLoad);
    }
    chunks.insert(chunks.end(), addresses.begin(), addresses.end());
    if (block.launch().skips_wgmma_sums) continue;

    Strip& strip = strips[nth];
    const std::byte* shared = block.shared_memory();
    if (is_transposed) {
      for (unsigned step = 0; step < kDepth; ++step) {
        std::array<std::uint16_t, 8> chunk;
        std::memcpy(chunk.data(), shared + addresses[step], kChunkBytes);
        strip.set_step(step, chunk, format);
      }
    } else {
      std::array<PerLane<U32>, 2> squares;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kDepth; ++i)
        std::memcpy(&squares[i % 2][i / 2 * 4], shared + addresses[i], kChunkBytes);
      for (unsigned half = 0; half < 2; ++half)
        strip.set_square(8 * half, squares[half].data(), format);
    }
  }
}

void negate(std::span<Strip> strips) {
  for (Strip& strip : strips) {
    for (auto& step : strip.values)
      std::transform(step.begin(), step.end(), step.begin(), std::negate());
  }
}

// The sources are a's descriptor, b's, and whether to keep the old sums. Fragments::sources has a,
// if that is in registers.
void multiply_in_warpgroup(const Op& op, Warp& warp, Mask /*mask*/) {
  Registers& registers = warp.registers();
  const std::span<const Slot> sums = op.fragments->results;
  std::array<Strip, 32> room;  // for the widest
  const std::span bt(room.data(), sums.size() / 4);
  std::array<Strip, 2> a;
  std::vector<U32> chunks;
  chunks.reserve((bt.size() + a.size()) * kDepth);
  if (op.sources[0]) {
    read_tile(a, warp.index() % kWarpsInGroup * 16, op, warp, op.sources[0],
              (op.target & kTransposeA) != 0, chunks);
  } else {
    read_fragment(a, registers, op.fragments->sources, in_a, Format::of(op.type));
  }
  read_tile(bt, 0, op, warp, op.sources[1], (op.target & kTransposeB) != 0, chunks);
  if (!warp.block().launch().skips_wgmma_sums) {
    if (((op.target & kNegateA) != 0) != ((op.target & kNegateB) != 0)) negate(a);
    const bool keeps_sums = registers.get(op.sources[2], 0) != 0;
    multiply_add(warp, sums, keeps_sums ? sums : std::span<const Slot>(), a, bt,
                 Format::of(op.type));
  }
  warp.block().announce({.op = op,
                         .warp = warp,
                         .chunks = chunks,
                         .ticket = {channel_of_multiplies(warp), warp.groups.multiplies + 1}});
  add_product_work(op, warp);
}

// wgmma.mma_async sums, a, b, keep sums, sign of a, sign of b, [transpose a,] transpose b
void decode_warpgroup_multiply(Decoder& d) {
  unsigned width = 8;
  while (!d.take(fmt::format("m64n{}k16", width))) require((width += 8) <= 256);
  require(d.take_type() == ptx::kF32);
  const ptx::Type factors = take_factor_type(d);
  require(d.take_type() == factors);
  const bool is_a_in_registers = d.operand(1).kind == ptx::Operand::Kind::kList;
  const auto setting = [&](std::size_t index, U64 value, Setting bit) {
    return d.operand(index).value == value ? U32{bit} : 0;
  };

  Fragments fragments{fragment_results(d, width / 2), {}, 16 * width * kDepth};
  if (is_a_in_registers) fragments.sources = fragment_sources(d, 1, 4, ptx::kU32);
  d.emit({.run = multiply_in_warpgroup,
          .role = Role::kMultiplyAsync,
          .sources = {is_a_in_registers ? Slot{} : d.source(1, ptx::kU64), d.source(2, ptx::kU64),
                      d.source(3, ptx::kPredicate)},
          .target = setting(4, ~U64{0}, kNegateA) | setting(5, ~U64{0}, kNegateB) |
                    (is_a_in_registers ? 0 : setting(6, 1, kTransposeA)) |
                    setting(is_a_in_registers ? 6 : 7, 1, kTransposeB),
          .type = factors,
          .fragments = std::make_shared<Fragments>(std::move(fragments))});
}

void commit_multiplies(const Op& /*op*/, Warp& warp, Mask /*mask*/) {
  ++warp.groups.multiplies;
  warp.block().cluster().note_progress();
}

// Op::target groups may stay under way.
U32 groups_awaited(const Op& op, const Warp& warp) {
  return warp.groups.multiplies - std::min(op.target, warp.groups.multiplies);
}

// A product belongs to the warpgroup, and is not done until all four warps have done their parts.
unsigned warps_behind(const Op& op, const Warp& warp) {
  const std::deque<Warp>& warps = warp.block().warps();
  unsigned behind = 0;
  for (unsigned i = 0; i < kWarpsInGroup; ++i) {
    const unsigned other = warp.index() / kWarpsInGroup * kWarpsInGroup + i;
    const U32 committed = other < warps.size() ? warps[other].groups.multiplies : 0;
    behind += committed < groups_awaited(op, warp) ? 1 : 0;
  }
  return behind;
}

constexpr Wait kForMultiplies{
    [](const Op& op, const Warp& warp, Mask) { return warps_behind(op, warp) == 0; },
    [](const Op& op, const Warp& warp, unsigned) {
      return Stall{
          .what = fmt::format("a product that {} of the warpgroup never started",
                              counted(warps_behind(op, warp), "warp")),
          .advice =
              "All 128 threads of a warpgroup must run each wgmma. A warpgroup starts at a "
              "thread whose number is a multiple of 128.",
          .suspicion = Stall::kLikely};
    }};

void finish_multiplies(const Op& op, Warp& warp, Mask /*mask*/) {
  for (Observer* observer : warp.block().observers())
    observer->on_seen(op, warp, {channel_of_multiplies(warp), groups_awaited(op, warp)});
}

void decode_wgmma(Decoder& d) {
  d.builder().program().has_transfers = true;
  emit_gather(d);
  if (d.take("mma_async")) return decode_warpgroup_multiply(d);
  if (d.take("wait_group")) {
    const auto pending = static_cast<U32>(d.operand(0).value);
    d.emit({.flow = Flow::kWait, .target = pending, .wait = &kForMultiplies});
    d.emit({.run = finish_multiplies, .target = pending});
  } else if (d.take("commit_group")) {
    d.emit(commit_multiplies, {});
  } else {  // where this is missing, ptxas puts it in
    require(d.take("fence"));
    d.emit(run_nothing, {});
  }
}

// The most that each thread of a block can start with: an equal share of the SM's, in eights.
U32 starting_registers(const Block& block) {
  constexpr U32 kRegistersInSm = 65536;
  return kRegistersInSm / static_cast<U32>(block.warps().size() * kLanes) / 8 * 8;
}

// How many a thread of `warp` could have, with all that other warps have given up.
S64 registers_within_reach(const Warp& warp) {
  const S64 start = starting_registers(warp.block());
  S64 spare = 0;
  for (const Warp& other : warp.block().warps()) {
    const bool is_in_group = other.index() / kWarpsInGroup == warp.index() / kWarpsInGroup;
    if (!is_in_group && other.groups.registers != 0) spare += start - other.groups.registers;
  }
  return start + spare / kWarpsInGroup;
}

// Op::target is the number wanted.
constexpr Wait kForRegisters{
    [](const Op& op, const Warp& warp, Mask) { return op.target <= registers_within_reach(warp); },
    [](const Op& op, const Warp& warp, unsigned) {
      return Stall{.what = fmt::format("{} registers each, when there are only enough for {}",
                                       op.target, registers_within_reach(warp)),
                   .advice = fmt::format(
                       "A block's warpgroups can claim only what its others give up. Here the "
                       "numbers must average {} at most.",
                       starting_registers(warp.block())),
                   .suspicion = Stall::kCertain};
    }};

void set_registers(const Op& op, Warp& warp, Mask /*mask*/) {
  warp.groups.registers = op.target;
  warp.block().cluster().note_progress();
}

void decode_register_limit(Decoder& d) {
  d.builder().program().has_transfers = true;
  const auto wanted = static_cast<U32>(d.operand(0).value);
  if (d.take("inc")) d.emit({.flow = Flow::kWait, .target = wanted, .wait = &kForRegisters});
  d.take_all("");
  d.emit({.run = set_registers, .target = wanted});
}

}  // namespace

Family wgmma_family() { return {{"wgmma", decode_wgmma}, {"setmaxnreg", decode_register_limit}}; }

}  // namespace warpwise::sim
