/// @file
/// What an exercise has to compute.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/shape.hpp"

namespace warpwise {

/// A dense row-major array in a function's signature.
struct Operand {
  std::string name;  ///< The parameter's name.
  int rows;          ///< Its rows.
  int cols;          ///< Its columns.

  /// Its elements.
  [[nodiscard]] std::int64_t size() const { return std::int64_t{rows} * cols; }
};

/// A function's arrays in the order of its parameters: the inputs, then the output.
using Arrays = std::span<float* const>;

/// The right answer, and for each cell the `scale` that agrees() needs.
struct Reference {
  std::vector<float> values;  ///< The answer.
  std::vector<float>
      scales;  ///< The answer for the inputs' absolute values; 0 if it must be exact.
};

/// How near the reference an answer must be.
enum class Exactness {
  kRounded,              ///< As agrees() allows.
  kExact,                ///< Equal.
  kExactOnWholeNumbers,  ///< Equal, on inputs for which no order of summing rounds.
};

/// One problem. A chapter picks it by name.
struct Problem {
  /// The name of the exercise's function.
  std::string_view name;
  /// The arrays for a shape, in the order of Arrays.
  std::vector<Operand> (*operands)(const Shape& shape);
  /// The floating-point operations needed.
  double (*flops)(const Shape& shape);
  /// Calls `function`, an exercise's, with the right type.
  void (*invoke)(void* function, Arrays arrays, const Shape& shape);
  /// Computes the answer on the host, in FP64, from inputs in host memory.
  Reference (*host_reference)(Arrays arrays, const Shape& shape);
  /// How a shape is verified.
  Exactness (*exactness)(const Shape& shape) = [](const Shape&) { return Exactness::kRounded; };

  /// The bytes moved if each element is read or written once.
  [[nodiscard]] double bytes(const Shape& shape) const;
};

/// `out[r][c] = x[r][c] * factors[c]`, for the shape `{rows, cols}`.
extern const Problem kScaleColumns;

/// `c[m][n] = a[m][k] * b[k][n]`, for the shape `{m, n, k}`.
extern const Problem kSgemm;

/// `out[c][r] = in[r][c]`, for the shape `{rows, cols}`.
extern const Problem kTranspose;

/// `*result` = the sum of `x[i] * y[i]`, for the shape `{n}`.
extern const Problem kDot;

/// The problem called `name`. Throws `std::invalid_argument` if there is none.
const Problem& problem_named(std::string_view name);

}  // namespace warpwise
