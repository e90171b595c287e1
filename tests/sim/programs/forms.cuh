// Runs each form of an instruction on every pair of 32 edge values, and on seeded random ones, and
// prints a digest of its results. With the argument `verbose`, it prints every value too.
//
// A program defines forms() as a list of FORMs. On the device each one runs, and on the host each
// one gives its name, so the list is written once.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

using U64 = unsigned long long;

// Integers, shift counts, floats, and pairs of halves and of bfloats.
enum Kind : int { kI16, kI32, kI64, kCount, kF16, kB16, kF32, kF64, kF16x2, kB16x2, kKinds };
constexpr int kEdges = 32;
constexpr int kCases = kEdges * kEdges + 512;
constexpr int kOperands = 4;
constexpr int kThreads = 128;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pasted, or are string literals.
#define REGISTER_I16(mode, x) mode "h"(x.b16)
#define REGISTER_I32(mode, x) mode "r"(x.b32)
#define REGISTER_I64(mode, x) mode "l"(x.b64)
#define REGISTER_Count REGISTER_I32
#define REGISTER_F16 REGISTER_I16
#define REGISTER_B16 REGISTER_I16
#define REGISTER_F32 REGISTER_I32
#define REGISTER_F64 REGISTER_I64
#define REGISTER_F16x2 REGISTER_I32
#define REGISTER_B16x2 REGISTER_I32

