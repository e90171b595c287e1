// The matrix product of a and the transpose of bt, in bfloat16, summed in FP32.
#include <vector>

#include "problem.cuh"

// An answer may have the error of k additions in FP32, and of one rounding to bfloat16.
inline double share_of_magnitude(int k) { return 4 * std::sqrt(k) * kRounding<float>; }
constexpr double kShareOfValue = kRounding<__nv_bfloat16>;

void reference(In<__nv_bfloat16> a, In<__nv_bfloat16> bt, Out<__nv_bfloat16> c, int /*m*/, int n,
               int k, int row, Columns columns) {
  // A product of two bfloat16s is exact in a float, which is much quicker than a Real.
  std::vector<float> factors(k);
  for (int i = 0; i < k; ++i) factors[i] = static_cast<float>(a[row * k + i].value);
  for (int col = columns.first; col < columns.first + columns.count; ++col) {
    double sum = 0;
    float magnitude = 0;
    for (int i = 0; i < k; ++i) {
      const float product = factors[i] * static_cast<float>(bt[col * k + i].value);
      sum += product;
      magnitude += std::abs(product);
    }
    c[row * n + col] =
        within(sum, share_of_magnitude(k) * magnitude + kShareOfValue * std::abs(sum));
  }
}
