// `set`, which gives a comparison's answer as a number. It has a program of its own because, in the
// long kernel of floats.cu, ptxas 13.0 compiles it to give 1 where PTX says 1.0.
#include "forms.cuh"

// clang-format off
__host__ __device__ __forceinline__ void forms(Forms& f) {
  OP2("set.lt.u32.s16", I32, I16, I16) OP2("set.gtu.s32.f64", I32, F64, F64) OP2("set.le.f32.u64", F32, I64, I64)
  OP2("set.eq.ftz.f32.f32", F32, F32, F32) OP2("set.lt.f16.f16", F16, F16, F16) OP2("set.ge.f16.f32", F16, F32, F32)
  OP2("set.lt.u16.f16", I16, F16, F16) OP2("set.neu.u32.bf16", I32, B16, B16)
  BINARY("set.le.f16x2.f16x2", F16x2) BINARY("set.gt.u32.f16x2", F16x2) BINARY("set.ltu.bf16x2.bf16x2", B16x2)
}
// clang-format on

int main(int argc, char** /*argv*/) { return print_forms(argc > 1); }
