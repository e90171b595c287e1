// Rows of 6 floats are written as float4, so every other one starts off a boundary.
#include "../program.cuh"

__global__ void clear_row_starts(float* matrix, int pitch) {
  auto* row = reinterpret_cast<float4*>(matrix + threadIdx.x * pitch);
  *row = make_float4(0, 0, 0, 0);  // expect: misaligned
}

int main() {
#ifdef FIXED
  const int pitch = 8;
#else
  const int pitch = 6;
#endif
  clear_row_starts<<<1, 4>>>(unwritten<float>(4 * pitch), pitch);
}
