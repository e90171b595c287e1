/// @file
/// What one block did, as far as its time depends on it. A Tracer records it, find_paths() adds the
/// way through the machine code, and replay() times it.
#pragma once

#include "sim/memory.hpp"
#include "timing/handover.hpp"
#include "timing/sites.hpp"

namespace warpwise::timing {

/// A request's use of one cache line.
struct Touch {
  std::uint32_t line;    ///< Indexes BlockTrace::lines.
  std::uint8_t sectors;  ///< A bit for each of its four.
  std::uint8_t repeats;  ///< For an atomic: the most lanes on one address.
};

/// One execution of a landmark.
struct Step {
  std::uint32_t site = kNone;     ///< Indexes KernelCode::sites.
  std::uint32_t first_touch = 0;  ///< Indexes BlockTrace::touches, which steps may share.
  std::uint32_t touches = 0;      ///< How many it has.
  /// The ticket that counts it once it is done. A ticket is anything that warps wait for together:
  /// a barrier, a group of copies or of products.
  std::uint32_t signal = kNone;
  std::uint32_t wait = kNone;  ///< The ticket that its warp then waits for.
  std::uint16_t passes = 0;    ///< Through the banks of L1 or of shared memory.
  std::uint16_t amount = 0;  ///< The bytes that it needs, or for wgmma its products of 16 x 8 x 16.
  bool has_new_lanes = false;  ///< Whether some of its lanes had no part in the step before.
  bool is_store = false;       ///< For a bulk copy.
};

/// The mean cost of a site that is no landmark.
struct MeanPasses {
  float passes = 0;              ///< Summed over `samples`.
  float least = 0;               ///< The same, had there been no conflict.
  float samples = 0;             ///< How many executions were looked at.
  std::uint32_t executions = 0;  ///< How many there were.
};

/// A part of a warp's way through the machine code.
struct Leg {
  std::uint32_t block;  ///< A MachineBlock, or kNone for a Step that has no instruction.
  bool is_jump;         ///< Whether it does not follow on from the leg before.
};

/// One warp.
struct WarpTrace {
  std::vector<Step> steps{};        ///< In the order of the PTX.
  std::vector<MeanPasses> means{};  ///< By site.
  std::vector<Leg> path{};          ///< See Leg.
  /// For each landmark on the path, in the order of the machine code: its Step, or kNone.
  std::vector<std::uint32_t> order{};
};

/// A cache line that a block has used.
struct Line {
  std::uint64_t number;          ///< Its address over 128.
  const sim::Allocation* array;  ///< What it is in.
  std::uint32_t twin = kNone;    ///< The other half of its 256 bytes, if the block uses that too.
  std::uint8_t loaded = 0;       ///< A bit for each sector that was loaded.
  std::uint8_t stored = 0;       ///< The same for stores and atomics.
};

/// One block.
struct BlockTrace {
  std::uint64_t rank = 0;                ///< Those with the lowest are kept.
  std::uint64_t work = 0;                ///< The PTX instructions of all its warps.
  std::uint64_t instructions = 0;        ///< Their machine instructions.
  std::vector<WarpTrace> warps{};        ///< All of them.
  std::vector<Touch> touches{};          ///< See Step.
  std::vector<Line> lines{};             ///< See Touch.
  std::vector<std::uint32_t> tickets{};  ///< For each, how many steps signal it.
  std::optional<Handover> handover{};    ///< See there.
};

/// Fills in each warp's path and order, from its steps.
void find_paths(const KernelCode& code, BlockTrace& trace);

}  // namespace warpwise::timing
