// Chapter 12's kernel, as a class that computes one tile of c. The tile's height is left open, and
// so is the stretch of k that it sums over.
#pragma once

#include "tensor_cores.cuh"

constexpr int kTileCols = 128;
constexpr int kThreads = 128;  // in a block that computes a tile
constexpr int kDepth = 64;     // a slice is kDepth columns of a and of bt

inline __host__ __device__ int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// kRows x kTileCols sums, in the registers of a whole block. kRows is 16, 32, 64 or 128.
template <int kRows>
class Tile {
  static constexpr int kStages = kRows < 128 ? 4 : 3;  // slices in shared memory at once
  struct alignas(128) Stage {
    Bf16 a[kRows][kDepth];
    Bf16 bt[kTileCols][kDepth];
  };

 public:
  static constexpr int kSharedBytes = kStages * sizeof(Stage);  // for the launch to ask for

  // How many tiles cover an m x n matrix.
  static int count(int m, int n) { return ceil_div(m, kRows) * ceil_div(n, kTileCols); }

  // Tile `number` of those, with sums of 0. The numbers go down a band before they move right.
  __device__ Tile(int number, int m, int n) : m_(m), n_(n) {
    constexpr int kBand = 16;
    const int in_band = kBand * ceil_div(n, kTileCols);
    const int first = number / in_band * kBand;
    const int height = min(kBand, ceil_div(m, kRows) - first);
    top_ = (first + number % in_band % height) * kRows;
    left_ = number % in_band / height * kTileCols;
  }

