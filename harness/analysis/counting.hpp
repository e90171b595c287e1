/// @file
/// The observer that counts.
#pragma once

#include "analysis/machine_cost.hpp"
#include "analysis/tally.hpp"
#include "sim/observer.hpp"

namespace warpwise::analysis {

/// Keeps a Tally for each Op. A sampled block counts for all that it stands for.
class Counting final : public sim::Observer {
 public:
  /// `costs` has an entry for each Op, and must outlive this.
  explicit Counting(const std::vector<MachineCost>& costs)
      : costs_(costs), tallies_(costs.size()) {}

  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;

  /// One for each Op.
  [[nodiscard]] const std::vector<Tally>& tallies() const { return tallies_; }

 private:
  void count_access(const sim::Access& access, const MachineCost& cost, Tally& tally) const;

  const std::vector<MachineCost>& costs_;
  std::vector<Tally> tallies_;
  std::uint64_t weight_ = 1;
};

}  // namespace warpwise::analysis
