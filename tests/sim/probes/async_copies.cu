// `cp.async` of each width, with strides on either side.
#include <cuda_pipeline_primitives.h>

#include "probe.cuh"

template <class T>
__global__ void copy(const T* in, int* out, int global_stride, int shared_stride) {
  __shared__ T tile[32 * 32];
  T* mine = &tile[threadIdx.x * shared_stride];
  __pipeline_memcpy_async(mine, &in[threadIdx.x * global_stride], sizeof(T));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = *reinterpret_cast<int*>(mine);
}

template <class T>
void each_stride(const Buffer& in, const Buffer& out) {
  copy<T><<<1, 32>>>(in, out, 1, 1);
  copy<T><<<1, 32>>>(in, out, 2, 1);
  copy<T><<<1, 32>>>(in, out, 64, 1);
  copy<T><<<1, 32>>>(in, out, 1, 32);
}

int main() {
  const Buffer in;
  const Buffer out;
  each_stride<int>(in, out);
  each_stride<int2>(in, out);
  each_stride<int4>(in, out);
  return finish();
}
