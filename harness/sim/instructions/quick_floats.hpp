/// @file
/// The commonest cases of FloatRules, without branches, so that a whole warp's lanes can be done at
/// once. `--use_fast_math` puts `.ftz` on nearly every instruction. A test holds each function here
/// to the bits that the general rules give.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace warpwise::sim::quick {

/// The bits of `x` without its sign. They compare as magnitudes do, with NaN above all.
inline std::int32_t magnitude_of(float x) { return std::bit_cast<std::int32_t>(x) & 0x7FFFFFFF; }

/// A zero with the sign of `x` if `is_zero`, and otherwise `x`.
inline float zero_if(bool is_zero, float x) {
  const std::uint32_t dropped = (0 - static_cast<std::uint32_t>(is_zero)) >> 1;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) & ~dropped);
}

/// A source, as `.ftz` reads it.
inline float flushed(float x) { return zero_if(magnitude_of(x) < 0x00800000, x); }

/// A card has one FP32 NaN.
inline float one_nan(float x) {
  return std::bit_cast<float>(magnitude_of(x) > 0x7F800000 ? 0x7FFFFFFF
                                                           : std::bit_cast<std::int32_t>(x));
}

/// A result, as `.ftz` writes it. See FloatRules::write() for why `twice` it decides.
inline float flushed_result(float result, float twice) {
  return one_nan(zero_if(magnitude_of(twice) < 0x01000000, result));
}

/// The same for a result that was worked out in a double.
inline float flushed_result(double exact) {
  return flushed_result(static_cast<float>(exact), static_cast<float>(2 * exact));
}

/// `add.ftz`. A sum that is small enough to flush is exact.
inline float flushed_sum(float a, float b) { return one_nan(flushed(flushed(a) + flushed(b))); }

/// `sub.ftz`
inline float flushed_difference(float a, float b) { return flushed_sum(a, -b); }

/// `fma.ftz`. If doubling a source overflows, the result is nowhere near being flushed.
inline float flushed_fused(float a, float b, float c) {
  const float x = flushed(a);
  const float y = flushed(b);
  const float z = flushed(c);
  return flushed_result(std::fma(x, y, z), std::fma(2 * x, y, 2 * z));
}

/// `div.approx.ftz`. The reciprocal of a huge divisor is flushed, as if that were infinite.
inline float flushed_rough_quotient(float a, float b) {
  const std::int32_t size = magnitude_of(b);
  const std::int32_t growth = size > 0x7E800000 && size < 0x7F800000 ? 0x7F800000 - size : 0;
  const float divisor = flushed(std::bit_cast<float>(std::bit_cast<std::int32_t>(b) + growth));
  return flushed_result(double{flushed(a)} / divisor);
}

/// `min` and `max`. A NaN loses to a number, and -0 is less than +0.
template <bool kIsMax>
float extreme(float a, float b) {
  const auto rank = [](float x) {
    const std::int32_t of_number = magnitude_of(x) ^ std::bit_cast<std::int32_t>(x) >> 31;
    return magnitude_of(x) > 0x7F800000 ? (kIsMax ? INT32_MIN : INT32_MAX) : of_number;
  };
  const std::int32_t best = kIsMax ? std::max(rank(a), rank(b)) : std::min(rank(a), rank(b));
  return one_nan(std::bit_cast<float>(best ^ (best >> 31 & INT32_MAX)));
}

/// `std::exp2` to 14 digits, wherever a float can hold the result.
inline double power_of_two(float x) {
  constexpr std::int32_t kBeyondFloats = std::bit_cast<std::int32_t>(200.F);
  const std::int32_t size = magnitude_of(x);
  const std::int32_t excess = size > kBeyondFloats && size <= 0x7F800000 ? size - kBeyondFloats : 0;
  const double bounded = std::bit_cast<float>(std::bit_cast<std::int32_t>(x) - excess);
  // Next to this, doubles are whole numbers, so the host's addition rounds to one.
  constexpr double kRounder = 0x1.8p52 + 1023;
  const double rounded = bounded + kRounder;
  const double rest = (bounded - (rounded - kRounder)) * std::numbers::ln2;
  double series = 1;
#pragma GCC unroll 12
  for (int term = 12; term > 0; --term) series = std::fma(series, rest * (1. / term), 1);
  return series * std::bit_cast<double>(std::bit_cast<std::uint64_t>(rounded) << 52);
}

/// The half that is nearest to `x`. A tie goes to the even one.
inline std::uint32_t nearest_half(float x) {
  const std::int32_t magnitude = magnitude_of(x);
  const auto bits = static_cast<std::uint32_t>(magnitude);
  const std::uint32_t normal = (bits - (112U << 23) + 0xFFF + (bits >> 13 & 1)) >> 13;
  // Next to 0.5, floats are as far apart as subnormal halves, so the host's addition rounds it.
  const std::uint32_t subnormal =
      std::bit_cast<std::uint32_t>(std::bit_cast<float>(bits) + 0.5F) - 0x3F000000;
  const std::uint32_t is_subnormal = 0 - std::uint32_t{magnitude < 113 << 23};
  const std::uint32_t rounded =
      (subnormal & is_subnormal) | ((normal < 0x7C00 ? normal : 0x7C00) & ~is_subnormal);
  return magnitude > 0x7F800000 ? 0x7FFF
                                : rounded | (std::bit_cast<std::uint32_t>(x) >> 16 & 0x8000);
}

}  // namespace warpwise::sim::quick
