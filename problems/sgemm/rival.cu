#include "rival.cuh"

// cuBLAS is column-major, so it sees each matrix transposed, and is asked for b * a.
void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const float one = 1;
  const float zero = 0;
  require(cublasSgemm(warpwise_cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero,
                      c, n));
}

void reference_on_gpu(In<float> a, In<float> b, Out<float> c, int m, int n, int k) {
  sgemm(a.data, b.data, c.data, m, n, k);
  // A bound needs few digits, so the tensor cores may work it out.
  const float one = 1;
  const float zero = 0;
  require(cublasGemmEx(warpwise_cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, make_absolute(b),
                       CUDA_R_32F, n, make_absolute(a), CUDA_R_32F, k, &zero, c.bounds, CUDA_R_32F,
                       n, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT));
  scale_bounds(c, kTolerance * (1 - 0x1p-10));  // less the most that TF32 may have added
}
