// Everyday kernels in which ptxas merges no accesses.
#include "probe.cuh"

template <class T>
__global__ void narrow(const T* in, T* out, int stride) {
  __shared__ T staged[4096];
  staged[threadIdx.x * stride] = in[threadIdx.x * stride + 3];
  __syncthreads();
  out[threadIdx.x + 1] = staged[(blockDim.x - 1 - threadIdx.x) * stride];
}

__global__ void nested_returns(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = in[i];
  if (value % 2 == 0) {
    if (in[i + 1000] < 60) return;
    value += in[2 * i];
  } else if (value > 200) {
    out[i + 5000] = value;
    if (in[i + 2000] < 128) return;
  }
  out[i] = value + in[i + 3000];
}

__global__ void ragged_rows(const int* in, int* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int j = 0; j < in[row] % 23; ++j) sum += in[row * 24 + j];
  out[row] = sum;
}

__global__ void search(const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int j = 0;
  for (; j < 40; ++j) {
    const int value = in[j * 256 + i];
    if (value < 20) break;
    if (value % 3 == 0) continue;
    out[j * 256 + i] = value;
  }
  out[20000 + i] = j;
}

__global__ void return_from_loop(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int j = 0; j < n; ++j) {
    if (in[j * 256 + i] < 30) {
      out[i] = j;
      return;
    }
  }
  out[i + 1000] = -1;
}

__global__ void grid_stride(const float* __restrict__ x, float* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = 2 * x[i] + y[i];
}

