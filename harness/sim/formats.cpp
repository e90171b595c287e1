#include "sim/formats.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>

namespace warpwise::sim {

Format Format::of(ptx::Type type) {
  if (type.kind == ptx::Type::Kind::kBfloat) return {8, 7};
  const unsigned bits = type.element().bits;
  return bits == 16 ? Format{5, 10} : bits == 32 ? Format{8, 23} : Format{11, 52};
}

double Format::widen(std::uint64_t bits) const {
  if (is_double()) return std::bit_cast<double>(bits);
  if (exponent_bits == 8)
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits << (23 - fraction_bits)));
  // A half's fields, in a float's places, are off by a power of two that is the same for
  // subnormals.
  const auto magnitude = static_cast<std::uint32_t>(bits & (sign() - 1));
  const float value = magnitude >= infinity() ? std::bit_cast<float>(magnitude << 13 | 0x7F800000)
                                              : std::bit_cast<float>(magnitude << 13) * 0x1p112F;
  return (bits & sign()) != 0 ? -value : value;
}

std::uint64_t Format::narrow(double value, Rounding rounding) const {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (is_double()) return bits;
  if (std::isnan(value)) return sign() - 1;
  const std::uint64_t sign_bit = std::signbit(value) ? sign() : 0;
  if (std::isinf(value)) return sign_bit | infinity();

  const auto stored_exponent = static_cast<int>(bits >> 52 & 0x7FF);
  const std::uint64_t significand =
      (bits & ((1ULL << 52) - 1)) | (stored_exponent == 0 ? 0 : 1ULL << 52);
  const int exponent = stored_exponent - 1023 + (1 << (exponent_bits - 1)) - 1;
  const int dropped_bits =
      std::min(52 - static_cast<int>(fraction_bits) + std::max(1 - exponent, 0), 60);
  const std::uint64_t dropped = significand & ((1ULL << dropped_bits) - 1);
  const std::uint64_t half = 1ULL << (dropped_bits - 1);
  // The leading 1 of the significand adds the last 1 to the exponent, and a carry may add another.
  std::uint64_t magnitude =
      (static_cast<std::uint64_t>(std::max(exponent - 1, 0)) << fraction_bits) +
      (significand >> dropped_bits);

  const bool is_outward = rounding == (sign_bit != 0 ? Rounding::kDown : Rounding::kUp);
  const bool is_nearest = rounding == Rounding::kNearest;
  if (is_nearest ? dropped + (magnitude & 1) > half : is_outward && dropped != 0) ++magnitude;
  return sign_bit | std::min(magnitude, is_nearest || is_outward ? infinity() : infinity() - 1);
}

double sum_to_odd(double a, double b, Rounding rounding) {
  const double sum = a + b;
  if (sum == 0) return rounding == Rounding::kDown ? -(-a - b) : sum;  // x - x is -0 only then
  const double part_of_b = sum - a;
  const double error = (a - (sum - part_of_b)) + (b - part_of_b);  // exact: Knuth's two-sum
  const auto bits = std::bit_cast<std::uint64_t>(sum);
  if (!std::isfinite(sum) || error == 0 || (bits & 1) != 0) return sum;
  return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

HostRounding::HostRounding(Rounding rounding) : is_changed_(rounding != Rounding::kNearest) {
  constexpr std::array kModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (is_changed_) std::fesetround(kModes[static_cast<std::size_t>(rounding)]);
}

HostRounding::~HostRounding() {
  if (is_changed_) std::fesetround(FE_TONEAREST);
}

}  // namespace warpwise::sim
