// expect: uncoalesced
// Each thread walks its own stretch of a row, so neighbouring threads touch addresses a whole row
// apart.
#include <cstdio>

const unsigned N = 512, STEP = 8;

__global__ void blend(const float* p, const float* q, float* mix) {
  unsigned across = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned s = 0; s < STEP; s++) {
    unsigned along = blockIdx.y * STEP + s;
#ifdef FIXED
    unsigned at = along * N + across;
#else
    unsigned at = across * N + along;  // <- here
#endif
    mix[at] = 0.25f * p[at] + 0.75f * q[at];  // <- here
  }
}

int main() {
  float *p, *q, *mix;
  cudaMallocManaged(&p, N * N * sizeof(float));
  cudaMallocManaged(&q, N * N * sizeof(float));
  cudaMallocManaged(&mix, N * N * sizeof(float));
  for (unsigned i = 0; i < N * N; i++) {
    p[i] = float(i % 97);
    q[i] = float(i % 61);
  }
  blend<<<dim3(N / 128, N / STEP), 128>>>(p, q, mix);
  cudaDeviceSynchronize();
  unsigned matches = 0;
  for (unsigned i = 0; i < N * N; i++) matches += mix[i] == 0.25f * p[i] + 0.75f * q[i];
  puts(matches == N * N ? "ok" : "mismatch");
  cudaFree(p);
  cudaFree(q);
  cudaFree(mix);
  return matches != N * N;
}
