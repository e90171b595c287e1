// The running sum lives in the output.
#include "../program.cuh"

__global__ void column_sums(const float* in, float* sums, int rows, int cols) {
  const int col = thread_in_grid();
#ifdef FIXED
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += in[row * cols + col];
  sums[col] = sum;
#else
  for (int row = 0; row < rows; ++row) {
    sums[col] += in[row * cols + col];  // expect: global-accumulate
  }
#endif
}

int main() { column_sums<<<16, 64>>>(filled<float>(20 * 1024), zeros<float>(1024), 20, 1024); }
