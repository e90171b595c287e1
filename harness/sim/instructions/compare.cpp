// Comparing and choosing.
#include "sim/instructions/float_rules.hpp"
#include "sim/instructions/quick_floats.hpp"
#include "sim/instructions/table.hpp"
#include "sim/lane_tests.hpp"

namespace warpwise::sim {
namespace {

using ptx::kPredicate;
using ptx::Type;

// A comparison is the set of outcomes for which it is true.
constexpr U32 kLess = 1;
constexpr U32 kEqual = 2;
constexpr U32 kGreater = 4;
constexpr U32 kUnordered = 8;

U32 take_comparison(Decoder& d) {
  constexpr std::array<std::string_view, 14> kByOutcomes = {
      "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  for (U32 i = 0; i < kByOutcomes.size(); ++i) {
    if (d.take(kByOutcomes[i])) return i + 1;
  }
  const std::string_view name = d.take_any({"lo", "ls", "hi", "hs"});
  require(!name.empty());
  return (name[0] == 'l' ? kLess : kGreater) | (name[1] == 's' ? kEqual : 0);
}

template <typename T>
void compare(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  const auto* left = registers.row<Cell<T>>(op.sources[0]);
  const auto* right = registers.row<Cell<T>>(op.sources[1]);
  const auto lanes_with = [&](auto relation) {
    return lanes_where([&](unsigned lane) {
      return relation(std::bit_cast<T>(left[lane]), std::bit_cast<T>(right[lane]));
    });
  };
  // Each outcome is told by how it differs from the last, which so needs no test of its own.
  constexpr U32 kLast = std::is_integral_v<T> ? kGreater : kUnordered;
  const U32 differing = (op.target & kLast) != 0 ? ~op.target : op.target;
  Mask lanes = (op.target & kLast) != 0 ? kAllLanes : 0;
  if ((differing & kLess) != 0) lanes ^= lanes_with(std::less());
  if ((differing & kEqual) != 0) lanes ^= lanes_with(std::equal_to());
  if (kLast != kGreater && (differing & kGreater) != 0) lanes ^= lanes_with(std::greater());
  registers.set_predicate(op.results[0], lanes, mask);
}

template <typename T>
void choose(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  const auto* when_true = registers.row<T>(op.sources[0]);
  const auto* when_false = registers.row<T>(op.sources[1]);
  const Mask condition = registers.predicate(op.sources[2]);
  PerLane<T> chosen;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const T a = when_true[lane];
    const T b = when_false[lane];
    chosen[lane] = has_lane(condition, lane) ? a : b;
  }
  registers.set_row(op.results[0], chosen, mask);
}

// The modifiers and sources that `setp` and `set` share.
class Comparison {
 public:
  Comparison(Decoder& decoder, Type type)
      : d_(decoder),
        type_(type),
        outcomes_(take_comparison(decoder)),
        rules_(FloatRules::take(decoder)),
        logic_(decoder.take_any({"and", "or", "xor"})) {}

  // Compares the value, or the half of a pair that starts at bit `shift`, into `result`.
  void emit(Slot result, unsigned shift = 0, bool is_inverted = false) {
    const Slot plain = logic_.empty() ? result : d_.temporary(kPredicate);
    const Slot a = comparable(1, shift);
    const Slot b = comparable(2, shift);
    d_.emit(run(), plain, {a, b}).target = is_inverted ? ~outcomes_ : outcomes_;
    if (logic_.empty()) return;
    d_.emit_scalar(
        [letter = logic_[0]](const Values& v) {
          return letter == 'a' ? v.a & v.b : letter == 'o' ? v.a | v.b : v.a ^ v.b;
        },
        result, {plain, d_.source(3, kPredicate)});
  }

 private:
  [[nodiscard]] bool is_widened() const {
    return type_.is_half() || (rules_.flushes && type_ != ptx::kF32);
  }

  [[nodiscard]] Op::Run run() const {
    if (is_widened()) return compare<double>;
    if (type_.is_float()) return by_width(type_, compare<float>, compare<double>);
    return type_.is_signed() ? by_width(type_, compare<S32>, compare<S64>)
                             : by_width(type_, compare<U32>, compare<U64>);
  }

