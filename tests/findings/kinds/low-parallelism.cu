// One block walks the whole array.
#include "../program.cuh"

__global__ void add_one(float* x, int count) {
  for (int i = thread_in_grid(); i < count; i += gridDim.x * blockDim.x) x[i] += 1;
}

int main() {
  float* x = filled<float>(65536);
#ifdef FIXED
  add_one<<<256, 256>>>(x, 65536);
#else
  add_one<<<1, 256>>>(x, 65536);  // expect: low-parallelism
#endif
}
