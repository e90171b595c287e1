// The features of CUDA C++. Each kernel gives every thread a number, and a digest of those is
// printed. With the argument `verbose`, the numbers are printed too.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cassert>
#include <cstdio>

namespace cg = cooperative_groups;

constexpr int kBlocks = 2;
constexpr int kThreads = 96;

struct Mixed {
  char tag;
  double weight;
  short parts[3];
};

__constant__ Mixed constants[2] = {{'a', 1.5, {1, -2, 3}}, {'b', -8, {4, 5, -6}}};
__device__ int table[5] = {3, 1, 4, 1, 5};
__device__ int* into_table = &table[2];
__device__ const char* word = "warp";
__device__ int4 quad = {2, 3, 5, 7};
__device__ int flag;

__device__ int me() { return blockIdx.x * kThreads + threadIdx.x; }
__device__ __attribute__((noinline)) int bump(int* anywhere) { return *anywhere += 3; }
__device__ __attribute__((noinline)) int twice(int x) { return 2 * x; }
__device__ __attribute__((noinline)) int square(int x) { return x * x; }
__device__ __attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ __attribute__((noinline)) Mixed changed(Mixed mixed, int i) {
  mixed.parts[i % 3] += i;
  mixed.weight *= i;
  return mixed;
}
__device__ int (*functions[2])(int) = {twice, square};

struct Shape {
  __device__ virtual int area() const { return 1; }
};
struct Square : Shape {
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
  int side;
};
__device__ __attribute__((noinline)) int area_of(const Shape& shape) { return shape.area(); }

__global__ void generic_pointers(int* out) {
  __shared__ int fixed[kThreads];
  extern __shared__ int dynamic[];
  int local[8];
  for (int i = 0; i < 8; ++i) local[i] = i * me();
  fixed[threadIdx.x] = 100;
  dynamic[threadIdx.x] = 200;
  out[me()] = 300;
  int* places[] = {&fixed[threadIdx.x], &dynamic[threadIdx.x], &local[me() % 8], &out[me()]};
  int* place = places[me() % 4];
  const int value = bump(place);
  out[me()] = value * 8 + __isShared(place) * 4 + __isLocal(place) * 2 + __isGlobal(place);
}

__global__ void variables(int* out) {
  const Mixed& mixed = constants[me() % 2];
  out[me()] = mixed.tag + static_cast<int>(mixed.weight * 2) + mixed.parts[me() % 3] +
              into_table[me() % 3] * word[me() % 4] + __ldg(&table[me() % 5]);
}

__global__ void structs(int* out, Mixed mixed, const __grid_constant__ Mixed fixed, char last) {
  const Mixed result = changed(mixed, me());
  out[me()] = result.tag + static_cast<int>(result.weight) + result.parts[me() / 2 % 3] +
              fixed.parts[me() % 3] + last;
}

__global__ void calls(int* out) {
  const Shape plain;
  const Square big(me());
  out[me()] = fibonacci(me() % 9) + functions[me() / 3 % 2](me()) + area_of(me() % 3 ? plain : big);
}

__global__ void divergence(int* out) {
  int steps = 0;
  for (int n = me() + 1; n != 1; ++steps) {
    if (__builtin_expect(n > 3000, 0)) break;
    n = n % 2 ? 3 * n + 1 : n / 2;
  }
  switch (me() % 11) {
    case 0:
      steps = twice(steps);
      break;
    case 1:
      steps += 7;
      [[fallthrough]];
    case 2:
      steps *= 3;
      break;
    case 3:
      return;
    case 4:
      steps = square(steps);
      break;
    case 5:
      steps ^= table[steps % 5];
      break;
    case 7:
      steps = -steps;
      break;
    default:
      --steps;
  }
  out[me()] = steps;
}

__global__ void lock_within_a_warp(int* out) {
  __shared__ int lock;
  __shared__ volatile int total;
  if (threadIdx.x == 0) {
    lock = 0;
    total = 0;
  }
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  __threadfence_block();
  total = total + me();
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[me()] = total;
}

__global__ void both_branches(int* out) {
  __shared__ int notes[kThreads];
  if (me() % 2 == 0) {
    notes[threadIdx.x] = twice(me());
    __syncwarp();
    out[me()] = __shfl_xor_sync(~0U, me() * 5, 1) + notes[threadIdx.x + 1];
  } else {
    notes[threadIdx.x] = square(me());
    __syncwarp();
    out[me()] = __shfl_xor_sync(~0U, -me(), 3) - notes[threadIdx.x - 1];
  }
}

__global__ void counting_barriers(int* out) {
  const int count = __syncthreads_count(me() % 5 == 0);
  const int all = __syncthreads_and(me() < 100) != 0;
  const int any = __syncthreads_or(me() == 100) != 0;
  out[me()] = count * 4 + all * 2 + any;
}

