/// @file
/// The table of opcodes that the decoder looks up, and helpers for writing an instruction. Each
/// family of instructions has a file in this folder, and lists its opcodes there.
#pragma once

#include <utility>

#include "sim/decoder.hpp"
#include "sim/warp.hpp"

namespace warpwise::sim {

/// Decodes an instruction, or throws Unsupported.
using Decode = void (*)(Decoder& decoder);

/// Opcodes, each with its decoder.
using Family = std::vector<std::pair<std::string_view, Decode>>;

Family integer_family();     ///< Integer arithmetic.
Family bits_family();        ///< Logic, shifts and bit fields.
Family float_family();       ///< Floating-point arithmetic, of every width.
Family compare_family();     ///< Comparing and choosing.
Family convert_family();     ///< Conversions and moves.
Family memory_family();      ///< Loads, stores and fences.
Family atomic_family();      ///< Atomics.
Family async_copy_family();  ///< `cp.async`, with its groups and waits.
Family control_family();     ///< Branches, calls and barriers.
Family warp_family();        ///< Shuffles, votes and their kin.
Family matrix_family();      ///< `mma`, `ldmatrix` and `stmatrix`.
Family wmma_family();        ///< `wmma`.
Family wgmma_family();       ///< `wgmma`.
Family mbarrier_family();    ///< `mbarrier`.
Family cluster_family();     ///< Addresses in other blocks.
Family clock_family();       ///< `nanosleep`.
Family texture_family();     ///< Textures and surfaces.

/// If `name` is a clock, adds an Op that reads it, and returns its result.
std::optional<Slot> emit_clock_read(Decoder& decoder, std::string_view name, ptx::Type type);

/// Decodes what follows `cp.async.bulk`.
void decode_bulk_copy(Decoder& decoder);
/// Decodes what follows `barrier.cluster`.
void decode_cluster_barrier(Decoder& decoder);

/// Decodes a call to `vprintf`, `__assertfail`, `malloc` or `free`, whose arguments are at `site`.
void decode_builtin(Decoder& decoder, const std::string& name, const CallSite& site);

/// An instruction's decoder, or null. `add` and its like are in two families, and go by their type.
Decode find_decoder(const ptx::Instruction& instruction);

/// Runs Op::scalar for each lane.
void run_scalar(const Op& op, Warp& warp, Mask mask);

/// For an Op that matters only to observers, or only to timing.
inline void run_nothing(const Op& /*op*/, Warp& /*warp*/, Mask /*mask*/) {}
/// Loads the results.
void run_load(const Op& op, Warp& warp, Mask mask);
/// The same for 1, 2 or 4 whole words into 32-bit registers, which is quicker.
Op::Run word_load(unsigned count);
/// Stores the sources that follow the address.
void run_store(const Op& op, Warp& warp, Mask mask);
/// The same for 1, 2 or 4 whole words from 32-bit registers, which is quicker.
Op::Run word_store(unsigned count);

/// Applies `function` to all 32 lanes, in a loop that the compiler vectorises, and keeps the
/// results of those in `mask`.
template <typename Result, typename... Sources, std::size_t... Index>
[[gnu::always_inline]] inline void apply_to_lanes(Result (*function)(Sources...), const Op& op,
                                                  Registers& registers, Mask mask,
                                                  std::index_sequence<Index...> /*positions*/) {
  const std::tuple rows(registers.row<Cell<Sources>>(op.sources[Index])...);
  PerLane<Cell<Result>> some;
  Cell<Result>* results =
      mask == kAllLanes ? registers.row<Cell<Result>>(op.results[0]) : some.data();
  // A result may replace a source, but no lane's result is another lane's source.
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    results[lane] = std::bit_cast<Cell<Result>>(
        function(std::bit_cast<Sources>(std::get<Index>(rows)[lane])...));
  }
  if (mask != kAllLanes) registers.set_row(op.results[0], some, mask);
}

/// The number of a function's parameters.
template <typename Result, typename... Sources>
constexpr std::size_t arity(Result (* /*function*/)(Sources...)) {
  return sizeof...(Sources);
}

/// An Op::Run made from a function of one lane's 32-bit or 64-bit values.
template <auto Function>
void lanewise(const Op& op, Warp& warp, Mask mask) {
  apply_to_lanes(Function, op, warp.registers(), mask, std::make_index_sequence<arity(Function)>());
}

/// Adds an Op that runs `run` on `source_count` operands of `type`, with a result of that type.
inline Op& emit_uniform(Decoder& decoder, ptx::Type type, std::size_t source_count, Op::Run run) {
  require(decoder.operand_count() == source_count + 1);
  std::array<Slot, 5> sources{};
  for (std::size_t i = 0; i < source_count; ++i) sources[i] = decoder.source(i + 1, type);
  return decoder.emit(run, decoder.result(type), sources);
}

/// `narrow` for a type of up to 32 bits, and `wide` for one of 64.
inline Op::Run by_width(ptx::Type type, Op::Run narrow, Op::Run wide) {
  return type.bits > 32 ? wide : narrow;
}

using U32 = std::uint32_t;  ///< As PTX names it.
using U64 = std::uint64_t;  ///< As PTX names it.
using S32 = std::int32_t;   ///< As PTX names it.
using S64 = std::int64_t;   ///< As PTX names it.

}  // namespace warpwise::sim
