// A grid-stride loop takes its stride from the wrong variable, which is 0.
#include "../program.cuh"

__global__ void hash_indices(unsigned* hashes, int count) {
#ifdef FIXED
  const int step = gridDim.x * blockDim.x;
#else
  const int step = blockIdx.x * blockDim.x;
#endif
  unsigned hash = 0;
  for (int i = threadIdx.x; i < count; i += step) hash = 3 * hash + i;  // expect: work-limit
  hashes[thread_in_grid()] = hash;
}

int main() { hash_indices<<<1, 32>>>(unwritten<unsigned>(32), 64); }
