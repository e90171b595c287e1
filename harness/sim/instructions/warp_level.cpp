// Shuffles, votes and their kin. By the time one of these runs, the lanes that it names have met,
// and Warp::traded holds each one's value.
#include "sim/block.hpp"
#include "sim/instructions/shuffle.hpp"
#include "sim/instructions/table.hpp"
#include "sim/lane_tests.hpp"

namespace warpwise::sim {
namespace {

using ptx::kPredicate;
using ptx::kU32;
using ptx::Type;

// A lane's partners: those of its own mask that are here.
Mask partners(const Op& op, const Warp& warp, unsigned lane) {
  return warp.traders & static_cast<Mask>(warp.registers().get(op.sources[1], lane));
}

// Op::target is the mode's first letter. Below 0 if the lane keeps its own value.
[[gnu::always_inline]] inline int lane_to_read(U32 mode, int me, int delta, int packed) {
  const int segment = packed >> 8 & 31;
  const int limit = (me & segment) | (packed & 31 & ~segment);
  const int from = mode == 'u'   ? me - (delta & 31)
                   : mode == 'd' ? me + (delta & 31)
                   : mode == 'b' ? me ^ (delta & 31)
                                 : (me & segment) | (delta & 31 & ~segment);
  return (mode == 'u' ? from >= limit : from <= limit) ? from : -1;
}

void shuffle(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  const auto* deltas = registers.row<int>(op.sources[2]);
  const auto* packed = registers.row<int>(op.sources[3]);
  const auto* members = registers.row<Mask>(op.sources[1]);
  // Each loop is simple enough to vectorise, once the mode is a constant.
  PerLane<int> from;
  const auto find_lanes = [&](auto mode) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      from[lane] = lane_to_read(mode, static_cast<int>(lane), deltas[lane], packed[lane]);
  };
  op.target == 'u'   ? find_lanes(std::integral_constant<U32, 'u'>())
  : op.target == 'd' ? find_lanes(std::integral_constant<U32, 'd'>())
  : op.target == 'b' ? find_lanes(std::integral_constant<U32, 'b'>())
                     : find_lanes(std::integral_constant<U32, 'i'>());
  PerLane<U32> sources;
  const Mask traders = warp.traders;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    sources[lane] = from[lane] < 0 ? lane : static_cast<U32>(from[lane]);
  const Mask in_range = lanes_where([&](unsigned lane) { return from[lane] >= 0; });
  PerLane<U32> values;
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kLanes; ++lane)
    values[lane] = static_cast<U32>(warp.traded[sources[lane]]);
  if (traders != kAllLanes) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      values[lane] &= 0 - (traders >> sources[lane] & 1);
  }
  registers.set_row(op.results[0], values, mask);
  if (op.results[1]) registers.set_predicate(op.results[1], in_range, mask);
  if (warp.interest() < Interest::kEverything) return;
  const Mask without_source = lanes_where(
      [&](unsigned lane) { return ((traders & members[lane]) >> sources[lane] & 1) == 0; });
  for (Observer* observer : warp.block().observers())
    observer->on_shuffle(op, warp, mask, without_source & in_range & mask);
}

// The partners whose value is `value`.
Mask matching(const Warp& warp, Mask lanes, U64 value) {
  Mask same = 0;
  for_lanes(lanes, [&](unsigned lane) { same |= warp.traded[lane] == value ? kLaneBit[lane] : 0; });
  return same;
}

// Op::scalar takes the partners that voted true, and all of them.
void vote(const Op& op, Warp& warp, Mask mask) {
  const Mask votes = matching(warp, warp.traders, 1);
  for_lanes(mask, [&](unsigned lane) {
    const Mask voters = partners(op, warp, lane);
    warp.registers().set(op.results[0], lane, op.scalar({votes & voters, voters, 0, 0}));
  });
}

// Op::target is 1 for `match.all`.
void match(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const Mask all = partners(op, warp, lane);
    const Mask same = matching(warp, all, warp.traded[lane]);
    warp.registers().set(op.results[0], lane, op.target == 0 || same == all ? same : 0);
    warp.registers().set(op.results[1], lane, same == all ? 1 : 0);
  });
}

