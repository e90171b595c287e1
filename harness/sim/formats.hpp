/// @file
/// Floating-point formats narrower than a `double`, and rounding to them, for `instructions/`.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "ptx/type.hpp"

namespace warpwise::sim {

/// A rounding mode: `.rn`, `.rz`, `.rm` and `.rp`.
enum class Rounding : std::uint8_t { kNearest, kToZero, kDown, kUp };

/// A binary format, by its fields' widths.
struct Format {
  unsigned exponent_bits;  ///< The exponent's.
  unsigned fraction_bits;  ///< The stored fraction's.

  /// The format of one value of `type`.
  static Format of(ptx::Type type);
  /// The sign bit.
  [[nodiscard]] std::uint64_t sign() const { return 1ULL << (exponent_bits + fraction_bits); }
  /// The bits of infinity.
  [[nodiscard]] std::uint64_t infinity() const { return sign() - (1ULL << fraction_bits); }
  /// Whether this is `double`.
  [[nodiscard]] bool is_double() const { return fraction_bits == 52; }

  /// The exact value of `bits`. Higher bits are ignored.
  [[nodiscard]] double widen(std::uint64_t bits) const;
  /// `value`, rounded. As on a card, every NaN of a narrow format comes out as all ones but the
  /// sign.
  [[nodiscard]] std::uint64_t narrow(double value, Rounding rounding) const;
  /// `bits`, with a subnormal made a zero of the same sign.
  [[nodiscard]] std::uint64_t flush(std::uint64_t bits) const {
    return (bits & infinity()) == 0 ? bits & sign() : bits;
  }
};

/// The value of the half in the low 16 of `bits`. It has no branch, so a loop of it vectorises.
inline float widen_half(std::uint32_t bits) {
  const std::uint32_t magnitude = bits & 0x7FFF;
  // The exponent's bias grows by 112, or by twice that for infinity and NaN.
  const std::uint32_t normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
  const auto subnormal = std::bit_cast<std::uint32_t>(
      static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F);
  const std::uint32_t is_subnormal = 0 - std::uint32_t{magnitude < 0x400};
  return std::bit_cast<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) |
                              (bits & 0x8000) << 16);
}

inline double Format::widen(std::uint64_t bits) const {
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

inline std::uint64_t Format::narrow(double value, Rounding rounding) const {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (is_double()) return bits;
  if (std::isnan(value)) return sign() - 1;
  if (fraction_bits == 23 && exponent_bits == 8 && rounding == Rounding::kNearest)
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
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

/// `a + b`, with the last bit set if it is inexact. Rounding that to a narrower format gives what
/// rounding the exact sum would, where an ordinary sum would be rounded twice.
double sum_to_odd(double a, double b, Rounding rounding);

/// Makes the host's arithmetic round in some way, for as long as it exists.
class HostRounding {
 public:
  /// Sets the mode.
  explicit HostRounding(Rounding rounding);
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding();

 private:
  bool is_changed_;
};

}  // namespace warpwise::sim
