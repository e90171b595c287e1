/// @file
/// Each problem, solved by cuBLAS.
#pragma once

#include <memory>

#include "problems/problem.hpp"

struct cublasContext;

namespace warpwise::gpu {

/// A cuBLAS handle that computes in strict FP32.
class Cublas {
 public:
  Cublas();

  /// Queues the computation on the default stream.
  void solve(const Problem& problem, Arrays arrays, const Shape& shape) const;

 private:
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace warpwise::gpu
