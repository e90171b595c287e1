// What leaves threads idle, or has them repeat each other.
#include <fmt/format.h>

#include "analysis/slow/evidence.hpp"
#include "sim/model.hpp"

namespace warpwise::analysis {
namespace {

using Seen = const OpEvidence&;

// The share of all lanes of all instructions that `idle` counts.
double idle_share(const Evidence& evidence, const OpFigure& idle) {
  return evidence.sum(idle) / (4 * evidence.cycles.issue * sim::kLanes);
}

}  // namespace

void find_redundant_work(const Evidence& evidence, Slownesses& found) {
  const auto redundant = [](Seen seen) { return static_cast<double>(seen.habit.redundant_lanes); };
  Seen at = evidence.most(redundant);
  if (redundant(at) == 0) return;
  const auto is_alike = [&](Seen seen) {
    return seen.habit.example.kind == sim::Access::Kind::kStore &&
           seen.habit.example.space == at.habit.example.space;
  };
  const double stores = evidence.sum(
      [&](Seen seen) { return is_alike(seen) ? static_cast<double>(seen.habit.lanes) : 0; });
  const double repeated =
      evidence.sum([&](Seen seen) { return is_alike(seen) ? redundant(seen) : 0; }) / stores;
  // Global stores are the results, and all the work leads up to them. Shared ones are only a step.
  const double reach = at.array != nullptr ? 1 : 2 * evidence.sum([&](Seen seen) {
    return is_alike(seen) ? seen.cycles.total() : 0;
  }) / evidence.cycles.total();
  if (repeated < 0.4 || stores < sim::kLanes * evidence.warps() / 4) return;
  found.push_back(
      {"redundant-work", &at, repeated * std::min(reach, 1.0),
       fmt::format(
           "At least {:.0f} threads each compute the same value and store it in the same place.",
           std::max(2.0, 1 / std::max(1 - repeated, 1e-9))),
       "Give each element to one thread: work out its index from blockIdx and threadIdx, along "
       "every side of the launch."});
}

void find_low_parallelism(const Evidence& evidence, Slownesses& found) {
  const auto blocks = static_cast<double>(sim::volume(evidence.launch.grid));
  const double instructions = 4 * evidence.cycles.issue;
  // There is work for more if each multiprocessor could have had a few hundred instructions of it.
  if (blocks >= sim::model::kMultiprocessors || instructions < 256 * sim::model::kMultiprocessors)
    return;
  found.push_back({"low-parallelism", nullptr, 1 - blocks / sim::model::kMultiprocessors,
                   fmt::format("The grid has {} block{}, so at most as many of the {} "
                               "multiprocessors work, while each thread runs {:.0f} instructions.",
                               blocks, blocks == 1 ? "" : "s", sim::model::kMultiprocessors,
                               instructions / evidence.warps()),
                   "Share the work among more blocks: several for each multiprocessor."});
}

void find_partial_warps(const Evidence& evidence, Slownesses& found) {
  const double idle =
      idle_share(evidence, [](Seen seen) { return static_cast<double>(seen.habit.ended_lanes); });
  const std::uint64_t threads = sim::volume(evidence.launch.block);
  const auto unfilled = static_cast<double>(-threads % sim::kLanes);
  const bool is_block_size = unfilled / (static_cast<double>(threads) + unfilled) > idle / 2;
  if (idle < (is_block_size ? 0.2 : 0.35)) return;  // a ragged edge, or a reduction's tail
  const std::string cause =
      is_block_size ? fmt::format("A block of {} thread{} does not fill its last warp.", threads,
                                  threads == 1 ? "" : "s")
                    : "Many threads of each warp return at once, and their places stay empty.";
  found.push_back({"partial-warp", nullptr, idle,
                   fmt::format("{} On average {:.1f} of a warp's 32 lanes have a thread.", cause,
                               32 * (1 - idle)),
                   is_block_size ? "Make the block's size a multiple of 32."
                                 : "Choose a block shape that lies inside the data."});
}

void find_divergence(const Evidence& evidence, Slownesses& found) {
  const auto parted = [](Seen seen) { return static_cast<double>(seen.habit.parted_lanes); };
  const double idle = idle_share(evidence, parted);
  if (idle < 0.3) return;  // a reduction's tail
  // Idle lanes cost nothing while the kernel waits for memory.
  found.push_back(
      {"divergence", &evidence.most(parted),
       idle * (evidence.cycles.issue + evidence.cycles.on_chip) / evidence.cycles.total(),
       fmt::format("The threads of a warp go different ways here, and each way runs in turn. On "
                   "average {:.0f} of 32 lanes sit idle.",
                   32 * idle),
       "Arrange the work so that the 32 threads of a warp take the same way."});
}

}  // namespace warpwise::analysis
