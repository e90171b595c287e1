// Everyday kernels in which ptxas merges neighbouring accesses to shared memory.
#include "probe.cuh"

template <class T, int Tile, int Pad, bool Transposed>
__global__ void gemm_tiled(const T* a, const T* b, T* c, int n) {
  __shared__ T left[Tile][Tile + Pad], right[Tile][Tile + Pad];
  const int x = threadIdx.x, y = threadIdx.y;
  const int col = blockIdx.x * Tile + x, row = blockIdx.y * Tile + y;
  T sum = 0;
  for (int k0 = 0; k0 < n; k0 += Tile) {
    left[y][x] = row < n && k0 + x < n ? a[row * n + k0 + x] : 0;
    (Transposed ? right[x][y] : right[y][x]) = col < n && k0 + y < n ? b[(k0 + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < Tile; ++k) sum += left[y][k] * (Transposed ? right[x][k] : right[k][x]);
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

// A block makes 32 x 32 results, and a thread Rows x Cols of them.
template <int Rows, int Cols, int Pad, bool Transposed>
__global__ void gemm_registers(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32 * (8 + Pad)], right[8 * 32];
  const auto at = [](int row, int k) {
    return Transposed ? k * (32 + Pad) + row : row * (8 + Pad) + k;
  };
  const int x = threadIdx.x % (32 / Cols), y = threadIdx.x / (32 / Cols);
  float sums[Rows][Cols] = {};
  for (int k0 = 0; k0 < n; k0 += 8) {
    for (int i = threadIdx.x; i < 256; i += 1024 / Rows / Cols) {
      left[at(i / 8, i % 8)] = a[(blockIdx.y * 32 + i / 8) * n + k0 + i % 8];
      right[i] = b[(k0 + i / 32) * n + blockIdx.x * 32 + i % 32];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < Rows; ++i) {
        for (int j = 0; j < Cols; ++j)
          sums[i][j] += left[at(y * Rows + i, k)] * right[k * 32 + x * Cols + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < Cols; ++j)
      c[(blockIdx.y * 32 + y * Rows + i) * n + blockIdx.x * 32 + x * Cols + j] = sums[i][j];
  }
}

__global__ void gemm_double_buffered(const float* a, const float* b, float* c, int n) {
  __shared__ float left[2][16][16], right[2][16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  left[0][y][x] = a[y * n + x];
  right[0][y][x] = b[y * n + x];
  float sum = 0;
  for (int k0 = 16, now = 0; k0 <= n; k0 += 16, now ^= 1) {
    __syncthreads();
    if (k0 < n) {
      left[now ^ 1][y][x] = a[y * n + k0 + x];
      right[now ^ 1][y][x] = b[(k0 + y) * n + x];
    }
    for (int k = 0; k < 16; ++k) sum += left[now][y][k] * right[now][k][x];
  }
  c[y * n + x] = sum;
}

template <int Tile>  // 0 takes the block's width
__global__ void gemm_dynamic(const float* a, const float* b, float* c, int n) {
  extern __shared__ float tiles[];
  const int tile = Tile != 0 ? Tile : blockDim.x, x = threadIdx.x, y = threadIdx.y;
  float* right = tiles + tile * tile;
  float sum = 0;
  for (int k0 = 0; k0 < n; k0 += tile) {
    tiles[y * tile + x] = a[y * n + k0 + x];
    right[y * tile + x] = b[(k0 + y) * n + x];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += tiles[y * tile + k] * right[k * tile + x];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

__global__ void odd_arrays(const float* in, float* out) {
  __shared__ float first[5], second[7], third[10], fourth[33];
  const int t = threadIdx.x;
  if (t < 5) first[t] = in[t];
  if (t < 7) second[t] = in[t + 5];
  if (t < 10) third[t] = in[t + 12];
  if (t < 33) fourth[t] = in[t + 22];
  __syncthreads();
  float sum = in[t];
  for (float value : first) sum = sum * sum + value;
  for (float value : second) sum = sum * sum + value;
  for (float value : third) sum = sum * sum + value;
  for (float value : fourth) sum = sum * sum + value;
  out[t] = sum;
}

template <class T, int Run>
__global__ void runs(const T* in, T* out) {
  __shared__ T staged[64 * Run];
  T values[Run];
  for (int i = 0; i < Run; ++i) values[i] = in[i * 64 + threadIdx.x];
  for (int i = 0; i < Run; ++i) staged[threadIdx.x * Run + i] = values[i];
  __syncthreads();
  for (int i = 0; i < Run; ++i) out[i * 64 + threadIdx.x] = staged[(63 - threadIdx.x) * Run + i];
}

__global__ void copy_runs(const float* in, float* out) {
  __shared__ float first[256], second[256];
  for (int i = 0; i < 4; ++i) {
    first[threadIdx.x * 4 + i] = in[threadIdx.x * 4 + i];
    second[threadIdx.x * 4 + i] = in[i * 64 + threadIdx.x];
  }
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}

template <int Width>
__global__ void convolve(const float* in, float* out) {
  constexpr int kSide = 16 + Width - 1;
  __shared__ float tile[kSide][kSide], weights[Width][Width];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int i = y * 16 + x; i < kSide * kSide; i += 256) tile[i / kSide][i % kSide] = in[i];
  if (x < Width && y < Width) weights[y][x] = in[y * Width + x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < Width; ++i) {
    for (int j = 0; j < Width; ++j) sum += weights[i][j] * tile[y + i][x + j];
  }
  out[y * 16 + x] = sum;
}

template <class Body>
__global__ void n_body(const Body* in, float* out, int n) {
  __shared__ Body bodies[64];
  const Body me = in[threadIdx.x];
  float pull = 0;
  for (int first = 0; first < n; first += blockDim.x) {
    bodies[threadIdx.x] = in[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; ++j) {
      const float dx = bodies[j].x - me.x, dy = bodies[j].y - me.y, dz = bodies[j].z - me.z;
      pull += dx * rsqrtf(dx * dx + dy * dy + dz * dz + 1);
    }
    __syncthreads();
  }
  out[threadIdx.x] = pull;
}

template <int Length>  // 0 takes n
__global__ void matrix_vector(const float* a, const float* x, float* y, int n) {
  __shared__ float staged[256];
  const int length = Length != 0 ? Length : n;
  for (int i = threadIdx.x; i < length; i += blockDim.x) staged[i] = x[i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < length; ++k) sum += a[k * 64 + threadIdx.x] * staged[k];
  y[threadIdx.x] = sum;
}

__global__ void reduce_unrolled(const float* in, float* out) {
  __shared__ float partial[128];
  partial[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int s = 1; s < 128; s *= 2) {
    const int i = 2 * s * threadIdx.x;
    if (i < 128) partial[i] += partial[i + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) *out = partial[0];
}

template <int Unroll>
__global__ void row_sums(const float* in, float* out) {
  __shared__ float rows[32][36];
  for (int i = 0; i < 32; ++i) rows[i][threadIdx.x] = in[i * 32 + threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll Unroll
  for (int k = 0; k < 32; ++k) sum += rows[threadIdx.x][k];
  out[threadIdx.x] = sum;
}

int main() {
  const Buffer in, out;
  const dim3 square(16, 16);
  gemm_tiled<float, 16, 0, false><<<dim3(3, 3), square>>>(in, in, out, 37);
  gemm_tiled<float, 16, 1, false><<<1, square>>>(in, in, out, 64);
  gemm_tiled<float, 16, 2, false><<<1, square>>>(in, in, out, 64);
  gemm_tiled<float, 16, 0, true><<<1, square>>>(in, in, out, 64);
  gemm_tiled<float, 16, 4, true><<<1, square>>>(in, in, out, 64);
  gemm_tiled<float, 10, 0, false><<<1, dim3(10, 10)>>>(in, in, out, 64);
  gemm_tiled<float, 8, 0, false><<<1, dim3(8, 8)>>>(in, in, out, 64);
  gemm_tiled<double, 16, 0, false><<<1, square>>>(in, in, out, 64);
  gemm_tiled<double, 16, 1, true><<<1, square>>>(in, in, out, 64);
  gemm_registers<8, 1, 0, false><<<1, 128>>>(in, in, out, 64);
  gemm_registers<4, 4, 0, false><<<1, 64>>>(in, in, out, 64);
  gemm_registers<4, 4, 1, false><<<1, 64>>>(in, in, out, 64);
  gemm_registers<4, 4, 0, true><<<1, 64>>>(in, in, out, 64);
  gemm_registers<4, 8, 1, true><<<1, 32>>>(in, in, out, 64);
  gemm_registers<2, 2, 2, true><<<1, 256>>>(in, in, out, 64);
  gemm_double_buffered<<<1, square>>>(in, in, out, 80);
  gemm_dynamic<16><<<1, square, 2048>>>(in, in, out, 64);
  gemm_dynamic<0><<<1, square, 2048>>>(in, in, out, 64);
  odd_arrays<<<1, 64>>>(in, out);
  runs<float, 2><<<1, 64>>>(in, out);
  runs<float, 3><<<1, 64>>>(in, out);
  runs<float, 6><<<1, 64>>>(in, out);
  runs<float, 8><<<1, 64>>>(in, out);
  runs<double, 4><<<1, 64>>>(in, out);
  runs<short, 2><<<1, 64>>>(in, out);
  runs<short, 8><<<1, 64>>>(in, out);
  runs<char, 4><<<1, 64>>>(in, out);
  runs<char, 16><<<1, 64>>>(in, out);
  runs<float2, 2><<<1, 64>>>(in, out);
  copy_runs<<<1, 64>>>(in, out);
  convolve<3><<<1, square>>>(in, out);
  convolve<5><<<1, square>>>(in, out);
  n_body<float3><<<1, 64>>>(in, out, 128);
  n_body<float4><<<1, 64>>>(in, out, 128);
  matrix_vector<0><<<1, 64>>>(in, in, out, 103);
  matrix_vector<256><<<1, 64>>>(in, in, out, 0);
  reduce_unrolled<<<1, 128>>>(in, out);
  row_sums<1><<<1, 32>>>(in, out);
  row_sums<2><<<1, 32>>>(in, out);
  row_sums<8><<<1, 32>>>(in, out);
  return finish();
}
