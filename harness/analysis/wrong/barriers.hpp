/// @file
/// The observer that reports `barrier-divergence`. Analysis attaches it to a launch.
#pragma once

#include <set>

#include "sim/observer.hpp"

namespace warpwise::analysis {

/// Checks that a whole block meets at one `__syncthreads()`.
class BarrierCheck final : public sim::Observer {
 public:
  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override;
  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;
  void on_barrier(std::span<const sim::Arrival> arrivals) override;

 private:
  [[nodiscard]] const sim::Op* find_way_out() const;
  void report_early_end(const sim::Op& barrier, std::uint64_t threads_here);

  sim::Block* block_ = nullptr;
  std::vector<std::uint8_t> ways_;  // for each branch, the ways that this block's threads have gone
  std::set<const sim::Op*> short_of_threads_;  // the barriers that have been looked into
};

}  // namespace warpwise::analysis
