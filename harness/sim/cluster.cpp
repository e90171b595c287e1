#include "sim/cluster.hpp"

#include <fmt/format.h>

namespace warpwise::sim {

Cluster::Cluster(const Launch& launch, ObserverFactory& factory, ParallelGuard* conflicts)
    : launch_(launch) {
  for (unsigned rank = 0; rank < volume(launch.cluster); ++rank)
    blocks_.emplace_back(*this, rank, launch, factory.new_observers(rank), conflicts);
}

void Cluster::start(Assignment assignment) {
  const Dim3& size = launch_.cluster;
  const Dim3& grid = launch_.grid;
  const Dim3 place =
      position_in({grid[0] / size[0], grid[1] / size[1], grid[2] / size[2]}, assignment.index);
  number_ = assignment.index;
  stall_.reset();
  for (Block& block : blocks_) {
    const Dim3 inside = position_in(size, block.rank());
    std::uint64_t index = 0;
    for (std::size_t axis = 3; axis-- > 0;)
      index = index * grid[axis] + std::uint64_t{place[axis]} * size[axis] + inside[axis];
    block.start({index, assignment.weight});
  }
}

bool Cluster::run() {
  for (int rounds_of_polling = 0;;) {
    const std::uint64_t before = total_work();
    bool is_polling = false;
    bool has_ended = true;
    for (Block& block : blocks_) {
      is_polling = block.run_warps() || is_polling;
      has_ended = has_ended && block.has_ended();
    }
    if (has_ended) {
      for (const Block& block : blocks_) {
        for (Observer* observer : block.observers()) observer->on_block_end();
      }
      return true;
    }
    if (total_work() == before) break_stall();
    // A few rounds give its own warps the chance to answer each other.
    rounds_of_polling = is_polling ? rounds_of_polling + 1 : 0;
    if (rounds_of_polling > 2) return false;
  }
}

// On a card, lanes do not wait for the rest of their warp for ever, and `mbarrier.try_wait` gives
// up after a while. Either may get things moving. If not, this is a deadlock.
void Cluster::break_stall() {
  constexpr unsigned kMostTries = 64;
  if (!stall_) {
    stall_ = explain_deadlock(*this);
    tries_ = 0;
  }
  bool has_moved = false;
  for (Block& block : blocks_) has_moved = block.stop_waiting() || has_moved;
  if (stall_ && (!has_moved || ++tries_ > kMostTries)) throw Fault(*stall_);
}

std::uint64_t Cluster::total_work() const {
  std::uint64_t total = 0;
  for (const Block& block : blocks_) total += block.total_work();
  return total;
}

std::uint64_t Cluster::weighed_work() const {
  std::uint64_t total = total_work();
  for (const Block& block : blocks_)
    total += block.launch().limits.weighs_work ? block.extra_work() : 0;
  return total;
}

std::pair<Block&, std::uint32_t> Cluster::locate(const Op& op, const Warp& warp,
                                                 std::uint64_t address) {
  if (address >> 32 == kSharedWindow >> 32) address -= kSharedWindow;
  const std::uint64_t mark = address / kRankStride;
  if (mark > blocks_.size()) {
    throw Fault{FindingKind::kInvalidPointer, op.line,
                fmt::format("Here {} uses an address that is not in the shared memory of its "
                            "cluster, whose size is {}.",
                            warp.describe(), blocks_.size()),
                "Check the pointer, the other block's rank and the kernel's __cluster_dims__.",
                Stop::kIllegalAddress};
  }
  Block& owner = mark == 0 ? warp.block() : blocks_[mark - 1];
  if (owner.has_ended()) {
    throw Fault{
        FindingKind::kInvalidPointer, op.line,
        fmt::format("Here {} reaches into the shared memory of block {}, which has ended.",
                    warp.describe(), describe_position(launch_.grid, owner.assignment().index)),
        "A block must stay for as long as others may signal it. End the kernel with the "
        "cluster's barrier.",
        Stop::kTrap};
  }
  return {owner, static_cast<std::uint32_t>(address % kRankStride)};
}

}  // namespace warpwise::sim
