// expect: divergence
// Odd and even threads run different long loops, so each warp runs both with half its lanes off.
#include <cstdio>

__host__ __device__ unsigned stir(unsigned v, int rounds) {
  for (int r = 0; r < rounds; r++) v = (v * 2654435761u) ^ (v >> 13);  // <- here
  return v;
}
__host__ __device__ unsigned shake(unsigned v, int rounds) {
  for (int r = 0; r < rounds; r++) v = (v ^ (v << 7)) + (v >> 3) + 11u;  // <- here
  return v;
}

__global__ void scramble(unsigned* words, int n, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#ifdef FIXED
  uint2 both = reinterpret_cast<uint2*>(words)[i];
  reinterpret_cast<uint2*>(words)[i] = make_uint2(stir(both.x, rounds), shake(both.y, rounds));
#else
  unsigned v = words[i];
  if (i % 2 == 0)         // <- here
    v = stir(v, rounds);  // <- here
  else
    v = shake(v, rounds);  // <- here
  words[i] = v;
#endif
}

int main() {
  const int n = 2 * 264 * 128, rounds = 28;
  unsigned* words;
  cudaMallocManaged(&words, n * sizeof(unsigned));
  for (int i = 0; i < n; i++) words[i] = i + 1;
#ifdef FIXED
  const int jobs = n / 2;
#else
  const int jobs = n;
#endif
  scramble<<<jobs / 128, 128>>>(words, jobs, rounds);
  cudaDeviceSynchronize();
  int bad = 0;
  for (int i = 0; i < n; i++)
    bad += words[i] != (i % 2 ? shake(i + 1, rounds) : stir(i + 1, rounds));
  puts(bad ? "mismatch" : "ok");
  cudaFree(words);
  return bad != 0;
}
