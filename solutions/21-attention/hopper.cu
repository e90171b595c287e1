// Chapter 21, the last stage: attention with the TMA and wgmma. It needs compute capability 9.0.

#include <algorithm>

#include "attention.cuh"
#include "hopper.cuh"

constexpr int kWarp = 32;
constexpr int kWarpgroup = 4;                       // warps that issue a wgmma together
constexpr int kWarpRows = kWgmmaRows / kWarpgroup;  // rows of q that a warp has
constexpr int kConsumers = 2 * kWarpgroup;          // warps that multiply
constexpr int kThreads = (kConsumers + kWarpgroup) * kWarp;
constexpr int kRows = kConsumers * kWarpRows;  // in a tile of q, and also of k and of v
constexpr int kStages = 2;
constexpr int kBand = 16;  // heads that are worked on together, so that their k and v stay in L2

// A tile's rows are too long for one swizzled box, so it is kept as a left and a right half.
struct alignas(kTileAlignment) Tile {
  Bf16 halves[2][kRows][kBoxCols];
};

// Tiles that a producer fills and the consumers empty, in turn. Tile t goes in stage t % kStages.
struct Ring {
  Tile tiles[kStages];
  Barrier full[kStages];
  Barrier empty[kStages];

  __device__ void wait_until_full(int t) { wait_for_phase(full[t % kStages], t / kStages % 2); }
  __device__ void release(int t) {
    if (threadIdx.x % kWarp == 0) arrive(empty[t % kStages]);
  }
};

struct Shared {
  Tile q;
  Ring k, v;
  Barrier q_full;
};

// A lane's share of its warp's rows, as wgmma lays it out: element i is in its row i / 2 % 2.
using Sums = float[kWarpRows * kWidth / kWarp];
// The same for weights that have been rounded, in squares of 16 keys.
using Weights = unsigned[kRows / 16][4];

__device__ void load_tile(Tile& tile, const CUtensorMap& map, int row, Barrier& full) {
  arrive_expecting(full, sizeof tile);
  for (int half = 0; half < 2; ++half) load_box(tile.halves[half], map, row, half * kBoxCols, full);
}

__device__ void refill(Ring& ring, int t, const CUtensorMap& map, int row) {
  wait_for_phase(ring.empty[t % kStages], (t / kStages + 1) % 2);  // at once, in the first lap
  load_tile(ring.tiles[t % kStages], map, row, ring.full[t % kStages]);
}

// Starts the dot products of the warpgroup's rows of q with tile t of k.
__device__ void start_scores(Sums& scores, Shared& shared, int warp, int t) {
  shared.k.wait_until_full(t);
  fence_wgmmas(scores);
#pragma unroll
  for (int x = 0; x < kWidth; x += kWgmmaDepth) {
    wgmma(scores, shared.q.halves[x / kBoxCols][warp / kWarpgroup * kWgmmaRows],
          shared.k.tiles[t % kStages].halves[x / kBoxCols][0], x % kBoxCols, x > 0);
  }
  commit_wgmmas();
}

// Starts adding the weights times tile t of v.
__device__ void start_values(Sums& sums, const Weights& weights, Shared& shared, int t) {
  const Tile& tile = shared.v.tiles[t % kStages];
  shared.v.wait_until_full(t);
  fence_wgmmas(sums);
#pragma unroll
  for (int y = 0; y < kRows; y += kWgmmaDepth) {
    wgmma(sums, weights[y / kWgmmaDepth], tile.halves[0][y], tile.halves[1][y]);
  }
  commit_wgmmas();
}

// The online softmax of a lane's two rows. Four lanes share them, each with its part of the totals.
struct Softmax {
  float largest[2] = {-INFINITY, -INFINITY};
  float total[2] = {};
  float shrink[2] = {};  // what the sums so far must be multiplied by

  __device__ void weigh(Sums& scores) {
    float larger[2] = {largest[0], largest[1]};
#pragma unroll
    for (int i = 0; i < kRows / 2; ++i) larger[i / 2 % 2] = fmaxf(larger[i / 2 % 2], scores[i]);
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      larger[r] = row_max(larger[r]);
      shrink[r] = fast_exp2((largest[r] - larger[r]) * kScaleForExp2);
      largest[r] = larger[r];
      total[r] *= shrink[r];
    }
#pragma unroll
    for (int i = 0; i < kRows / 2; ++i) {
      scores[i] = fast_exp2(scores[i] * kScaleForExp2 - larger[i / 2 % 2] * kScaleForExp2);
      total[i / 2 % 2] += scores[i];
    }
  }
};

__device__ void round_weights(Weights& weights, const Sums& scores) {
#pragma unroll
  for (int i = 0; i < kRows / 4; ++i)
    weights[i / 4][i % 4] = round_pair(scores[2 * i], scores[2 * i + 1]);
}

// In the tile on the diagonal, hides the keys that come after their rows.
__device__ void hide_the_future(Sums& scores, int row) {
  const int lane = threadIdx.x % kWarp;
#pragma unroll
  for (int i = 0; i < kRows / 2; ++i) {
    if (i / 4 * 8 + lane % 4 * 2 + i % 2 > row + i / 2 % 2 * 8) scores[i] = -INFINITY;
  }
}