void reduce(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    U64 total = warp.traded[lane];
    for_lanes(partners(op, warp, lane) & ~kLaneBit[lane], [&](unsigned other) {
      total = op.scalar({total, warp.traded[other], 0, 0});
    });
    warp.registers().set(op.results[0], lane, total);
  });
}

// The member mask is always the last operand, and the result may be `d|p`.
Op warp_op(Decoder& d, Op::Run run, Type result_type, Type source_type) {
  require(d.take("sync"));
  Op op{.run = run,
        .flow = Flow::kWarpSync,
        .sources = {d.source(1, source_type), d.source(d.operand_count() - 1, kU32)}};
  const std::vector<ptx::Operand> results = d.elements(0);
  require(!results.empty());
  op.results[0] = d.result(results[0], result_type);
  if (results.size() > 1) op.results[1] = d.result(results[1], kPredicate);
  return op;
}

void decode_shuffle(Decoder& d) {
  const std::string_view mode = d.take_any({"up", "down", "bfly", "idx"});
  require(!mode.empty());
  const Type type = d.take_type();
  Op op = warp_op(d, shuffle, type, type);
  require(op.results[0].width == Slot::Width::k32 &&
          (!op.results[1] || op.results[1].width == Slot::Width::kPredicate));
  op.sources[2] = d.source(2, kU32);
  op.sources[3] = d.source(3, kU32);
  op.target = static_cast<unsigned char>(mode.front());
  d.emit(op);
}

void decode_vote(Decoder& d) {
  Op op = warp_op(d, vote, d.take_type(), kPredicate);
  op.scalar = [mode = d.take_any({"all", "any", "uni", "ballot"})](const Values& v) -> U64 {
    if (mode == "ballot") return v.a;
    return mode == "any" ? v.a != 0 : v.a == v.b || (mode == "uni" && v.a == 0);
  };
  d.emit(op);
}

void decode_match(Decoder& d) {
  Op op = warp_op(d, match, kU32, d.take_type());
  op.target = d.take_any({"any", "all"}) == "all" ? 1 : 0;
  d.emit(op);
}

void decode_reduce(Decoder& d) {
  const Type type = d.take_type();
  require(!type.is_float());
  Op op = warp_op(d, reduce, type, type);
  const U64 sign = type.is_signed() ? 1U << 31 : 0;
  op.scalar = [sign, how = d.take_any({"add", "min", "max", "and", "or", "xor"})](const Values& v) {
    if (how == "min" || how == "max")
      return ((v.a ^ sign) < (v.b ^ sign)) == (how == "min") ? v.a : v.b;
    return how == "add"   ? v.a + v.b
           : how == "and" ? v.a & v.b
           : how == "or"  ? v.a | v.b
                          : v.a ^ v.b;
  };
  d.emit(op);
}

// The lowest lane wins.
void elect(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const unsigned leader = first_lane(partners(op, warp, lane));
    warp.registers().set(op.results[0], lane, leader);
    warp.registers().set(op.results[1], lane, lane == leader ? 1 : 0);
  });
}

void active_mask(const Op& op, Warp& warp, Mask mask) {
  warp.registers().fill(op.results[0], mask, mask);
}

}  // namespace

std::optional<unsigned> shuffle_source(const Op& op, const Registers& registers, unsigned lane) {
  const int from =
      lane_to_read(op.target, static_cast<int>(lane), registers.row<int>(op.sources[2])[lane],
                   registers.row<int>(op.sources[3])[lane]);
  return from < 0 ? std::nullopt : std::optional(static_cast<unsigned>(from));
}

Family warp_family() {
  return {{"shfl", decode_shuffle},
          {"vote", decode_vote},
          {"match", decode_match},
          {"redux", decode_reduce},
          {"elect", [](Decoder& d) { d.emit(warp_op(d, elect, kU32, kU32)); }},
          {"activemask", [](Decoder& d) { d.emit(active_mask, d.result(d.take_type())); }}};
}

}  // namespace warpwise::sim
