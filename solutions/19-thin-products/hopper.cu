// Chapter 19, the last stage: chapter 13's kernel, and a simpler one with small tiles and with k in
// parts. The host estimates what each choice would take. It needs compute capability 9.0.

#include <algorithm>

#include "hopper.cuh"
#include "scratch.cuh"

constexpr int kWarp = 32;
constexpr int kWarpgroup = 4;                       // warps that issue a wgmma together
constexpr int kWarpRows = kWgmmaRows / kWarpgroup;  // rows of c that a warp holds
constexpr int kDepth = kBoxCols;                    // a slice is kDepth columns of a and of bt
constexpr int kBand = 8;                            // rows of stacks that are worked on together

using Box = Bf16[kWarpRows][kBoxCols];

__host__ __device__ int ceil_div(int count, int step) { return (count - 1) / step + 1; }

// ---- What both kernels have ----

// A block computes kRows x kCols elements of c. The blocks of a cluster have a stack of tiles, and
// so need the same rows of bt.
template <int kTileRows, int kTileCols, int kStack>
struct Tiling {
  static constexpr int kRows = kTileRows;
  static constexpr int kCols = kTileCols;
  static constexpr int kCluster = kStack;
  static constexpr int kConsumers = kRows / kWarpRows;  // warps that multiply
  static constexpr int kThreads = (kConsumers + kWarpgroup) * kWarp;
  static constexpr int kBoxes = kCols / kBoxCols;  // a warp's rows leave in this many boxes
  static constexpr int kShare = kCols / kCluster;  // the rows of bt that each block fetches

  struct alignas(kTileAlignment) Stage {
    Bf16 a[kRows][kDepth];
    Bf16 bt[kCols][kDepth];
  };
  static constexpr int kStages = std::min<int>(192 * 1024 / sizeof(Stage), 8);
  struct Shared {
    Stage stages[kStages];
    alignas(kTileAlignment) Box outboxes[kConsumers][2];
    Barrier full[kStages];
    Barrier empty[kStages];
  };
  using Sums = float[kWarpRows * kCols / kWarp];

  static int stacks(int m, int n) { return ceil_div(m, kCluster * kRows) * ceil_div(n, kCols); }
};

// A place in the ring of stages. The producer and each consumer keep their own.
template <class T>
struct Cursor {
  int stage = 0;
  int parity = 0;  // flips with each lap

  __device__ void advance() {
    if (++stage < T::kStages) return;
    stage = 0;
    parity ^= 1;
  }
};

// The block's shared memory. Nobody may use its barriers until all the threads have met.
template <class T>
__device__ typename T::Shared& set_up_shared() {
  extern __shared__ __align__(kTileAlignment) unsigned char shared_memory[];
  auto& shared = *reinterpret_cast<typename T::Shared*>(shared_memory);
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < T::kStages; ++stage) {
      init_barrier(shared.full[stage], 1);
      init_barrier(shared.empty[stage], T::kCluster * T::kConsumers);
    }
    fence_barrier_init();
  }
  return shared;
}

// Starts multiplying a stage, as soon as it is full. The first slice replaces the sums.
template <class T>
__device__ void start_slice(typename T::Sums& sums, typename T::Shared& shared, Cursor<T> cursor,
                            int warp, int slice) {
  const typename T::Stage& stage = shared.stages[cursor.stage];
  wait_for_phase(shared.full[cursor.stage], cursor.parity);
  fence_wgmmas(sums);
#pragma unroll
  for (int col = 0; col < kDepth; col += kWgmmaDepth) {
    wgmma(sums, stage.a[warp / kWarpgroup * kWgmmaRows], stage.bt[0], col, slice > 0 || col > 0);
  }
  commit_wgmmas();
}

// A warp's rounded sums, on their way to c.
template <class T>
struct Results {
  unsigned pairs[T::kBoxes][kBoxCols / 16][4];  // a box is a row of 16 x 16 squares
  int row, col;
  int sent;  // boxes so far, over all tiles: the two outboxes take turns

  __device__ void take(const typename T::Sums& sums, int first_row, int first_col) {
#pragma unroll
    for (int i = 0; i < T::kCols / 4; ++i) {
      pairs[i / 16][i / 4 % 4][i % 4] = round_pair(sums[2 * i], sums[2 * i + 1]);
    }
    row = first_row;
    col = first_col;
  }

