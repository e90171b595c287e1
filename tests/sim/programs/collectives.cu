// Atomics, short loads, shuffles, votes, matches and reductions.
#include "forms.cuh"

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals.
// The result is what memory holds afterwards, provided that the old value came back.
#define ATOM_IN(space, at, op, operands, b, T) \
  FORM_IF(k##T != kF64 || !a.is_double_nan() || !f.in(kF64, 1).is_double_nan(), "atom" space op, \
          ".reg " b " x; st" space b " " at ", %1; atom" space op " x, " at ", " operands "; xor" b " x, x, %1;" \
          "ld" space b " %0, " at "; xor" b " %0, %0, x;", T, T, T, T, T)
#define ATOM(op, b, T) ATOM_IN(".global", "[%5]", op, "%2", b, T) ATOM_IN(".shared", "[%6]", op, "%2", b, T)
#define CAS(b, T) ATOM_IN(".global", "[%5]", ".cas" b, "%2, %3", b, T) ATOM_IN(".shared", "[%6]", ".cas" b, "%2, %3", b, T)
#define RED(op, b, T) \
  FORM("red" op, "st.global" b " [%5], %1; red.global" op " [%5], %2; ld.global" b " %0, [%5];", T, T, T, T)
#define BITWISE(b, T) ATOM(".and" b, b, T) ATOM(".or" b, b, T) ATOM(".xor" b, b, T) ATOM(".exch" b, b, T) CAS(b, T)
#define EXTREMES(t, b, T) ATOM(".min" t, b, T) ATOM(".max" t, b, T)
#define LOAD(t, R) FORM("ld" t, "st.shared.b64 [%6], %1; ld.shared" t " %0, [%6 + 4];", R, I64, I64, I64)

// `c` is a clamp, and above it the mask of a segment.
#define SHUFFLE(op, c) \
  FORM(op " " c, ".reg .pred p; .reg .b32 x;" op " x|p, %1, %2, " c ", -1; @!p not.b32 x, x; mov.b32 %0, x;", I32, I32, Count, Count)
#define SHUFFLES(op) SHUFFLE(op, "0") SHUFFLE(op, "31") SHUFFLE(op, "13") SHUFFLE(op, "0x1800") SHUFFLE(op, "0x181F") SHUFFLE(op, "0x101F")
// `m` names the lane's own half of the warp.
#define HALF ".reg .pred p; .reg .b32 m; mov.u32 m, %%laneid; and.b32 m, m, 16; shl.b32 m, 0xFFFF, m;"
#define VOTE(op) FORM(op, HALF "setp.le.s32 p, %1, %2;" op " p, !p, m; selp.b32 %0, 1, 0, p;", I32, I32, I32, I32)
#define MATCH(b, T) \
  FORM("match.any" b, "match.any.sync" b " %0, %3, -1;", I32, T, T, T) \
  FORM("match.all" b, ".reg .pred p; match.all.sync" b " %0|p, %2, -1; @p xor.b32 %0, %0, 1;", I32, T, T, T)
#define REDUX(op) FORM(op, HALF op " %0, %3, m;", I32, I32, I32, I32)
#define SPECIAL(name) FORM(name, "mov.u32 %0, %%" name ";", I32, I32, I32, I32)
// NOLINTEND(bugprone-macro-parentheses)

__host__ __device__ __forceinline__ void forms(Forms& f) {
  BITWISE(".b32", I32) BITWISE(".b64", I64) CAS(".b16", I16)
  EXTREMES(".u32", ".b32", I32) EXTREMES(".s32", ".b32", I32) EXTREMES(".u64", ".b64", I64) EXTREMES(".s64", ".b64", I64)
  ATOM(".add.u32", ".b32", I32) ATOM(".add.s32", ".b32", I32) ATOM(".add.u64", ".b64", I64)
  ATOM(".inc.u32", ".b32", I32) ATOM(".dec.u32", ".b32", I32)
  ATOM(".add.f32", ".b32", F32) ATOM(".add.f64", ".b64", F64)
  ATOM(".add.noftz.f16", ".b16", F16) ATOM(".add.noftz.f16x2", ".b32", F16x2)
  ATOM(".add.noftz.bf16", ".b16", B16) ATOM(".add.noftz.bf16x2", ".b32", B16x2)
  RED(".add.f32", ".b32", F32) RED(".min.s64", ".b64", I64) RED(".inc.u32", ".b32", I32)
  FORM("atom.add.v2.f32", ".reg .b32 x, y; st.global.v2.b32 [%5], {%1, %3}; atom.global.add.v2.f32 {x, y}, [%5], {%2, %4};"
       ".reg .b64 w; mov.b64 w, {x, y}; ld.global.b64 %0, [%5]; add.u64 %0, %0, w;", I64, F32, F32, F32)
  LOAD(".s8", I16) LOAD(".u8", I32) LOAD(".s8", I64) LOAD(".s16", I32) LOAD(".u16", I64) LOAD(".s32", I64)
  FORM("cache hints", "st.global.wt.b32 [%5], %1; ld.global.cg.b32 %0, [%5]; st.global.cs.b32 [%5], %0; ld.global.cv.b32 %0, [%5];", I32, I32, I32, I32)

  SHUFFLES("shfl.sync.up.b32") SHUFFLES("shfl.sync.down.b32") SHUFFLES("shfl.sync.bfly.b32") SHUFFLES("shfl.sync.idx.b32")
  VOTE("vote.sync.all.pred") VOTE("vote.sync.any.pred") VOTE("vote.sync.uni.pred")
  FORM("vote.sync.ballot.b32", ".reg .pred p; setp.lt.s32 p, %1, %2; vote.sync.ballot.b32 %0, p, -1;", I32, I32, I32, I32)
  MATCH(".b32", I32) MATCH(".b64", I64)
  REDUX("redux.sync.add.s32") REDUX("redux.sync.min.s32") REDUX("redux.sync.max.s32") REDUX("redux.sync.min.u32")
  REDUX("redux.sync.max.u32") REDUX("redux.sync.and.b32") REDUX("redux.sync.or.b32") REDUX("redux.sync.xor.b32")
  SPECIAL("lanemask_eq") SPECIAL("lanemask_lt") SPECIAL("lanemask_le") SPECIAL("lanemask_gt") SPECIAL("lanemask_ge")
}
// clang-format on

int main(int argc, char** /*argv*/) { return print_forms(argc > 1); }
