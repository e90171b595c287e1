// A cp.async's bytes may not be there until the thread that started it has waited.
#include <cuda_pipeline_primitives.h>

#include "../program.cuh"

#ifdef FIXED
constexpr bool kFixed = true;
#else
constexpr bool kFixed = false;
#endif

__global__ void waits_for_too_few_groups(const int* x, int* out) {
  __shared__ int stages[2][64];
  for (int i = 0; i < 2; ++i) {
    __pipeline_memcpy_async(&stages[i][threadIdx.x], &x[64 * i + threadIdx.x], 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(kFixed ? 1 : 2);
  out[threadIdx.x] = stages[0][threadIdx.x];  // expect: race
}

__global__ void never_commits(const int* x, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &x[threadIdx.x], 4);
  if (kFixed) __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x ^ 32];  // expect: race
}

__global__ void waits_after_the_barrier(const int4* x, int* out) {
  __shared__ int4 tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &x[threadIdx.x], 16);
  __pipeline_commit();
  if (kFixed) __pipeline_wait_prior(0);
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[threadIdx.x ^ 32].w;  // expect: race
}

// It also ends with a copy on its way, which is no concern of the next block's.
__global__ void refills_too_soon(const int* x, int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = -1;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = tile[63];  // expect: race
  if (kFixed) __syncthreads();
  __pipeline_memcpy_async(&tile[threadIdx.x], &x[threadIdx.x], 4);
}

int main() {
  waits_for_too_few_groups<<<1, 64>>>(filled<int>(128), zeros<int>(64));
  never_commits<<<1, 64>>>(filled<int>(64), zeros<int>(64));
  waits_after_the_barrier<<<1, 64>>>(reinterpret_cast<int4*>(filled<int>(256)), zeros<int>(64));
  refills_too_soon<<<4, 64>>>(filled<int>(64), zeros<int>(4));
}
