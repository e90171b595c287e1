// Conversions and moves.
#include "sim/instructions/float_rules.hpp"
#include "sim/instructions/memory.hpp"
#include "sim/instructions/quick_floats.hpp"
#include "sim/instructions/table.hpp"
#include "sim/lane_tests.hpp"

namespace warpwise::sim {
namespace {

using ptx::Space;
using ptx::Type;

template <typename To, typename From>
To cast(From value) {
  return static_cast<To>(value);
}
U32 pack_halves(U32 low, U32 high) { return (low & 0xFFFF) | high << 16; }
U64 plus(U64 a, U64 b) { return a + b; }

void copy_predicate(const Op& op, Warp& warp, Mask mask) {
  warp.registers().set_predicate(op.results[0], warp.registers().predicate(op.sources[0]), mask);
}

// Copies between slots of any width, with a 32-bit source extended as `is_signed` says.
void emit_copy(Decoder& d, Slot result, Slot source, bool is_signed) {
  using enum Slot::Width;
  require((result.width == kPredicate) == (source.width == kPredicate));
  const Op::Run from_32 = result.width == k32 ? lanewise<cast<U32, U32>>
                          : is_signed         ? lanewise<cast<S64, S32>>
                                              : lanewise<cast<U64, U32>>;
  const Op::Run from_64 = result.width == k32 ? lanewise<cast<U32, U64>> : lanewise<cast<U64, U64>>;
  d.emit(source.width == kPredicate ? copy_predicate
         : source.width == k32      ? from_32
                                    : from_64,
         result, {source});
}

void unpack(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  for_lanes(mask, [&](unsigned lane) {
    const U64 whole = registers.get(op.sources[0], lane);
    for (unsigned i = 0; i < op.count; ++i)
      registers.set(op.results[i], lane, whole >> i * op.type.bits);
  });
}

void move(Decoder& d) {
  const Type type = d.take_type();
  const std::vector<ptx::Operand> results = d.elements(0);
  const std::vector<ptx::Operand> sources = d.elements(1);
  const auto count = static_cast<unsigned>(results.size() * sources.size());
  if (count == 1) return emit_copy(d, d.result(results[0], type), d.raw(sources[0], type), false);

  require((count == 2 || count == 4) && std::min(results.size(), sources.size()) == 1);
  const Type part{Type::Kind::kBits, type.bits / count};
  Op op{.run = unpack, .type = part, .count = count};
  for (std::size_t i = 0; i < results.size(); ++i)
    op.results[i] = d.result(results[i], results.size() > 1 ? part : type);
  for (std::size_t i = 0; i < sources.size(); ++i)
    op.sources[i] = d.raw(sources[i], sources.size() > 1 ? part : type);
  if (sources.size() > 1) {
    op.run = run_scalar;
    op.scalar = [part, count](const Values& v) {
      const U64 low = extend(v.a, part) | extend(v.b, part) << part.bits;
      return count == 2
                 ? low
                 : low | (extend(v.c, part) | extend(v.d, part) << part.bits) << 2 * part.bits;
    };
    if (part.bits == 16 && count == 2 &&
        are_words(std::array{op.results[0], op.sources[0], op.sources[1]}))
      op.run = lanewise<pack_halves>;
  }
  d.emit(op);
}

U64 largest(Type type) { return ~0ULL >> (64 - type.bits + (type.is_signed() ? 1 : 0)); }
S64 least(Type type) { return type.is_signed() ? -static_cast<S64>(largest(type)) - 1 : 0; }

U64 saturate(U64 value, Type from, Type to) {
  if (from.is_signed() && static_cast<S64>(value) < 0)
    return static_cast<U64>(std::max(static_cast<S64>(value), least(to)));
  return std::min(value, largest(to));
}

double round_to_integer(double value, Rounding rounding) {
  if (rounding == Rounding::kNearest) return std::nearbyint(value);
  return rounding == Rounding::kToZero ? std::trunc(value)
         : rounding == Rounding::kDown ? std::floor(value)
                                       : std::ceil(value);
}

// Out of range clamps. What NaN gives is in the PTX manual, under `cvt`.
U64 float_to_integer(double value, Type from, Type to) {
  if (std::isnan(value))
    return from.bits == 64 || to.bits == 64 ? extend(1ULL << (to.bits - 1), to) : 0;
  if (value <= static_cast<double>(least(to))) return static_cast<U64>(least(to));
  if (value >= static_cast<double>(largest(to))) return largest(to);
  return value < 0 ? static_cast<U64>(static_cast<S64>(value)) : static_cast<U64>(value);
}

// The sum of two halves that are exact, so that there is one rounding.
double integer_to_float(U64 value, Type from, Format to, Rounding rounding) {
  const volatile double high =
      0x1p32 * (from.is_signed() ? static_cast<double>(static_cast<S64>(value) >> 32)
                                 : static_cast<double>(value >> 32));
  const auto low = static_cast<double>(static_cast<U32>(value));
  if (!to.is_double() || value == 0) return sum_to_odd(high, low, Rounding::kNearest);
  const HostRounding host(rounding);
  const volatile double sum = high + low;  // volatile keeps it between the changes of mode
  return sum;
}

// An FP64 NaN keeps its sign and the top of its payload, and becomes quiet.
U64 narrowed_nan(U64 bits, Format to) {
  const U64 quiet = 1ULL << (to.fraction_bits - 1);
  const U64 payload = bits >> (52 - to.fraction_bits) & (quiet - 1);
  return (bits >> 63) * to.sign() | to.infinity() | quiet | payload;
}

// A bfloat16 is a float's upper half. A tie goes to the even one.
U64 nearest_bfloat(U64 bits) {
  if (std::isnan(std::bit_cast<float>(static_cast<U32>(bits)))) return 0x7FFF;
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 & 0xFFFF;
}

float from_bfloat(U32 bits) { return std::bit_cast<float>(bits << 16); }
float from_bfloat_flushing(U32 bits) { return quick::one_nan(quick::flushed(from_bfloat(bits))); }
float from_half(U32 bits) { return quick::one_nan(widen_half(bits)); }
U32 to_bfloat(U32 bits) { return static_cast<U32>(nearest_bfloat(bits)); }
U32 to_bfloat_flushing(float x) { return to_bfloat(std::bit_cast<U32>(quick::flushed(x))); }

U32 to_bfloat_pair(U32 high, U32 low) { return to_bfloat(high) << 16 | to_bfloat(low); }

// Between FP32 and FP64, only a NaN needs the rules of Op::scalar.
template <typename To, typename From>
void change_precision(const Op& op, Warp& warp, Mask mask) {
  const auto* bits = warp.registers().row<Cell<From>>(op.sources[0]);
  const auto is_nan = [&](unsigned lane) { return std::isnan(std::bit_cast<From>(bits[lane])); };
  ((lanes_where(is_nan) & mask) != 0 ? run_scalar : lanewise<cast<To, From>>)(op, warp, mask);
}

// The commonest conversions go a warp at a time. Null for the others.
Op::Run whole_warp_conversion(Type to, Type from, const FloatRules& rules) {
  if (to.is_pair && to.kind == Type::Kind::kBfloat && from == ptx::kF32 && rules.is_plain())
    return lanewise<to_bfloat_pair>;
  if (to.is_pair || !(rules.is_plain() || rules.only_flushes())) return nullptr;
  if (to == ptx::kF32 && from.kind == Type::Kind::kBfloat)
    return rules.flushes ? lanewise<from_bfloat_flushing> : lanewise<from_bfloat>;
  if (from == ptx::kF32 && to.kind == Type::Kind::kBfloat)
    return rules.flushes ? lanewise<to_bfloat_flushing> : lanewise<to_bfloat>;
  if (to == ptx::kF32 && from.is_half()) return lanewise<from_half>;
  if (from == ptx::kF32 && to.is_half()) return lanewise<quick::nearest_half>;
  if (to == ptx::kF32 && from.is_signed() && from.bits == 32) return lanewise<cast<float, S32>>;
  return nullptr;
}

Scalar conversion(Decoder& d, Type to, Type from, const FloatRules& rules, bool to_whole) {
  // `.ftz` is about FP32 alone, and a card ignores it on the way to a half.
  FloatRules reading = rules;
  FloatRules writing = rules;
  reading.flushes =
      rules.flushes && from == ptx::kF32 && (to.kind != Type::Kind::kFloat || to.bits != 16);
  writing.flushes = rules.flushes && to == ptx::kF32;
  const Format source = Format::of(from);
  const Format result = Format::of(to);

  if (!from.is_float() && !to.is_float()) {
    return [=](const Values& v) {
      return extend(rules.saturates ? saturate(extend(v.a, from), from, to) : extend(v.a, from),
                    to);
    };
  }
  if (!from.is_float()) {
    return [=](const Values& v) {
      return writing.write(integer_to_float(extend(v.a, from), from, result, rules.rounding),
                           result);
    };
  }
  if (!to.is_float()) {
    return [=](const Values& v) {
      return float_to_integer(round_to_integer(reading.read(v.a, source), rules.rounding), from,
                              to);
    };
  }
  const bool stays_finite = d.take("satfinite");
  if (from == ptx::kF32 && to.kind == Type::Kind::kBfloat && rules.is_plain() && !to_whole &&
      !stays_finite) {
    if (!to.is_pair) return [](const Values& v) { return nearest_bfloat(v.a); };
    return [](const Values& v) { return nearest_bfloat(v.a) << 16 | nearest_bfloat(v.b); };
  }
  const double limit = result.widen(result.infinity() - (stays_finite ? 1 : 0));
  const auto one = [=](U64 bits) {
    const double value = std::clamp(reading.read(bits, source), -limit, limit);
    return writing.write(to_whole ? round_to_integer(value, rules.rounding) : value, result);
  };
  if (to.is_pair) return [=](const Values& v) { return one(v.a) << 16 | one(v.b); };
  if (from.kind == Type::Kind::kBfloat && to == ptx::kF32 && rules.is_plain())
    return [](const Values& v) { return v.a << 16; };
  if (source.is_double() && !result.is_double() && !rules.saturates) {
    return [=](const Values& v) {
      return std::isnan(source.widen(v.a)) ? narrowed_nan(v.a, result) : one(v.a);
    };
  }
  if (reading.flushes && result.is_double()) {  // flushing is FP32 arithmetic, which has one NaN
    return [=](const Values& v) { return one(source.narrow(source.widen(v.a), rules.rounding)); };
  }
  return [=](const Values& v) { return one(v.a); };
}

// TF32 is FP32 without its last 13 bits. `.rna` rounds a tie away from zero.
void convert_to_tf32(Decoder& d) {
  require(d.take("rna") && d.take_type() == ptx::kF32);
  const auto round = [](const Values& v) {
    const bool is_nan = std::isnan(std::bit_cast<float>(static_cast<U32>(v.a)));
    return (is_nan ? 0x7FFFFFFF : v.a + (1 << 12)) >> 13 << 13;
  };
  d.emit_scalar(round, d.result(ptx::kU32), {d.source(1, ptx::kF32)});
}

void convert(Decoder& d) {
  if (d.take("tf32")) return convert_to_tf32(d);
  const Type to = d.take_type();
  const Type from = d.take_type();
  const Slot result = d.result(d.operand(0), to);
  if (d.is_used_up() && !to.is_float() && !from.is_float() && std::min(to.bits, from.bits) >= 32 &&
      result.width == width_of(to)) {
    return emit_copy(d, result, d.source(1, from), from.is_signed());
  }
  require(!from.is_pair);
  const Slot a = d.raw(d.operand(1), from);
  const bool to_whole = d.has("rni") || d.has("rzi") || d.has("rmi") || d.has("rpi");
  const FloatRules rules = FloatRules::take(d);
  const Slot b = to.is_pair ? d.raw(d.operand(2), from) : Slot{};
  if (const Op::Run run = whole_warp_conversion(to, from, rules);
      run != nullptr && !to_whole && d.is_used_up() && a.width == Slot::Width::k32 &&
      b.width != Slot::Width::k64 && result.width == Slot::Width::k32) {
    d.emit(run, result, {a, b});
    return;
  }
  const bool is_plain = rules.is_plain() && !to_whole && d.is_used_up() &&
                        a.width == width_of(from) && result.width == width_of(to);
  Op& op = d.emit_scalar(conversion(d, to, from, rules, to_whole), result, {a, b});
  if (is_plain && from == ptx::kF32 && to == ptx::kF64) op.run = change_precision<double, float>;
  if (is_plain && from == ptx::kF64 && to == ptx::kF32) op.run = change_precision<float, double>;
}

U64 window_of(Space space) {
  return space == Space::kShared  ? kSharedWindow
         : space == Space::kLocal ? kLocalWindow
         : space == Space::kParam ? kParamWindow
                                  : 0;
}

void convert_address(Decoder& d) {
  const U64 window = window_of(d.take_space());
  const Type type = d.take_type();
  require(type.bits == 64);
  d.emit(lanewise<plus>, d.result(type),
         {d.source(1, type), d.constant(d.take("to") ? 0 - window : window, type)});
}

void is_in_space(Decoder& d) {
  const Space space = d.take_space();
  require(space != Space::kConst);
  const auto test = [space](const Values& v) -> U64 {
    const bool is_in_a_window = v.a - kSharedWindow < kFunctionWindow - kSharedWindow;
    return space == Space::kGlobal ? !is_in_a_window : v.a - window_of(space) < 1ULL << 32;
  };
  d.emit_scalar(test, d.result(ptx::kPredicate), {d.source(1, ptx::kU64)});
}

}  // namespace

Family convert_family() {
  return {{"mov", move}, {"cvt", convert}, {"cvta", convert_address}, {"isspacep", is_in_space}};
}

}  // namespace warpwise::sim
