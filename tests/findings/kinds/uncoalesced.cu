// Neighbouring threads take neighbouring rows.
#include "../program.cuh"

__global__ void negate(float* matrix, int side) {
#ifdef FIXED
  const int row = blockIdx.x, col = threadIdx.x;
#else
  const int row = threadIdx.x, col = blockIdx.x;
#endif
  matrix[row * side + col] *= -1;  // expect: uncoalesced
}

int main() { negate<<<160, 160>>>(filled<float>(160 * 160), 160); }