  // Sums the products of the columns from `begin` up to `end`, of a (m x k) and bt (n x k). Both
  // must be multiples of 8. Call it once, with all the block's threads.
  __device__ void multiply(const Bf16* a, const Bf16* bt, int k, int begin, int end) {
    extern __shared__ __align__(128) unsigned char tile_memory[];
    Stage* stages = reinterpret_cast<Stage*>(tile_memory);
    const auto copy_slice = [&](Stage& stage, int slice, int part) {
      copy<false>(stage.a, a, m_, k, top_, begin + slice * kDepth, end, part);
      copy<true>(stage.bt, bt, n_, k, left_, begin + slice * kDepth, end, part);
    };
    for (int slice = 0; slice < kStages - 1; ++slice) {  // fill every stage but one
      for (int part = 0; part < kSteps; ++part) copy_slice(stages[slice], slice, part);
      commit_copies();
    }
    wait_for_copies<kStages - 2>();
    __syncthreads();

    Fragments fragments[2];  // one is multiplied while the other is on its way
    load(fragments[0], stages[0], 0);
    int reading = 0;
    int filling = kStages - 1;
    for (int slice = 0; slice * kDepth < end - begin; ++slice) {
      const int next = reading == kStages - 1 ? 0 : reading + 1;
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        const bool last = step == kSteps - 1;
        if (!last) load(fragments[(step + 1) % 2], stages[reading], step + 1);
        copy_slice(stages[filling], slice + kStages - 1, step);
        if (last) {
          commit_copies();
          wait_for_copies<kStages - 2>();
          __syncthreads();
          load(fragments[0], stages[next], 0);
        }
        add_outer_product(fragments[step % 2]);
      }
      filling = reading;
      reading = next;
    }
    wait_for_copies<0>();
  }

  // Stores the sums in their place in an m x n matrix, which may be of Bf16 or of float.
  template <class Element>
  __device__ void store(Element* matrix) const {
#pragma unroll
    for (int y = 0; y < kWarpRows; y += 8) {
#pragma unroll
      for (int x = 0; x < kWarpCols; x += 32) {
        const int row = top_ + warp_row() + y + lane() / 4;
        const int col = left_ + warp_col() + x + lane() % 4 * kVector;
        float eight[kVector];
#pragma unroll
        for (int i = 0; i < kVector; ++i) {
          eight[i] = sums_[y / kSquare][x / 8 + i / 2][y / 8 % 2 * 2 + i % 2];
        }
        if (row < m_ && col < n_) store_eight(&matrix[row * n_ + col], eight);
      }
    }
  }

 private:
  static_assert(kRows == 16 || kRows == 32 || kRows == 64 || kRows == 128,
                "a tile has 16, 32, 64 or 128 rows");
  static constexpr int kVector = 8;   // elements in a 128-bit access
  static constexpr int kSquare = 16;  // the tensor cores are fed squares of kSquare x kSquare
  static constexpr int kSteps = kDepth / kSquare;
  // The four warps lie side by side, or in the highest tile two by two.
  static constexpr int kWarpRows = kRows < 128 ? kRows : 64;
  static constexpr int kWarpCols = kRows < 128 ? 32 : 64;
  static constexpr int kDown = kWarpRows / kSquare;
  static constexpr int kAcross = kWarpCols / kSquare;

  struct Fragments {
    unsigned a[kDown][4];
    unsigned bt[kAcross][4];
  };

  static __device__ int lane() { return threadIdx.x % 32; }
  static __device__ int warp_row() {
    return threadIdx.x / 32 / (kTileCols / kWarpCols) * kWarpRows;
  }
  static __device__ int warp_col() {
    return threadIdx.x / 32 % (kTileCols / kWarpCols) * kWarpCols;
  }
  static __device__ int swizzle(unsigned row, int col) { return col ^ (row % 8 * kVector); }
  static __device__ int deal(unsigned y) {
    return y / 32 * 32 + y % 8 / 2 * 8 + y % 32 / 8 * 2 + y % 2;
  }

  template <bool kDealt, int kHeight>
  static __device__ void copy(Bf16 (&to)[kHeight][kDepth], const Bf16* matrix, int rows, int k,
                              int top, int start, int end, int part) {
    constexpr int kRowsPerPass = kThreads * kVector / kDepth;
    const int x = threadIdx.x % (kDepth / kVector) * kVector;
#pragma unroll
    for (int pass = 0; pass < kHeight / kRowsPerPass; ++pass) {
      if (pass % kSteps != part) continue;
      const int y = pass * kRowsPerPass + threadIdx.x / (kDepth / kVector);
      // Chapter 12 copies the last row again for those past the edge. Here most rows may be, and so
      // many copies of one row are slow. So they get zeros.
      const int row = top + (kDealt ? deal(y) : y);
      copy_async(&to[y][swizzle(y, x)], matrix + (min(row, rows - 1) * k + x) + start,
                 start < end - x && row < rows);
    }
  }

  static __device__ void load(Fragments& fragments, const Stage& stage, int step) {
#pragma unroll
    for (int i = 0; i < kDown; ++i) {
      const int y = warp_row() + i * kSquare + lane() % 16;
      load_matrices(fragments.a[i], &stage.a[y][swizzle(y, step * kSquare + lane() / 16 * 8)]);
    }
#pragma unroll
    for (int j = 0; j < kAcross; ++j) {
      const int y = warp_col() + j * kSquare + lane() / 16 * 8 + lane() % 8;
      load_matrices(fragments.bt[j], &stage.bt[y][swizzle(y, step * kSquare + lane() / 8 % 2 * 8)]);
    }
  }

  __device__ void add_outer_product(const Fragments& fragments) {
#pragma unroll
    for (int col = 0; col < 2 * kAcross; ++col) {
#pragma unroll
      for (int i = 0; i < kDown; ++i) {
        const int row = col % 2 == 0 ? i : kDown - 1 - i;
        const unsigned* bt = &fragments.bt[col / 2][col % 2 * 2];
        mma(sums_[row][col], fragments.a[row], bt[0], bt[1]);
      }
    }
  }

  static __device__ void store_eight(Bf16* to, const float (&x)[kVector]) {
    *reinterpret_cast<uint4*>(to) = {round_pair(x[0], x[1]), round_pair(x[2], x[3]),
                                     round_pair(x[4], x[5]), round_pair(x[6], x[7])};
  }
  static __device__ void store_eight(float* to, const float (&x)[kVector]) {
    reinterpret_cast<float4*>(to)[0] = {x[0], x[1], x[2], x[3]};
    reinterpret_cast<float4*>(to)[1] = {x[4], x[5], x[6], x[7]};
  }

  int m_, n_;
  int top_ = 0, left_ = 0;  // the tile's corner in c
  float sums_[kDown][2 * kAcross][4] = {};
};
