// Second try: the grid's sides were the wrong way round.
#include "rows.cuh"

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  by_rows<<<dim3(n / 32 + 1, m / 32 + 1), dim3(32, 32)>>>(a, b, c, m, n, k);
}