// The two warpgroups take turns to start their products. So while one weighs its scores, the tensor
// cores have the other's. Barrier 1 + g is warpgroup g's turn: barrier 0 is __syncthreads's.
__device__ void wait_for_turn(int group) {
  asm volatile("bar.sync %0, %1;" ::"r"(1 + group), "n"(kConsumers * kWarp) : "memory");
}
__device__ void pass_turn(int group) {
  asm volatile("bar.arrive %0, %1;" ::"r"(2 - group), "n"(kConsumers * kWarp) : "memory");
}

// A warp takes its rows through all the tiles of k and v. The one on the diagonal comes first, so
// that the loop has no mask.
__device__ void consume(Shared& shared, int warp, Bf16* out, int tiles, int rows_left) {
  const int lane = threadIdx.x % kWarp;
  const int row = warp * kWarpRows + lane / 4;  // and the one 8 further down
  Sums scores = {}, sums = {};
  Weights weights;
  Softmax softmax;

  wait_for_phase(shared.q_full, 0);
  start_scores(scores, shared, warp, 0);
  wait_for_wgmmas<0>(scores);
  shared.k.release(0);
  hide_the_future(scores, row);
  softmax.weigh(scores);
  round_weights(weights, scores);

  // The tensor cores add one tile's values while the other units weigh the next tile's scores.
  const int group = warp / kWarpgroup;
  if (group == 1 && tiles > 1) pass_turn(group);
  for (int t = 1; t < tiles; ++t) {
    wait_for_turn(group);
    start_scores(scores, shared, warp, t);
    start_values(sums, weights, shared, t - 1);
    if (group == 0 || t < tiles - 1) pass_turn(group);
    wait_for_wgmmas<1>(scores);
    shared.k.release(t);
    softmax.weigh(scores);
    wait_for_wgmmas<0>(sums);
    shared.v.release(t - 1);
#pragma unroll
    for (int i = 0; i < kWidth / 2; ++i) sums[i] *= softmax.shrink[i / 2 % 2];
    round_weights(weights, scores);
  }
  start_values(sums, weights, shared, tiles - 1);
  wait_for_wgmmas<0>(sums);

#pragma unroll
  for (int r = 0; r < 2; ++r) {
    const float share = 1 / row_sum(softmax.total[r]);
    if (row + 8 * r >= rows_left) continue;
#pragma unroll
    for (int x = 0; x < kWidth; x += 8) {
      *reinterpret_cast<unsigned*>(&out[(row + 8 * r) * kWidth + x + lane % 4 * 2]) =
          round_pair(sums[x / 2 + 2 * r] * share, sums[x / 2 + 2 * r + 1] * share);
    }
  }
}

// The maps take all heads as one tall matrix. So a head's last tile may reach into the next head,
// but only for keys that the mask hides, and rows that are not stored. That is harmless as long as
// v is finite. A map with three dimensions would give zeros there, and need no such promise.
__global__ void __launch_bounds__(kThreads, 1)
    attention_kernel(const __grid_constant__ CUtensorMap q, const __grid_constant__ CUtensorMap k,
                     const __grid_constant__ CUtensorMap v, Bf16* out, int heads, int length) {
  extern __shared__ __align__(kTileAlignment) unsigned char shared_memory[];
  Shared& shared = *reinterpret_cast<Shared*>(shared_memory);
  const int head = blockIdx.z * kBand + blockIdx.x;
  if (head >= heads) return;
  const int tiles = gridDim.y - blockIdx.y;  // the blocks with the most start first
  const int top = head * length + (tiles - 1) * kRows;
  const int warp = warp_index();

  if (threadIdx.x == 0) {
    init_barrier(shared.q_full, 1);
    for (int stage = 0; stage < kStages; ++stage) {
      init_barrier(shared.k.full[stage], 1);
      init_barrier(shared.v.full[stage], 1);
      init_barrier(shared.k.empty[stage], kConsumers);
      init_barrier(shared.v.empty[stage], kConsumers);
    }
    fence_barrier_init();
  }
  __syncthreads();

  if (warp < kConsumers) {
    claim_registers<232>();
    consume(shared, warp, out + top * kWidth, tiles, length - (tiles - 1) * kRows);
  } else {
    give_up_registers<40>();
    if (warp > kConsumers || !elect_one()) return;
    load_tile(shared.q, q, top, shared.q_full);
    for (int t = 0; t < tiles; ++t) {
      refill(shared.k, t, k, top - t * kRows);
      refill(shared.v, t, v, top - t * kRows);
    }
  }
}

void attention(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v,
               __nv_bfloat16* out, int heads, int length) {
  const auto map = [&](const Bf16* matrix) {
    return make_tensor_map(matrix, heads * length, kWidth, kRows);
  };
  cudaFuncSetAttribute(attention_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       sizeof(Shared));
  const dim3 grid(std::min(heads, kBand), ceil_div(length, kRows), ceil_div(heads, kBand));
  attention_kernel<<<grid, kThreads, sizeof(Shared)>>>(map(q), map(k), map(v), out, heads, length);
}
