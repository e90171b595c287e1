#include "runner/gpu/cublas.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "runner/backend.hpp"

namespace {

template <typename Function>
Function* loaded(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_DEFAULT, name));
}

// Loading cuBLAS takes a tenth of a second, which a check without a card is spared. So the runner
// is not linked with it. Rivals find its functions once it has been loaded here.
void load_cublas() {
  const std::string library = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  if (::dlopen(library.c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr)
    throw warpwise::NoDevice(library + " cannot be loaded");
}

cublasHandle_t strict_handle() {
  // The default maths mode is strict FP32, unless the environment asks for a shortcut. Setting the
  // first to 0 would also refuse TF32 to a call that asks for it.
  ::unsetenv("NVIDIA_TF32_OVERRIDE");
  ::unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  load_cublas();
  cublasHandle_t handle = nullptr;
  const cublasStatus_t status = loaded<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw std::bad_alloc();
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(
        std::string("cuBLAS failed: ") +
        loaded<decltype(cublasGetStatusString)>("cublasGetStatusString")(status));
  }
  // Or it may add up the parts of a long bfloat16 sum in bfloat16.
  loaded<decltype(cublasSetMathMode)>("cublasSetMathMode")(
      handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  return handle;
}

}  // namespace

cublasHandle_t warpwise_cublas() {
  static cublasContext* const handle = strict_handle();
  return handle;
}
