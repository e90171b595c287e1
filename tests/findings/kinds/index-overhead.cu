// A remainder is taken for each element, where a mask would do.
#include "../program.cuh"

__global__ void sum_ring(const float* ring, float* out, int size, int terms) {
  float sum = 0;
  for (int i = threadIdx.x; i < terms; i += 32) {
#ifdef FIXED
    sum += ring[i & (size - 1)];  // the size is a power of two
#else
    sum += ring[i % size];  // expect: index-overhead
#endif
  }
  out[thread_in_grid()] = sum;
}

int main() { sum_ring<<<16, 32>>>(filled<float>(256), unwritten<float>(512), 256, 2048); }
