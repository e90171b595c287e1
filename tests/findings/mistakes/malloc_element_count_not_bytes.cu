// expect: api-error
// cudaMalloc is given a number of elements instead of bytes, so the copy into the buffer fails
// unnoticed.
#include <iostream>
#include <vector>
using namespace std;

__global__ void add_interest(long long* cents, int accounts) {
  int a = blockIdx.x * blockDim.x + threadIdx.x;
  if (a < accounts) cents[a] += cents[a] >> 5;  // <- here
}

int main() {
  const int accounts = 36000;
  vector<long long> cents(accounts), updated(accounts);
  for (int a = 0; a < accounts; a++) cents[a] = 1000 + 37LL * a;

  const size_t bytes = accounts * sizeof(long long);
  long long* onDevice = nullptr;
#ifdef FIXED
  cudaMalloc(&onDevice, bytes);
#else
  cudaMalloc(&onDevice, accounts);  // <- here
#endif
  cudaMemcpy(onDevice, cents.data(), bytes, cudaMemcpyHostToDevice);  // <- here
  add_interest<<<(accounts + 127) / 128, 128>>>(onDevice, accounts);
  cudaMemcpy(updated.data(), onDevice, bytes, cudaMemcpyDeviceToHost);  // <- here
  cudaFree(onDevice);

  for (auto& c : cents) c += c / 32;
  cout << (cents == updated ? "ok" : "mismatch") << "\n";
  return cents != updated;
}
