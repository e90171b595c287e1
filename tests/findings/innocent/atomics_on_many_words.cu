// Every thread has a word of its own, so no atomic waits for another, however many there are.
__global__ void add_one(int* counts) {
  atomicAdd(&counts[blockIdx.x * blockDim.x + threadIdx.x], 1);
}

int main() {
  constexpr int kWords = 5 << 20;
  int* counts = nullptr;
  cudaMalloc(&counts, kWords * sizeof(int));
  cudaMemset(counts, 0, kWords * sizeof(int));
  add_one<<<kWords / 256, 256>>>(counts);
  int first = 0;
  cudaMemcpy(&first, counts, sizeof first, cudaMemcpyDeviceToHost);
  cudaFree(counts);
  return first == 1 ? 0 : 1;
}
