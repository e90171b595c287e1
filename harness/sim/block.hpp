/// @file
/// A block's warps, shared memory and barriers. Cluster runs it, and observers report faults to it.
#pragma once

#include <deque>
#include <set>

#include "sim/block_plan.hpp"
#include "sim/mbarrier.hpp"
#include "sim/parallel_guard.hpp"
#include "sim/warp.hpp"

namespace warpwise::sim {

class Cluster;

/// Which of a block's observers must hear of one Op, a bit for each: see Need.
struct Listeners {
  static constexpr unsigned kMost = 16;  ///< A block has no more observers.
  std::uint16_t always = 0;              ///< However it goes.
  std::uint16_t if_it_accesses = 0;      ///< Those, and more.
  std::uint16_t if_they_care = 0;  ///< Of those, the ones that Block::ignore_shared_loads() is for.
};

/// Runs one of a grid's blocks after another.
class Block {
 public:
  /// `conflicts` is null when blocks run in order.
  Block(Cluster& cluster, unsigned rank, const Launch& launch, std::vector<Observer*> observers,
        ParallelGuard* conflicts);

  /// Becomes another of the grid's blocks, at its first instruction.
  void start(Assignment assignment);
  /// Runs each warp as far as it can go. True if some are polling memory.
  /// Throws a Fault that stops the launch.
  bool run_warps();
  /// Calls Warp::stop_waiting() for each warp. True if that lets any lane move.
  bool stop_waiting();
  /// Whether all its threads have ended.
  [[nodiscard]] bool has_ended() const;
  /// Throws the Fault for a block that has polled for too long.
  [[noreturn]] void give_up_waiting() const;

  /// The cluster that it is a part of.
  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  /// Its number there.
  [[nodiscard]] unsigned rank() const { return rank_; }
  /// The launch that it is a part of.
  [[nodiscard]] const Launch& launch() const { return launch_; }
  /// Which block it is at present.
  [[nodiscard]] Assignment assignment() const { return assignment_; }
  /// Its warps.
  [[nodiscard]] const std::deque<Warp>& warps() const { return warps_; }
  /// Who is watching.
  [[nodiscard]] std::span<Observer* const> observers() const {
    return {observers_.data(), assignment_.weight == 0 ? 0 : observers_.size()};
  }
  /// The most that any of them asks for.
  [[nodiscard]] Interest interest() const {
    return assignment_.weight == 0 ? Interest::kGlobalStores : interest_;
  }
  /// For each Op, once a block has been watched.
  [[nodiscard]] const Listeners* listeners() const { return listeners_.data(); }
  /// Until it asks again, spares `observer` the loads from shared memory for which its Need is only
  /// Need::kIfItAccesses.
  void ignore_shared_loads(const Observer* observer, bool ignores);
  /// The observers that have asked for that, a bit for each.
  [[nodiscard]] unsigned ignoring() const { return ignoring_; }
  /// What all blocks so far have touched.
  [[nodiscard]] FootprintRecorder& footprint() const { return footprint_; }
  /// See the constructor. It is null too for a block that nobody watches.
  [[nodiscard]] ParallelGuard* conflicts() const {
    return assignment_.weight == 0 ? nullptr : conflicts_;
  }
  /// Shared memory, from address 0.
  [[nodiscard]] std::byte* shared_memory() const { return shared_.data(); }
  /// Its `__shared__` variables in order, the dynamic one last.
  [[nodiscard]] const std::vector<SharedVariable>& shared_variables() const { return variables_; }
  /// "thread 5 of block (1, 2)", for a thread of this or another block.
  [[nodiscard]] std::string describe(unsigned thread, std::uint64_t block) const;

  /// Some lanes have got to a barrier.
  void arrive(Warp& warp, Mask lanes, const Op& op);
  /// Some lanes have ended, which a barrier may have been waiting for.
  void lanes_ended();
  /// Tells its observers of a transfer in its shared memory.
  void announce(const Transfer& transfer) const;
  /// Counts instructions. Throws a Fault, at `op`, if the block is over its limit.
  void add_work(std::uint64_t instructions, const Op& op) {
    total_work_ += instructions;
    if (work() > launch_.limits.block) give_up_working(op);
  }
  /// The instructions of the present block.
  [[nodiscard]] std::uint64_t work() const { return total_work_ - work_before_; }
  /// The instructions of all blocks so far.
  [[nodiscard]] std::uint64_t total_work() const { return total_work_; }
  /// Notes that an instruction took the host as long as so many more would have.
  void add_extra_work(std::uint64_t instructions) { extra_work_ += instructions; }
  /// The sum of that, for all blocks so far.
  [[nodiscard]] std::uint64_t extra_work() const { return extra_work_; }

  /// The most Warp::skipped_cycles of any of its warps.
  [[nodiscard]] std::uint64_t skipped_cycles() const;

  /// Whether no fault of this `kind` has been reported at `op`. Ask before wording one.
  [[nodiscard]] bool is_unreported(const Op& op, FindingKind kind) const;
  /// Reports a fault that does not stop the launch.
  void report(const Op& op, Fault fault);
  /// The faults of all blocks so far.
  [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }
  /// Adds to what the present block has printed.
  void print(std::string_view text);
  /// What each block so far has printed.
  [[nodiscard]] const std::map<std::uint64_t, std::string>& printed() const { return printed_; }

  std::map<std::uint32_t, Mbarrier> mbarriers;  ///< By their addresses.

 private:
  struct Barrier {
    std::vector<Arrival> arrivals;
    PerLane<Mask> lanes_of_warp{};
    unsigned threads_wanted = 0;  // 0 for the whole block
    unsigned true_votes = 0;
  };

  std::span<Barrier> used_barriers() { return {barriers_.data(), barriers_used_}; }
  void release_if_complete(Barrier& barrier);
  void find_listeners();
  [[noreturn]] void give_up_working(const Op& op) const;

  Cluster& cluster_;
  unsigned rank_;
  const Launch& launch_;
  std::vector<Observer*> observers_;
  Interest interest_ = Interest::kGlobalStores;
  std::vector<Listeners> listeners_;
  unsigned ignoring_ = 0;
  ParallelGuard* conflicts_;
  mutable FootprintRecorder footprint_;
  std::vector<SharedVariable> variables_;
  Mapping shared_;
  std::deque<Warp> warps_;
  std::array<Barrier, 16> barriers_;
  std::size_t barriers_used_ = 0;
  Assignment assignment_{};
  std::uint64_t total_work_ = 0;
  std::uint64_t work_before_ = 0;
  std::uint64_t extra_work_ = 0;
  std::vector<Fault> faults_;
  std::map<const Op*, std::set<FindingKind>> reported_;
  std::map<std::uint64_t, std::string> printed_;
  std::size_t printed_bytes_ = 0;
};

}  // namespace warpwise::sim
