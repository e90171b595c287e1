// Practice any-shape: FP32 at any shape.

#include <algorithm>

#include "scratch.cuh"
#include "sgemm_tile.cuh"

constexpr int kLeastDepth = 8 * kDepth;  // a shorter part would hardly get its pipeline going

// Block (x, y) sums `depth` steps along k for tile x, into matrix y of `matrices`.
template <class T, int kWidth>
__global__ void __launch_bounds__(T::kThreads, 1)
    sgemm_kernel(const float* a, const float* b, float* matrices, int m, int n, int k, int depth) {
  const int begin = blockIdx.y * depth;
  multiply_tile<T, kWidth>(a, b, matrices + 1LL * blockIdx.y * m * n, m, n, k, begin,
                           min(depth, k - begin));
}

// Adds up `parts` matrices of `cells` floats each.
__global__ void add_parts(const float* partial, float* c, int cells, int parts) {
  const unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  float sum = 0;
#pragma unroll 8  // so that eight loads are under way at once
  for (int part = 0; part < parts; ++part) sum += partial[1LL * part * cells + cell];
  c[cell] = sum;
}

template <class T>
void launch(const float* a, const float* b, float* c, int m, int n, int k, int depth) {
  // Rows of b and c start on 16-byte boundaries only if 4 divides n.
  const auto kernel = n % kVector == 0 ? sgemm_kernel<T, kVector> : sgemm_kernel<T, 1>;
  constexpr int kBytes = kStages * sizeof(typename T::Stage);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const int parts = ceil_div(k, depth);
  float* matrices = parts > 1 ? scratch(1LL * parts * m * n) : c;
  kernel<<<dim3(T::tiles(m, n), parts), T::kThreads, kBytes>>>(a, b, matrices, m, n, k, depth);
  if (parts > 1) add_parts<<<ceil_div(m * n, 256), 256>>>(matrices, c, m * n, parts);
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  int device = 0, multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);

  double least = INFINITY;
  int best_depth = k;
  decltype(&launch<Tiling<64, 128, 8, 8>>) launcher = nullptr;
  // Estimates the busiest multiprocessor's cycles. It takes `together` blocks to hide their waits,
  // and then it does `rate` multiply-adds a cycle, of the 128 that it could.
  const auto consider = [&]<class T>(T, int together, double rate) {
    constexpr int kStartAndEnd = 48;  // a block's first loads and last stores, in steps along k
    constexpr double kSecondLaunch = 5000;
    constexpr double kCacheBytes = 2500;  // in a cycle, for partial sums that go out and back
    const int tiles = T::tiles(m, n);
    const int most = std::min(k / kLeastDepth, 4 * together * multiprocessors / tiles);
    for (int wanted = 1; wanted <= std::max(most, 1); ++wanted) {
      const int depth = ceil_div(ceil_div(k, kDepth), wanted) * kDepth;
      const int parts = ceil_div(k, depth);
      const int blocks = ceil_div(tiles * parts, multiprocessors);
      // Too few blocks run faster each, but not in proportion.
      const double load = std::max<double>(blocks, (blocks + together) / 2.0);
      const double adding = kSecondLaunch + 2.0 * sizeof(float) * parts * m * n / kCacheBytes;
      const double cycles =
          load * T::kRows * T::kCols * (depth + kStartAndEnd) / rate + (parts > 1 ? adding : 0);
      if (cycles >= least) continue;
      least = cycles;
      best_depth = depth;
      launcher = launch<T>;
    }
  };
  consider(Tiling<128, 256, 8, 16>{}, 1, 114);
  consider(Tiling<64, 128, 8, 8>{}, 2, 103);
  consider(Tiling<64, 64, 4, 8>{}, 4, 92);
  consider(Tiling<16, 256, 4, 8>{}, 4, 85);
  launcher(a, b, c, m, n, k, best_depth);
}
