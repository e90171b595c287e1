// Every thread adds to one total.
#include "../program.cuh"

__global__ void add_up(const float* x, float* total) {
  const float value = x[thread_in_grid()];
#ifdef FIXED
  const float sum = warp_sum(value);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
#else
  atomicAdd(total, value);  // expect: atomic-contention
#endif
}

int main() { add_up<<<64, 128>>>(filled<float>(8192), zeros<float>(1)); }
