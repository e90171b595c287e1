/// @file
/// Blocks that run together and reach each other's shared memory. run() runs every launch as
/// clusters, mostly of one block.
#pragma once

#include "sim/block.hpp"
#include "sim/deferred_atomics.hpp"

namespace warpwise::sim {

/// Runs one of a grid's clusters after another.
class Cluster {
 public:
  /// `mapa` adds this to an address, once more than the other block's rank.
  static constexpr std::uint64_t kRankStride = 1 << 24;

  /// `conflicts` is null when clusters run in order.
  Cluster(const Launch& launch, ObserverFactory& factory, ParallelGuard* conflicts);

  /// Becomes another of the grid's clusters, at its first instruction.
  void start(Assignment assignment);
  /// Runs until it ends, or until all that it does is poll memory. True if it has ended.
  /// Throws a Fault that stops the launch.
  bool run();

  /// Which of the grid's clusters it is at present.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  /// Its blocks, by rank.
  [[nodiscard]] const std::deque<Block>& blocks() const { return blocks_; }
  /// The instructions of all clusters so far.
  [[nodiscard]] std::uint64_t total_work() const;
  /// The same, with Block::extra_work() if Limits::weighs_work asks for that.
  [[nodiscard]] std::uint64_t weighed_work() const;
  /// The block and the place that an address in shared memory means to `warp`. Throws a Fault if
  /// there is no such block, or no longer.
  std::pair<Block&, std::uint32_t> locate(const Op& op, const Warp& warp, std::uint64_t address);
  /// Notes something that may end another thread's wait.
  void note_progress() { stall_.reset(); }

  /// Only while clusters with atomics run side by side.
  std::optional<DeferredAtomics> deferred;

 private:
  void break_stall();

  const Launch& launch_;
  std::uint64_t number_ = 0;
  std::deque<Block> blocks_;
  std::optional<Fault> stall_;  // how things stood when they first stopped moving
  unsigned tries_ = 0;          // to get them moving since
};

/// The report for a cluster in which no thread can move: who waits for what, and at which line.
Fault explain_deadlock(const Cluster& cluster);

}  // namespace warpwise::sim