template <class T, int Style>
__global__ void reduce(const T* in, T* out) {
  __shared__ T partial[256];
  const unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    const unsigned half = blockDim.x / 2 / s;
    if (Style == 0 && t % (2 * s) == 0) partial[t] += partial[t + s];
    if (Style == 1 && 2 * s * t < blockDim.x) partial[2 * s * t] += partial[2 * s * t + s];
    if (Style == 2 && t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

__global__ void reduce_shuffles(const float* in, float* out) {
  __shared__ float of_warp[32];
  float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

__global__ void scan(const int* in, int* out) {
  extern __shared__ int sums[];
  const unsigned t = threadIdx.x;
  sums[t] = in[t];
  for (unsigned d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    const int before = t >= d ? sums[t - d] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[t] = sums[t];
}

__global__ void stencil_1d(const float* in, float* out) {
  __shared__ float tile[128 + 6];
  const int i = blockIdx.x * 128 + threadIdx.x + 3, t = threadIdx.x + 3;
  tile[t] = in[i];
  if (threadIdx.x < 3) {
    tile[t - 3] = in[i - 3];
    tile[t + 128] = in[i + 128];
  }
  __syncthreads();
  float sum = 0;
  for (int d = -3; d <= 3; ++d) sum += tile[t + d];
  out[i] = sum;
}

__global__ void stencil_2d(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  const int i = y * n + x;
  out[i] = (x > 0 ? in[i - 1] : 0) + (x + 1 < n ? in[i + 1] : 0) + (y > 0 ? in[i - n] : 0) +
           (y + 1 < n ? in[i + n] : 0);
}

__global__ void histogram(const unsigned char* in, unsigned* out, int n) {
  __shared__ unsigned bins[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&bins[in[4 * i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += blockDim.x) atomicAdd(&out[i], bins[i]);
}

__device__ __noinline__ float fetch(const float* from, int i) { return from[i]; }

__global__ void generic_pointers(const float* in, float* out, unsigned shared_lanes) {
  __shared__ float staged[128];
  for (int i = threadIdx.x; i < 128; i += blockDim.x) staged[i] = in[i];
  __syncthreads();
  out[threadIdx.x] = fetch((shared_lanes >> threadIdx.x % 32 & 1) ? staged : in, threadIdx.x * 2);
}

struct Particle {
  float x, y, z, mass, charge;
};

__global__ void structs(const Particle* in, Particle* out) {
  __shared__ Particle staged[64];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  Particle particle = staged[63 - threadIdx.x];
  particle.x += particle.mass;
  out[threadIdx.x] = particle;
}

__global__ void one_field(const float4* in, float* out) {
  const float4 value = in[threadIdx.x];
  out[threadIdx.x] = value.x + value.w;
}

__global__ void gather(const int* index, const double* in, double* out) {
  const int i = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[threadIdx.x * 100 + threadIdx.y * 10 + threadIdx.z] = __ldg(&in[__ldg(&index[i])]);
}

__global__ void both_branches(const int* in, int* out) {
  const int i = threadIdx.x;
  if (in[i] % 2 == 0) {
    out[i] = in[i + 512] * 3;
  } else {
    out[i + 256] = in[2 * i] / 7;
  }
}

__global__ void cases(const int* in, int* out) {
  const int i = threadIdx.x;
  int value = 0;
  switch (in[i] % 5) {
    case 0:
      value = in[i + 100];
      break;
    case 1:
      out[i + 300] = 1;
      [[fallthrough]];
    case 2:
      value = in[i * 3] * 5;
      break;
    case 3:
      return;
    default:
      break;
  }
  out[i] = value;
}

__global__ void bitonic(const int* in, int* out) {
  __shared__ int keys[128];
  const unsigned t = threadIdx.x;
  keys[t] = in[t];
  __syncthreads();
  for (unsigned k = 2; k <= blockDim.x; k *= 2) {
    for (unsigned j = k / 2; j > 0; j /= 2) {
      const unsigned other = t ^ j;
      if (other > t && (keys[t] > keys[other]) == ((t & k) == 0)) {
        const int key = keys[t];
        keys[t] = keys[other];
        keys[other] = key;
      }
      __syncthreads();
    }
  }
  out[t] = keys[t];
}

__global__ void pixels(const uchar3* in, unsigned char* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = (in[y * n + x].x + in[y * n + x].y + in[y * n + x].z) / 3;
}

int main() {
  const Buffer in, out;
  for (int stride : {1, 3, 32, 64}) narrow<char><<<1, 50>>>(in, out, stride);
  for (int stride : {1, 2, 64}) narrow<short><<<1, 50>>>(in, out, stride);
  for (int stride : {1, 2}) narrow<double><<<1, 41>>>(in, out, stride);
  nested_returns<<<3, 100>>>(in, out, 277);
  ragged_rows<<<2, 80>>>(in, out);
  search<<<2, 96>>>(in, out);
  return_from_loop<<<2, 96>>>(in, out, 21);
  for (int n : {1000, 2345}) grid_stride<<<3, 96>>>(in, out, n);
  reduce<float, 0><<<2, 256>>>(in, out);
  reduce<float, 1><<<2, 256>>>(in, out);
  reduce<float, 2><<<2, 256>>>(in, out);
  reduce<double, 0><<<2, 256>>>(in, out);
  reduce<double, 1><<<2, 256>>>(in, out);
  reduce<double, 2><<<2, 256>>>(in, out);
  reduce_shuffles<<<2, 256>>>(in, out);
  scan<<<1, 200, 800>>>(in, out);
  stencil_1d<<<3, 128>>>(in, out);
  for (dim3 block : {dim3(7, 9), dim3(16, 16), dim3(33, 3)})
    stencil_2d<<<dim3(3, 3), block>>>(in, out, 45);
  histogram<<<2, 96>>>(in, out, 1000);
  for (unsigned lanes : {0U, ~0U, 0xFFFFU, 0x55555555U})
    generic_pointers<<<1, 64>>>(in, out, lanes);
  structs<<<1, 64>>>(in, out);
  one_field<<<1, 64>>>(in, out);
  gather<<<1, dim3(5, 3, 7)>>>(in, in, out);
  both_branches<<<1, 100>>>(in, out);
  cases<<<1, 100>>>(in, out);
  bitonic<<<1, 128>>>(in, out);
  pixels<<<dim3(3, 3), dim3(12, 12)>>>(in, out, 35);
  return finish();
}
