// Intrinsics, and the half and bfloat16 headers, as ordinary kernels use them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "forms.cuh"

template <typename To, typename From>
__device__ To as(From from) {
  To to{};
  memcpy(static_cast<void*>(&to), &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// clang-format off
// `expression` may use a, b and c, which are `Type`s with the bits of a `T`.
#ifdef __CUDA_ARCH__
#define CALL(Type, T, expression) \
  { \
    [[maybe_unused]] const Type a = as<Type>(f.own[k##T][0]), b = as<Type>(f.own[k##T][1]), c = as<Type>(f.own[k##T][2]); \
    f.put(as<U64>(expression)); \
  }
#else
#define CALL(Type, T, expression) f.print(#Type " " #expression, {k##T, k##T, k##T, k##T});
#endif
#define WORD(expression) CALL(unsigned, I32, expression)
#define SIMD(name) WORD(name##2(a, b)) WORD(name##4(a, b))
#define SCALARS(Type, T) \
  CALL(Type, T, a + b) CALL(Type, T, a - b) CALL(Type, T, a * b) CALL(Type, T, __hfma(a, b, c)) \
  CALL(Type, T, __hadd_sat(a, b)) CALL(Type, T, __hfma_relu(a, b, c)) CALL(Type, T, __hmax(a, b)) \
  CALL(Type, T, __hmin_nan(a, b)) CALL(Type, T, a < b) CALL(Type, T, __hgeu(a, b)) CALL(Type, T, __hisnan(a)) \
  CALL(Type, T, __hisinf(a)) CALL(Type, T, hfloor(a)) CALL(Type, T, hrint(a)) CALL(Type, T, int(a)) \
  CALL(Type, T, __shfl_xor_sync(~0U, a, 3)) CALL(float, F32, Type(a)) CALL(double, F64, Type(a)) CALL(int, I32, Type(a))
#define PAIRS(Type, T) \
  CALL(Type, T, a + b) CALL(Type, T, a * b) CALL(Type, T, __hfma2(a, b, c)) CALL(Type, T, __hmax2(a, b)) \
  CALL(Type, T, __hlt2(a, b)) CALL(Type, T, __hbeq2(a, b)) CALL(Type, T, __hge2_mask(a, b)) \
  CALL(Type, T, __lowhigh2highlow(a)) CALL(Type, T, __high2float(a)) CALL(Type, T, h2ceil(a))

__host__ __device__ __forceinline__ void forms(Forms& f) {
  SIMD(__vadd) SIMD(__vsub) SIMD(__vaddss) SIMD(__vaddus) SIMD(__vsubss) SIMD(__vsubus) SIMD(__vavgs)
  SIMD(__vavgu) SIMD(__vhaddu) SIMD(__vabsdiffs) SIMD(__vabsdiffu) SIMD(__vsads) SIMD(__vsadu)
  SIMD(__vmaxs) SIMD(__vmaxu) SIMD(__vmins) SIMD(__vminu) SIMD(__vcmpeq) SIMD(__vcmpne) SIMD(__vcmpges)
  SIMD(__vcmpltu) SIMD(__vsetgts) SIMD(__vsetleu) SIMD(__vseteq)
  WORD(__vabs2(a)) WORD(__vabs4(a)) WORD(__vabsss2(a)) WORD(__vabsss4(a)) WORD(__vneg4(a)) WORD(__vnegss2(a))
  WORD(__vimax3_s32(a, b, c)) WORD(__vimin3_s16x2_relu(a, b, c)) WORD(__viaddmax_u16x2(a, b, c))
  WORD(__funnelshift_l(a, b, c)) WORD(__funnelshift_rc(a, b, c)) WORD(__byte_perm(a, b, c))
  WORD(__brev(a)) WORD(__clz(a)) WORD(__ffs(a)) WORD(__popc(a)) WORD(__umul24(a, b)) WORD(__mulhi(a, b))
  WORD(__usad(a, b, c)) WORD(__uhadd(a, b)) WORD(__rhadd(a, b)) WORD(__dp4a(a, b, c)) WORD(a / 7 + b % 10)
  WORD(a << 5 | a >> 27) WORD(__reduce_max_sync(~0U, c)) WORD(__uint2float_ru(a))
  CALL(U64, I64, __umul64hi(a, b)) CALL(U64, I64, __ffsll(a)) CALL(U64, I64, __clzll(a))
  CALL(U64, I64, a << 13 | a >> 51) CALL(U64, I64, __shfl_down_sync(~0U, a, 5, 8))
  CALL(U64, I64, U64((__uint128_t{a} << 64 | b) / (c | 1))) CALL(U64, I64, U64((__uint128_t{a} * b + c) >> 40))
  CALL(float, F32, __saturatef(a)) CALL(float, F32, __fmaf_rd(a, b, c)) CALL(float, F32, __float2ll_rn(a))
  CALL(float, F32, roundf(a)) CALL(float, F32, fdimf(a, b)) CALL(float, F32, ilogbf(a))
  CALL(double, F64, __double2hiint(a)) CALL(double, F64, __double2int_rd(a)) CALL(double, F64, llround(a))
  SCALARS(__half, F16) SCALARS(__nv_bfloat16, B16) PAIRS(__half2, F16x2) PAIRS(__nv_bfloat162, B16x2)
  CALL(float, F32, __floats2half2_rn(a, b)) CALL(float, F32, __floats2bfloat162_rn(a, b))
}
// clang-format on

int main(int argc, char** /*argv*/) { return print_forms(argc > 1); }