  Slot comparable(std::size_t index, unsigned shift) {
    const Slot slot = d_.source(index, type_);
    if (rules_.flushes && type_ == ptx::kF32)
      return d_.emit(lanewise<quick::flushed>, d_.temporary(type_), {slot}).results[0];
    if (!is_widened()) return slot;
    const auto widen = [rules = rules_, format = Format::of(type_), shift](const Values& v) {
      return std::bit_cast<U64>(rules.read(v.a >> shift, format));
    };
    return d_.emit_scalar(widen, d_.temporary(ptx::kF64), {slot}).results[0];
  }

  Decoder& d_;
  Type type_;
  U32 outcomes_;
  FloatRules rules_;
  std::string_view logic_;
};

void set_predicate(Decoder& d) {
  const Type type = d.take_type();
  Comparison comparison(d, type);
  const std::vector<ptx::Operand> results = d.elements(0);
  if (results.size() == 1) return comparison.emit(d.result(kPredicate));
  // The second result is the upper half's, or the opposite of the first. Either may be a source
  // too.
  const Slot first = d.temporary(kPredicate);
  comparison.emit(first);
  comparison.emit(d.result(results.at(1), kPredicate), type.is_pair ? 16 : 0, !type.is_pair);
  d.emit_scalar([](const Values& v) { return v.a; }, d.result(results[0], kPredicate), {first});
}

void set_value(Decoder& d) {
  const Type result_type = d.take_type();
  const Type type = d.take_type();
  Comparison comparison(d, type);
  const Slot low = d.temporary(kPredicate);
  const Slot high = type.is_pair ? d.temporary(kPredicate) : Slot{};
  comparison.emit(low);
  if (high) comparison.emit(high, 16);
  const U64 truth = result_type.is_float() ? Format::of(result_type).narrow(1, Rounding::kNearest)
                    : type.is_pair         ? 0xFFFF
                                           : ~0ULL;
  d.emit_scalar([truth](const Values& v) { return v.a * truth | v.b * truth << 16; },
                d.result(result_type), {low, high});
}

void select(Decoder& d) {
  const Type type = d.take_type();
  const Slot a = d.raw(d.operand(1), type);
  const Slot b = d.raw(d.operand(2), type);
  require(a.width == width_of(type) && b.width == a.width);
  d.emit(by_width(type, choose<U32>, choose<U64>), d.result(type), {a, b, d.source(3, kPredicate)})
      .role = Role::kSelect;
}

void select_by_sign(Decoder& d) {
  const Type type = d.take_type();
  const Type tested = d.take_type();
  const auto pick = [tested, rules = FloatRules::take(d)](const Values& v) {
    return (tested.is_float() ? rules.read(v.c, Format::of(tested)) >= 0
                              : static_cast<S32>(v.c) >= 0)
               ? v.a
               : v.b;
  };
  d.emit_scalar(pick, d.result(type), {d.source(1, type), d.source(2, type), d.source(3, tested)});
}

void test_property(Decoder& d) {
  const std::string_view property =
      d.take_any({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const Type type = d.take_type();
  const auto test = [property, format = Format::of(type)](const Values& v) -> U64 {
    const double value = format.widen(v.a);
    const bool is_subnormal = format.flush(v.a) != v.a;
    if (property == "finite") return std::isfinite(value);
    if (property == "infinite") return std::isinf(value);
    if (property == "normal")
      return std::isfinite(value) && !is_subnormal;  // zero counts as normal
    return property == "subnormal" ? is_subnormal : std::isnan(value) == (property == "notanumber");
  };
  d.emit_scalar(test, d.result(kPredicate), {d.source(1, type)});
}

}  // namespace

Family compare_family() {
  return {{"setp", set_predicate},
          {"set", set_value},
          {"selp", select},
          {"slct", select_by_sign},
          {"testp", test_property}};
}

}  // namespace warpwise::sim
