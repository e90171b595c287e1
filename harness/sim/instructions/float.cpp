// Floating-point arithmetic. Plain FP32 and FP64, and FP32 with `.ftz`, go a warp at a time.
// Everything else is worked out in a double, a lane at a time, and rounded once.
#include "sim/instructions/float_rules.hpp"
#include "sim/instructions/quick_floats.hpp"
#include "sim/instructions/table.hpp"

namespace warpwise::sim {
namespace {

using ptx::Type;

// A card has one FP32 NaN. It keeps the payloads of FP64's, as the host does.
float canonical(float x) { return std::isnan(x) ? std::bit_cast<float>(0x7FFFFFFFU) : x; }
double canonical(double x) { return x; }

template <typename T>
T sum(T a, T b) {
  return canonical(a + b);
}
template <typename T>
T difference(T a, T b) {
  return canonical(a - b);
}
template <typename T>
T product(T a, T b) {
  return canonical(a * b);
}
template <typename T>
T quotient(T a, T b) {
  return canonical(a / b);
}
template <typename T>
T fused(T a, T b, T c) {
  return canonical(std::fma(a, b, c));
}

struct Operands {
  double a;
  double b;
  double c;
  Rounding rounding;
  bool is_double;  // if not, a product is exact, and a sum must not be rounded twice

