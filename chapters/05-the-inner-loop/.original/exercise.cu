// Chapter 5: The inner loop.    Check your work with: make check-chapter5
//
// This kernel is coalesced and right. It is written the way a careful, general library might write
// it, and is several times slower than chapter 3's. Run `make asm-chapter5` to see what happens
// between two multiply-adds, and take out whatever this product does not need.

using Index = long long;  // wide enough for any array

constexpr int kSide = 32;  // a block is kSide x kSide threads

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

struct Matrix {
  const float* data;
  Index rows;
  Index cols;

  // As in Python, a negative index counts from the end.
  __device__ float at(Index row, Index col) const {
    if (row < 0) row += rows;
    if (col < 0) col += cols;
    return data[row * cols + col];
  }
};

// c = a * b, summed over the terms from first up to last.
__global__ void sgemm_kernel(Matrix a, Matrix b, float* c, Index first, Index last) {
  const Index row = blockIdx.y * blockDim.y + threadIdx.y;
  const Index col = blockIdx.x * blockDim.x + threadIdx.x;

  double sum = 0;
  for (Index start = first; start < last; start += blockDim.x) {
    for (Index i = start; i < start + blockDim.x; ++i) {
      if (row < a.rows && col < b.cols && i < last) sum += a.at(row, i) * b.at(i, col);
    }
  }
  if (row < a.rows && col < b.cols) c[row * b.cols + col] = static_cast<float>(sum);
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kSide, kSide);
  const dim3 grid(ceil_div(n, kSide), ceil_div(m, kSide));
  sgemm_kernel<<<grid, block>>>({a, m, k}, {b, k, n}, c, 0, k);
}
