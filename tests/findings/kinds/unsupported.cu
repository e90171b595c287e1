// A kernel uses an instruction that the simulator does not model.
#include "../program.cuh"

__global__ void mark(int* out) {
#ifndef FIXED
  asm volatile("pmevent 1;");  // expect: unsupported
#endif
  out[threadIdx.x] = 1;
}

int main() { mark<<<1, 32>>>(unwritten<int>(32)); }
