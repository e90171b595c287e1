// expect: invalid-pointer
// The input comes from malloc and is handed straight to the kernel, which cannot reach ordinary
// host memory.
#include <stdio.h>
#include <stdlib.h>

__global__ void square_all(const float* in, float* out, int n) {
  int k = blockDim.x * blockIdx.x + threadIdx.x;
  if (k < n) out[k] = in[k] * in[k];  // <- here
}

int main(void) {
  int n = 40000, failed = 0;
  size_t size = n * sizeof(float);
  float* h_in = (float*)malloc(size);
  float* h_out = (float*)calloc(n, sizeof(float));
  float *d_in, *d_out;
  for (int k = 0; k < n; k++) h_in[k] = (float)(k % 50);
  cudaMalloc((void**)&d_in, size);
  cudaMalloc((void**)&d_out, size);
  cudaMemcpy(d_in, h_in, size, cudaMemcpyHostToDevice);
#ifdef FIXED
  square_all<<<(n + 127) / 128, 128>>>(d_in, d_out, n);
#else
  square_all<<<(n + 127) / 128, 128>>>(h_in, d_out, n);  // <- here
#endif
  cudaMemcpy(h_out, d_out, size, cudaMemcpyDeviceToHost);
  for (int k = 0; k < n; k++)
    if (h_out[k] != h_in[k] * h_in[k]) failed = 1;
  printf("%s\n", failed ? "mismatch" : "ok");
  cudaFree(d_in);
  cudaFree(d_out);
  free(h_in);
  free(h_out);
  return failed;
}
