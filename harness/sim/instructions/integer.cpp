// Integer arithmetic. Short sources arrive extended, so 16-bit forms use the 32-bit code.
#include <algorithm>
#include <limits>

#include "sim/instructions/table.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

using ptx::Type;
__extension__ using U128 = unsigned __int128;

template <typename T>
T sum(T a, T b) {
  return a + b;
}
template <typename T>
T difference(T a, T b) {
  return a - b;
}
template <typename T>
T product_plus(T a, T b, T c) {
  return a * b + c;
}
template <typename T>
T smaller(T a, T b) {
  return std::min(a, b);
}
template <typename T>
T larger(T a, T b) {
  return std::max(a, b);
}
template <typename T>
U64 wide_product_plus(T a, T b, U64 c) {
  return static_cast<U64>(a) * static_cast<U64>(b) + c;
}

// PTX leaves division by 0 open. All ones is what a card gives.
template <typename T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1)
             ? static_cast<T>(0 - static_cast<Cell<T>>(a))
             : a / b;
}

template <typename T>
T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : a % b;
}

// The same for 32 bits, with no branch. The host has no vector instruction to divide integers. But
// a double holds these exactly, and never rounds their quotient up to the next whole number.
template <typename T>
T word_quotient(T a, T b) {
  const T is_zero = b == 0;
  // The one quotient that does not fit, 2^31, wraps round.
  const T overflows = std::is_signed_v<T> & (a == std::numeric_limits<T>::min()) & (b == T(-1));
  const double exact = static_cast<double>(a) / static_cast<double>(b + is_zero + 2 * overflows);
  return static_cast<T>(exact) | (0 - is_zero);
}

template <typename T>
T word_remainder(T a, T b) {
  const U32 rest =
      static_cast<U32>(a) - static_cast<U32>(word_quotient(a, b)) * static_cast<U32>(b);
  return static_cast<T>(rest | (0 - U32{b == 0}));
}

// Calls `combine(a, b)` on the extended values of each `part` of two words, and packs the results.
template <typename Combine>
U64 by_parts(const Values& v, Type part, Combine combine) {
  U64 packed = 0;
  for (unsigned shift = 0; shift < 32; shift += part.bits) {
    const S64 result = combine(static_cast<S64>(extend(v.a >> shift, part)),
                               static_cast<S64>(extend(v.b >> shift, part)));
    packed |= extend(static_cast<U64>(result), {Type::Kind::kBits, part.bits}) << shift;
  }
  return packed;
}

// The runs are for u32, s32, u64 and s64.
void emit_by_sign(Decoder& d, const std::array<Op::Run, 4>& runs) {
  const Type type = d.take_type();
  emit_uniform(d, type, 2, runs[(type.bits > 32 ? 2U : 0U) + (type.is_signed() ? 1U : 0U)]);
}

void minimum_or_maximum(Decoder& d, const std::array<Op::Run, 4>& runs) {
  if (!d.has("relu") && !d.has("u16x2") && !d.has("s16x2")) return emit_by_sign(d, runs);
  const Type type = d.take_type();
  const S64 floor = d.take("relu") ? 0 : INT64_MIN;
  d.emit_scalar(type, 2, [type, floor, is_max = d.opcode() == "max"](const Values& v) {
    return by_parts(v, type.element(), [&](S64 a, S64 b) {
      return std::max(is_max ? std::max(a, b) : std::min(a, b), floor);
    });
  });
}

U64 high_half(U64 a, U64 b, Type type) {
  const auto widen = [&](U64 x) {
    return type.is_signed() ? static_cast<U128>(static_cast<S64>(extend(x, type))) : U128{x};
  };
  return static_cast<U64>(widen(a) * widen(b) >> type.bits);
}

U64 saturate_s32(S64 value) {
  return static_cast<U64>(std::clamp<S64>(value, INT32_MIN, INT32_MAX));
}

S64 as_s32(U64 value) { return static_cast<S32>(value); }

