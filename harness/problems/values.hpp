/// @file
/// Inputs, fill patterns and the tolerance. The host and the device compile the same code.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define WARPWISE_HOST_DEVICE __host__ __device__
#else
/// Marks a function that kernels call too.
#define WARPWISE_HOST_DEVICE
#endif

namespace warpwise {

/// Elements in the guard band on each side of an array: 64 KiB, which keeps it 256-byte aligned.
inline constexpr std::int64_t kGuardElements = 16384;

/// The NaN that fills guard bands. Reading one spoils the result that it reaches.
inline constexpr std::uint32_t kGuardBits = 0x7FC0BAD0;

/// The NaN that fills an output before the call. No arithmetic on a GPU produces it.
inline constexpr std::uint32_t kUnwrittenBits = 0x7FC0DEAD;

/// Spreads every bit of `x` over the whole result (the finaliser of SplitMix64).
WARPWISE_HOST_DEVICE constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// The seed of input number `position` in a call with `call_seed`.
WARPWISE_HOST_DEVICE constexpr std::uint64_t input_seed(std::uint64_t call_seed,
                                                        std::uint64_t position) {
  return scramble(scramble(call_seed) + position + 1);
}

/// Element `index` of an input: uniform in (-1, 1) and never 0. It depends on nothing but its
/// arguments, so an input can be verified after the call without keeping a copy. If `is_whole`, it
/// is an odd number from -7 to 7.
WARPWISE_HOST_DEVICE constexpr float input_value(std::uint64_t seed, std::int64_t index,
                                                 bool is_whole = false) {
  constexpr int kHalfRange = 1 << 23;
  const std::uint64_t bits =
      scramble(seed + static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15);
  if (is_whole) return static_cast<float>((static_cast<int>(bits >> 60) | 1) - 8);
  return static_cast<float>((static_cast<int>(bits >> 40) | 1) - kHalfRange) / kHalfRange;
}

/// Whether `got` is within FP32's error of `expected`: 32 u S, where u is 2^-24 and S, `scale`, is
/// the same sum taken over absolute values. NaN never agrees. `docs/grading.md` gives the reasons.
WARPWISE_HOST_DEVICE constexpr bool agrees(float got, float expected, float scale) {
  const float error = got > expected ? got - expected : expected - got;
  return error <= scale * 0x1p-19F;
}

}  // namespace warpwise
