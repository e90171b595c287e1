// Kernels from other fields, written after the rules to see how well those carry over.
#include <cuda_fp16.h>

#include "probe.cuh"

__global__ void sparse_product(const int* lengths, const int* columns, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x, first = row * 50;
  float sum = 0;
  for (int j = first; j < first + lengths[row] % 47; ++j) sum += x[j] * x[columns[j]];
  y[row] = sum;
}

__global__ void lower_triangle(const float* a, const float* x, float* y, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int k = 0; k <= row; ++k) sum += a[k * n + row] * x[k];
  y[row] = sum;
}

__global__ void softmax(const float* in, float* out, int n) {
  const float* row = in + blockIdx.x * n;
  float most = 0, sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) most = fmaxf(most, row[i]);
  for (int d = 16; d > 0; d /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, d));
  for (int i = threadIdx.x; i < n; i += 32) sum += __expf(row[i] - most);
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0U, sum, d);
  for (int i = threadIdx.x; i < n; i += 32) out[blockIdx.x * n + i] = __expf(row[i] - most) / sum;
}

__global__ void blur(const unsigned char* in, unsigned char* out, int n, int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  int sum = 0;
  for (int i = max(y - radius, 0); i <= min(y + radius, n - 1); ++i) {
    for (int j = max(x - radius, 0); j <= min(x + radius, n - 1); ++j) sum += in[i * n + j];
  }
  out[y * n + x] = sum / 9;
}

