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
  const auto add_terms = [&](int first, int count) {
    for (int col = 0; col < columns.count; ++col) {
      Real terms;
      for (int i = first; i < first + count; ++i)
        terms += a[row * k + i] * b[i * n + columns.first + col];
      sums[col] += terms.value;
      magnitudes[col] += terms.magnitude;
    }
  };
  // With four terms at a time, the sums are stored less often.
  for (int i = 0; i < k / 4 * 4; i += 4) add_terms(i, 4);
  for (int i = k / 4 * 4; i < k; ++i) add_terms(i, 1);
  for (int col = 0; col < columns.count; ++col)
    c[row * n + columns.first + col] = within(sums[col], kTolerance * magnitudes[col]);
}