  __device__ void send(int box, Box (&outboxes)[2], const CUtensorMap& c) {
    const int lane = threadIdx.x % kWarp;
    Box& outbox = outboxes[(T::kBoxes % 2 == 0 ? box : sent++) % 2];
    if (lane == 0) wait_for_stores<1>();  // the box before last has left this outbox
    __syncwarp();
    for (int square = 0; square < kBoxCols / 16; ++square) {
      const int y = lane % 16;
      store_matrices(&outbox[y][(square * 16 + lane / 16 * 8) ^ (y % 8 * 8)], pairs[box][square]);
    }
    fence_shared_writes();
    __syncwarp();
    if (lane == 0) {
      store_box(c, row, col + box * kBoxCols, outbox);
      commit_stores();
    }
  }

  __device__ void send_all(Box (&outboxes)[2], const CUtensorMap& c) {
#pragma unroll
    for (int box = 0; box < T::kBoxes; ++box) send(box, outboxes, c);
    if (threadIdx.x % kWarp == 0) wait_for_stores<0>();  // shared memory must outlive the stores
  }
};

// ---- Large tiles: chapter 13's kernel, with a choice of widths ----

// Calls work(row, col) with the corner of each of this block's tiles.
template <class T, class Work>
__device__ void for_each_tile(int m, int n, Work work) {
  const int down = ceil_div(m, T::kCluster * T::kRows);
  const int across = ceil_div(n, T::kCols);
  for (int i = blockIdx.x / T::kCluster; i < down * across; i += gridDim.x / T::kCluster) {
    const int band = i / (kBand * across);
    const int index = i % (kBand * across);
    const int height = min(kBand, down - band * kBand);
    const int y = (band * kBand + index % height) * T::kCluster + cluster_rank();
    const int x = band % 2 == 0 ? index / height : across - 1 - index / height;
    work(y * T::kRows, x * T::kCols);
  }
}

// One thread fills the stages in turn, each as soon as it is empty.
template <class T>
__device__ void produce(typename T::Shared& shared, const CUtensorMap& a, const CUtensorMap& bt,
                        int m, int n, int slices) {
  Cursor<T> cursor;
  bool backwards = false;
  for_each_tile<T>(m, n, [&](int row, int col) {
    for (int i = 0; i < slices; ++i, cursor.advance()) {
      const int start = (backwards ? slices - 1 - i : i) * kDepth;
      typename T::Stage& stage = shared.stages[cursor.stage];
      Barrier& full = shared.full[cursor.stage];
      wait_for_phase(shared.empty[cursor.stage], cursor.parity ^ 1);
      arrive_expecting(full, sizeof stage);
      load_box(stage.a, a, row, start, full);
      const int first = cluster_rank() * T::kShare;
      multicast_box(stage.bt[first], bt, col + first, start, full, (1 << T::kCluster) - 1);
    }
    backwards = !backwards;  // start the next tile at the end of k that is still in the L2 cache
  });
  // The block must not exit while other blocks' consumers may still arrive at its barriers.
  for (int i = 0; i < T::kStages; ++i, cursor.advance()) {
    wait_for_phase(shared.empty[cursor.stage], cursor.parity ^ 1);
  }
}

// A warp multiplies the stages in turn.
template <class T>
__device__ void consume(typename T::Shared& shared, int warp, const CUtensorMap& c, int m, int n,
                        int slices) {
  const int lane = threadIdx.x % kWarp;
  Cursor<T> cursor;
  typename T::Sums sums = {};
  const auto take_slice = [&](int slice) {
    start_slice<T>(sums, shared, cursor, warp, slice);
    wait_for_wgmmas<0>(sums);
    if (lane < T::kCluster) arrive_in_block(shared.empty[cursor.stage], lane);
    cursor.advance();
  };

  Results<T> results = {};  // those of the tile before, which leave while this one is multiplied
  bool waiting = false;
  for_each_tile<T>(m, n, [&](int row, int col) {
#pragma unroll  // registers take only constant indices
    for (int i = 0; i < T::kBoxes; ++i) {
      if (i < slices) take_slice(i);
      if (waiting) results.send(i, shared.outboxes[warp], c);
    }
    for (int slice = T::kBoxes; slice < slices; ++slice) take_slice(slice);
    results.take(sums, row + warp * kWarpRows, col);
    waiting = true;
  });
  results.send_all(shared.outboxes[warp], c);
}

// a: m x k, bt: n x k, c: m x n, all row-major.
template <class T>
__global__ void __cluster_dims__(T::kCluster, 1, 1) __launch_bounds__(T::kThreads, 1)
    large_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt,
                 const __grid_constant__ CUtensorMap c, int m, int n, int slices) {
  typename T::Shared& shared = set_up_shared<T>();
  const int warp = warp_index();
  sync_cluster_relaxed();
  if (warp < T::kConsumers) {
    claim_registers<232>();
    consume<T>(shared, warp, c, m, n, slices);
  } else {
    give_up_registers<40>();
    if (warp == T::kConsumers && elect_one()) produce<T>(shared, a, bt, m, n, slices);
  }
}

