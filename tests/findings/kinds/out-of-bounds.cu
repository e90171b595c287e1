// The grid is rounded up, and nothing stops the spare threads.
#include "../program.cuh"

__global__ void number(int* out, int count) {
  const int i = thread_in_grid();
#ifdef FIXED
  if (i < count) out[i] = count - i;
#else
  out[i] = count - i;  // expect: out-of-bounds
#endif
}

int main() { number<<<2, 64>>>(unwritten<int>(100), 100); }
