// Chapter 10 after each of its TODOs, and then with the next tiles fetched early:
//   warpwise sweep 10 --file book/listings/vector_steps.cu
//   STEP=vectors,transposed,warp_tiles,prefetch

// NOLINTNEXTLINE(readability-identifier-naming): these names are typed on the command line.
enum class Step { vectors, transposed, warp_tiles, prefetch };

#ifndef STEP
#define STEP warp_tiles
#endif

constexpr Step kStep = Step::STEP;
constexpr bool kTransposed = kStep >= Step::transposed;
constexpr bool kWarpTiles = kStep >= Step::warp_tiles;
constexpr int kSide = 128;
constexpr int kDeep = 16;
constexpr int kRowGap = kWarpTiles ? 16 : 4;  // between a thread's two 4 x 4 squares
constexpr int kColGap = kWarpTiles ? 32 : 4;

// Where the float4 with this number starts in a's tile.
__device__ int a_row(unsigned number) { return kTransposed ? number / 2 % kSide : number / 4; }
__device__ int a_col(unsigned number) {
  return 4 * (kTransposed ? number / (2 * kSide) * 2 + number % 2 : number % 4);
}

template <bool kAligned>
__device__ float4 fetch(const float* matrix, int rows, int cols, int row, int col) {
  float4 four{};
  if (row >= rows || col >= cols) return four;
  const float* first = matrix + (row * cols + col);
  if constexpr (kAligned) {
    four = *reinterpret_cast<const float4*>(first);
  } else {
    for (int i = 0; i < 4; ++i) (&four.x)[i] = col + i < cols ? first[i] : 0;
  }
  return four;
}

__device__ float4& four_at(float& first) { return reinterpret_cast<float4&>(first); }

template <bool kAligned>
__global__ void __launch_bounds__(256, 2)
    kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  alignas(16) __shared__ float a_tile[kTransposed ? kDeep : kSide][kTransposed ? kSide + 4 : kDeep];
  alignas(16) __shared__ float b_tile[kDeep][kSide];
  const int across = (n - 1) / kSide + 1;
  const int top = blockIdx.x / across * kSide;
  const int left = blockIdx.x % across * kSide;
  const unsigned t = threadIdx.x;
  const int y = kWarpTiles ? t / 64 * 32 + (t % 32 / 16 * 2 + t % 2) * 4 : t / 16 * 8;
  const int x = kWarpTiles ? t / 32 % 2 * 64 + t / 2 % 8 * 4 : t % 16 * 8;

  float4 from_a[2];
  float4 from_b[2];
  const auto fetch_part = [&](int start, int part) {
    const unsigned number = 256 * part + t;
    from_a[part] = fetch<kAligned>(a, m, k, top + a_row(number), start + a_col(number));
    from_b[part] = fetch<kAligned>(b, k, n, start + number / 32, left + number % 32 * 4);
  };
  for (int part = 0; kStep == Step::prefetch && part < 2; ++part) fetch_part(0, part);

  float sums[8][8] = {};
  for (int start = 0; start < k; start += kDeep) {
#pragma unroll
    for (int part = 0; part < 2; ++part) {
      if (kStep != Step::prefetch) fetch_part(start, part);
      const unsigned number = 256 * part + t;
      if constexpr (kTransposed) {
        for (int i = 0; i < 4; ++i) a_tile[a_col(number) + i][a_row(number)] = (&from_a[part].x)[i];
      } else {
        four_at(a_tile[a_row(number)][a_col(number)]) = from_a[part];
      }
      four_at(b_tile[number / 32][number % 32 * 4]) = from_b[part];
    }
    __syncthreads();
    for (int part = 0; kStep == Step::prefetch && part < 2; ++part) fetch_part(start + kDeep, part);

#pragma unroll
    for (int i = 0; i < kDeep; ++i) {
      alignas(16) float down[8];
      alignas(16) float along[8];
      if constexpr (kTransposed) {
        for (int half = 0; half < 2; ++half)
          four_at(down[4 * half]) = four_at(a_tile[i][y + half * kRowGap]);
      } else {
        for (int row = 0; row < 8; ++row) down[row] = a_tile[y + row][i];
      }
      for (int half = 0; half < 2; ++half)
        four_at(along[4 * half]) = four_at(b_tile[i][x + half * kColGap]);
      for (int row = 0; row < 8; ++row) {
        for (int col = 0; col < 8; ++col) sums[row][col] += down[row] * along[col];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int cell = 0; cell < 64; ++cell) {
    const int row = top + y + cell / 32 * kRowGap + cell / 8 % 4;
    const int col = left + x + cell % 8 / 4 * kColGap + cell % 4;
    if (row < m && col < n) c[row * n + col] = sums[cell / 8][cell % 8];
  }
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const int blocks = ((m - 1) / kSide + 1) * ((n - 1) / kSide + 1);
  (k % 4 == 0 && n % 4 == 0 ? kernel<true> : kernel<false>)<<<blocks, 256>>>(a, b, c, m, n, k);
}