// ---- Small tiles: a block has one part of one tile, and starts on it with no delay ----

// The sizes, and how they are cut.
struct Cut {
  int m, n;
  int rows;        // of c, for a block: a multiple of kWarpRows, or else all of m
  int slices;      // in all of k
  int each;        // slices in a part
  float* partial;  // an m x n matrix for each part; null if there is only one
};

// A warp stores its sums as they are, in its part's matrix. Four lanes fill a sector.
template <class T>
__device__ void store_part(const typename T::Sums& sums, const Cut& cut, int top, int left) {
  const int lane = threadIdx.x % kWarp;
  float* matrix = cut.partial + 1LL * blockIdx.z * cut.m * cut.n;
#pragma unroll
  for (int i = 0; i < T::kCols / 2; i += 2) {
    const int row = top + lane / 4 + i / 2 % 2 * 8;
    const int col = left + i / 4 * 8 + lane % 4 * 2;
    if (row < cut.m && col < cut.n) {
      *reinterpret_cast<float2*>(&matrix[row * cut.n + col]) = {sums[i], sums[i + 1]};
    }
  }
}

// The TMA takes longer over a row that lies outside its matrix than over one inside. So a's boxes
// have only cut.rows rows. The rest of a stage is garbage, and so are its sums, which nobody
// stores.
template <class T>
__global__ void __launch_bounds__(T::kThreads, 1)
    small_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt,
                 const __grid_constant__ CUtensorMap c, Cut cut) {
  typename T::Shared& shared = set_up_shared<T>();
  const int warp = warp_index();
  const int top = blockIdx.x * cut.rows;
  const int left = blockIdx.y * T::kCols;
  const int first = blockIdx.z * cut.each;
  const int slices = min(cut.each, cut.slices - first);
  Cursor<T> cursor;
  __syncthreads();

  if (warp >= T::kConsumers) {
    if (warp > T::kConsumers || !elect_one()) return;
    for (int slice = first; slice < first + slices; ++slice, cursor.advance()) {
      typename T::Stage& stage = shared.stages[cursor.stage];
      Barrier& full = shared.full[cursor.stage];
      wait_for_phase(shared.empty[cursor.stage], cursor.parity ^ 1);
      arrive_expecting(full, cut.rows * sizeof stage.a[0] + sizeof stage.bt);
      load_box(stage.a, a, top, slice * kDepth, full);
      load_box(stage.bt, bt, left, slice * kDepth, full);
    }
    return;
  }

  // There may be no second warpgroup to fill the gaps. So each slice starts before the last ends.
  typename T::Sums sums = {};
  for (int slice = 0, last = 0; slice < slices; ++slice, cursor.advance()) {
    start_slice<T>(sums, shared, cursor, warp, slice);
    wait_for_wgmmas<1>(sums);
    if (slice > 0 && threadIdx.x % kWarp == 0) arrive(shared.empty[last]);
    last = cursor.stage;
  }
  wait_for_wgmmas<0>(sums);

  if (warp * kWarpRows >= cut.rows) return;
  if (cut.partial != nullptr) return store_part<T>(sums, cut, top + warp * kWarpRows, left);
  Results<T> results = {};
  results.take(sums, top + warp * kWarpRows, left);
  results.send_all(shared.outboxes[warp], c);
}

// Adds up `parts` matrices of `cells` floats each, and rounds. A thread takes four cells.
__global__ void add_parts(const float* partial, Bf16* c, int cells, int parts) {
  const unsigned cell = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  if (cell >= cells) return;
  float4 sum = {};
#pragma unroll 8  // so that eight loads are under way at once
  for (int part = 0; part < parts; ++part) {
    const float4 one = *reinterpret_cast<const float4*>(&partial[1LL * part * cells + cell]);
    sum = {sum.x + one.x, sum.y + one.y, sum.z + one.z, sum.w + one.w};
  }
  *reinterpret_cast<uint2*>(&c[cell]) = {round_pair(sum.x, sum.y), round_pair(sum.z, sum.w)};
}

// ---- The host chooses ----

struct Product {
  const Bf16 *a, *bt;
  Bf16* c;
  int m, n, k;
  int multiprocessors;

  int slices() const { return ceil_div(k, kDepth); }
};

