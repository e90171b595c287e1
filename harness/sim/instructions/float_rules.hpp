/// @file
/// The modifiers that floating-point instructions share, for the files in this folder.
#pragma once

#include <algorithm>
#include <cmath>

#include "sim/decoder.hpp"
#include "sim/formats.hpp"

namespace warpwise::sim {

/// How an instruction reads its sources and rounds its result.
struct FloatRules {
  Rounding rounding = Rounding::kNearest;  ///< `.rn` and the others.
  bool flushes = false;                    ///< `.ftz`: subnormals count as zero.
  bool saturates = false;                  ///< `.sat`: the result is clamped to [0, 1].
  bool rectifies = false;                  ///< `.relu`: a negative result becomes 0.

  /// Takes those modifiers.
  static FloatRules take(Decoder& decoder) {
    const std::string_view mode =
        decoder.take_any({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
    return {static_cast<Rounding>(mode.empty() ? 0 : std::string_view("nzmp").find(mode[1])),
            decoder.take("ftz"), decoder.take("sat"), decoder.take("relu")};
  }

  /// Whether it is what the host's own arithmetic does.
  [[nodiscard]] bool is_plain() const {
    return rounding == Rounding::kNearest && !flushes && !saturates && !rectifies;
  }

  /// Whether `.ftz` is all that keeps it from being plain.
  [[nodiscard]] bool only_flushes() const {
    return rounding == Rounding::kNearest && flushes && !saturates && !rectifies;
  }

  /// A source's value.
  [[nodiscard]] double read(std::uint64_t bits, Format format) const {
    return format.widen(flushes ? format.flush(bits) : bits);
  }

  /// A result's bits.
  [[nodiscard]] std::uint64_t write(double value, Format format) const {
    if (saturates) value = value > 0 ? std::min(value, 1.0) : 0;
    if (rectifies && value <= 0) value = 0;
    const std::uint64_t bits = format.narrow(value, rounding);
    if (!flushes) return bits;
    // A card rounds as if the exponent had no floor, and flushes what is then too small. Twice the
    // value is rounded in just that way, wherever it matters.
    const std::uint64_t least_normal = 1ULL << format.fraction_bits;
    const bool is_too_small =
        (bits & ~format.sign()) == least_normal && !format.is_double() &&
        (format.narrow(2 * value, rounding) & ~format.sign()) < 2 * least_normal;
    return is_too_small ? bits & format.sign() : format.flush(bits);
  }
};

}  // namespace warpwise::sim
