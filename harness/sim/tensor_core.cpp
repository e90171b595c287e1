// A tensor core does not round after each addition. It forms 16 exact products, lines them and the
// old sum up with the largest exponent among them, cuts each off 25 bits below that, adds them
// exactly, and cuts the total off to FP32.
#include "sim/tensor_core.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "sim/block.hpp"

namespace warpwise::sim {
namespace {

constexpr int kKeptBits = 25;
constexpr int kExponentOfZero = -1000;     // so low that no product with it counts
constexpr int kExponentOfInfinity = 4000;  // or of NaN; so high that every product with it does

using Eight = std::array<float, 8>;
using Exponents = std::array<std::int32_t, 8>;

std::int32_t exponent_of(float value, std::int32_t least = -126) {
  const auto stored = static_cast<std::int32_t>(std::bit_cast<std::uint32_t>(value) >> 23 & 0xFF);
  return value == 0       ? kExponentOfZero
         : stored == 0xFF ? kExponentOfInfinity
                          : std::max(stored - 127, least);
}

// A strip, with the exponents that the tensor core sees in it.
struct Factors {
  Factors(const Strip& strip, Format format) : values(strip.values) {
    for (unsigned k = 0; k < kDepth; ++k) {
      for (unsigned row = 0; row < 8; ++row)
        exponents[k][row] = exponent_of(values[k][row], format.exponent_bits == 8 ? -126 : -14);
    }
  }
  const Strip::Table<float>& values;
  Strip::Table<std::int32_t> exponents;
};

float power_of_two(std::int32_t exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

// The rule in full, for one sum.
float add_products(float sum, const Factors& a, unsigned row, const Factors& bt, unsigned col,
                   int largest) {
  const bool is_finite = largest < kExponentOfInfinity + kExponentOfZero;
  const auto cut = [&](double term) {
    return is_finite ? std::trunc(std::ldexp(term, kKeptBits - std::max(largest, -300))) : term;
  };
  double total = 0.0 + cut(sum);
  for (unsigned k = 0; k < kDepth; ++k) total += cut(double{a.values[k][row]} * bt.values[k][col]);
  if (is_finite) total = std::ldexp(total, std::max(largest, -300) - kKeptBits);
  const Rounding rounding = std::abs(total) < 0x1p128 ? Rounding::kToZero : Rounding::kNearest;
  return std::bit_cast<float>(
      static_cast<std::uint32_t>(Format::of(ptx::kF32).narrow(total, rounding)));
}

// The same for eight sums at once, in loops that vectorise. No term may be near the ends of FP32's
// range.
void add_ordinary_products(Eight& sums, const Factors& a, unsigned row, const Factors& bt,
                           const Exponents& largest) {
  Eight scale;
  Exponents first;  // all 17 terms could overflow one integer
  Exponents second{};
  for (unsigned col = 0; col < 8; ++col) {
    scale[col] = power_of_two(kKeptBits - std::max(largest[col], -100));
    first[col] = static_cast<std::int32_t>(sums[col] * scale[col]);
  }
  const auto term = [&](unsigned k, unsigned col) {
    return static_cast<std::int32_t>(a.values[k][row] * bt.values[k][col] * scale[col]);
  };
#pragma GCC unroll 8
  for (unsigned k = 0; k < kDepth; k += 2) {
    for (unsigned col = 0; col < 8; ++col) {
      first[col] += term(k, col);
      second[col] += term(k + 1, col);
    }
  }
  for (unsigned col = 0; col < 8; ++col) {
    const double total = static_cast<double>(first[col]) + second[col];
    const auto cut = std::bit_cast<double>(std::bit_cast<std::uint64_t>(total) >> 29 << 29);
    sums[col] = static_cast<float>(cut) / scale[col];
  }
}

void add_row_of_products(Eight& sums, const Factors& a, unsigned row, const Factors& bt) {
  Exponents largest;
  for (unsigned col = 0; col < 8; ++col) largest[col] = exponent_of(sums[col]);
#pragma GCC unroll 16
  for (unsigned k = 0; k < kDepth; ++k) {
    for (unsigned col = 0; col < 8; ++col)
      largest[col] = std::max(largest[col], a.exponents[k][row] + bt.exponents[k][col]);
  }
  int extremes = 0;
  for (const std::int32_t exponent : largest)
    extremes += int{exponent > 100} + (int{exponent < -100} & int{exponent > kExponentOfZero / 2});
  if (extremes == 0) return add_ordinary_products(sums, a, row, bt, largest);
  for (unsigned col = 0; col < 8; ++col)
    sums[col] = add_products(sums[col], a, row, bt, col, largest[col]);
}

// One 8 x 8 square of sums lies in two registers: the even columns in one, and the odd in the next.
struct Square {
  std::array<const float*, 2> addends;
  std::array<float*, 2> results;  // the same registers, or quite others
};

void add_square_as_a_card(Square square, const Factors& a, const Factors& bt) {
  for (unsigned row = 0; row < 8; ++row) {
    Eight sums;
    for (unsigned i = 0; i < 8; ++i) sums[i] = square.addends[i / 4][4 * row + i % 4];
    add_row_of_products(sums, a, Strip::place_of(row), bt);
    for (unsigned i = 0; i < 8; ++i) square.results[i / 4][4 * row + i % 4] = sums[i];
  }
}

// The same with ordinary rounding, which is several times as fast.
void add_square_plainly(Square square, const Strip& a, const Strip& bt) {
  // A row of sums is one vector, and the eight rows' chains of additions run side by side.
  using Row [[gnu::vector_size(sizeof(Eight)), gnu::may_alias]] = float;
  Row rows[8] = {};  // NOLINT(*-c-arrays): a template would drop the attribute
#pragma GCC unroll 16
  for (unsigned k = 0; k < kDepth; ++k) {
    const Row factors = *reinterpret_cast<const Row*>(bt.values[k].data());
#pragma GCC unroll 8
    for (unsigned row = 0; row < 8; ++row) rows[row] += a.values[k][Strip::place_of(row)] * factors;
  }
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < 4; ++pair) {
    const Row x = rows[2 * pair];
    const Row y = rows[2 * pair + 1];
    reinterpret_cast<Row*>(square.results[0])[pair] =
        reinterpret_cast<const Row*>(square.addends[0])[pair] +
        Row{x[0], x[1], x[2], x[3], y[0], y[1], y[2], y[3]};
    reinterpret_cast<Row*>(square.results[1])[pair] =
        reinterpret_cast<const Row*>(square.addends[1])[pair] +
        Row{x[4], x[5], x[6], x[7], y[4], y[5], y[6], y[7]};
  }
}

float widen_bfloat(std::uint32_t bits) { return std::bit_cast<float>(bits << 16); }

// Unpacks an 8 x 8 square, in loops that vectorise. Nearly all of the tensor cores' reading
// comes here.
template <float (*kWiden)(std::uint32_t)>
void unpack_square(std::span<Eight, 8> steps, const std::uint32_t* pairs) {
  // Each vector is two rows. Zipping them twice makes columns, in eight quick instructions.
  using Words [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = std::uint32_t;
  const auto* rows = reinterpret_cast<const Words*>(pairs);
  std::array<std::array<std::uint32_t, 8>, 4> halfway;
  std::array<std::array<std::uint32_t, 8>, 4> columns;
  const auto zip = [](const Words* from, Words* to) {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < 2; ++i) {
      const Words x = from[i];
      const Words y = from[i + 2];
      to[2 * i] = Words{x[0], y[0], x[1], y[1], x[4], y[4], x[5], y[5]};
      to[2 * i + 1] = Words{x[2], y[2], x[3], y[3], x[6], y[6], x[7], y[7]};
    }
  };
  zip(rows, reinterpret_cast<Words*>(&halfway));
  zip(reinterpret_cast<Words*>(&halfway), reinterpret_cast<Words*>(&columns));
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < 4; ++pair) {
    for (unsigned row = 0; row < 8; ++row) {
      steps[2 * pair][row] = kWiden(columns[pair][row]);
      steps[2 * pair + 1][row] = kWiden(columns[pair][row] >> 16);
    }
  }
}

}  // namespace

