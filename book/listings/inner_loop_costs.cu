// A plain coalesced product, with one thing changed at a time:
//   warpwise sweep 5 --file book/listings/inner_loop_costs.cu CHANGE=none,wide_indices,double_sum
#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): these names are typed on the command line.
enum class Change {
  none,
  wide_indices,
  double_sum,
  wrap_around,
  guard,
  run_time_strides,
  fixed_size
};
// NOLINTEND(readability-identifier-naming)

#ifndef CHANGE
#define CHANGE none
#endif

constexpr Change kChange = Change::CHANGE;
constexpr int kSide = 32;
constexpr int kFixedSize = 4096;

using Index = std::conditional_t<kChange == Change::wide_indices, long long, int>;
using Sum = std::conditional_t<kChange == Change::double_sum, double, float>;

struct Matrix {
  const float* data;
  Index rows;
  Index cols;
  Index col_stride = 1;

  __device__ float at(Index row, Index col) const {
    if constexpr (kChange == Change::wrap_around) {
      if (row < 0) row += rows;
      if (col < 0) col += cols;
    }
    if constexpr (kChange == Change::run_time_strides) col *= col_stride;
    return data[row * cols + col];
  }
};

// Size is the side of all three matrices, or 0 if it is known only at run time.
template <int Size>
__global__ void sgemm_kernel(Matrix a, Matrix b, float* c, Index first, Index last) {
  if constexpr (Size > 0) {
    a.cols = b.cols = last = Size;
    first = 0;
  }
  const Index row = blockIdx.y * blockDim.y + threadIdx.y;
  const Index col = blockIdx.x * blockDim.x + threadIdx.x;

  Sum sum = 0;
  if constexpr (kChange == Change::guard) {
    for (Index start = first; start < last; start += blockDim.x) {
      for (Index i = start; i < start + blockDim.x; ++i) {
        if (row < a.rows && col < b.cols && i < last) sum += a.at(row, i) * b.at(i, col);
      }
    }
  } else if (row < a.rows && col < b.cols) {
    for (Index i = first; i < last; ++i) sum += a.at(row, i) * b.at(i, col);
  }
  if (row < a.rows && col < b.cols) c[row * b.cols + col] = static_cast<float>(sum);
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kSide, kSide);
  const dim3 grid((n - 1) / kSide + 1, (m - 1) / kSide + 1);
  const bool is_fixed = kChange == Change::fixed_size && n == kFixedSize && k == kFixedSize;
  const auto kernel = is_fixed ? sgemm_kernel<kFixedSize> : sgemm_kernel<0>;
  kernel<<<grid, block>>>({a, m, k}, {b, k, n}, c, 0, k);
}
