// The simulator's benchmark: a product with 16 x 16 tiles. Prints the seconds that the launch
// takes.
//   tiled_product SIDE      the inputs are generated and the answer is checked
//   tiled_product SIDE big  the inputs are only set, for sizes that have to be sampled
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "real_seconds.cuh"

constexpr int kTile = 16;

__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int col = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0F;
    b_tile[y][x] = start + y < n && col < n ? b[(start + y) * n + col] : 0.0F;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

// Small whole numbers, so that every sum is exact.
float element(int i) { return static_cast<float>(i % 7 - 3); }

bool is_right(const float* c, int n) {
  std::vector<float> answer(n * n);
  cudaMemcpy(answer.data(), c, answer.size() * sizeof(float), cudaMemcpyDeviceToHost);
  for (int cell = 0; cell < n * n; cell += 97) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += element(cell / n * n + i) * element(i * n + cell % n);
    if (answer[cell] != sum) return false;
  }
  return true;
}

// In KiB. It covers the simulator too, which runs in this process.
long peak_memory() {
  std::FILE* status = std::fopen("/proc/self/status", "r");
  long peak = 0;
  for (char line[256]; status != nullptr && std::fgets(line, sizeof line, status) != nullptr;) {
    if (std::strncmp(line, "VmHWM:", 6) == 0) peak = std::strtol(line + 6, nullptr, 10);
  }
  if (status != nullptr) std::fclose(status);
  return peak;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 256;
  const bool is_big = argc > 2;
  const std::size_t bytes = sizeof(float) * n * n;
  float* arrays[3] = {};
  for (float*& array : arrays) cudaMalloc(&array, bytes);
  std::vector<float> input(is_big ? 0 : n * n);
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = element(static_cast<int>(i));
  for (float* array : {arrays[0], arrays[1]}) {
    if (is_big) cudaMemset(array, 0x3C, bytes);
    if (!is_big) cudaMemcpy(array, input.data(), bytes, cudaMemcpyHostToDevice);
  }

  const double start = real_seconds();
  const int tiles = (n + kTile - 1) / kTile;
  product<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(arrays[0], arrays[1], arrays[2], n);
  const bool ran = cudaDeviceSynchronize() == cudaSuccess;
  const double taken = real_seconds() - start;
  std::printf("%.4f s %ld KiB\n", taken, peak_memory());
  return ran && (is_big || is_right(arrays[2], n)) ? 0 : 1;
}
