// From what size is the GPU worth the trip? Times scale_columns on one CPU core and on the GPU, by
// the clock on the wall. Prints microseconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int kCols = 500;

__global__ void scale_columns_kernel(const float* x, const float* factors, float* out, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    out[i] = x[i] * factors[i % kCols];
  }
}

__attribute__((noinline)) void scale_on_cpu(const float* x, const float* factors, float* out,
                                            int rows) {
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < kCols; ++col)
      out[row * kCols + col] = x[row * kCols + col] * factors[col];
  }
}

template <typename Work>
double microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

template <typename Work>
double median_microseconds(Work work) {
  std::vector<double> times(11);
  for (double& time : times) time = microseconds(work);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void compare(int rows) {
  const int count = rows * kCols;
  const std::size_t bytes = count * sizeof(float);
  const std::vector<float> x(count, 2.0F);
  const std::vector<float> factors(kCols, 3.0F);
  std::vector<float> out(count);
  float* gpu_x = nullptr;
  float* gpu_factors = nullptr;
  float* gpu_out = nullptr;
  cudaMalloc(&gpu_x, bytes);
  cudaMalloc(&gpu_factors, kCols * sizeof(float));
  cudaMalloc(&gpu_out, bytes);

  // ANCHOR: three_ways
  const auto on_cpu = [&] { scale_on_cpu(x.data(), factors.data(), out.data(), rows); };
  const auto kernel_only = [&] {
    const int blocks = std::min((count + 255) / 256, 1024);
    scale_columns_kernel<<<blocks, 256>>>(gpu_x, gpu_factors, gpu_out, count);
    cudaDeviceSynchronize();
  };
  const auto with_copies = [&] {
    cudaMemcpy(gpu_x, x.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(gpu_factors, factors.data(), kCols * sizeof(float), cudaMemcpyHostToDevice);
    kernel_only();
    cudaMemcpy(out.data(), gpu_out, bytes, cudaMemcpyDeviceToHost);
  };
  // ANCHOR_END: three_ways

  const double whole_trip = median_microseconds(with_copies);
  const double kernel = median_microseconds(kernel_only);
  std::printf("%12d %12.2f %12.2f %12.2f\n", count, median_microseconds(on_cpu), kernel,
              whole_trip);
  for (float* array : {gpu_x, gpu_factors, gpu_out}) cudaFree(array);
}

int main() {
  std::printf("first_call %.0f\n", microseconds([] { cudaFree(nullptr); }));
  std::printf("%12s %12s %12s %12s\n", "elements", "cpu", "kernel_only", "with_copies");
  for (int rows = 4; rows <= 400'000 && cudaPeekAtLastError() == cudaSuccess; rows *= 10)
    compare(rows);

  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
