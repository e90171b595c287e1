// An array is indexed by data, so it cannot stay in registers.
#include "../program.cuh"

__global__ void count_like_first(const int* digits, int* out, int rows, int cols) {
  const int* column = digits + thread_in_grid();
#ifdef FIXED
  int count = 0;
  for (int row = 0; row < rows; ++row) count += column[row * cols] == column[0];
  out[thread_in_grid()] = count;
#else
  int counts[10] = {};
  for (int row = 0; row < rows; ++row) ++counts[column[row * cols]];  // expect: local-memory
  out[thread_in_grid()] = counts[column[0]];
#endif
}

int main() {
  count_like_first<<<16, 64>>>(filled<int>(16 * 1024, 10), unwritten<int>(1024), 16, 1024);
}
