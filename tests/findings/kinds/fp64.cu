// Constants with no F are doubles, and take the arithmetic with them.
#include "../program.cuh"

__global__ void to_fahrenheit(float* degrees) {
  const int i = thread_in_grid();
#ifdef FIXED
  degrees[i] = degrees[i] * 1.8F + 32;
#else
  degrees[i] = degrees[i] * 1.8 + 32;  // expect: fp64
#endif
}

int main() { to_fahrenheit<<<64, 128>>>(filled<float>(8192)); }