// Warp 0 produces for warp 2, and warp 1 takes no part.
__global__ void named_barriers(int* out) {
  __shared__ int box[32];
  if (threadIdx.x < 32) {
    box[threadIdx.x] = me() * 7;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (threadIdx.x >= 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[me()] = box[95 - threadIdx.x];
  }
}

__global__ void waiting_for_a_block(int* out) {
  if (blockIdx.x == 1) {
    out[me()] = square(me());
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(&flag, 1);
  } else {
    while (atomicAdd(&flag, 0) == 0) __nanosleep(20);
    __threadfence();
    out[me()] = static_cast<volatile int*>(out)[me() + kThreads] + 1;
  }
}

__global__ void tiles(int* out) {
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  int value = cg::reduce(tile, me(), cg::plus<int>());
  value += static_cast<int>(cg::reduce(tile, me() * 0.5F, cg::greater<float>()));
  value += cg::inclusive_scan(tile, me());
  value += tile.shfl_up(me(), 2) + tile.meta_group_rank();
  value += tile.ballot(me() % 3 == 0);
  value += cg::labeled_partition(cg::tiled_partition<32>(block), me() % 5).size();
  block.sync();
  // Which lanes are together is not promised, but each is counted once whichever are.
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  block.sync();
  if (me() % 3 == 0) {
    const cg::coalesced_group group = cg::coalesced_threads();
    const int sum = cg::reduce(group, me(), cg::plus<int>());
    if (group.thread_rank() == 0) atomicAdd(&total, sum);
  }
  block.sync();
  out[me()] = value + total;
}

__global__ void asynchronous_copies(int* out) {
  __shared__ int2 staged[kThreads];
  __pipeline_memcpy_async(&staged[threadIdx.x].x, &table[me() % 5], sizeof(int));
  __pipeline_memcpy_async(&staged[threadIdx.x].y, &table[me() % 3], sizeof(int), 3);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  const int2 pair = staged[kThreads - 1 - threadIdx.x];
  out[me()] = pair.x * 10 + pair.y;
}

__global__ void wide_asynchronous_copies(int* out) {
  __shared__ int4 staged[kThreads];
  __shared__ int2 halves[kThreads];
  __pipeline_memcpy_async(&staged[threadIdx.x], &quad, sizeof(int4));
  __pipeline_memcpy_async(&halves[threadIdx.x], &quad.z, sizeof(int2), 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  const int4 all = staged[threadIdx.x];
  out[me()] = all.x + all.y * all.z - all.w + halves[threadIdx.x].x * me() + halves[threadIdx.x].y;
}

__global__ void printing(int* out) {
  assert(out != nullptr);
  if (me() != 100) return;
  printf("%d %5u|%-5x|%+ld %llu %c %hd %#o %%\n", -1, 2U, 255, -4L, ~0ULL, 'c', short{-3}, 8);
  printf("%f %.2e %g %8.3f %a %f\n", 1.5F, 12345.678, 1e-7, -2.0 / 3, 0.75, INFINITY);
  out[me()] = printf("%s|%6s|%.2s|%*d|%p\n", word, "ab", word, 4, 7, static_cast<void*>(nullptr));
  out[0] = printf("no arguments\n");
}

template <typename... Arguments>
void run(const char* name, bool is_verbose, void (*kernel)(int*, Arguments...),
         Arguments... arguments) {
  int values[kBlocks * kThreads];
  int* out = nullptr;
  cudaMalloc(&out, sizeof values);
  cudaMemset(out, 0, sizeof values);
  kernel<<<kBlocks, kThreads, kThreads * sizeof(int)>>>(out, arguments...);
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  cudaFree(out);
  unsigned long long digest = 0;
  for (const int value : values) {
    digest = (digest ^ digest >> 29 ^ static_cast<unsigned>(value)) * 0x9E3779B97F4A7C15 + 1;
    if (is_verbose) std::printf("%s -> %d\n", name, value);
  }
  std::printf("%s %016llx\n", name, digest);
}

#define RUN(kernel, ...) run(#kernel, argc > 1, kernel __VA_OPT__(, ) __VA_ARGS__)

int main(int argc, char** /*argv*/) {
  RUN(generic_pointers);
  RUN(variables);
  RUN(structs, Mixed{'x', 2.5, {7, 8, 9}}, Mixed{'y', 1, {-1, -2, -3}}, 'z');
  RUN(calls);
  RUN(divergence);
  RUN(lock_within_a_warp);
  RUN(both_branches);
  RUN(counting_barriers);
  RUN(named_barriers);
  RUN(waiting_for_a_block);
  RUN(tiles);
  RUN(printing);
  RUN(asynchronous_copies);
  RUN(wide_asynchronous_copies);
  std::printf("done: %s\n", cudaGetErrorName(cudaGetLastError()));
}
