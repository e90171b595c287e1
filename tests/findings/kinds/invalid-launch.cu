// Integer division rounds the grid down to no blocks.
#include "../program.cuh"

__global__ void clear(int* out, int count) {
  if (thread_in_grid() < count) out[thread_in_grid()] = 0;
}

int main() {
  const int count = 100;
  int* out = unwritten<int>(count);
#ifdef FIXED
  clear<<<(count + 255) / 256, 256>>>(out, count);
#else
  clear<<<count / 256, 256>>>(out, count);  // expect: invalid-launch
#endif
}