  [[nodiscard]] double add(double x, double y) const {
    return is_double ? x + y : sum_to_odd(x, y, rounding);
  }
};

using Formula = double (*)(const Operands&);

// A pair of halves is two of the same operation.
void emit_formula(Decoder& d, Type type, std::size_t sources, const FloatRules& rules,
                  Formula formula) {
  const Format format = Format::of(type);
  if (type == ptx::kF32) {  // with the format known, most of the conversions fold away
    d.emit_scalar(
        type, sources, [=](const Values& v) __attribute__((flatten)) {
          constexpr Format kFloat{8, 23};
          return rules.write(formula({rules.read(v.a, kFloat), rules.read(v.b, kFloat),
                                      rules.read(v.c, kFloat), rules.rounding, false}),
                             kFloat);
        });
    return;
  }
  const auto one = [=](const Values& v, unsigned shift) {
    const Operands x{rules.read(v.a >> shift, format), rules.read(v.b >> shift, format),
                     rules.read(v.c >> shift, format), rules.rounding, format.is_double()};
    const HostRounding host(format.is_double() ? rules.rounding : Rounding::kNearest);
    return rules.write(formula(x), format) << shift;
  };
  d.emit_scalar(type, sources,
                [=](const Values& v) { return type.is_pair ? one(v, 0) | one(v, 16) : one(v, 0); });
}

// The ways to run an instruction a warp at a time, when it rounds to the nearest.
struct WholeWarp {
  Op::Run plain_32 = nullptr;
  Op::Run plain_64 = nullptr;
  Op::Run flushing_32 = nullptr;
};

void arithmetic(Decoder& d, std::size_t sources, Formula formula, WholeWarp ways = {}) {
  const Type type = d.take_type();
  const FloatRules rules = FloatRules::take(d);
  const Op::Run run = type.is_half()     ? nullptr
                      : rules.is_plain() ? by_width(type, ways.plain_32, ways.plain_64)
                      : rules.only_flushes() && type == ptx::kF32 ? ways.flushing_32
                                                                  : nullptr;
  if (run != nullptr) {
    emit_uniform(d, type, sources, run);
  } else {
    emit_formula(d, type, sources, rules, formula);
  }
}

// With the formula known while compiling, FP32 needs no call for each lane.
template <Formula kFormula>
float plain_of_one(float a) {
  return quick::one_nan(static_cast<float>(kFormula({a, 0, 0, Rounding::kNearest, false})));
}
template <Formula kFormula>
float flushing_of_two(float a, float b) {
  return quick::flushed_result(
      kFormula({quick::flushed(a), quick::flushed(b), 0, Rounding::kNearest, false}));
}
template <Formula kFormula>
float flushing_of_one(float a) {
  return flushing_of_two<kFormula>(a, 0);
}

template <Formula kFormula>
WholeWarp of_one() {
  return {lanewise<plain_of_one<kFormula>>, nullptr, lanewise<flushing_of_one<kFormula>>};
}

// The simulator's approximations are exact to the last bit or so, which PTX allows.
template <Formula kFormula>
void approximate(Decoder& d) {
  d.take("approx");
  arithmetic(d, 1, kFormula, of_one<kFormula>());
}

double negative_of(const Operands& x) { return -x.a; }
double absolute_of(const Operands& x) { return std::abs(x.a); }
double reciprocal_of(const Operands& x) { return 1 / x.a; }
double root_of(const Operands& x) { return std::sqrt(x.a); }
double reciprocal_root_of(const Operands& x) { return 1 / std::sqrt(x.a); }
double power_of_two_of(const Operands& x) { return quick::power_of_two(static_cast<float>(x.a)); }
double product_of(const Operands& x) { return x.a * x.b; }
double quotient_of(const Operands& x) { return x.a / x.b; }
// It is a times the reciprocal, which may flush to 0.
double rough_quotient_of(const Operands& x) {
  return std::abs(x.b) > 0x1p126 ? x.a * std::copysign(0, x.b) : x.a / x.b;
}

// The host's library takes these a lane at a time whatever we do, so idle lanes are left out.
void approximate_by_library(Decoder& d, Formula formula) {
  d.take("approx");
  arithmetic(d, 1, formula);
}

void multiply_add(Decoder& d) {
  arithmetic(d, 3,
             [](const Operands& x) {
               return x.is_double ? std::fma(x.a, x.b, x.c) : x.add(x.a * x.b, x.c);
             },
             {lanewise<fused<float>>, lanewise<fused<double>>, lanewise<quick::flushed_fused>});
}

void divide(Decoder& d) {
  if (d.take_any({"approx", "full"}) == "approx") {
    return arithmetic(d, 2, rough_quotient_of,
                      {.flushing_32 = lanewise<quick::flushed_rough_quotient>});
  }
  arithmetic(d, 2, quotient_of,
             {lanewise<quotient<float>>, lanewise<quotient<double>>,
              lanewise<flushing_of_two<quotient_of>>});
}

// A NaN loses to a number, unless the instruction says `.NaN`, and -0 is less than +0.
template <bool IsMax, bool NanWins>
double extreme(const Operands& x) {
  if (std::isnan(x.a) || std::isnan(x.b)) return std::isnan(x.a) == NanWins ? x.a : x.b;
  const bool a_is_less = x.a == x.b ? std::signbit(x.a) : x.a < x.b;
  return a_is_less == IsMax ? x.b : x.a;
}

// `.xorsign.abs` compares magnitudes, and gives the result the sign of a product.
template <bool IsMax, bool NanWins>
double extreme_magnitude(const Operands& x) {
  const double magnitude =
      extreme<IsMax, NanWins>({std::abs(x.a), std::abs(x.b), 0, x.rounding, x.is_double});
  return std::signbit(x.a) == std::signbit(x.b) ? magnitude : -magnitude;
}

template <bool IsMax>
float flushing_extreme(float a, float b) {
  return quick::extreme<IsMax>(quick::flushed(a), quick::flushed(b));
}

template <bool IsMax>
double plain_wide_extreme(double a, double b) {
  return extreme<IsMax, false>({a, b, 0, Rounding::kNearest, true});
}

template <bool IsMax>
void minimum_or_maximum(Decoder& d) {
  const bool nan_wins = d.take("NaN");
  if (d.take("xorsign") && d.take("abs"))
    return arithmetic(d, 2,
                      nan_wins ? extreme_magnitude<IsMax, true> : extreme_magnitude<IsMax, false>);
  if (nan_wins) return arithmetic(d, 2, extreme<IsMax, true>);
  arithmetic(d, 2, extreme<IsMax, false>,
             {lanewise<quick::extreme<IsMax>>, lanewise<plain_wide_extreme<IsMax>>,
              lanewise<flushing_extreme<IsMax>>});
}

void copy_sign(Decoder& d) {
  const Type type = d.take_type();
  d.emit_scalar(type, 2, [sign = Format::of(type).sign()](const Values& v) {
    return (v.a & sign) | (v.b & ~sign);
  });
}

}  // namespace

Family float_family() {
  using X = const Operands&;
  return {
      {"add",
       [](Decoder& d) {
         arithmetic(d, 2, [](X x) { return x.add(x.a, x.b); },
                    {lanewise<sum<float>>, lanewise<sum<double>>, lanewise<quick::flushed_sum>});
       }},
      {"sub",
       [](Decoder& d) {
         arithmetic(d, 2, [](X x) { return x.add(x.a, -x.b); },
                    {lanewise<difference<float>>, lanewise<difference<double>>,
                     lanewise<quick::flushed_difference>});
       }},
      {"mul",
       [](Decoder& d) {
         arithmetic(d, 2, product_of,
                    {lanewise<product<float>>, lanewise<product<double>>,
                     lanewise<flushing_of_two<product_of>>});
       }},
      {"fma", multiply_add},
      {"mad", multiply_add},
      {"div", divide},
      {"min", minimum_or_maximum<false>},
      {"max", minimum_or_maximum<true>},
      {"copysign", copy_sign},
      {"neg",
       [](Decoder& d) {
         arithmetic(
             d, 1, [](X x) { return std::isnan(x.a) ? x.a : -x.a; }, of_one<negative_of>());
       }},
      {"abs",
       [](Decoder& d) {
         arithmetic(
             d, 1, [](X x) { return std::isnan(x.a) ? x.a : std::abs(x.a); },
             of_one<absolute_of>());
       }},
      {"rcp", approximate<reciprocal_of>},
      {"sqrt", approximate<root_of>},
      {"rsqrt", approximate<reciprocal_root_of>},
      {"sin", [](Decoder& d) { approximate_by_library(d, [](X x) { return std::sin(x.a); }); }},
      {"cos", [](Decoder& d) { approximate_by_library(d, [](X x) { return std::cos(x.a); }); }},
      {"lg2", [](Decoder& d) { approximate_by_library(d, [](X x) { return std::log2(x.a); }); }},
      {"ex2", approximate<power_of_two_of>},
      {"tanh", [](Decoder& d) { approximate_by_library(d, [](X x) { return std::tanh(x.a); }); }},
  };
}

}  // namespace warpwise::sim
