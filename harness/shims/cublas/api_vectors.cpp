// cuBLAS: the functions of vectors. Sums are taken in `double`, to be as exact as a card's tree.
#include <cmath>
#include <cstring>

#include "shims/cublas/operation.hpp"

using namespace warpwise::cublas;

namespace {

// One number from `count` elements of one vector, or of two.
using Reduction = double (*)(const View& x, const View& y, std::int64_t count);

template <typename Real>
Matrix vector_of(const char* name, const Real* pointer, int count, int step) {
  return vector_at(name, pointer, kTypeOf<Real>, count, step);
}

// A function of one vector takes it to be empty unless its step is positive.
template <typename Real>
Matrix lone_vector(const Real* pointer, int count, int step) {
  return vector_of("x", pointer, step > 0 ? count : 0, step);
}

Plan plan_pass(const Operation& operation, const Matrix& x, std::function<void()> compute) {
  constexpr double kNanosecondsForAnElement = 3;
  return {operation.moving_time(),
          kNanosecondsForAnElement * static_cast<double>(std::max<std::int64_t>(x.rows, 0)),
          std::move(compute)};
}

double dot_product(const View& x, const View& y, std::int64_t count) {
  double sum = 0;
  for (std::int64_t i = 0; i < count; ++i) sum += x.get(i) * y.get(i);
  return sum;
}

double sum_of_sizes(const View& x, const View& /*y*/, std::int64_t count) {
  double sum = 0;
  for (std::int64_t i = 0; i < count; ++i) sum += std::abs(x.get(i));
  return sum;
}

// BLAS counts from 1, and gives 0 for an empty vector. The first of equal elements wins.
template <typename Beats>
double place_of_best(const View& x, const View& /*y*/, std::int64_t count) {
  std::int64_t best = 0;
  for (std::int64_t i = 1; i < count; ++i) {
    if (Beats()(std::abs(x.get(i)), std::abs(x.get(best)))) best = i;
  }
  return count > 0 ? static_cast<double>(best + 1) : 0;
}

// Dividing by the largest element keeps the squares from overflowing.
double length_of(const View& x, const View& /*y*/, std::int64_t count) {
  double largest = 0;
  for (std::int64_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(x.get(i)));
  const double unit = std::isnormal(largest) ? std::ldexp(1, std::ilogb(largest)) : 1;
  double sum = 0;
  for (std::int64_t i = 0; i < count; ++i) sum += (x.get(i) / unit) * (x.get(i) / unit);
  return unit * std::sqrt(sum);
}

template <typename Result>
cublasStatus_t reduce(const char* name, cublasHandle_t handle, Reduction reduction, Result* result,
                      const Matrix& x, const Matrix& y = {.rows = 0}) {
  return call(name, handle, [&](Card& card, cublasContext& context) {
    // A result for the host is made on the card too, and the host waits for a copy of it.
    const bool is_for_host = context.pointer_mode == CUBLAS_POINTER_MODE_HOST;
    Matrix target =
        vector_at("the result", result, std::is_integral_v<Result> ? CUDA_R_32I : kTypeOf<Result>);
    if (is_for_host) {
      insist_on_host(card, "the result", result);
      if (card.stream(context.stream).capture != nullptr) {
        throw Refusal{CUBLAS_STATUS_EXECUTION_FAILED,
                      "the host cannot wait for a result while the stream is being captured. Set "
                      "CUBLAS_POINTER_MODE_DEVICE"};
      }
      target.address = context.result->address;
    }
    Operation::queue(card, context.stream, [=](Operation& operation) {
      const View left = operation.read(x);
      const View right = operation.read(y);
      const View number = operation.write(target);
      return plan_pass(operation, x, [=] { number.set(0, 0, reduction(left, right, x.rows)); });
    });
    if (!is_for_host) return;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a device address is only a number.
    card.copy({result, reinterpret_cast<void*>(target.address), sizeof(Result)}, context.stream);
    card.wait_for(card.schedule.end_of(card.stream(context.stream)));
  });
}

cublasStatus_t axpy(const char* name, cublasHandle_t handle, const void* alpha, const Matrix& x,
                    const Matrix& y) {
  return call(name, handle, [&](Card& card, cublasContext& context) {
    if (x.rows <= 0) return;
    const Factor factor = Factor::at(card, context.pointer_mode, "alpha", alpha, x.type);
    Operation::queue(card, context.stream, [=](Operation& operation) {
      const double scale = operation.value_of(factor);
      const View from = operation.read(x);
      const View to = operation.update(y);
      return plan_pass(operation, x, [=] {
        for (std::int64_t i = 0; scale != 0 && i < x.rows; ++i)
          to.set(i, 0, std::fma(scale, from.get(i), to.get(i)));
      });
    });
  });
}

cublasStatus_t scal(const char* name, cublasHandle_t handle, const void* alpha, const Matrix& x) {
  return call(name, handle, [&](Card& card, cublasContext& context) {
    if (x.rows <= 0) return;
    const Factor factor = Factor::at(card, context.pointer_mode, "alpha", alpha, x.type);
    Operation::queue(card, context.stream, [=](Operation& operation) {
      const double scale = operation.value_of(factor);
      const View values = operation.update(x);
      return plan_pass(operation, x, [=] {
        for (std::int64_t i = 0; i < x.rows; ++i) values.set(i, 0, scale * values.get(i));
      });
    });
  });
}

cublasStatus_t copy_vector(const char* name, cublasHandle_t handle, const Matrix& x,
                           const Matrix& y) {
  return call(name, handle, [&](Card& card, cublasContext& context) {
    if (x.rows <= 0) return;
    Operation::queue(card, context.stream, [=](Operation& operation) {
      const View from = operation.read(x);
      const View to = operation.write(y);
      return plan_pass(operation, x, [=] {
        const auto size = static_cast<std::size_t>(bytes_in(x.type));
        for (std::int64_t i = 0; i < x.rows; ++i) std::memmove(to.at(i), from.at(i), size);
      });
    });
  });
}

}  // namespace

