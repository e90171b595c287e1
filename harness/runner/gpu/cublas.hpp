/// @file
/// The one cuBLAS handle. The runner exports it to a problem's `rival.cu`.
#pragma once

#include <cublas_v2.h>

/// The handle, which sums in strict FP32. The first call loads cuBLAS and makes it, or throws
/// NoDevice.
extern "C" cublasHandle_t warpwise_cublas();