// For `add.cc`, `subc`, `madc` and the rest. A card subtracts by adding ~b and 1, so its flag then
// means "no borrow". The manual does not say so, but nvcc's 128-bit division relies on it.
void emit_with_carry(Decoder& d, Type type, Slot a, Slot b, bool subtracts) {
  const Slot carry = d.builder().carry();
  const Slot carry_in =
      d.opcode().ends_with('c') ? carry : d.constant(subtracts ? 1 : 0, ptx::kU32);
  const auto exact = [flip = subtracts ? ~0ULL >> (64 - type.bits) : 0](const Values& v) {
    return U128{v.a} + (v.b ^ flip) + v.c;
  };
  const Slot total = d.temporary(type);
  d.emit_scalar([exact](const Values& v) { return static_cast<U64>(exact(v)); }, total,
                {a, b, carry_in});
  if (d.take("cc")) {
    d.emit_scalar(
        [exact, type](const Values& v) { return static_cast<U64>(exact(v) >> type.bits) & 1; },
        carry, {a, b, carry_in});
  }
  d.emit_scalar([](const Values& v) { return v.a; }, d.result(type), {total});
}

bool uses_carry(const Decoder& d) { return d.opcode().ends_with('c') || d.has("cc"); }

void add_or_subtract(Decoder& d) {
  const bool subtracts = d.opcode().starts_with("sub");
  const Type type = d.take_type();
  if (uses_carry(d))
    return emit_with_carry(d, type, d.source(1, type), d.source(2, type), subtracts);
  if (type.is_pair) {
    require(!subtracts);
    return d.emit_scalar(
        type, 2, [type](const Values& v) { return by_parts(v, type.element(), std::plus()); });
  }
  if (d.take("sat")) {
    return d.emit_scalar(type, 2, [subtracts](const Values& v) {
      return saturate_s32(as_s32(v.a) + (subtracts ? -as_s32(v.b) : as_s32(v.b)));
    });
  }
  emit_uniform(d, type, 2,
               subtracts ? by_width(type, lanewise<difference<U32>>, lanewise<difference<U64>>)
                         : by_width(type, lanewise<sum<U32>>, lanewise<sum<U64>>));
}

// `mul` is `mad` with nothing added.
void multiply(Decoder& d) {
  const Type type = d.take_type();
  const std::string_view part = d.take_any({"lo", "hi", "wide"});
  const Type wide = part == "wide" ? Type{type.kind, 2 * type.bits} : type;
  const Slot a = d.source(1, type);
  const Slot b = d.source(2, type);
  const Slot c = d.opcode().starts_with("mad") ? d.source(3, wide) : d.constant(0, wide);
  const auto product = [type, is_high = part == "hi"](const Values& v) {
    return is_high ? high_half(v.a, v.b, type) : v.a * v.b;
  };

  if (uses_carry(d))
    return emit_with_carry(d, type, d.emit_scalar(product, d.temporary(type), {a, b}).results[0], c,
                           false);
  if (part == "hi") {
    const bool saturates = d.take("sat");
    d.emit_scalar(
        [=](const Values& v) {
          return saturates ? saturate_s32(as_s32(product(v)) + as_s32(v.c)) : product(v) + v.c;
        },
        d.result(type), {a, b, c});
  } else if (wide.bits > 32 && type.bits == 32) {
    d.emit(type.is_signed() ? lanewise<wide_product_plus<S32>> : lanewise<wide_product_plus<U32>>,
           d.result(wide), {a, b, c});
  } else {
    d.emit(by_width(type, lanewise<product_plus<U32>>, lanewise<product_plus<U64>>), d.result(wide),
           {a, b, c});
  }
}

void multiply_24(Decoder& d) {
  const Type type = d.take_type();
  const unsigned shift = d.take_any({"lo", "hi"}) == "hi" ? 16 : 0;
  d.emit_scalar(type, d.opcode() == "mad24" ? 3 : 2,
                [shift, narrow = Type{type.kind, 24}, saturates = d.take("sat")](const Values& v) {
                  const U64 product = extend(v.a, narrow) * extend(v.b, narrow) >> shift;
                  return saturates ? saturate_s32(as_s32(product) + as_s32(v.c)) : product + v.c;
                });
}

