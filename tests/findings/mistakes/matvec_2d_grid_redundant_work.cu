// expect: redundant-work
// A vector result is computed on a 2D grid whose y index is never used, so each element is computed
// four times.
#include <cstdio>

const int OUTPUTS = 33792, INPUTS = 12;

// weights are stored input-major: weights[k * OUTPUTS + o]
__global__ void layer(const float* weights, const float* x, float* y) {
  int o = blockIdx.x * blockDim.x + threadIdx.x;  // <- here
  float z = 0.0f;
  for (int k = 0; k < INPUTS; k++) z += weights[k * OUTPUTS + o] * x[k];  // <- here
  y[o] = z;                                                               // <- here
}

int main() {
  float *weights, *x, *y;
  cudaMallocManaged(&weights, OUTPUTS * INPUTS * sizeof(float));
  cudaMallocManaged(&x, INPUTS * sizeof(float));
  cudaMallocManaged(&y, OUTPUTS * sizeof(float));
  for (int i = 0; i < OUTPUTS * INPUTS; i++) weights[i] = float(i % 29 - 14);
  for (int k = 0; k < INPUTS; k++) x[k] = 0.5f * k;
#ifdef FIXED
  dim3 block(128), grid(OUTPUTS / 128);
#else
  dim3 block(128, 2), grid(OUTPUTS / 128, 2);  // <- here
#endif
  layer<<<grid, block>>>(weights, x, y);  // <- here
  cudaDeviceSynchronize();
  int bad = 0;
  for (int o = 0; o < OUTPUTS; o++) {
    float z = 0.0f;
    for (int k = 0; k < INPUTS; k++) z += weights[k * OUTPUTS + o] * x[k];
    if (z != y[o]) bad++;
  }
  puts(bad ? "mismatch" : "ok");
  cudaFree(weights);
  cudaFree(x);
  cudaFree(y);
  return bad != 0;
}
