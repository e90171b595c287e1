// A tile is read down its columns, which fall into few banks.
#include "../program.cuh"

__global__ void transpose_tiles(float* tiles) {
#ifdef FIXED
  __shared__ float tile[16][17];
#else
  __shared__ float tile[16][16];
#endif
  const int x = threadIdx.x, y = threadIdx.y;
  float* mine = tiles + blockIdx.x * 256 + y * 16 + x;
  tile[y][x] = *mine;
  __syncthreads();
  *mine = tile[x][y];  // expect: bank-conflict
}

int main() { transpose_tiles<<<32, dim3(16, 16)>>>(filled<float>(32 * 256)); }
