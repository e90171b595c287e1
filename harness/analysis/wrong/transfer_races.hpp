/// @file
/// The observer that reports a `race` with a bulk copy or a `wgmma` in shared memory. Analysis
/// attaches it to kernels that have those.
#pragma once

#include "analysis/counters/copy_groups.hpp"
#include "analysis/wrong/cluster_order.hpp"

namespace warpwise::analysis {

/// Reports a stage that is read before it has arrived, or overwritten while it is in use.
/// RaceDetector looks at pairs of ordinary accesses, and this at pairs with a sim::Transfer.
class TransferRaceDetector final : public sim::Observer {
 public:
  /// `cluster` is shared with the cluster's other blocks. Both must outlive this.
  TransferRaceDetector(ClusterOrder& cluster, SyncOrder& order)
      : cluster_(cluster), order_(order) {}

  void on_block(sim::Block& block) override;
  void on_block_end() override;
  void on_instruction(const sim::Event& event) override;
  void on_barrier(std::span<const sim::Arrival> arrivals) override;
  void on_transfer(const sim::Transfer& transfer) override;
  void on_new_barrier(const sim::Op& op, const sim::Warp& warp, sim::Channel channel) override;
  void on_signal(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) override;
  void on_seen(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) override;

 private:
  struct ChunkAccess {
    Epoch over{};  // when it is certain to be over
    const sim::Op* op = nullptr;
    const sim::Warp* warp = nullptr;
    std::uint32_t barrier = 0;     // for a bulk load: the address of the one that it signals
    std::uint32_t warp_syncs = 0;  // for an ordinary access: how often its warp's lanes had met
    unsigned lane = 0;             // and whose it was
  };
  // What is remembered of 16 bytes. A transfer takes all of them or none.
  struct Chunk {
    ChunkAccess write;
    std::array<ChunkAccess, 4> reads;  // since then
    std::uint64_t history = 0;         // chunks with the same number have been through the same
  };

  Chunk& chunk_at(std::uint64_t address);
  std::size_t touch(const ChunkAccess& later, std::uint32_t address, bool writes);
  void require_set_up(const sim::Op& op, const sim::Warp& warp, sim::Channel channel);
  void report_early_read(const ChunkAccess& read, const ChunkAccess& write, std::uint32_t address);
  void report_overwrite(const ChunkAccess& write, const ChunkAccess& earlier, bool was_read,
                        std::uint32_t address);
  void report_missing_fence(const ChunkAccess& read, const ChunkAccess& write,
                            std::uint32_t address);
  void require_lanes_to_have_met(const sim::Transfer& store);
  [[nodiscard]] std::string advice_for_early_read(const ChunkAccess& write) const;

  std::uint64_t histories_ = 0;
  ClusterOrder& cluster_;
  SyncOrder& order_;
  sim::Block* block_ = nullptr;
  std::vector<Chunk> chunks_;
  std::map<sim::Channel, ChunkAccess> last_stores_;  // of each thread that has made bulk stores
  VectorClock fenced_;                               // what a proxy fence has shown to transfers
  std::vector<CopyGroups<sim::Access>> copies_;      // for each warp
  std::vector<std::uint32_t> warp_syncs_;            // for each warp
};

}  // namespace warpwise::analysis
