// Chapter 5: The inner loop.

using Index = int;  // no array here has 2^31 elements

constexpr int kSide = 32;  // a block is kSide x kSide threads

int ceil_div(int count, int step) { return (count - 1) / step + 1; }

struct Matrix {
  const float* data;
  Index rows;
  Index cols;

  __device__ float at(Index row, Index col) const { return data[row * cols + col]; }
};

// c = a * b.
__global__ void sgemm_kernel(Matrix a, Matrix b, float* c) {
  const Index row = blockIdx.y * blockDim.y + threadIdx.y;
  const Index col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= a.rows || col >= b.cols) return;  // asked once, not on every trip

  float sum = 0;
  for (Index i = 0; i < a.cols; ++i) {
    sum += a.at(row, i) * b.at(i, col);
  }
  c[row * b.cols + col] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kSide, kSide);
  const dim3 grid(ceil_div(n, kSide), ceil_div(m, kSide));
  sgemm_kernel<<<grid, block>>>({a, m, k}, {b, k, n}, c);
}
