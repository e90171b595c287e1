// Odd and even threads run different loops.
#include "../program.cuh"

__global__ void iterate(float* x, int steps) {
#ifdef FIXED
  const int i = blockIdx.x * 64 + threadIdx.x % 32 * 2 + threadIdx.x / 32;
#else
  const int i = blockIdx.x * 64 + threadIdx.x;
#endif
  float value = x[i];
  if (i % 2 == 0) {  // expect: divergence
    for (int step = 0; step < steps; ++step) value = value * 0.5F + 1;
  } else {
    for (int step = 0; step < steps; ++step) value = sqrtf(value + 2);
  }
  x[i] = value;
}

int main() { iterate<<<16, 64>>>(filled<float>(1024), 100); }
