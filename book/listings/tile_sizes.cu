// A right tiled product, with a choice of tile size and of whether b is tiled too:
//   warpwise sweep 6 --file book/listings/tile_sizes.cu TILED=a_only,a_and_b TILE=8,16,32

// NOLINTNEXTLINE(readability-identifier-naming): these names are typed on the command line.
enum class Tiled { a_only, a_and_b };

#ifndef TILE
#define TILE 32
#endif
#ifndef TILED
#define TILED a_and_b
#endif

constexpr int kTile = TILE;
constexpr Tiled kTiled = Tiled::TILED;
constexpr bool kTileB = kTiled == Tiled::a_and_b;

__global__ void sgemm_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kTile];
  [[maybe_unused]] __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int col = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < k; start += kTile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0F;
    if constexpr (kTileB) b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0F;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) {
      if constexpr (kTileB) {
        sum += a_tile[y][i] * b_tile[i][x];
      } else if (start + i < k && col < n) {
        sum += a_tile[y][i] * b[(start + i) * n + col];
      }
    }
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((n - 1) / kTile + 1, (m - 1) / kTile + 1);
  sgemm_kernel<<<grid, dim3(kTile, kTile)>>>(a, b, c, m, n, k);
}
