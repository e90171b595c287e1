// The matrix product c = a * b, in FP32.
#include <array>

#include "problem.cuh"

// Any order of summing in FP32 stays within this share of the magnitude, and TF32 does not.
constexpr double kTolerance = 32 * kRounding<float>;

// One cell would read b down a column, which is slow on a CPU too. Neighbours read along its rows.
void reference(In<float> a, In<float> b, Out<float> c, int /*m*/, int n, int k, int row,
               Columns columns) {
  std::array<double, Columns::kMost> sums{};
  std::array<double, Columns::kMost> magnitudes{};
  const auto term = [&](int i, int col) { return a[row * k + i] * b[i * n + columns.first + col]; };
  const auto add = [&](int col, Real terms) {
    sums[col] += terms.value;
    magnitudes[col] += terms.magnitude;
  };
  int i = 0;
  for (; i + 4 <= k; i += 4) {  // with four terms at a time, the sums are stored less often
    for (int col = 0; col < columns.count; ++col)
      add(col, term(i, col) + term(i + 1, col) + term(i + 2, col) + term(i + 3, col));
  }
  for (; i < k; ++i) {
    for (int col = 0; col < columns.count; ++col) add(col, term(i, col));
  }
  for (int col = 0; col < columns.count; ++col)
    c[row * n + columns.first + col] = within(sums[col], kTolerance * magnitudes[col]);
}
