// Right and fast kernels whose use of memory looks suspicious.
#include "../program.cuh"

__global__ void broadcasts(const float* scales, float* x) {
  __shared__ float offset;
  if (threadIdx.x == 0) offset = scales[0];
  __syncthreads();
  x[thread_in_grid()] = x[thread_in_grid()] * scales[blockIdx.x] + offset;
}

__global__ void ragged_edges(const float* in, float* out, int rows, int cols) {
  const int col = thread_in_grid(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) out[row * cols + col] = 2 * in[row * cols + col];
}

// The rows' padding is loaded and computed with, and never stored.
__global__ void unwritten_padding(const float* in, float* out, int cols) {
  __shared__ float row[128];
  row[threadIdx.x] = in[thread_in_grid()];
  __syncthreads();
  const float value = row[threadIdx.x ^ 1] * 3;
  if (threadIdx.x < cols) out[thread_in_grid()] = value;
}

__global__ void table_in_shared(const float* table, const unsigned char* keys, float* out) {
  __shared__ float copy[256];
  copy[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += copy[keys[(blockIdx.x * 16 + k) * 256 + threadIdx.x]];
  out[thread_in_grid()] = sum;
}

__global__ void raises_a_flag(const float* x, int* found) {
  if (x[thread_in_grid()] > 50) *found = 1;
}

constexpr int kTile = 64, kDepth = 16, kEach = 4;

// c = transpose(at) * b. A block makes a tile of c, and each thread kEach x kEach of that.
__global__ void register_tiled_product(const float4* at, const float4* b, float4* c, int side,
                                       int depth) {
  __shared__ float4 a_tile[kDepth][kTile / kEach], b_tile[kDepth][kTile / kEach];
  const int x = threadIdx.x, y = threadIdx.y, pitch = side / kEach;
  float4 sums[kEach] = {};
  for (int start = 0; start < depth; start += kDepth) {
    a_tile[y][x] = at[(start + y) * pitch + blockIdx.y * blockDim.y + x];
    b_tile[y][x] = b[(start + y) * pitch + thread_in_grid()];
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      const float4 a = a_tile[k][y], terms = b_tile[k][x];
      const float factors[kEach] = {a.x, a.y, a.z, a.w};
      for (int i = 0; i < kEach; ++i) {
        sums[i].x += factors[i] * terms.x;
        sums[i].y += factors[i] * terms.y;
        sums[i].z += factors[i] * terms.z;
        sums[i].w += factors[i] * terms.w;
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < kEach; ++i)
    c[(blockIdx.y * kTile + y * kEach + i) * pitch + thread_in_grid()] = sums[i];
}

int main() {
  constexpr int kSide = 12 * kTile, kCount = 64 * kSide;
  const float* in = filled<float>(kCount);
  float* out = zeros<float>(kSide * kSide);
  broadcasts<<<64, 256>>>(in, out);
  ragged_edges<<<dim3(5, 13), dim3(32, 8)>>>(in, out, 99, 131);
  float* padded = unwritten<float>(64 * 128);
  cudaMemset2D(padded, 128 * sizeof(float), 0, 100 * sizeof(float), 64);
  unwritten_padding<<<64, 128>>>(padded, out, 100);
  table_in_shared<<<8, 256>>>(in, filled<unsigned char>(8 * 16 * 256, 256), out);
  raises_a_flag<<<64, 256>>>(in, zeros<int>(1));
  const auto* quads = reinterpret_cast<const float4*>(in);
  register_tiled_product<<<dim3(12, 12), dim3(16, 16)>>>(quads, quads,
                                                         reinterpret_cast<float4*>(out), kSide, 64);
}
