// Chapter 1's mistake, done in place: every thread runs the whole loop.
#include "../program.cuh"

__global__ void scale(float* x, const float* y, int count, int cols) {
#ifdef FIXED
  const int i = thread_in_grid();
  if (i < count) x[i] *= y[i % cols];
#else
  for (int i = 0; i < count; ++i) x[i] *= y[i % cols];  // expect: race
#endif
}

int main() { scale<<<1, 64>>>(filled<float>(8), filled<float>(4), 8, 4); }
