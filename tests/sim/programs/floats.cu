// Exact floating-point arithmetic, comparing and choosing. Approximate forms are in maths.cu.
#include "forms.cuh"

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals.
#define SUMS(t, T) \
  ROUNDINGS(BINARY, "add", t, T) ROUNDINGS(BINARY, "sub", t, T) ROUNDINGS(BINARY, "mul", t, T) \
  ROUNDINGS(TERNARY, "fma", t, T)
#define ROOTS(t, T) ROUNDINGS(BINARY, "div", t, T) ROUNDINGS(UNARY, "rcp", t, T) ROUNDINGS(UNARY, "sqrt", t, T)
#define EXTREMES(t, T) \
  BINARY("min" t, T) BINARY("max" t, T) BINARY("min.NaN" t, T) BINARY("max.NaN" t, T) \
  BINARY("min.xorsign.abs" t, T) BINARY("max.NaN.xorsign.abs" t, T)
// PTX leaves open which NaN these give for a NaN.
#define SIGN(op, t, T) \
  FORM(op t, ".reg .pred p; setp.nan" t " p, %1, %1;" op t " %0, %1; @p mov.b" T##_BITS " %0, 0;", T, T, T, T)
#define F32_BITS "32"
#define F64_BITS "64"
#define SIGNS(t, T) UNARY("neg" t, T) UNARY("abs" t, T)
#define HALF_SUMS(t, T) BINARY("add" t, T) BINARY("sub" t, T) BINARY("mul" t, T) TERNARY("fma.rn" t, T)
#define HALVES(t, T) HALF_SUMS(t, T) EXTREMES(t, T) SIGNS(t, T) TERNARY("fma.rn.relu" t, T)
// Which of several FP64 NaNs gives the result its payload depends on the order that ptxas picks.
#define ONE_NAN_2(op, T) FORM_IF(!a.is_double_nan() || !b.is_double_nan(), op, op " %0, %1, %2;", T, T, T, T, T)
#define ONE_NAN_3(op, T) \
  FORM_IF(a.is_double_nan() + b.is_double_nan() + c.is_double_nan() < 2, op, op " %0, %1, %2, %3;", T, T, T, T, T)

#define SETP(op, T) FORM(op, ".reg .pred p;" op " p, %1, %2; selp.b32 %0, 1, 0, p;", I32, T, T, T)
#define BOTH " selp.b32 %0, 1, 0, p; @q add.s32 %0, %0, 2;"
#define SETP_PAIR(op, T) FORM(op, ".reg .pred p, q;" op " p|q, %1, %2;" BOTH, I32, T, T, T)
#define SETP_WITH(op, T) \
  FORM(op, ".reg .pred p, q; setp.lt.s32 p, %3, 0;" op " p|q, %1, %2, !p;" BOTH, I32, T, T, I32)
#define ORDERED(X, t, T) \
  X("setp.eq" t, T) X("setp.ne" t, T) X("setp.lt" t, T) X("setp.le" t, T) X("setp.gt" t, T) X("setp.ge" t, T)
#define UNORDERED(X, t, T) \
  ORDERED(X, t, T) X("setp.equ" t, T) X("setp.neu" t, T) X("setp.ltu" t, T) X("setp.leu" t, T) \
  X("setp.gtu" t, T) X("setp.geu" t, T) X("setp.num" t, T) X("setp.nan" t, T)
#define TEST(op, T) FORM(op, ".reg .pred p;" op " p, %1; selp.b32 %0, 1, 0, p;", I32, T, T, T)
#define TESTS(t, T) \
  TEST("testp.finite" t, T) TEST("testp.infinite" t, T) TEST("testp.number" t, T) \
  TEST("testp.notanumber" t, T) TEST("testp.normal" t, T) TEST("testp.subnormal" t, T)
#define SELECT(op, T) FORM(op, ".reg .pred p; setp.lt.s32 p, %3, 0;" op " %0, %1, %2, p;", T, T, T, I32)
// NOLINTEND(bugprone-macro-parentheses)

__host__ __device__ __forceinline__ void forms(Forms& f) {
  SUMS(".f32", F32) SUMS(".ftz.f32", F32) SUMS(".sat.f32", F32) HALF_SUMS(".ftz.sat.f32", F32)
  ROOTS(".f32", F32) ROOTS(".ftz.f32", F32) EXTREMES(".f32", F32) EXTREMES(".ftz.f32", F32)
  SIGN("neg", ".f32", F32) SIGN("abs", ".f32", F32) SIGN("neg", ".ftz.f32", F32) SIGN("abs", ".ftz.f32", F32)
  TERNARY("mad.rn.f32", F32) BINARY("copysign.f32", F32)

  ROUNDINGS(ONE_NAN_2, "add", ".f64", F64) ROUNDINGS(ONE_NAN_2, "sub", ".f64", F64)
  ROUNDINGS(ONE_NAN_2, "mul", ".f64", F64) ROUNDINGS(ONE_NAN_2, "div", ".f64", F64)
  ROUNDINGS(ONE_NAN_3, "fma", ".f64", F64) ROUNDINGS(UNARY, "rcp", ".f64", F64)
  ROUNDINGS(UNARY, "sqrt", ".f64", F64) ONE_NAN_2("min.f64", F64) ONE_NAN_2("max.f64", F64)
  SIGN("neg", ".f64", F64) SIGN("abs", ".f64", F64) BINARY("copysign.f64", F64)

  HALVES(".f16", F16) HALVES(".ftz.f16", F16) HALVES(".f16x2", F16x2) HALVES(".ftz.f16x2", F16x2)
  HALF_SUMS(".sat.f16", F16) HALF_SUMS(".ftz.sat.f16x2", F16x2)
  HALVES(".bf16", B16) HALVES(".bf16x2", B16x2)

  ORDERED(SETP, ".s16", I16) ORDERED(SETP, ".u16", I16) ORDERED(SETP, ".s32", I32)
  ORDERED(SETP, ".u32", I32) ORDERED(SETP, ".s64", I64) ORDERED(SETP, ".u64", I64)
  SETP("setp.lo.u32", I32) SETP("setp.ls.u16", I16) SETP("setp.hi.u64", I64) SETP("setp.hs.u32", I32)
  UNORDERED(SETP, ".f32", F32) UNORDERED(SETP, ".f64", F64) UNORDERED(SETP, ".f16", F16)
  UNORDERED(SETP_PAIR, ".bf16x2", B16x2) ORDERED(SETP, ".ftz.f32", F32) ORDERED(SETP, ".bf16", B16)
  ORDERED(SETP_PAIR, ".ftz.f16x2", F16x2) SETP_PAIR("setp.lt.f32", F32)
  SETP_WITH("setp.lt.and.s32", I32) SETP_WITH("setp.geu.or.f32", F32) SETP_WITH("setp.ne.xor.f16x2", F16x2)
  TESTS(".f32", F32) TESTS(".f64", F64)
  SELECT("selp.b16", I16) SELECT("selp.f32", F32) SELECT("selp.s64", I64)
  OP3("slct.b16.s32", I16, I16, I16, I32) OP3("slct.u64.f32", I64, I64, I64, F32)
  OP3("slct.ftz.s32.f32", I32, I32, I32, F32)
}
// clang-format on

int main(int argc, char** /*argv*/) { return print_forms(argc > 1); }
