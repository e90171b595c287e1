// Chapter 9: Register tiling.    Check your work with: make check-chapter9
//
// This is chapter 6's kernel, arranged so that a tile may have more elements than its block has
// threads. It is right, but shared memory cannot keep up with it. Let each thread compute a patch
// of c in registers. Do the TODOs in order: each leaves a working kernel.

#ifndef TILE  // the sweep sets these, to try one size after another
#define TILE 32
#endif
#ifndef DEPTH
#define DEPTH 32
#endif
#ifndef THREAD_ROWS
#define THREAD_ROWS 1
#endif
#ifndef THREAD_COLS
#define THREAD_COLS 1
#endif

constexpr int kTile = TILE;               // a block computes kTile x kTile elements of c,
constexpr int kDepth = DEPTH;             // in steps of kDepth along k
constexpr int kThreadRows = THREAD_ROWS;  // a thread computes kThreadRows x kThreadCols of them
constexpr int kThreadCols = THREAD_COLS;
constexpr int kThreadsAcross = kTile / kThreadCols;
constexpr int kThreads = kTile / kThreadRows * kThreadsAcross;

static_assert(kTile % kThreadRows == 0 && kTile % kThreadCols == 0,
              "the threads' patches must cover the tile exactly");
static_assert(kTile * kDepth % kThreads == 0, "the threads must share a tile's loads evenly");

__host__ __device__ int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// Fills a tile from (top, left) of a matrix. Past an edge it stores 0, which adds nothing to a sum.
template <int kRows, int kCols>
__device__ void load_tile(float (&tile)[kRows][kCols], const float* matrix, int rows, int cols,
                          int top, int left) {
#pragma unroll
  for (int first = 0; first < kRows * kCols; first += kThreads) {
    const int y = (first + threadIdx.x) / kCols;
    const int x = (first + threadIdx.x) % kCols;
    tile[y][x] = top + y < rows && left + x < cols ? matrix[(top + y) * cols + left + x] : 0.0F;
  }
}

// TODO 4: __launch_bounds__ may also ask for a number of blocks on each multiprocessor. Compare the
// registers and the time with 1 and with 2.
// a: m x k, b: k x n, c: m x n, all row-major.
__global__ void __launch_bounds__(kThreads)
    sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kDepth];
  __shared__ float b_tile[kDepth][kTile];
  const int top = blockIdx.x / ceil_div(n, kTile) * kTile;  // the block's corner in c
  const int left = blockIdx.x % ceil_div(n, kTile) * kTile;
  const int y = threadIdx.x / kThreadsAcross * kThreadRows;  // the thread's corner in the tile
  const int x = threadIdx.x % kThreadsAcross * kThreadCols;

  // TODO 1: keep kThreadRows sums, down a column. Try TILE 64, DEPTH 16 and THREAD_ROWS 8.
  // TODO 2: keep kThreadRows x kThreadCols sums, and add an outer product to them. Try 4 x 4.
  // TODO 3: run `make sweep-chapter9`. Try TILE 128 with 8 x 8 sums.
  static_assert(kThreadRows == 1 && kThreadCols == 1, "delete this once there are several sums");
  float sum = 0;
  for (int start = 0; start < k; start += kDepth) {
    load_tile(a_tile, a, m, k, top, start);
    load_tile(b_tile, b, k, n, start, left);
    __syncthreads();  // nobody reads the tiles until they are full

#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      sum += a_tile[y][i] * b_tile[i][x];  // two loads feed one sum
    }
    __syncthreads();  // nobody refills the tiles until everyone has read them
  }

  if (top + y < m && left + x < n) c[(top + y) * n + left + x] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  // The grid is 1-D, because gridDim.y is too small for a very tall matrix.
  sgemm_kernel<<<ceil_div(m, kTile) * ceil_div(n, kTile), kThreads>>>(a, b, c, m, n, k);
}