// In `code`, %0 is the result, %1 to %4 are the operands, and %5 and %6 are the addresses of the
// thread's own global and shared words. A case counts only if `is_defined`, which may use a to d.
#ifdef __CUDA_ARCH__
#define FORM_IF(is_defined, name, code, R, A, B, C, D)                                     \
  {                                                                                        \
    const Bits a = f.in(k##A, 0), b = f.in(k##B, 1), c = f.in(k##C, 2), d = f.in(k##D, 3); \
    Bits r{};                                                                              \
    asm volatile("{" code "}"                                                              \
                 : REGISTER_##R("=", r)                                                    \
                 : REGISTER_##A("", a), REGISTER_##B("", b), REGISTER_##C("", c),          \
                   REGISTER_##D("", d), "l"(f.global), "r"(f.shared)                       \
                 : "memory");                                                              \
    f.put((is_defined) ? r.b16 | r.b32 | r.b64 : 0);                                       \
  }
#else
#define FORM_IF(is_defined, name, code, R, A, B, C, D) f.print(name, {k##A, k##B, k##C, k##D});
#endif

#define FORM(name, code, R, A, B, C) FORM_IF(true, name, code, R, A, B, C, C)
#define OP1(op, R, A) FORM(op, op " %0, %1;", R, A, A, A)
#define OP2(op, R, A, B) FORM(op, op " %0, %1, %2;", R, A, B, B)
#define OP3(op, R, A, B, C) FORM(op, op " %0, %1, %2, %3;", R, A, B, C)
#define UNARY(op, T) OP1(op, T, T)
#define BINARY(op, T) OP2(op, T, T, T)
#define TERNARY(op, T) OP3(op, T, T, T, T)
#define ROUNDINGS(X, op, rest, ...) \
  X(op ".rn" rest, __VA_ARGS__)     \
  X(op ".rz" rest, __VA_ARGS__) X(op ".rm" rest, __VA_ARGS__) X(op ".rp" rest, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

struct Bits {
  std::uint16_t b16;
  std::uint32_t b32;
  U64 b64;

  __device__ bool is_double_nan() const { return b64 << 1 > 0x7FFULL << 53; }
};

struct Forms {
  const U64* inputs;  // kKinds x kOperands x kCases
  U64* results;       // kCases for each form
  bool is_verbose = false;
  U64 global = 0;
  std::uint32_t shared = 0;
  U64 own[kKinds][kOperands] = {};  // a thread's inputs

  __device__ Bits in(Kind kind, int operand) const {
    const U64 bits = own[kind][operand];
    return {static_cast<std::uint16_t>(bits), static_cast<std::uint32_t>(bits), bits};
  }

  __device__ void put(U64 result) {
    *results = result;
    results += kCases;
  }

  void print(const char* name, const std::array<Kind, kOperands>& kinds) {
    U64 digest = 0;
    for (int i = 0; i < kCases; ++i) {
      digest = (digest ^ digest >> 29 ^ results[i]) * 0x9E3779B97F4A7C15 + 1;
      if (!is_verbose) continue;
      std::printf("%s |", name);
      for (int operand = 0; operand < kOperands; ++operand)
        std::printf(" %llx", inputs[(kinds[operand] * kOperands + operand) * kCases + i]);
      std::printf(" -> %llx\n", results[i]);
    }
    std::printf("%s %016llx\n", name, digest);
    results += kCases;
  }
};

inline U64 integer_edge(int bits, int index) {
  const U64 top = 1ULL << (bits - 1);
  const U64 middle = 1ULL << bits / 2;
  const U64 edges[kEdges / 2] = {
      0,      1,      2,          3,       7,       127,     128,           255,
      0x7FFF, middle, middle - 1, top - 1, top / 2, top / 3, top / 128 + 1, top / 64 + 3};
  return (index % 2 == 0 ? edges[index / 2] : ~edges[index / 2]) & (2 * top - 1);
}

inline U64 float_edge(int exponent_bits, int fraction_bits, int index) {
  const U64 unit = 1ULL << fraction_bits;
  const U64 sign = unit << exponent_bits;
  const U64 infinity = sign - unit;
  const U64 one = (sign / 2) - unit;
  const U64 edges[kEdges / 2] = {
      0,
      1,
      unit - 1,
      unit,                              // zero, subnormals and the least normal
      one - (fraction_bits + 1) * unit,  // added to 1, it makes a tie
      one - unit,
      one - 1,
      one,
      one + 1,  // 0.5, and 1 with its neighbours
      one + unit / 2,
      one + unit + unit / 4,                       // 1.5 and 2.5
      one + (exponent_bits > 5 ? 31 : 15) * unit,  // where integers overflow
      infinity - 1,
      infinity,
      infinity + unit / 2,
      infinity + unit / 8 + 5};  // quiet and signalling NaNs
  return edges[index / 2] | (index % 2 == 0 ? 0 : sign);
}

// Mostly near 1 or in the integers' range, and often with a short fraction, which makes ties.
inline U64 random_float(int exponent_bits, int fraction_bits, std::mt19937_64& random) {
  const U64 bias = (1ULL << (exponent_bits - 1)) - 1;
  const U64 exponents[] = {bias - 2 + random() % 4, bias - 30 + random() % 100, random(),
                           bias - 152 + random() % 30};
  const U64 exponent = exponents[random() % 4] % (2 * bias + 1);
  const U64 zeros = random() % 2 == 0 ? 0 : random() % fraction_bits;
  const U64 fraction = random() >> (64 - fraction_bits) >> zeros << zeros;
  return (random() % 2 << exponent_bits | exponent) << fraction_bits | fraction;
}

// Edge value number `edge`, or a random value if that is negative.
inline U64 input(Kind kind, int edge, std::mt19937_64& random) {
  if (kind == kF16x2 || kind == kB16x2) {
    const Kind half = kind == kF16x2 ? kF16 : kB16;
    const U64 low = input(half, edge, random);
    return input(half, edge < 0 ? edge : (edge * 5 + 3) % kEdges, random) << 16 | low;
  }
  if (kind == kCount) {
    constexpr std::uint32_t kCounts[kEdges] = {0,  1,  2,  3,  4,   5,   7,   8,   9,        12, 15,
                                               16, 17, 23, 24, 30,  31,  32,  33,  40,       47, 48,
                                               62, 63, 64, 65, 127, 255, 256, 257, 1U << 31, ~0U};
    return edge < 0 ? random() % 70 : kCounts[edge];
  }
  if (kind < kCount) {
    const int bits = 16 << kind;
    if (edge >= 0) return integer_edge(bits, edge);
    const U64 shift = random() % 2 == 0 ? 0 : random() % bits;
    const U64 value = random() >> (64 - bits) >> shift;
    return random() % 2 == 0 ? value : ~value << (64 - bits) >> (64 - bits);
  }
  const int exponent_bits = kind == kF16 ? 5 : kind == kF64 ? 11 : 8;
  const int fraction_bits = (kind == kF64 ? 63 : kind == kF32 ? 31 : 15) - exponent_bits;
  return edge < 0 ? random_float(exponent_bits, fraction_bits, random)
                  : float_edge(exponent_bits, fraction_bits, edge);
}

inline std::vector<U64> all_inputs() {
  std::mt19937_64 random(1);
  std::vector<U64> inputs;
  for (int row = 0; row < kKinds * kOperands; ++row) {
    for (int i = 0; i < kCases; ++i) {
      const int operand = row % kOperands;
      const int edge = operand == 0   ? i
                       : operand == 1 ? i / kEdges
                                      : static_cast<int>(random() >> 40);
      inputs.push_back(input(static_cast<Kind>(row / kOperands),
                             i < kEdges * kEdges ? edge % kEdges : -1, random));
    }
  }
  return inputs;
}

__host__ __device__ __forceinline__ void forms(Forms& f);

static __global__ void run_forms(const U64* inputs, U64* results, U64* words) {
  __shared__ U64 shared_words[2 * kThreads];
  const int i = blockIdx.x * kThreads + threadIdx.x;
  Forms f{inputs, results + i};
  f.global = __cvta_generic_to_global(words + 2 * i);
  f.shared = __cvta_generic_to_shared(shared_words + 2 * threadIdx.x);
#pragma unroll
  for (int row = 0; row < kKinds * kOperands; ++row)
    f.own[row / kOperands][row % kOperands] = inputs[row * kCases + i];
  forms(f);
}

inline int print_forms(bool is_verbose) {
  constexpr int kMostForms = 600;
  const std::vector<U64> inputs = all_inputs();
  std::vector<U64> results(kMostForms * kCases);
  U64* memory = nullptr;
  cudaMalloc(&memory, (inputs.size() + results.size() + 2 * kCases) * sizeof(U64));
  U64* device_results = memory + inputs.size();
  cudaMemcpy(memory, inputs.data(), inputs.size() * sizeof(U64), cudaMemcpyHostToDevice);
  cudaMemset(device_results, 0, results.size() * sizeof(U64));
  run_forms<<<kCases / kThreads, kThreads>>>(memory, device_results,
                                             device_results + results.size());
  cudaMemcpy(results.data(), device_results, results.size() * sizeof(U64), cudaMemcpyDeviceToHost);
  cudaFree(memory);
  Forms f{inputs.data(), results.data(), is_verbose};
  forms(f);
  std::printf("done: %s\n", cudaGetErrorName(cudaGetLastError()));
  return 0;
}
