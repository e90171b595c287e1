#include "shims/cublas/product.hpp"

#include <cstring>

namespace warpwise::cublas {
namespace {

// The matrix that product `number` uses.
Matrix member_of(Operation& operation, const Batch& batch, std::int64_t number) {
  Matrix matrix = batch.first;
  const auto place = static_cast<std::uint64_t>(number);
  if (!batch.is_listed) {
    matrix.address += place * static_cast<std::uint64_t>(batch.stride) *
                      static_cast<std::uint64_t>(bytes_in(matrix.type));
    return matrix;
  }
  const View pointer =
      operation.read({"an array of pointers", matrix.address + place * sizeof(void*), CUDA_R_64F});
  std::memcpy(&matrix.address, pointer.at(0), sizeof matrix.address);
  return matrix;
}

Plan plan_product(Operation& operation, const Product& product) {
  HostProduct host{
      {product.d.first.rows, product.d.first.columns, product.a.first.columns, product.count},
      operation.value_of(product.alpha),
      operation.value_of(product.beta),
      product.pipe,
      product.activation};
  operation.depends_on(static_cast<int>(product.pipe));
  operation.depends_on(static_cast<int>(product.activation));
  for (std::int64_t i = 0; i < product.count; ++i) {
    const auto member = [&](const Batch& batch) { return member_of(operation, batch, i); };
    // A kernel that was only sampled may have been meant to write these pointers.
    if (product.d.is_listed && !operation.can_trust_memory() &&
        (member(product.a).address == 0 || member(product.b).address == 0 ||
         member(product.d).address == 0))
      continue;
    HostProduct::Operands& operands = host.batch.emplace_back();
    if (host.alpha != 0 && host.shape.k > 0) {
      operands.a = operation.read(member(product.a));
      operands.b = operation.read(member(product.b));
    }
    if (host.beta != 0) operands.c = operation.read(member(product.c));
    if (product.bias) operands.bias = operation.read(member(*product.bias));
    operands.d = operation.write(member(product.d));
  }
  const double arithmetic = product.has_tiles ? time_to_multiply(host.shape, product.pipe) : 0;
  const double nanoseconds = host.nanoseconds();
  return {std::max(arithmetic, operation.moving_time()), nanoseconds,
          [work = std::move(host)] { work.compute(); }};
}

}  // namespace

cudaDataType type_of_factors(cublasComputeType_t arithmetic) {
  switch (arithmetic) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return CUDA_R_64F;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
      return CUDA_R_32F;
    default:
      device::lacks("cuBLAS's integer and emulated compute types");
  }
}

Pipe pipe_for(cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t arithmetic) {
  const cudaDataType sums = type_of_factors(arithmetic);
  const bool widens = bytes_in(a) == 2 && sums == CUDA_R_32F;
  if (a != b || (a != sums && !widens) || (c != a && c != sums)) {
    throw Refusal{CUBLAS_STATUS_NOT_SUPPORTED,
                  "these types do not go together. A and B must have one type, which is the "
                  "compute type's or has 16 bits with CUBLAS_COMPUTE_32F. C must have their type "
                  "or the compute type's"};
  }
  if (sums == CUDA_R_64F) return Pipe::kFp64;
  if (arithmetic == CUBLAS_COMPUTE_32F_PEDANTIC) return Pipe::kFp32;
  if (bytes_in(a) == 2) return Pipe::kTensor16;
  return arithmetic == CUBLAS_COMPUTE_32F ? Pipe::kFp32 : Pipe::kTf32;
}

void queue(Card& card, cudaStream_t stream, const Product& product) {
  insist(product.count >= 0, "the batch count is negative");
  if (product.count == 0 || product.d.first.rows == 0 || product.d.first.columns == 0) return;
  Operation::queue(card, stream,
                   [product](Operation& operation) { return plan_product(operation, product); });
}

}  // namespace warpwise::cublas
