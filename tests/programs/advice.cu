// Ordinary code that invites a false warning, and slow code that invites the wrong advice.
#include <mma.h>

#include <ctime>

template <typename Value>
Value* zeros(std::size_t count) {
  Value* array = nullptr;
  cudaMalloc(&array, count * sizeof(Value));
  cudaMemset(array, 0, count * sizeof(Value));
  return array;
}

__global__ void triple(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 3; }

// It has few blocks, but is over so soon that more would not help.
__global__ void pick(const float* rows, const int* places, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = __logf(1 + rows[i * 512 + places[i]]);
}

__global__ void wait_cycles(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__global__ void time_a_barrier(long long* cycles) {
  const long long start = clock64();
  for (int i = 0; i < 10; ++i) __syncthreads();
  if (threadIdx.x == 0) *cycles = clock64() - start;
}

constexpr int kSide = 256;

__global__ void product(const half* a, const half* b, float* c) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0);
  const unsigned row = 16 * blockIdx.x;
  const unsigned col = 16 * blockIdx.y;
  for (unsigned k = 0; k < kSide; k += 16) {
    wmma::load_matrix_sync(left, &a[row * kSide + k], kSide);
    wmma::load_matrix_sync(right, &b[col * kSide + k], kSide);
    wmma::mma_sync(sums, left, right, sums);
  }
  wmma::store_matrix_sync(&c[row * kSide + col], sums, kSide, wmma::mem_row_major);
}

// Nothing waits for the memset between the two measurements.
void measure_twice(float* x) {
  for (int round = 0; round < 2; ++round) {
    if (round > 0) cudaMemset(zeros<char>(1 << 26), 0, 1 << 26);
    std::clock();
    triple<<<256, 32>>>(x);
    cudaDeviceSynchronize();
    std::clock();
  }
}

long long cycles_of_a_barrier(int threads) {
  auto* on_card = zeros<long long>(1);
  time_a_barrier<<<1, threads>>>(on_card);
  long long cycles = 0;
  cudaMemcpy(&cycles, on_card, sizeof cycles, cudaMemcpyDeviceToHost);
  return cycles;
}

int main() {
  cudaSetDevice(1);
  auto* x = zeros<float>(1 << 16);
  measure_twice(x);
  for (const int threads : {8, 128}) triple<<<8192 / threads, threads>>>(x);
  pick<<<8, 1024>>>(zeros<float>(1 << 22), zeros<int>(8192), x);
  const half* factors = zeros<half>(1 << 16);
  product<<<dim3(kSide / 16, kSide / 16), 32>>>(factors, factors, x);
  for (int i = 0; i < 4; ++i) {
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    wait_cycles<<<1, 1, 0, stream>>>(100'000'000);
  }
  // Warps run side by side, so more of them do not make the clock run faster.
  return cycles_of_a_barrier(256) == cycles_of_a_barrier(32) ? 0 : 1;
}
