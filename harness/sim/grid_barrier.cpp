#include "sim/grid_barrier.hpp"

#include <fmt/format.h>

#include <cstring>

#include "sim/cluster.hpp"

namespace warpwise::sim {
namespace {

// Its blocks are all watched, which is so much slower than other work on one core.
constexpr std::uint64_t kCooperativeCost = 7;

// The instruction with which a block polls the barrier. Null if it polls anything else, or nothing.
const Op* poll_of_barrier(const Block& block) {
  const Op* found = nullptr;
  for (const Warp& warp : block.warps()) {
    const Op* poll = warp.last_poll();
    if (poll == nullptr) continue;
    if (!block.launch().grid_workspace->holds(warp.registers().get(poll->sources[0], 0), 1))
      return nullptr;
    found = poll;
  }
  return found;
}

}  // namespace

GridBarrier::GridBarrier(const Launch& launch) : launch_(launch) {
  if (const Allocation* workspace = launch.grid_workspace)
    std::memset(workspace->data(workspace->address), 0, kGridWorkspaceBytes);
}

bool GridBarrier::note_turn(const Cluster& seat, std::uint64_t work) {
  const Allocation* workspace = launch_.grid_workspace;
  if (workspace == nullptr) return false;
  work_ += work;
  if (work_ > std::max(launch_.limits.whole, launch_.limits.finish / kCooperativeCost)) {
    throw Fault{
        .kind = FindingKind::kWorkLimit,
        .message = fmt::format("This cooperative launch was stopped after {} million warp "
                               "instructions. Its blocks may wait for each other, so it "
                               "cannot be sampled.",
                               work_ / 1'000'000),
        .advice = "Give it less data, or allow more work: --work N gives N times the usual.",
        .stop = Stop::kEndless,
        .severity = Severity::kWarning};
  }

  const std::uint64_t before = word_;
  std::memcpy(&word_, workspace->data(workspace->address), kGridWorkspaceBytes);
  const Block& block = seat.blocks().front();
  const Op* poll = poll_of_barrier(block);
  vain_turns_ = word_ != before || poll == nullptr ? 0 : vain_turns_ + 1;
  if (vain_turns_ <= 2 * launch_.clusters() + 2) return word_ != before;
  throw Fault{.kind = FindingKind::kDeadlock,
              .line = poll->line,
              .message = fmt::format("Block {} waits here for the whole grid, but some blocks have "
                                     "ended without getting here as often.",
                                     describe_position(launch_.grid, block.assignment().index)),
              .advice =
                  "Every thread of every block must get to each grid.sync(): no early "
                  "return, and no condition round it.",
              .stop = Stop::kEndless};
}

Fault not_cooperative(const Op& op) {
  return {
      FindingKind::kInvalidLaunch, op.line,
      "This kernel synchronises its whole grid, but its launch is an ordinary one. A card stops "
      "it here.",
      "Start it with cudaLaunchCooperativeKernel, which makes sure that all its blocks run at "
      "once. Or split it into two kernels.",
      Stop::kTrap};
}

}  // namespace warpwise::sim
