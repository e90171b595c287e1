// Findings of several kernels and launches. Their order in the report is the order of the marks.
#include "program.cuh"

__global__ void overrun(int* x) {
  x[threadIdx.x] = 0;  // expect: out-of-bounds
}

__global__ void small_but_often(float* x) {
  x[8 * thread_in_grid()] += 1;  // expect: uncoalesced
}

__global__ void large_and_once(float* x) {
  x[8 * thread_in_grid()] *= 2;  // expect: uncoalesced
}

__global__ void small_and_once(float* x) {
  x[8 * thread_in_grid()] -= 1;  // expect: uncoalesced
}

int main() {
  float* x = filled<float>(8 * 132 * 256);
  small_and_once<<<132, 64>>>(x);
  large_and_once<<<132, 256>>>(x);
  for (int i = 0; i < 20; ++i) small_but_often<<<132, 64>>>(x);
  for (int i = 0; i < 3; ++i) overrun<<<1, 64>>>(unwritten<int>(32));
}