void negate_or_absolute(Decoder& d) {
  const Type type = d.take_type();
  d.emit_scalar(type, 1, [type, always = d.opcode() == "neg"](const Values& v) {
    return always || static_cast<S64>(extend(v.a, type)) < 0 ? 0 - v.a : v.a;
  });
}

void sum_of_difference(Decoder& d) {
  const Type type = d.take_type();
  d.emit_scalar(type, 3, [type](const Values& v) {
    const bool is_less =
        type.is_signed() ? static_cast<S64>(extend(v.a, type)) < static_cast<S64>(extend(v.b, type))
                         : v.a < v.b;
    return v.c + (is_less ? v.b - v.a : v.a - v.b);
  });
}

// Of the video instructions, nvcc still emits only this one, on whole unsigned words.
void packed_difference(Decoder& d) {
  for (int i = 0; i < 3; ++i) require(d.take_type() == ptx::kU32);
  const Type part{Type::Kind::kUnsigned, d.opcode() == "vabsdiff4" ? 8U : 16U};
  d.emit_scalar(ptx::kU32, 3, [part, adds_up = d.take("add")](const Values& v) {
    const U64 distances = by_parts(v, part, [](S64 a, S64 b) { return std::abs(a - b); });
    U64 total = v.c;
    for (unsigned shift = 0; shift < 32; shift += part.bits)
      total += extend(distances >> shift, part);
    return adds_up ? total : distances;
  });
}

void dot_product(Decoder& d) {
  const bool has_bytes = d.opcode() == "dp4a";
  const unsigned skipped = d.take_any({"lo", "hi"}) == "hi" ? 16 : 0;
  const Type left{d.take_type().kind, has_bytes ? 8U : 16U};
  const Type right{d.take_type().kind, 8};
  d.emit_scalar(ptx::kU32, 3, [=](const Values& v) {
    U64 total = v.c;
    for (unsigned i = 0; i < 32 / left.bits; ++i)
      total += extend(v.a >> i * left.bits, left) * extend(v.b >> (skipped + 8 * i), right);
    return total;
  });
}

}  // namespace

Family integer_family() {
  return {
      {"add", add_or_subtract},
      {"addc", add_or_subtract},
      {"sub", add_or_subtract},
      {"subc", add_or_subtract},
      {"mul", multiply},
      {"mad", multiply},
      {"madc", multiply},
      {"mul24", multiply_24},
      {"mad24", multiply_24},
      {"neg", negate_or_absolute},
      {"abs", negate_or_absolute},
      {"sad", sum_of_difference},
      {"vabsdiff2", packed_difference},
      {"vabsdiff4", packed_difference},
      {"dp4a", dot_product},
      {"dp2a", dot_product},
      {"div",
       [](Decoder& d) {
         emit_by_sign(d, {lanewise<word_quotient<U32>>, lanewise<word_quotient<S32>>,
                          lanewise<quotient<U64>>, lanewise<quotient<S64>>});
       }},
      {"rem",
       [](Decoder& d) {
         emit_by_sign(d, {lanewise<word_remainder<U32>>, lanewise<word_remainder<S32>>,
                          lanewise<remainder<U64>>, lanewise<remainder<S64>>});
       }},
      {"min",
       [](Decoder& d) {
         minimum_or_maximum(d, {lanewise<smaller<U32>>, lanewise<smaller<S32>>,
                                lanewise<smaller<U64>>, lanewise<smaller<S64>>});
       }},
      {"max",
       [](Decoder& d) {
         minimum_or_maximum(d, {lanewise<larger<U32>>, lanewise<larger<S32>>, lanewise<larger<U64>>,
                                lanewise<larger<S64>>});
       }},
  };
}

}  // namespace warpwise::sim
