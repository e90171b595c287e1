/// @file
/// The event model of one multiprocessor. It issues the traced blocks' machine instructions as the
/// hardware would, and notes what they waited for. A Predictor calls it.
#pragma once

#include "report/limit.hpp"
#include "timing/l2_model.hpp"

namespace warpwise::timing {

/// How one machine instruction is changed, to find what mending it would gain.
enum class Change : std::uint8_t {
  kNone,
  kDropped,
  kThinned,     ///< Three in four of its executions are dropped.
  kTidied,      ///< Its lanes' addresses are side by side.
  kPrefetched,  ///< Its data is asked for early enough.
  kNarrowed,    ///< FP64 becomes FP32.
};

/// What to replay.
struct Scenario {
  const CardModel& card;                    ///< The card.
  const KernelCode& code;                   ///< The kernel.
  const LaunchTrace& trace;                 ///< The blocks, which are taken in turn.
  const MemoryUse& memory;                  ///< The rest of the grid's part in memory.
  std::uint64_t blocks = 1;                 ///< How many this multiprocessor runs.
  unsigned resident = 1;                    ///< How many of them at once.
  double sharers = 1;                       ///< How many multiprocessors do the same.
  double l1_bytes = 0;                      ///< What shared memory leaves for the cache.
  double local_bytes = 0;                   ///< For each thread.
  double block_interval = 0;                ///< As the card's, unless that is being mended.
  std::uint64_t most_instructions = ~0ULL;  ///< It stops here.
  std::vector<Change> changes{};            ///< For each machine instruction; or empty.
};

/// What one machine instruction came to, over all its executions.
struct InstructionTime {
  double issued = 0;   ///< How many.
  double waited = 0;   ///< The cycles that warps spent on it, or waiting for its result.
  double passes = 0;   ///< Its cycles in the load/store unit or the constant cache.
  double traffic = 0;  ///< Its cycles of the L2 cache's bandwidth.
};

/// What happened.
struct Replayed {
  double cycles = 0;        ///< Until the end, or until it was stopped.
  double instructions = 0;  ///< By then.
  double steady_rate = 0;   ///< Instructions a cycle, while it had all its resident blocks.
  double steady_warps = 0;  ///< The warps alive, on average over that time.
  double warp_cycles = 0;   ///< Each warp's life, added up.
  std::array<double, static_cast<std::size_t>(Limit::kLoadLatency)> busy{};  ///< Cycles, by Limit.
  std::vector<InstructionTime> by_instruction{};  ///< See InstructionTime.
};

/// Runs the model. It uses no clock and no threads, so its result is the same everywhere.
Replayed replay(const Scenario& scenario);

}  // namespace warpwise::timing