__global__ void bisect(const int* table, const int* keys, int* out, int n) {
  int low = 0, high = n;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (table[middle] < keys[threadIdx.x]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  out[threadIdx.x] = low;
}

__global__ void transpose_halves(const __half* in, __half* out) {
  __shared__ __half tile[32][34];
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    tile[y][threadIdx.x] = in[y * 40 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    out[y * 40 + threadIdx.x] = tile[threadIdx.x][y];
}

__global__ void butterflies(const float2* in, float2* out, int n) {
  extern __shared__ float2 points[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) points[i] = in[i];
  for (int span = 1; span < n; span *= 2) {
    __syncthreads();
    const int i = threadIdx.x / span * 2 * span + threadIdx.x % span;
    const float2 a = points[i], b = points[i + span];
    points[i] = make_float2(a.x + b.x, a.y + b.y);
    points[i + span] = make_float2(a.x - b.x, a.y - b.y);
  }
  __syncthreads();
  out[threadIdx.x] = points[2 * threadIdx.x];
}

// From here on, ptxas has accesses to merge.

template <int Rows, int Cols, int Depth>
__global__ void gemm_outer(const float* a, const float* b, float* c, int n) {
  constexpr int kThreads = 64 * 64 / Rows / Cols;
  __shared__ float left[64][Depth], right[Depth][64];
  const int x = threadIdx.x % (64 / Cols), y = threadIdx.x / (64 / Cols);
  float sums[Rows * Cols] = {}, column[Rows], row[Cols];
  for (int k0 = 0; k0 < n; k0 += Depth) {
    for (int at = 0; at < 64 * Depth; at += kThreads) {
      const int i = at + threadIdx.x;
      left[i / Depth][i % Depth] = a[i / Depth * n + k0 + i % Depth];
      right[i / 64][i % 64] = b[(k0 + i / 64) * n + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < Depth; ++k) {
      for (int i = 0; i < Rows; ++i) column[i] = left[y * Rows + i][k];
      for (int j = 0; j < Cols; ++j) row[j] = right[k][x * Cols + j];
      for (int i = 0; i < Rows * Cols; ++i) sums[i] += column[i / Cols] * row[i % Cols];
    }
    __syncthreads();
  }
  for (int i = 0; i < Rows * Cols; ++i)
    c[(y * Rows + i / Cols) * n + x * Cols + i % Cols] = sums[i];
}

template <int Dims>
__global__ void nearest_centre(const float* points, const float* centres, int* out) {
  __shared__ float staged[12][Dims];
  for (int i = threadIdx.x; i < 12 * Dims; i += blockDim.x) staged[i / Dims][i % Dims] = centres[i];
  __syncthreads();
  float least = 1e30F;
  int best = 0;
  for (int c = 0; c < 12; ++c) {
    float distance = 0;
    for (int d = 0; d < Dims; ++d) {
      const float gap = points[threadIdx.x * Dims + d] - staged[c][d];
      distance += gap * gap;
    }
    if (distance < least) best = c;
    least = fminf(least, distance);
  }
  out[threadIdx.x] = best;
}

__global__ void attention_scores(const float* q, const float* k, float* out, int keys) {
  __shared__ float queries[32][68], staged[16][64];
  for (int i = 0; i < 64; ++i) queries[threadIdx.x][i] = q[threadIdx.x * 64 + i];
  for (int i = threadIdx.x; i < 1024; i += 32) staged[i / 64][i % 64] = k[i];
  __syncthreads();
  for (int j = 0; j < keys; ++j) {
    float score = 0;
    for (int d = 0; d < 64; ++d) score += queries[threadIdx.x][d] * staged[j][d];
    out[j * 32 + threadIdx.x] = score;
  }
}

__global__ void filter(const float* in, float* out) {
  __shared__ float taps[9], window[64 * 4 + 8];
  if (threadIdx.x < 9) taps[threadIdx.x] = in[threadIdx.x];
  for (int i = threadIdx.x; i < 264; i += 64) window[i] = in[i];
  __syncthreads();
  float sums[4] = {};
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < 9; ++k) sums[i] += taps[k] * window[threadIdx.x * 4 + i + k];
  }
  for (int i = 0; i < 4; ++i) out[threadIdx.x * 4 + i] = sums[i];
}

__global__ void shortest_paths(const int* in, int* out) {
  __shared__ int from[24][24], to[24][24];
  const int x = threadIdx.x, y = threadIdx.y;
  from[y][x] = in[y * 100 + x];
  to[y][x] = in[x * 100 + y];
  __syncthreads();
  int best = 1 << 30;
  for (int k = 0; k < 24; ++k) best = min(best, from[y][k] + to[k][x]);
  out[y * 24 + x] = best;
}

__global__ void rank_keys(const int* in, int* out, int n) {
  extern __shared__ int keys[];
  keys[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  int rank = 0;
  for (int i = 0; i < n; ++i) rank += keys[i] < keys[threadIdx.x] ? 1 : 0;
  out[threadIdx.x] = rank;
}

__global__ void scan_pieces(const double* in, double* out) {
  __shared__ double values[64 * 6];
  for (int i = 0; i < 6; ++i) values[i * 64 + threadIdx.x] = in[i * 64 + threadIdx.x];
  __syncthreads();
  for (int i = 1; i < 6; ++i) values[threadIdx.x * 6 + i] += values[threadIdx.x * 6 + i - 1];
  __syncthreads();
  for (int i = 0; i < 6; ++i) out[i * 64 + threadIdx.x] = values[i * 64 + threadIdx.x];
}

int main() {
  const Buffer in, out;
  sparse_product<<<2, 70>>>(in, in, in, out);
  lower_triangle<<<2, 64>>>(in, in, out, 101);
  softmax<<<3, 32>>>(in, out, 333);
  blur<<<dim3(2, 3), dim3(20, 12)>>>(in, out, 35, 4);
  bisect<<<1, 90>>>(in, in, out, 1000);
  transpose_halves<<<1, dim3(32, 5)>>>(in, out);
  butterflies<<<1, 64, 1024>>>(in, out, 128);

  gemm_outer<8, 8, 8><<<1, 64>>>(in, in, out, 64);
  gemm_outer<4, 4, 16><<<1, 256>>>(in, in, out, 64);
  gemm_outer<8, 1, 8><<<1, 512>>>(in, in, out, 64);
  gemm_outer<4, 8, 16><<<1, 128>>>(in, in, out, 64);
  gemm_outer<2, 4, 32><<<1, 512>>>(in, in, out, 64);
  nearest_centre<3><<<1, 96>>>(in, in, out);
  nearest_centre<10><<<1, 96>>>(in, in, out);
  attention_scores<<<1, 32>>>(in, in, out, 13);
  filter<<<1, 64>>>(in, out);
  shortest_paths<<<1, dim3(24, 24)>>>(in, out);
  rank_keys<<<1, 75, 300>>>(in, out, 75);
  scan_pieces<<<1, 64>>>(in, out);
  return finish();
}