cublasStatus_t cublasSdot_v2(cublasHandle_t handle, int n, const float* x, int incx, const float* y,
                             int incy, float* result) {
  return reduce("cublasSdot", handle, dot_product, result, vector_of("x", x, n, incx),
                vector_of("y", y, n, incy));
}

cublasStatus_t cublasDdot_v2(cublasHandle_t handle, int n, const double* x, int incx,
                             const double* y, int incy, double* result) {
  return reduce("cublasDdot", handle, dot_product, result, vector_of("x", x, n, incx),
                vector_of("y", y, n, incy));
}

cublasStatus_t cublasSnrm2_v2(cublasHandle_t handle, int n, const float* x, int incx,
                              float* result) {
  return reduce("cublasSnrm2", handle, length_of, result, lone_vector(x, n, incx));
}

cublasStatus_t cublasDnrm2_v2(cublasHandle_t handle, int n, const double* x, int incx,
                              double* result) {
  return reduce("cublasDnrm2", handle, length_of, result, lone_vector(x, n, incx));
}

cublasStatus_t cublasSasum_v2(cublasHandle_t handle, int n, const float* x, int incx,
                              float* result) {
  return reduce("cublasSasum", handle, sum_of_sizes, result, lone_vector(x, n, incx));
}

cublasStatus_t cublasDasum_v2(cublasHandle_t handle, int n, const double* x, int incx,
                              double* result) {
  return reduce("cublasDasum", handle, sum_of_sizes, result, lone_vector(x, n, incx));
}

cublasStatus_t cublasIsamax_v2(cublasHandle_t handle, int n, const float* x, int incx,
                               int* result) {
  return reduce("cublasIsamax", handle, place_of_best<std::greater<>>, result,
                lone_vector(x, n, incx));
}

cublasStatus_t cublasIdamax_v2(cublasHandle_t handle, int n, const double* x, int incx,
                               int* result) {
  return reduce("cublasIdamax", handle, place_of_best<std::greater<>>, result,
                lone_vector(x, n, incx));
}

cublasStatus_t cublasIsamin_v2(cublasHandle_t handle, int n, const float* x, int incx,
                               int* result) {
  return reduce("cublasIsamin", handle, place_of_best<std::less<>>, result,
                lone_vector(x, n, incx));
}

cublasStatus_t cublasIdamin_v2(cublasHandle_t handle, int n, const double* x, int incx,
                               int* result) {
  return reduce("cublasIdamin", handle, place_of_best<std::less<>>, result,
                lone_vector(x, n, incx));
}

cublasStatus_t cublasSaxpy_v2(cublasHandle_t handle, int n, const float* alpha, const float* x,
                              int incx, float* y, int incy) {
  return axpy("cublasSaxpy", handle, alpha, vector_of("x", x, n, incx), vector_of("y", y, n, incy));
}

cublasStatus_t cublasDaxpy_v2(cublasHandle_t handle, int n, const double* alpha, const double* x,
                              int incx, double* y, int incy) {
  return axpy("cublasDaxpy", handle, alpha, vector_of("x", x, n, incx), vector_of("y", y, n, incy));
}

cublasStatus_t cublasSscal_v2(cublasHandle_t handle, int n, const float* alpha, float* x,
                              int incx) {
  return scal("cublasSscal", handle, alpha, lone_vector(x, n, incx));
}

cublasStatus_t cublasDscal_v2(cublasHandle_t handle, int n, const double* alpha, double* x,
                              int incx) {
  return scal("cublasDscal", handle, alpha, lone_vector(x, n, incx));
}

cublasStatus_t cublasScopy_v2(cublasHandle_t handle, int n, const float* x, int incx, float* y,
                              int incy) {
  return copy_vector("cublasScopy", handle, vector_of("x", x, n, incx), vector_of("y", y, n, incy));
}

cublasStatus_t cublasDcopy_v2(cublasHandle_t handle, int n, const double* x, int incx, double* y,
                              int incy) {
  return copy_vector("cublasDcopy", handle, vector_of("x", x, n, incx), vector_of("y", y, n, incy));
}
