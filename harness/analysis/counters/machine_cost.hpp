/// @file
/// An estimate of the machine code for each PTX instruction. The simulated card makes it once for
/// each kernel, and Counting and StatisticsCollector read it.
#pragma once

#include <vector>

#include "analysis/counters/access_merging.hpp"
#include "sim/program.hpp"

namespace warpwise::analysis {

/// What an Op does with the registers that may hold a loaded value. Those have numbers of their
/// own, from 0, so that Overlap can keep them in a short list.
struct LoadedRegisters {
  std::vector<unsigned> sources{};  ///< Those that it reads.
  unsigned result = 0;              ///< The one that it writes, if it loads or moves.
  bool is_load = false;             ///< Whether it may load global memory.
  bool is_move = false;             ///< ptxas gives both its sides one register, so it is no use.
};

/// One Op's share of the machine code.
struct MachineCost {
  unsigned instructions = 0;  ///< An estimate: 0 for what costs nothing, about 20 for a division.
  unsigned multiplies = 0;    ///< Floating-point multiplies in each lane.
  unsigned merged_bytes = 0;  ///< If not 0, this shared access is widened to cover its neighbours.
  bool is_on_tensor_cores = false;  ///< Whether its multiplies are.
  bool affects_overlap = false;     ///< Whether it may load global memory, or use or await a load.
  LoadedRegisters loaded{};         ///< How, if it does.
  Rewrite rewrite{};                ///< How ptxas merges, trims or unrolls it.
};

/// One for each of the program's Ops. No launch changes them, so they are kept with the kernel.
std::vector<MachineCost> machine_costs(const sim::Program& program);

}  // namespace warpwise::analysis
