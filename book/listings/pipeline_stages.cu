// Chapter 11's starter after TODO 1, with or without TODO 4:
//   warpwise sweep 11 --file book/listings/pipeline_stages.cu STAGES=2,4

#ifndef STAGES
#define STAGES 4
#endif

// The starter has all the parts. Its own sgemm() is renamed, to make way for ours.
#define sgemm unpipelined_sgemm  // NOLINT(readability-identifier-naming)
#include "../../chapters/11-pipelining/.original/exercise.cu"
#undef sgemm

#ifndef SMALL_TILES_BELOW
#define SMALL_TILES_BELOW 0
#endif

template <class T, int kWidth>
__global__ void __launch_bounds__(T::kThreads, 1)
    staged_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  extern __shared__ float4 ring[];
  auto* stages = reinterpret_cast<typename T::Stage*>(ring);
  const Corner tile = tile_corner<T>(m, n);
  const Corner mine = thread_corner<T>();
  typename T::Sums sums = {};
  Copier<T, kWidth> copier(stages, a, b, m, n, k, tile);

  for (int slice = 0; slice < kStages - 1; ++slice) {
    copier.copy_slice(slice);
    commit_copies();
  }
  for (int slice = 0; slice * kDepth < k; ++slice) {
    wait_for_copies<kStages - 2>();
    __syncthreads();  // this slice has arrived, and the stage before it is free
    copier.copy_slice((slice + kStages - 1) % kStages);
    commit_copies();
#pragma unroll
    for (int step = 0; step < kDepth; ++step) {
      typename T::Fragment fragment;
      load_fragment<T>(fragment, stages[slice % kStages], step, mine);
      add_outer_product<T>(sums, fragment);
    }
  }
  wait_for_copies<0>();
  store_sums<T, kWidth>(sums, c, m, n, {tile.row + mine.row, tile.col + mine.col});
}

template <class T>
void launch_staged(const float* a, const float* b, float* c, int m, int n, int k) {
  const int bytes = kStages * sizeof(typename T::Stage);
  const auto kernel = n % kVector != 0 ? staged_kernel<T, 1> : staged_kernel<T, kVector>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  kernel<<<T::tiles(m, n), T::kThreads, bytes>>>(a, b, c, m, n, k);
}

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  if constexpr (SMALL_TILES_BELOW > 0) {
    if (LargeTiling::tiles(m, n) < SMALL_TILES_BELOW)
      return launch_staged<SmallTiling>(a, b, c, m, n, k);
  }
  launch_staged<LargeTiling>(a, b, c, m, n, k);
}