void Strip::set(Coord coord, std::uint32_t bits, Format format) {
  values[coord.col][Strip::place_of(coord.row)] =
      format.exponent_bits == 8 ? widen_bfloat(bits) : widen_half(bits);
}

void Strip::set_step(unsigned step, const std::array<std::uint16_t, 8>& bits, Format format) {
  for (unsigned row = 0; row < 8; ++row) set({row, step}, bits[row], format);
}

void Strip::set_square(unsigned first, const std::uint32_t* pairs, Format format) {
  const std::span steps = std::span(values).subspan(first).first<8>();
  (format.exponent_bits == 8 ? unpack_square<widen_bfloat> : unpack_square<widen_half>)(steps,
                                                                                        pairs);
}

void read_fragment(std::span<Strip> strips, const Registers& registers, std::span<const Slot> slots,
                   Coord (*layout)(unsigned lane, unsigned index), Format format) {
  for (unsigned slot = 0; slot < slots.size(); ++slot) {
    const Coord corner = layout(0, 2 * slot);
    strips[corner.row / 8].set_square(corner.col, registers.row<std::uint32_t>(slots[slot]),
                                      format);
  }
}

void multiply_add(Warp& warp, std::span<const Slot> results, std::span<const Slot> addends,
                  std::span<const Strip, 2> a, std::span<const Strip> bt, Format format) {
  const Registers& registers = warp.registers();
  const bool rounds_as_a_card = warp.block().launch().detail == Detail::kEveryBit;
  alignas(32) static constexpr PerLane<float> kZeros{};
  // A result may be in the slot of a later addend, so an addend that is not its own result is
  // copied.
  alignas(32) std::array<PerLane<float>, 128> copies;
  std::array<const float*, 128> old;
  for (unsigned index = 0; index < results.size(); ++index) {
    old[index] = addends.empty() ? kZeros.data() : registers.row<float>(addends[index]);
    if (addends.empty() || addends[index].place == results[index].place) continue;
    copy_rows<kSlotBytes>(copies[index].data(), std::exchange(old[index], copies[index].data()));
  }
  for (unsigned index = 0; index < results.size(); index += 2) {
    const Coord corner = in_a(0, index);
    const Square square{
        {old[index], old[index + 1]},
        {registers.row<float>(results[index]), registers.row<float>(results[index + 1])}};
    if (rounds_as_a_card) {
      add_square_as_a_card(square, {a[corner.row / 8], format}, {bt[corner.col / 8], format});
    } else {
      add_square_plainly(square, a[corner.row / 8], bt[corner.col / 8]);
    }
  }
}

}  // namespace warpwise::sim
