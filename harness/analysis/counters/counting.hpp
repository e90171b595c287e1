/// @file
/// The observer that keeps the counters of each instruction. Analysis attaches it to a launch.
#pragma once

#include <map>

#include "analysis/counters/access_merging.hpp"
#include "analysis/counters/machine_cost.hpp"
#include "analysis/counters/overlap.hpp"
#include "analysis/counters/tally.hpp"
#include "sim/observer.hpp"

namespace warpwise::analysis {

/// Keeps a Tally for each Op. A sampled block counts for all that it stands for.
class Counting final : public sim::Observer {
 public:
  /// `costs` has an entry for each Op, and must outlive this.
  explicit Counting(const std::vector<MachineCost>& costs);

  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override;
  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;
  void on_transfer(const sim::Transfer& transfer) override;
  void on_seen(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) override;

  /// That of the Op at `pc`.
  [[nodiscard]] Tally tally(std::size_t pc) const;
  /// How often warps have got to it, if it is an instruction on a card.
  [[nodiscard]] std::uint64_t executions(std::size_t pc) const {
    return executions_[pc] + usual_[pc].times;
  }

 private:
  // Most executions are by a whole warp and all alike. They are only counted, and tally() does the
  // rest.
  struct Usual {
    enum Kind : std::uint8_t { kNone, kPlain, kMultiply, kMergedAway, kNarrowSharedLoad };
    std::uint64_t times = 0;
    Kind kind = kNone;
  };

  void follow(const sim::Event& event);
  static void add_instructions(Tally& tally, const MachineCost& cost, std::uint64_t times,
                               unsigned active, unsigned executed);
  void count_access(const sim::Access& access, unsigned bytes, std::uint32_t pc);
  void measure_loop(const VariableLoop& loop, const sim::Event& event);
  void count_or_defer(const sim::Access& access, unsigned bytes, std::uint32_t pc);
  void end_loop();

  const std::vector<MachineCost>& costs_;
  std::vector<Tally> tallies_;
  std::vector<std::uint64_t> executions_;
  std::vector<Usual> usual_;
  const sim::Op* ops_ = nullptr;
  Overlap overlap_;
  std::uint64_t weight_ = 1;

  // A warp runs an unrolled loop to its end before anything else runs.
  std::uint64_t iteration_ = 0;
  bool is_ragged_ = false;  // whether its lanes differ in their iterations
  sim::PerLane<std::uint64_t> iterations_{};
  std::map<std::tuple<std::uint32_t, ptx::Space, std::uint64_t>, sim::Access> deferred_;
};

}  // namespace warpwise::analysis
