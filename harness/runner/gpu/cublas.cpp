#include "runner/gpu/cublas.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace {

cublasHandle_t strict_handle() {
  // The default maths mode is strict FP32, unless the environment asks for a shortcut. Setting the
  // first to 0 would also refuse TF32 to a call that asks for it.
  ::unsetenv("NVIDIA_TF32_OVERRIDE");
  ::unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  cublasHandle_t handle = nullptr;
  const cublasStatus_t status = cublasCreate(&handle);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw std::bad_alloc();
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
  // Or it may add up the parts of a long bfloat16 sum in bfloat16.
  cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  return handle;
}

}  // namespace

cublasHandle_t warpwise_cublas() {
  static cublasContext* const handle = strict_handle();
  return handle;
}
