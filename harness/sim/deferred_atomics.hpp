/// @file
/// Lets blocks that add to the same totals run side by side. run() uses it.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "sim/program.hpp"

namespace warpwise::sim {

/// Sets Op::is_deferrable and Program::needs_order. decode() calls it.
void find_deferrable_atomics(Program& program);

/// Whether a deferrable atomic is an addition of integers.
inline bool adds_integers(const Op& op) { return op.commutes_with / 4 == 1; }

/// Lets the host's threads go one at a time, by the numbers of their turns, from 0.
class Turns {
 public:
  /// Waits until all earlier turns have ended. False if they never will.
  [[nodiscard]] bool wait_for(std::uint32_t turn) const;
  /// Ends a turn with `work`, and does not wait. If earlier turns are still going, the thread that
  /// ends the last of them does it.
  void end(std::uint32_t turn, std::function<void()> work);
  /// Ends every wait, now and later.
  void abandon();

 private:
  static constexpr std::uint32_t kAbandoned = ~0U;
  std::atomic<std::uint32_t> now_ = 0;
  std::mutex mutex_;
  std::map<std::uint32_t, std::function<void()>> left_;  // by turns that have ended early
};

/// The atomics of one turn's blocks, which wait until those of all earlier blocks have been done.
///
/// Most atomics only add to a total, and no thread looks at what they return. So they can be done
/// later, and in the order of their blocks, which gives even a sum of floats the same bits on any
/// number of threads. ParallelGuard makes sure that nothing else touches those words.
/// Where the order makes no difference, as in a sum of integers, a turn's terms are combined first.
class DeferredAtomics {
 public:
  /// Starts a turn. If it `is_guarded`, a sum that is not finite throws Conflict, since an observer
  /// can tell where that came from only if it sees each step.
  void begin(Turns& turns, std::uint32_t turn, bool is_guarded);
  /// Notes what `lanes` are to do at `places`, with `terms`.
  void add(const Op& op, const PerLane<std::byte*>& places, const PerLane<std::uint64_t>& terms,
           Mask lanes);
  /// Where nothing guards the blocks, call this before each access to global memory. A block that
  /// reads or stores where it has added then finds its atomics done.
  void note_unguarded(const Allocation& allocation, bool is_atomic);
  /// Ends the turn, and sees to it that they are all done.
  void finish();

 private:
  static constexpr std::size_t kPartials = 2048;

  struct Entry {
    const Op* op = nullptr;
    std::byte* place = nullptr;
    std::uint64_t term = 0;
  };

  std::vector<Entry> take_entries();
  void catch_up();
  static void apply(const std::vector<Entry>& entries, bool is_guarded);
  template <typename Word>
  static void apply(const Entry& entry, bool is_guarded);

  Turns* turns_ = nullptr;
  std::uint32_t turn_ = 0;
  bool is_guarded_ = false;
  std::vector<Entry> entries_;
  std::vector<Entry> partials_ = std::vector<Entry>(kPartials);  // see add()
  std::vector<std::uint32_t> used_partials_;
  std::vector<const Allocation*> added_to_;  // in this turn
};

}  // namespace warpwise::sim
