// Every kind of `cvt`.
#include "forms.cuh"

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals.
#define WHOLE(X, op, rest, ...) \
  X(op ".rni" rest, __VA_ARGS__) X(op ".rzi" rest, __VA_ARGS__) X(op ".rmi" rest, __VA_ARGS__) X(op ".rpi" rest, __VA_ARGS__)
#define WIDER_THAN_8(X, ...) \
  X(".u16", I16, __VA_ARGS__) X(".s16", I16, __VA_ARGS__) X(".u32", I32, __VA_ARGS__) \
  X(".s32", I32, __VA_ARGS__) X(".u64", I64, __VA_ARGS__) X(".s64", I64, __VA_ARGS__)
#define INTEGERS(X, ...) X(".u8", I16, __VA_ARGS__) X(".s8", I16, __VA_ARGS__) WIDER_THAN_8(X, __VA_ARGS__)
#define PLAIN(to, R, from, A) OP1("cvt" to from, R, A)
#define TO_INTEGER(to, R, from, A) WHOLE(OP1, "cvt", to from, R, A)
#define FROM_INTEGER(from, A, to, R) ROUNDINGS(OP1, "cvt", to from, R, A)
// Products of FP32 edge values fall just short of the least normal one.
#define OF_PRODUCT(op, T) \
  FORM_IF(!isnan(__uint_as_float(a.b32)), "product's " op, \
          ".reg .f64 x, y; cvt.f64.f32 x, %1; cvt.f64.f32 y, %2; mul.rn.f64 x, x, y;" op " %0, x;", T, T, T, T, T)
// NOLINTEND(bugprone-macro-parentheses)

__host__ __device__ __forceinline__ void forms(Forms& f) {
  INTEGERS(PLAIN, ".u8", I16) INTEGERS(PLAIN, ".s8", I16) INTEGERS(PLAIN, ".u16", I16)
  INTEGERS(PLAIN, ".s16", I16) INTEGERS(PLAIN, ".u32", I32) INTEGERS(PLAIN, ".s32", I32)
  INTEGERS(PLAIN, ".u64", I64) INTEGERS(PLAIN, ".s64", I64)
  INTEGERS(TO_INTEGER, ".f16", F16) INTEGERS(TO_INTEGER, ".f32", F32) INTEGERS(TO_INTEGER, ".f64", F64)
  WIDER_THAN_8(TO_INTEGER, ".bf16", B16) WHOLE(OP1, "cvt", ".ftz.s32.f32", I32, F32)
  INTEGERS(FROM_INTEGER, ".f16", F16) INTEGERS(FROM_INTEGER, ".f32", F32) INTEGERS(FROM_INTEGER, ".f64", F64)
  WIDER_THAN_8(FROM_INTEGER, ".bf16", B16) OP1("cvt.rn.sat.f32.s32", F32, I32)
  // A register may be wider than the type.
  OP1("cvt.s8.s32", I32, I32) OP1("cvt.s32.s8", I32, I32) OP1("cvt.s64.s16", I64, I64) OP1("cvt.u16.u64", I32, I64)
  OP1("cvt.sat.u8.s32", I32, I32) OP1("cvt.sat.s8.u16", I16, I16) OP1("cvt.sat.s16.s64", I16, I64)
  OP1("cvt.sat.u32.s32", I32, I32) OP1("cvt.sat.s32.u64", I32, I64) OP1("cvt.sat.u64.s16", I64, I16)
  OP1("cvt.sat.s64.u64", I64, I64) OP1("cvt.sat.u16.u32", I16, I32)

  WHOLE(UNARY, "cvt", ".f16.f16", F16) WHOLE(UNARY, "cvt", ".bf16.bf16", B16) WHOLE(UNARY, "cvt", ".f32.f32", F32)
  WHOLE(UNARY, "cvt", ".ftz.f32.f32", F32) WHOLE(UNARY, "cvt", ".f64.f64", F64)
  UNARY("cvt.sat.f32.f32", F32) UNARY("cvt.ftz.f32.f32", F32) UNARY("cvt.sat.f64.f64", F64)
  ROUNDINGS(OP1, "cvt", ".f16.f32", F16, F32) ROUNDINGS(OP1, "cvt", ".f16.f64", F16, F64)
  ROUNDINGS(OP1, "cvt", ".bf16.f32", B16, F32) ROUNDINGS(OP1, "cvt", ".bf16.f64", B16, F64)
  ROUNDINGS(OP1, "cvt", ".f32.f64", F32, F64) ROUNDINGS(OP1, "cvt", ".ftz.f32.f64", F32, F64)
  ROUNDINGS(OF_PRODUCT, "cvt", ".ftz.f32.f64", F32)
  OP1("cvt.rn.sat.f32.f64", F32, F64) OP1("cvt.rn.sat.f16.f32", F16, F32)
  OP1("cvt.f32.f16", F32, F16) OP1("cvt.f64.f16", F64, F16) OP1("cvt.f32.bf16", F32, B16)
  OP1("cvt.f64.bf16", F64, B16) OP1("cvt.f64.f32", F64, F32) OP1("cvt.ftz.f64.f32", F64, F32)
  OP1("cvt.ftz.f32.bf16", F32, B16) OP1("cvt.rn.ftz.f16.f32", F16, F32) OP1("cvt.rp.ftz.f16.f32", F16, F32)
  OP1("cvt.rn.bf16.f16", B16, F16) OP1("cvt.rn.f16.bf16", F16, B16)
  OP1("cvt.rn.relu.f16.f32", F16, F32) OP1("cvt.rz.relu.bf16.f32", B16, F32)
  OP1("cvt.rn.satfinite.f16.f32", F16, F32) OP1("cvt.rn.satfinite.bf16.f32", B16, F32)
  OP2("cvt.rn.f16x2.f32", F16x2, F32, F32) OP2("cvt.rz.relu.f16x2.f32", F16x2, F32, F32)
  OP2("cvt.rn.bf16x2.f32", B16x2, F32, F32) OP2("cvt.rz.relu.bf16x2.f32", B16x2, F32, F32)
}
// clang-format on

int main(int argc, char** /*argv*/) { return print_forms(argc > 1); }
