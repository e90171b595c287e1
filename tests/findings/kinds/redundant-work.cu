// The index leaves out the block, so all blocks do the same work.
#include "../program.cuh"

__global__ void square(const float* in, float* out, int count) {
#ifdef FIXED
  const int first = thread_in_grid(), step = gridDim.x * blockDim.x;
#else
  const int first = threadIdx.x, step = blockDim.x;
#endif
  for (int i = first; i < count; i += step) {
    out[i] = in[i] * in[i];  // expect: redundant-work
  }
}

int main() { square<<<132, 32>>>(filled<float>(512), unwritten<float>(512), 512); }
