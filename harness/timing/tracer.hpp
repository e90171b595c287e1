/// @file
/// The observer that records a few of a launch's blocks for predict(). The simulated card attaches
/// it beside the analysis.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include "sim/block_plan.hpp"
#include "sim/observer.hpp"
#include "timing/trace.hpp"

namespace warpwise::timing {

/// What was recorded of a launch.
struct LaunchTrace {
  /// A few blocks, picked at random but the same on any number of threads. If none got to its end,
  /// the start of one.
  std::vector<BlockTrace> blocks{};
  double mean_work = 0;                   ///< The PTX instructions of the grid's average block.
  std::vector<sim::Assignment> sample{};  ///< The blocks that that is taken from.
  bool shares_a_queue = false;  ///< Whether the one block here did what all share on a card.
  double mean_sleep = 0;     ///< The cycles that the average block waits for its clock, or sleeps.
  double longest_sleep = 0;  ///< The same for the block that does so longest.
  std::optional<Handover> handover{};  ///< If most blocks have one.
};

/// The ranks of the blocks that a launch's trace would have if it ended now. Recording is slow, so
/// its tracers share this, and record no block that is already beaten.
class BestRanks {
 public:
  /// Whether a block of that rank would be among them.
  [[nodiscard]] bool admits(std::uint64_t rank) const { return rank <= worst_; }
  /// Notes a block that has been recorded to its end.
  void add(std::uint64_t rank);

 private:
  std::mutex mutex_;
  std::multiset<std::uint64_t> ranks_;
  std::atomic<std::uint64_t> worst_ = ~0ULL;
};

/// Records one sequence of blocks.
class Tracer final : public sim::Observer {
 public:
  /// `code` and `best` must outlive this. If it `is_alone`, it ends the blocks that it has no use
  /// for.
  Tracer(const KernelCode& code, BestRanks& best, bool is_alone)
      : code_(code), best_(best), is_alone_(is_alone), handovers_(code.program) {}

  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override;
  void on_block(sim::Block& block) override;
  void on_block_end() override;
  void on_instruction(const sim::Event& event) override;
  void on_barrier(std::span<const sim::Arrival> arrivals) override;
  void on_transfer(const sim::Transfer& transfer) override;
  void on_signal(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) override;
  void on_seen(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) override;

 private:
  friend class Tracing;

  struct WarpState {
    sim::Mask lanes = 0;            // of its last step
    std::uint32_t copy_groups = 0;  // that it has committed
    std::size_t at_barrier = 0;     // its last step there
  };
  struct ScatteredLoad {
    sim::Access access{};
    std::uint32_t first_touch = 0;
    std::uint32_t touches = 0;
    std::uint16_t passes = 0;
  };
  using TicketKey = std::pair<std::uint64_t, std::uint32_t>;  // what counts, and to which number
  using Neighbours =
      std::array<std::uint32_t, 8>;  // lines: each one's place in the trace, or kNone

  void add_step(const sim::Event& event, std::uint32_t site);
  void add_to_mean(const sim::Event& event, std::uint32_t site);
  void add_global(const sim::Access& access, const Site& site);
  void touch_lines(const sim::Access& access);
  Neighbours& neighbours_of(std::uint64_t line);
  void touch(std::uint64_t address, unsigned sectors, bool is_store);
  std::uint32_t signal(TicketKey key);
  [[nodiscard]] std::uint32_t latest_up_to(TicketKey key) const;

  const KernelCode& code_;
  BestRanks& best_;
  bool is_alone_;
  HandoverWatch handovers_;
  bool has_seen_enough_ = false;
  const sim::Block* block_ = nullptr;
  bool is_recording_ = false;
  BlockTrace trace_;
  Step step_;  // of the instruction that is running
  std::vector<WarpState> warps_;
  std::unordered_map<std::uint64_t, Neighbours> lines_;
  // By a hash: entries of that, which may save a search.
  std::array<std::pair<std::uint64_t, Neighbours*>, 512> recent_lines_{};
  std::vector<std::size_t> last_touches_;  // by line: its latest in BlockTrace::touches
  // Where each lane walks along a row of its own, several loads in turn use the same sectors. They
  // share their touches, which makes the trace many times shorter.
  std::array<ScatteredLoad, 4> scattered_{};
  std::size_t scattered_loads_ = 0;
  std::map<TicketKey, std::uint32_t> tickets_;
  std::optional<std::pair<TicketKey, std::uint32_t>> last_signalled_;  // of those
  std::vector<BlockTrace> kept_;
  BlockTrace first_;  // of the grid, if blocks may take their work from a queue
  std::vector<sim::Assignment> finished_;
  std::uint64_t weighted_work_ = 0;
  std::uint64_t weight_ = 0;
  double weighted_sleep_ = 0;
  double longest_sleep_ = 0;
  unsigned grid_polls_ = 0;  // since the block last got to a `grid.sync()`
};

/// Pass this to sim::run().
class Tracing final : public sim::ObserverFactory {
 public:
  /// `others` watch the launch too, unless it is null. Both must outlive this.
  Tracing(const KernelCode& code, sim::ObserverFactory* others) : code_(code), others_(others) {}

  void restart(bool in_order) override;
  std::vector<sim::Observer*> new_observers(unsigned rank) override;
  /// Takes what was recorded, and finds its paths.
  LaunchTrace collect();

 private:
  const KernelCode& code_;
  sim::ObserverFactory* others_;
  std::unique_ptr<BestRanks> best_;
  std::deque<Tracer> tracers_;
};

}  // namespace warpwise::timing
