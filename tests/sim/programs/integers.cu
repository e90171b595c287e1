// Integer arithmetic, carries, logic, shifts and bit fields.
#include "forms.cuh"

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals.
// PTX leaves division by zero unspecified.
#define DIVISION(op, T) FORM_IF(b.b64 != 0, op, op " %0, %1, %2;", T, T, T, T, T)
#define ARITHMETIC(t, T) \
  BINARY("add" t, T) BINARY("sub" t, T) BINARY("mul.lo" t, T) BINARY("mul.hi" t, T) \
  TERNARY("mad.lo" t, T) TERNARY("mad.hi" t, T) TERNARY("sad" t, T) BINARY("min" t, T) \
  BINARY("max" t, T) DIVISION("div" t, T) DIVISION("rem" t, T) OP2("shr" t, T, T, Count)
#define WIDE(t, W, T) OP2("mul.wide" t, W, T, T) OP3("mad.wide" t, W, T, T, W)
#define LOGIC(t, T) \
  BINARY("and" t, T) BINARY("or" t, T) BINARY("xor" t, T) UNARY("not" t, T) UNARY("cnot" t, T) \
  OP2("shl" t, T, T, Count) OP2("shr" t, T, T, Count)
// `first` sets the carry, `op` takes it and sets it again, and `last` shows that.
#define CHAIN(first, op, operands, last, t, T) \
  FORM(op t, ".reg " t " x;" first t " x, %3, %4;" op t " x, " operands ";" last t " %0, x, x;", T, T, T, T)
#define CARRIES(t, T) \
  CHAIN("add.cc", "addc.cc", "%1, %2", "addc", t, T) CHAIN("sub.cc", "subc.cc", "%1, %2", "subc", t, T) \
  CHAIN("add.cc", "mad.lo.cc", "%1, %2, %3", "addc", t, T) CHAIN("add.cc", "mad.hi.cc", "%1, %2, %3", "addc", t, T) \
  CHAIN("add.cc", "madc.lo.cc", "%1, %2, %3", "addc", t, T) CHAIN("add.cc", "madc.hi.cc", "%1, %2, %3", "addc", t, T)
#define MIXED(name, first, last) FORM(name, ".reg .u32 x;" first " x, %1, %2;" last " %0, %3, x;", I32, I32, I32, I32)
#define ONLY_32(t) \
  BINARY("mul24.lo" t, I32) BINARY("mul24.hi" t, I32) TERNARY("mad24.lo" t, I32) TERNARY("mad24.hi" t, I32) \
  TERNARY("dp4a.u32" t, I32) TERNARY("dp4a.s32" t, I32) TERNARY("dp2a.lo.u32" t, I32) TERNARY("dp2a.hi.s32" t, I32) \
  OP2("szext.clamp" t, I32, I32, Count) OP2("szext.wrap" t, I32, I32, Count)
// PTX restricts a field's start and length to 0..255.
#define FIELDS(t, T) \
  OP1("bfind" t, I32, T) OP1("bfind.shiftamt" t, I32, T) \
  FORM_IF((b.b32 | c.b32) < 256, "bfe" t, "bfe" t " %0, %1, %2, %3;", T, T, Count, Count, Count)
#define COUNTS(t, T) \
  OP1("popc" t, I32, T) OP1("clz" t, I32, T) UNARY("brev" t, T) \
  FORM_IF((c.b32 | d.b32) < 256, "bfi" t, "bfi" t " %0, %1, %2, %3, %4;", T, T, T, Count, Count)
#define TABLE(bits) FORM("lop3.b32 " bits, "lop3.b32 %0, %1, %2, %3, " bits ";", I32, I32, I32, I32)
// NOLINTEND(bugprone-macro-parentheses)

__host__ __device__ __forceinline__ void forms(Forms& f) {
  ARITHMETIC(".u16", I16) ARITHMETIC(".s16", I16) ARITHMETIC(".u32", I32) ARITHMETIC(".s32", I32)
  ARITHMETIC(".u64", I64) ARITHMETIC(".s64", I64)
  WIDE(".u16", I32, I16) WIDE(".s16", I32, I16) WIDE(".u32", I64, I32) WIDE(".s32", I64, I32)
  UNARY("neg.s16", I16) UNARY("neg.s32", I32) UNARY("neg.s64", I64)
  UNARY("abs.s16", I16) UNARY("abs.s32", I32) UNARY("abs.s64", I64)
  BINARY("add.sat.s32", I32) BINARY("sub.sat.s32", I32)
  TERNARY("mad.hi.sat.s32", I32) TERNARY("mad24.hi.sat.s32", I32)
  BINARY("add.u16x2", I32) BINARY("add.s16x2", I32) BINARY("min.u16x2", I32) BINARY("max.u16x2", I32)
  BINARY("min.s16x2", I32) BINARY("max.s16x2", I32) BINARY("min.relu.s16x2", I32)
  BINARY("max.relu.s16x2", I32) BINARY("min.relu.s32", I32) BINARY("max.relu.s32", I32)
  CARRIES(".u32", I32) CARRIES(".s32", I32) CARRIES(".u64", I64) CARRIES(".s64", I64)
  MIXED("addc after sub.cc", "sub.cc.u32", "addc.u32") MIXED("subc after add.cc", "add.cc.u32", "subc.u32")
  ONLY_32(".u32") ONLY_32(".s32")

  LOGIC(".b16", I16) LOGIC(".b32", I32) LOGIC(".b64", I64)
  FIELDS(".u32", I32) FIELDS(".s32", I32) FIELDS(".u64", I64) FIELDS(".s64", I64)
  COUNTS(".b32", I32) COUNTS(".b64", I64)
  OP3("shf.l.clamp.b32", I32, I32, I32, Count) OP3("shf.l.wrap.b32", I32, I32, I32, Count)
  OP3("shf.r.clamp.b32", I32, I32, I32, Count) OP3("shf.r.wrap.b32", I32, I32, I32, Count)
  OP2("bmsk.clamp.b32", I32, Count, Count) OP2("bmsk.wrap.b32", I32, Count, Count)
  TABLE("0x1E") TABLE("0xCA") TABLE("0x81")
  TERNARY("prmt.b32", I32) TERNARY("prmt.b32.f4e", I32) TERNARY("prmt.b32.b4e", I32)
  TERNARY("prmt.b32.rc8", I32) TERNARY("prmt.b32.ecl", I32) TERNARY("prmt.b32.ecr", I32)
  TERNARY("prmt.b32.rc16", I32)
  // A base past bit 31 is undefined.
  FORM_IF(b.b32 < 32, "fns.b32", ".reg .s32 n; rem.s32 n, %3, 9; fns.b32 %0, %1, %2, n;", I32, I32, Count, I32, I32)
  FORM("mov.b64 pack", "mov.b64 %0, {%1, %2, %3, %4};", I64, I16, I16, I16)
  FORM("mov.b32 unpack", ".reg .b16 x; mov.b32 {x, %0}, %1;", I16, I32, I32, I32)
  FORM("mov.b64 unpack", "mov.b64 {_, %0}, %1;", I32, I64, I64, I64)
}
// clang-format on

int main(int argc, char** /*argv*/) { return print_forms(argc > 1); }
