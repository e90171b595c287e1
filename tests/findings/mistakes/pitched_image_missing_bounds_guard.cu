// expect: out-of-bounds
// The grid is rounded up to whole blocks but the kernel never checks that its pixel lies inside the
// image.
#include <cstdio>
#include <vector>

__global__ void negative(float* image, size_t pitch, int width, int height) {
  int px = blockIdx.x * blockDim.x + threadIdx.x;
  int py = blockIdx.y * blockDim.y + threadIdx.y;
#ifdef FIXED
  if (px >= width || py >= height) return;
#endif
  float* line = (float*)((char*)image + py * pitch);
  line[px] = 255.0f - line[px];  // <- here
}

int main() {
  const int width = 500, height = 203;
  const size_t lineBytes = width * sizeof(float);
  std::vector<float> before(width * height), after(width * height);
  for (int i = 0; i < width * height; i++) before[i] = float(i % 256);

  float* image;
  size_t pitch;
  cudaMallocPitch((void**)&image, &pitch, lineBytes, height);
  cudaMemcpy2D(image, pitch, before.data(), lineBytes, lineBytes, height, cudaMemcpyHostToDevice);
  dim3 block(32, 8);
  dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  negative<<<grid, block>>>(image, pitch, width, height);
  cudaMemcpy2D(after.data(), lineBytes, image, pitch, lineBytes, height, cudaMemcpyDeviceToHost);

  int errors = 0;
  for (int i = 0; i < width * height; i++)
    if (after[i] != 255.0f - before[i]) errors++;
  puts(errors == 0 ? "ok" : "mismatch");
  cudaFree(image);
  return errors != 0;
}
