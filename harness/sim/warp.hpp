/// @file
/// A warp: its registers, and where each lane is in the program. A Block runs its warps in turn.
#pragma once

#include <vector>

#include "sim/observer.hpp"
#include "sim/program.hpp"
#include "sim/registers.hpp"

namespace warpwise::sim {

/// Executes a Program for 32 threads.
///
/// Lanes that are at the same place form a path. A branch may split a path, and the parts then wait
/// for each other at its post-dominator. They stop waiting if nothing else in the warp can move, so
/// a lock within a warp, or a `__syncwarp` in both arms of an `if`, works as it does on a card.
class Warp {
 public:
  /// Makes warp number `index` of `block`.
  Warp(Block& block, unsigned index);

  /// Goes to the first instruction, for the block's new assignment. `first` is the block's first
  /// warp, which has started already unless it is this one.
  void start(const Warp& first);
  /// Runs until no lane can move. True if that is because some are polling memory.
  bool run();
  /// Lets lanes go on from a barrier.
  void wake(Mask lanes);
  /// For when nothing else can move: lanes stop waiting for those that have gone another way, or
  /// else waits time out. True if any lane can now move.
  bool stop_waiting();

  /// Its block.
  [[nodiscard]] Block& block() const { return block_; }
  /// Its number in the block.
  [[nodiscard]] unsigned index() const { return index_; }
  /// The lanes that have not ended.
  [[nodiscard]] Mask alive() const { return alive_; }
  /// The most that any observer asks for.
  [[nodiscard]] Interest interest() const { return interest_; }
  /// Has every observer told of each of its Ops, until the block ends.
  void watch_closely() const { listeners_to_all_ = everybody(); }
  /// Its registers.
  [[nodiscard]] Registers& registers() { return registers_; }
  /// Its registers.
  [[nodiscard]] const Registers& registers() const { return registers_; }
  /// One lane's local memory.
  [[nodiscard]] std::byte* local_memory(unsigned lane) {
    return local_.data() + std::size_t{lane} * program_.local_bytes;
  }
  /// Where something in the running function's frame is, for one lane.
  [[nodiscard]] std::byte* in_frame(Extent extent, unsigned lane) {
    return local_memory(lane) + registers_.get(program_.frame, lane) + extent.offset;
  }
  /// "thread 5 of block (1, 2)"
  [[nodiscard]] std::string describe(unsigned lane) const;
  /// "warp 3 of block (1, 2)"
  [[nodiscard]] std::string describe() const;
  /// Where its paths are, and their lanes.
  [[nodiscard]] std::vector<std::pair<const Op*, Mask>> places() const;

  /// Notes what an atomic or volatile read saw. Seeing the same again and again is polling, unless
  /// the warp is getting on with other memory in between.
  void note_poll(const Op& op, std::uint64_t digest);
  /// The instruction that it last polled with; null if it has not, or has ended.
  [[nodiscard]] const Op* last_poll() const { return alive_ == 0 ? nullptr : last_poll_; }

  /// What it has done and seen of the things that are waited for by number.
  struct Groups {
    std::uint32_t multiplies = 0;                    ///< `wgmma.commit_group`
    PerLane<std::uint32_t> bulk_stores{};            ///< `cp.async.bulk.commit_group`
    PerLane<std::uint32_t> cluster_arrivals{};       ///< `barrier.cluster.arrive`
    std::map<Channel, std::uint32_t> phases_seen{};  ///< Of each `mbarrier`.
    const Op* stale_wait = nullptr;  ///< Its last wait, if that told it nothing new.
    std::uint32_t registers = 0;     ///< For each thread, after a `setmaxnreg`.
  };

  Groups groups;                     ///< See Groups.
  PerLane<std::uint64_t> traded{};   ///< For Flow::kWarpSync: each lane's first source.
  Mask traders = 0;                  ///< For Flow::kWarpSync: the lanes that have met.
  std::array<Access, 5> accesses{};  ///< What the running instruction has touched.
  std::size_t access_count = 0;      ///< How many of those there are.
  std::uint64_t trail = 0;           ///< The sum of the addresses used since the last note_poll().
  std::uint64_t clock_steps = 0;     ///< Its instructions, and those it waited for at barriers.
  std::uint64_t skipped_cycles = 0;  ///< What it has slept, or waited for its clock, in no time.
  std::uint64_t wait_start = 0;      ///< Its clock just after its latest wait began; 0 before any.

 private:
  static constexpr std::uint32_t kNowhere = ~0U;

  struct Path {
    enum class State : std::uint8_t {
      kReady,
      kPolling,
      kAtBarrier,
      kAtWarpSync,
      kGathering,
      kWaiting
    };
    std::uint32_t pc;
    Mask lanes;
    std::uint32_t reconvergence;  // indexes reconvergences_
    State state = State::kReady;
  };

  // A place where lanes wait for each other: a post-dominator, or the return from a call.
  struct Reconvergence {
    std::uint32_t pc;    // kNowhere for a call, since recursion may pass its end at another depth
    std::uint32_t call;  // the call's own pc, for a call
    Mask expected;
    Mask arrived;
    std::uint32_t outer;
  };

  [[nodiscard]] unsigned everybody() const { return (1U << observers_.size()) - 1; }
  template <bool kIsWatched>
  void run_path(Path path);
  void count_steps(std::uint64_t steps, const Op& op);
  void notify(unsigned listeners, const Op& op, std::uint32_t pc, Mask active, Mask executed);
  void leave_path(const Op& op, Path path, Mask executed);
  void split(const Op& op, const Path& path, std::span<const std::pair<std::uint32_t, Mask>> ways);
  std::uint32_t open_reconvergence(const Reconvergence& reconvergence);
  void arrive(std::uint32_t reconvergence, Mask lanes);
  void leave_reconvergence(Reconvergence& reconvergence);
  bool leave_any_reconvergence();
  void end_lanes(Mask lanes);
  void check_masks(const Op& op, Mask lanes) const;
  bool sync_whole_warp(const Op& op);
  void complete_warp_syncs();
  void gather(const Op& op, Path path);
  bool end_waits(bool time_out);
  [[nodiscard]] Mask members(const Path& path) const;
  void call(const Op& op, const Path& path);
  void return_from_call(const Op& op, const Path& path);

  Block& block_;
  const Program& program_;
  std::span<Observer* const> observers_;
  Interest interest_ = Interest::kGlobalStores;
  mutable unsigned listeners_to_all_ = 0;  // a bit for each observer
  unsigned index_;
  Registers registers_;
  std::vector<std::byte> local_;
  PerLane<std::vector<std::uint64_t>> saved_registers_;
  Mask alive_ = 0;
  std::vector<Path> paths_;
  std::vector<Reconvergence> reconvergences_;
  std::array<std::uint64_t, 8> recent_polls_{};
  std::size_t next_poll_ = 0;
  unsigned repeated_polls_ = 0;
  const Op* last_poll_ = nullptr;
};

}  // namespace warpwise::sim
