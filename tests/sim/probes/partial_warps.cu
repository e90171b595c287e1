// Shared accesses of each width, with some lanes missing and with lanes that share addresses.
#include "probe.cuh"

// Each lane's element, or -1 if it takes no part.
__constant__ int choices[64][32];

template <class T>
__global__ void read_chosen(const T* in, T* out, int row) {
  __shared__ T staged[256];
  for (int i = threadIdx.x; i < 256; i += 32) staged[i] = in[i];
  __syncthreads();
  const int choice = choices[row][threadIdx.x];
  if (choice >= 0) out[threadIdx.x] = staged[choice];
}

template <class T>
__global__ void write_chosen(const T* in, T* out, int row) {
  __shared__ T staged[256];
  for (int i = threadIdx.x; i < 256; i += 32) staged[i] = in[0];
  __syncthreads();
  const int choice = choices[row][threadIdx.x];
  if (choice >= 0) staged[choice] = in[1];
  __syncthreads();
  out[threadIdx.x] = staged[threadIdx.x];
}

int choose(int shape, int lane) {
  if (shape == 0) return lane;
  if (shape == 1) return 0;
  if (shape == 2) return lane / 2;
  if (shape == 3) return lane * 8;
  return static_cast<int>(next_random() % 24);
}

template <class T>
void try_rows(const T* in, T* out, int rows) {
  for (int row = 0; row < rows; ++row) read_chosen<<<1, 32>>>(in, out, row);
  for (int row = 0; row < rows; ++row) write_chosen<<<1, 32>>>(in, out, row);
}

int main() {
  const Buffer in, out;
  int table[64][32] = {};
  int rows = 0;
  for (unsigned lanes : {0x1U, 0x7U, 0xFFU, 0xFFFFU, 0xFFFFFU, 0xFFFF0000U, 0x00FF00FFU,
                         0x01010101U, 0x55555555U, 0x0F0000F0U, 0x99999999U, 0xFFFFFFFFU}) {
    for (int shape = 0; shape < 5; ++shape, ++rows) {
      for (int lane = 0; lane < 32; ++lane)
        table[rows][lane] = (lanes >> lane & 1) != 0 ? choose(shape, lane) : -1;
    }
  }
  // One half of the warp is paired with lane ^ 1. The other is not paired, or with lane ^ 2.
  for (int lane = 0; lane < 32; ++lane) {
    table[rows][lane] = lane < 16 ? lane / 2 : lane;
    table[rows + 1][lane] = lane < 16 ? lane / 2 : lane / 4 * 2 + lane % 2;
    table[rows + 2][lane] = lane / 4 * 2 + (lane / 4 % 2 == 0 ? lane % 2 : lane / 2 % 2);
    table[rows + 3][lane] = lane / 4 * 2 + (lane % 4 == 0 || lane % 4 == 3 ? 1 : 0);
  }
  cudaMemcpyToSymbol(choices, table, sizeof table);
  try_rows<float>(in, out, 10);
  try_rows<double>(in, out, 64);
  try_rows<float4>(in, out, 64);
  return finish();
}
