// `cp.async` of each width, with every number of bytes to read, and with the predicate to read
// none.
#include <cstdio>
#include <initializer_list>

template <int kBytes>
__global__ void copy(const char* in, unsigned* out) {
  __shared__ uint4 tile[2][32];
  const unsigned lane = threadIdx.x;
  tile[0][lane] = tile[1][lane] = {~0U, ~0U, ~0U, ~0U};
  const auto at = [&](int i) {
    return static_cast<unsigned>(__cvta_generic_to_shared(&tile[i][lane]));
  };
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3; cp.async.commit_group;" ::"r"(at(0)),
               "l"(in + 16 * lane), "n"(kBytes), "r"(lane % (kBytes + 1))
               : "memory");
  asm volatile(
      "{ .reg .pred p; setp.eq.u32 p, %3, 0; cp.async.ca.shared.global.L2::128B [%0], [%1], %2, p; "
      "}" ::"r"(at(1)),
      "l"(in + 16 * lane), "n"(kBytes), "r"(lane % 3)
      : "memory");
  asm volatile("cp.async.wait_group 0;" ::: "memory");
  const uint4 first = tile[0][lane];
  asm volatile("cp.async.wait_all;" ::: "memory");
  const uint4 second = tile[1][lane];
  out[lane] = first.x + 3 * first.y + 5 * first.z + 7 * first.w + 11 * second.x + 13 * second.y +
              17 * second.z + 19 * second.w;
}

int main() {
  char bytes[512];
  for (int i = 0; i < 512; ++i) bytes[i] = static_cast<char>(i * 37 + 1);
  char* in = nullptr;
  unsigned* out = nullptr;
  unsigned sums[32];
  cudaMalloc(&in, sizeof bytes);
  cudaMalloc(&out, sizeof sums);
  cudaMemcpy(in, bytes, sizeof bytes, cudaMemcpyHostToDevice);
  for (const auto kernel : {copy<4>, copy<8>, copy<16>}) {
    kernel<<<1, 32>>>(in, out);
    cudaMemcpy(sums, out, sizeof sums, cudaMemcpyDeviceToHost);
    for (const unsigned sum : sums) std::printf("%x ", sum);
    std::puts("");
  }
  std::printf("done: %s\n", cudaGetErrorName(cudaGetLastError()));
}
