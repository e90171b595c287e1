#include "shims/cublas/matrix.hpp"

#include <fmt/format.h>

#include <cstring>

#include "sim/formats.hpp"

namespace warpwise::cublas {
namespace {

constexpr sim::Format kHalf{5, 10};
constexpr sim::Format kBfloat{8, 7};

// It is never freed, since a program's own destructors may still call cuBLAS.
const float* all_values_of(sim::Format format) {
  auto* values = new float[1 << 16];
  for (unsigned bits = 0; bits < 1 << 16; ++bits)
    values[bits] = static_cast<float>(format.widen(bits));
  return values;
}

}  // namespace

std::int64_t bytes_in(cudaDataType type) {
  if (type == CUDA_R_16F || type == CUDA_R_16BF) return 2;
  if (type == CUDA_R_32F || type == CUDA_R_32I) return 4;
  if (type == CUDA_R_64F) return 8;
  device::lacks("cuBLAS for elements other than half, bfloat16, `float` and `double`");
}

Matrix Matrix::after(cublasOperation_t operation) const {
  insist(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C,
         "an operation must be CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
  return operation == CUBLAS_OP_N ? *this : transposed();
}

double Matrix::bytes() const {
  return static_cast<double>(rows) * static_cast<double>(columns) *
         static_cast<double>(bytes_in(type));
}

Matrix Stored::used_as(const char* name, std::int64_t rows, std::int64_t columns) const {
  insist(rows >= 0 && columns >= 0, "a size is negative");
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  const Matrix stored{name,   reinterpret_cast<std::uintptr_t>(pointer), type, rows, columns, 1,
                      leading};
  const Matrix used = stored.after(operation);
  if (leading >= std::max<std::int64_t>(rows, 1)) return used;
  throw Refusal{CUBLAS_STATUS_INVALID_VALUE,
                fmt::format("the leading dimension of {0} is {1}, and must be at least {2}. cuBLAS "
                            "stores a matrix column by column, and by these sizes {0} has {3} rows "
                            "and {4} columns",
                            name, leading, std::max<std::int64_t>(rows, 1), rows, columns)};
}

Matrix vector_at(const char* name, const void* pointer, cudaDataType type, std::int64_t count,
                 std::int64_t step) {
  Matrix vector{name, reinterpret_cast<std::uintptr_t>(pointer), type, count, 1, step};
  if (step < 0 && count > 0) {
    vector.address +=
        static_cast<std::uint64_t>((1 - count) * step) * static_cast<std::uint64_t>(bytes_in(type));
  }
  return vector;
}

View::View(const Matrix& matrix, std::byte* first)
    : first_(first),
      type_(matrix.type),
      row_bytes_(matrix.row_step * bytes_in(type_)),
      column_bytes_(matrix.column_step * bytes_in(type_)) {
  if (bytes_in(type_) != 2) return;
  static const float* const halves = all_values_of(kHalf);
  static const float* const bfloats = all_values_of(kBfloat);
  widened_ = type_ == CUDA_R_16F ? halves : bfloats;
}

View View::transposed() const {
  View other = *this;
  std::swap(other.row_bytes_, other.column_bytes_);
  return other;
}

void View::set(std::int64_t row, std::int64_t column, double value) const {
  const auto store = [&](auto element) { std::memcpy(at(row, column), &element, sizeof element); };
  if (type_ == CUDA_R_32F) return store(static_cast<float>(value));
  if (type_ == CUDA_R_64F) return store(value);
  if (type_ == CUDA_R_32I) return store(static_cast<std::int32_t>(value));
  const sim::Format format = type_ == CUDA_R_16F ? kHalf : kBfloat;
  store(static_cast<std::uint16_t>(format.narrow(value, sim::Rounding::kNearest)));
}

}  // namespace warpwise::cublas
