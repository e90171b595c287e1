// Approximate instructions and the maths library. Each line states how far two right answers may be
// apart, as "within RELATIVE + ABSOLUTE", and then gives the values.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>

constexpr int kValues = 20;
constexpr int kMostLines = 128;
[[maybe_unused]] constexpr double kUlp = 0x1p-23;
[[maybe_unused]] constexpr double kDoubleUlp = 0x1p-52;

struct Lines {
  double* results;  // kValues for each line
  double any = 0;   // from zeros and subnormals to infinity and NaN
  double other = 0;
  double small = 0;  // within -pi..pi

  void print(const char* name, double relative, double absolute, int digits) {
    std::printf("%s within %.3g + %.3g:", name, relative, absolute);
    for (int i = 0; i < kValues; ++i)
      std::printf(" %.*g", digits, std::isnan(results[i]) ? NAN : results[i]);
    std::printf("\n");
    results += kValues;
  }
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type, and `op` a string literal.
#ifdef __CUDA_ARCH__
#define LINE(T, name, expression, relative, absolute) \
  { \
    [[maybe_unused]] const T x = lines.any, y = lines.other, s = lines.small; \
    *lines.results = static_cast<double>(expression); \
    lines.results += kValues; \
  }
#else
#define LINE(T, name, expression, relative, absolute) lines.print(name, relative, absolute, sizeof(T) == 4 ? 9 : 17);
#endif
// The errors are those of the PTX manual, with half an ulp for the simulator's own rounding.
#define PTX(op, in, relative, absolute) \
  LINE(float, op, ([&] { float r; asm(op " %0, %1;" : "=f"(r) : "f"(in)); return r; }()), (relative) + kUlp / 2, absolute)
#define DIVIDE(op) \
  LINE(float, op, ([&] { float r; asm(op " %0, %1, %2;" : "=f"(r) : "f"(y), "f"(x)); return r; }()), 2.5 * kUlp, 0x1p-148)
// The errors are those of the CUDA programming guide, and either side may have all of one.
#define SINGLE(expression, ulps) LINE(float, #expression, expression, 2 * (ulps) * kUlp, (ulps) * 0x1p-148)
#define DOUBLE(expression, ulps) LINE(double, #expression, expression, 2 * (ulps) * kDoubleUlp, 0)
#define HALF(expression) LINE(float, #expression, float(expression), 0x1p-10, 0x1p-24)
#define BFLOAT(expression) LINE(float, #expression, float(expression), 0x1p-7, 0x1p-133)
// NOLINTEND(bugprone-macro-parentheses)

__host__ __device__ __forceinline__ void all_lines(Lines& lines) {
  PTX("rcp.approx.f32", x, kUlp, 0x1p-149) PTX("rcp.approx.ftz.f32", x, kUlp, 0)
  PTX("sqrt.approx.f32", x, kUlp, 0) PTX("sqrt.approx.ftz.f32", x, kUlp, 0)
  PTX("rsqrt.approx.f32", x, 1.08 * kUlp, 0) PTX("rsqrt.approx.ftz.f32", x, 1.08 * kUlp, 0)
  PTX("ex2.approx.f32", x, 2 * kUlp, 0x1p-148) PTX("ex2.approx.ftz.f32", x, 2 * kUlp, 0)
  PTX("lg2.approx.f32", x, 2 * kUlp, 0x1p-22) PTX("lg2.approx.ftz.f32", x, 2 * kUlp, 0x1p-22)
  PTX("sin.approx.f32", s, 0, 6.8e-7) PTX("cos.approx.ftz.f32", s, 0, 6.8e-7) PTX("tanh.approx.f32", x, 0x1p-11, 0)
  DIVIDE("div.approx.f32") DIVIDE("div.approx.ftz.f32") DIVIDE("div.full.f32") DIVIDE("div.full.ftz.f32")

  SINGLE(sinf(x), 2) SINGLE(cosf(x), 2) SINGLE(tanf(x), 4) SINGLE(sinpif(x), 1) SINGLE(asinf(x), 2)
  SINGLE(acosf(x), 2) SINGLE(atan2f(x, y), 3) SINGLE(sinhf(x), 3) SINGLE(tanhf(x), 2) SINGLE(asinhf(x), 3)
  SINGLE(expf(x), 2) SINGLE(exp2f(x), 2) SINGLE(exp10f(x), 2) SINGLE(expm1f(x), 1) SINGLE(logf(x), 1)
  SINGLE(log2f(x), 1) SINGLE(log1pf(x), 1) SINGLE(powf(x, y), 4) SINGLE(cbrtf(x), 1) SINGLE(hypotf(x, y), 3)
  SINGLE(rsqrtf(x), 2) SINGLE(erff(x), 2) SINGLE(erfcf(x), 4) SINGLE(erfinvf(x), 2) SINGLE(normcdff(x), 5)
  SINGLE(lgammaf(x), 6) SINGLE(tgammaf(x), 5) SINGLE(fmodf(x, y), 0) SINGLE(remainderf(x, y), 0)
  SINGLE(ldexpf(x, -130), 0) SINGLE(nextafterf(x, y), 0) SINGLE(sqrtf(x), 0)
  SINGLE(__expf(s), 5) SINGLE(__fdividef(y, s), 2) LINE(float, "__logf(x)", __logf(x), 6 * kUlp, 7.2e-7)

  DOUBLE(sin(x), 2) DOUBLE(cos(x * 1e250), 2) DOUBLE(tan(x), 2) DOUBLE(asin(x), 2) DOUBLE(atan2(x, y), 2)
  DOUBLE(tanh(x), 1) DOUBLE(exp(x), 1) DOUBLE(log(x), 1) DOUBLE(log1p(x), 1) DOUBLE(pow(x, y), 2)
  DOUBLE(cbrt(x), 1) DOUBLE(rsqrt(x), 1) DOUBLE(hypot(x, y), 2) DOUBLE(erf(x), 2) DOUBLE(erfc(x), 5)
  DOUBLE(lgamma(x), 4) DOUBLE(tgamma(x), 10) DOUBLE(fmod(x, y), 0) DOUBLE(remainder(x, y), 0)

  HALF(hexp(__half(x))) HALF(hlog(__half(x))) HALF(hsin(__half(s))) HALF(hsqrt(__half(x))) HALF(hrcp(__half(x)))
  HALF(__half(y) / __half(x)) HALF(h2exp2(__floats2half2_rn(y, x)).y)
  BFLOAT(hexp(__nv_bfloat16(s))) BFLOAT(hrsqrt(__nv_bfloat16(x))) BFLOAT(__nv_bfloat16(y) / __nv_bfloat16(s))
}

__constant__ double any_values[kValues] = {0, -0.0, 1e-40, -1e-30, 1e-5, 0.1, -0.5, 0.99, 1, -1.25, 2.5, 7.3,
                                           -20.7, 88, -140.3, 123456.7, 3e38, INFINITY, -INFINITY, NAN};
// clang-format on

__global__ void evaluate(double* results) {
  const int i = threadIdx.x;
  Lines lines{results + i, any_values[i], any_values[(i * 3 + 11) % kValues], (i - 9.5) * 0.3125};
  all_lines(lines);
}

int main() {
  double* results = nullptr;
  cudaMallocHost(&results, kMostLines * kValues * sizeof(double));
  evaluate<<<1, kValues>>>(results);
  const cudaError_t error = cudaDeviceSynchronize();
  Lines lines{results};
  all_lines(lines);
  cudaFreeHost(results);
  std::printf("done: %s\n", cudaGetErrorName(error));
}