template <class T>
void launch(const Product& product, int each) {
  const auto [a, bt, c, m, n, k, multiprocessors] = product;
  const CUtensorMap bt_map = make_tensor_map(bt, n, k, T::kShare);
  const CUtensorMap c_map = make_tensor_map(c, m, n, kWarpRows);
  constexpr int kBytes = sizeof(typename T::Shared);
  if constexpr (T::kCluster > 1) {
    // The fewest blocks that need no extra wave.
    const int waves = ceil_div(T::stacks(m, n), multiprocessors / T::kCluster);
    const int blocks = T::kCluster * ceil_div(T::stacks(m, n), waves);
    cudaFuncSetAttribute(large_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
    large_kernel<T><<<blocks, T::kThreads, kBytes>>>(make_tensor_map(a, m, k, T::kRows), bt_map,
                                                     c_map, m, n, product.slices());
  } else {
    const dim3 grid(ceil_div(m, T::kRows), ceil_div(n, T::kCols), ceil_div(product.slices(), each));
    const int rows = std::min(ceil_div(m, grid.x * kWarpRows) * kWarpRows, m);  // an even share
    float* partial = grid.z > 1 ? scratch(1LL * grid.z * m * n) : nullptr;
    cudaFuncSetAttribute(small_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
    small_kernel<T><<<grid, T::kThreads, kBytes>>>(make_tensor_map(a, m, k, rows), bt_map, c_map,
                                                   {m, n, rows, product.slices(), each, partial});
    if (grid.z > 1) add_parts<<<ceil_div(m * n, 4 * 128), 128>>>(partial, c, m * n, grid.z);
  }
}

// An estimate in cycles. It need only be good enough to put the choices in order.
template <class T>
double estimate(const Product& product, int each) {
  constexpr double kMultiplies = 2000;   // in a cycle, on one multiprocessor's tensor cores
  constexpr double kLeastSlice = 220;    // each of a slice's wgmmas waits for the one before it
  constexpr double kCacheBytes = 8500;   // in a cycle, from the L2 cache to all multiprocessors
  constexpr double kMemoryBytes = 1600;  // the same from device memory
  constexpr double kNewBlock = 2500;     // its first loads and last stores, which nothing hides
  constexpr double kSecondLaunch = 8000;

  const int parts = ceil_div(product.slices(), each);
  const int jobs = T::stacks(product.m, product.n) * T::kCluster * parts;
  const int waves = ceil_div(jobs, product.multiprocessors);
  const int lines = product.k % kDepth == 0 ? 1 : 2;  // of the cache, that a row of a box lies in
  const double bytes = lines * (std::min(T::kRows, product.m) + T::kShare) * kDepth * sizeof(Bf16);
  const double multiplying = T::kRows * T::kCols * kDepth / kMultiplies;
  const double loading = bytes * jobs / waves / kCacheBytes;
  const double working = (waves * each + 2) * std::max({multiplying, loading, kLeastSlice});
  const double fetching = 1.0 * (product.m + product.n) * product.k * sizeof(Bf16) / kMemoryBytes;
  // Each part's sums go out as floats and come back, both far below that rate.
  const double adding = 6.0 * sizeof(float) * parts * product.m * product.n / kCacheBytes;
  // The shorter of working and fetching is mostly hidden behind the longer.
  return std::max(working, fetching) + std::min(working, fetching) / 5 +
         (T::kCluster > 1 ? 1 : waves) * kNewBlock + (parts > 1 ? kSecondLaunch + adding : 0);
}

void gemm_bf16(const __nv_bfloat16* a, const __nv_bfloat16* bt, __nv_bfloat16* c, int m, int n,
               int k) {
  Product product = {a, bt, c, m, n, k, 0};
  int device = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&product.multiprocessors, cudaDevAttrMultiProcessorCount, device);

  double least = INFINITY;
  int best_each = 0;
  void (*launcher)(const Product&, int) = nullptr;
  const auto consider = [&]<class T>(T) {
    // Either k stays whole, or it is cut into as many parts as one wave has room for.
    const int room = T::kCluster > 1 ? 1 : product.multiprocessors / T::stacks(m, n);
    // Each wave of small tiles would read all of a again, so only a thin a may have several.
    if (room == 0 && m > 128) return;
    if (T::kCluster == 1 && ceil_div(n, T::kCols) > 65535) return;  // a grid can be no higher
    for (const int each : {product.slices(), ceil_div(product.slices(), std::max(room, 1))}) {
      const double cycles = estimate<T>(product, each);
      if (cycles >= least) continue;
      least = cycles;
      best_each = each;
      launcher = launch<T>;
    }
  };
  consider(Tiling<128, 256, 2>{});
  consider(Tiling<128, 192, 2>{});
  consider(Tiling<128, 128, 1>{});
  consider(Tiling<64, 192, 1>{});
  consider(Tiling<128, 64, 1>{});
  consider(Tiling<64, 128, 1>{});
  consider(Tiling<64, 64, 1>{});
  launcher(product, best_each);
}
