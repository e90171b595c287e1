/// @file
/// Finds how many of the blocks after one store just as it does, each the same distance further
/// on. A dry run need not run those.
#pragma once

#include "sim/block.hpp"

namespace warpwise::sampling {

/// Follows one block, and knows each register's *stride*: how much more it would hold in the next
/// block. Whatever might go another way in a later block shortens the *reach*: a comparison, a
/// number that wraps round, or the end of an array. An instruction that has no rule here ends it.
class BlockStrides {
 public:
  /// Starts on `block`, which at most `followers` come after.
  BlockStrides(const sim::Block& block, std::uint64_t followers);

  /// Must be told of each of the block's instructions.
  void follow(const sim::Event& event);
  /// For when the block has done something that no stride describes.
  void give_up() { reach_ = 0; }

  /// So many of the next blocks take the same way through the code, and store within bounds.
  [[nodiscard]] std::uint64_t reach() const { return reach_; }
  /// The bytes from each store to the same one of the next block.
  [[nodiscard]] std::int64_t store_stride() const { return store_stride_.value_or(0); }

 private:
  struct Register {
    std::int64_t stride = 0;
    sim::Mask lanes = sim::kAllLanes;  // those that have it; reading any other ends the reach
  };
  class Rules;

  Register& entry(unsigned warp, sim::Slot slot);
  void allow(std::uint64_t room, std::int64_t stride);
  void follow_store(const sim::Event& event, std::int64_t stride);

  const sim::Launch& launch_;
  std::uint64_t reach_;
  std::size_t places_;               // in one warp
  std::vector<Register> registers_;  // by warp and place
  std::optional<std::int64_t> store_stride_;
};

}  // namespace warpwise::sampling
