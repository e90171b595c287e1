/// @file
/// The base of the observers that note which global bytes a launch reads and writes. The dry run
/// and run_sample() each derive one.
#pragma once

#include <atomic>
#include <functional>

#include "sampling/shadow_memory.hpp"
#include "sim/block.hpp"

namespace warpwise::sampling {

/// What one launch does to one allocation.
struct AllocationUse {
  /// Starts with nothing done.
  AllocationUse(const sim::Allocation& of, ShadowMemory& shadow)
      : allocation(of), state(shadow.of(of)), pending(of.size), stored(of.size), tainted(of.size) {}

  const sim::Allocation& allocation;      ///< Which.
  ShadowAllocation& state;                ///< How things stood before the launch.
  Bitmap pending;                         ///< What the blocks of the dry run would write.
  Bitmap stored;                          ///< What the blocks that ran did write.
  Bitmap tainted;                         ///< What of that may come from something unknown.
  std::atomic<bool> is_written = false;   ///< False only if all three are empty.
  std::atomic<bool> has_tainted = false;  ///< False only if `tainted` is empty.
  std::atomic<bool> is_read = false;      ///< Whether a read of it has been followed.
};

/// One for each allocation.
using AllocationUses = std::map<const sim::Allocation*, AllocationUse>;

/// Watches one cluster after another, and joins its lanes' accesses into runs of bytes.
class GlobalAccessObserver : public sim::Observer {
 public:
  /// Reads are passed on only if it `follows_reads`.
  GlobalAccessObserver(AllocationUses& uses, bool follows_reads)
      : uses_(uses), follows_reads_(follows_reads) {}

  [[nodiscard]] sim::Interest interest() const override {
    return follows_reads_ ? sim::Interest::kGlobalAccesses : sim::Interest::kGlobalStores;
  }
  [[nodiscard]] sim::Need need_for(const sim::Op& /*op*/, std::uint32_t /*pc*/) const override {
    return sim::Need::kIfItAccesses;
  }
  void on_block(sim::Block& block) override { block_ = &block; }
  void on_instruction(const sim::Event& event) override;
  void on_transfer(const sim::Transfer& transfer) override;

 protected:
  /// The cluster has read `run`.
  virtual void on_read(AllocationUse& /*use*/, ByteRange /*run*/) {}
  /// It has written `run`.
  virtual void on_write(AllocationUse& use, ByteRange run) = 0;
  /// Calls one of those two for some bytes, which go by their address.
  void pass_on(ByteRange run, bool is_write);
  /// Which cluster it is.
  [[nodiscard]] const sim::Cluster& cluster() const { return block_->cluster(); }

 private:
  void pass_on(std::span<const std::uint64_t> addresses, unsigned bytes, bool is_write);

  AllocationUses& uses_;
  bool follows_reads_;
  sim::Block* block_ = nullptr;
  AllocationUse* last_ = nullptr;
};

/// Makes one observer for all the blocks of a cluster.
class ObserverPerCluster final : public sim::ObserverFactory {
 public:
  /// `make` makes one.
  explicit ObserverPerCluster(std::function<std::unique_ptr<sim::Observer>()> make)
      : make_(std::move(make)) {}

  void restart(bool /*in_order*/) override {}
  std::vector<sim::Observer*> new_observers(unsigned rank) override {
    if (rank == 0) observers_.push_back(make_());
    return {observers_.back().get()};
  }

 private:
  std::function<std::unique_ptr<sim::Observer>()> make_;
  std::vector<std::unique_ptr<sim::Observer>> observers_;
};

}  // namespace warpwise::sampling
