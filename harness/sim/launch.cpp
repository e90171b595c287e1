#include "sim/launch.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "sim/cluster.hpp"
#include "sim/crew.hpp"
#include "sim/grid_barrier.hpp"
#include "sim/model.hpp"

namespace warpwise::sim {
namespace {

// Below this many instructions, starting threads costs more than it saves.
constexpr std::uint64_t kWorthThreads = 50'000;
// A kernel with atomics takes about so many times as long over an instruction as others do.
constexpr std::uint64_t kSlownessOfAtomics = 5;
constexpr std::uint64_t kPatienceOfSample = 50'000;

// A block of a cooperative launch may wait for any other, so none can be left out.
Limits limits_of_plan(const Launch& launch) {
  return launch.grid_workspace == nullptr ? launch.limits : Limits{.whole = ~0ULL};
}

// One try at a launch. A Cluster object is a seat, which one of the grid's clusters takes after
// another.
class Attempt {
 public:
  Attempt(const Launch& launch, ObserverFactory& factory, ParallelGuard* conflicts,
          const Choice* choice = nullptr)
      : launch_(launch),
        factory_(factory),
        conflicts_(conflicts),
        is_chosen_(choice != nullptr),
        plan_(launch.clusters(), limits_of_plan(launch), choice, !launch.program.polls.empty()),
        grid_barrier_(launch) {
    factory.restart(conflicts == nullptr);
  }

  // False if anything happened whose effect could depend on the order of the blocks.
  bool run_side_by_side() {
    for (Batch batch; (batch = plan_.next(work())).size > 0;) {
      const std::uint64_t worth_threads =
          kWorthThreads / (defers_atomics() ? kSlownessOfAtomics : 1);
      const bool is_small = batch.first > 0 && batch.size * plan_.work_a_block() < worth_threads;
      const std::uint64_t threads =
          is_small ? 1 : std::min<std::uint64_t>(launch_.limits.threads, batch.size);
      share_out(batch, threads, true);
      // Once a sample has kept out of each other's way, the rest is trusted to, and is not guarded.
      if (batch.watched > 0 && !has_failed_) {
        share_out(batch, threads, false);
        if (error_) std::rethrow_exception(error_);
        return true;
      }
      if (error_ && conflicts_ == nullptr) std::rethrow_exception(error_);
      // What stops the first block would stop it in any order, since nothing has run beside it.
      if (has_failed_) return batch.first == 0 && stop_.has_value();
    }
    return true;
  }

  void run_in_order() {
    try {
      for (Batch batch; (batch = plan_.next(work())).size > 0;) {
        for (std::uint64_t i = 0; i < batch.size; ++i) {
          resume_until_at_most(resident_blocks() - 1);
          if (free_seats_.empty()) free_seats_.push_back(&new_seat());
          Cluster* seat = free_seats_.back();
          seat->start(batch[i]);
          const std::uint64_t before = seat->total_work();
          const bool has_ended = run_seat(*seat);
          grid_barrier_.note_turn(*seat, seat->total_work() - before);
          if (has_ended) continue;
          free_seats_.pop_back();
          waiting_.push_back(seat);  // perhaps for a block that has not started yet
        }
      }
      resume_until_at_most(0);
    } catch (const Fault& fault) {
      stop_ = fault;
    }
  }

  Outcome outcome() {
    Outcome outcome{.faults = unfinished_,
                    .sampled = plan_.is_sampled(),
                    .blocks_run = plan_.handed_out() * volume(launch_.cluster),
                    .work = work(),
                    .blocks_watched = plan_.watched() * volume(launch_.cluster)};
    std::map<std::uint64_t, std::string> printed;
    for (const Cluster& seat : seats_) {
      for (const Block& block : seat.blocks()) {
        outcome.faults.insert(outcome.faults.end(), block.faults().begin(), block.faults().end());
        printed.insert(block.printed().begin(), block.printed().end());
        block.footprint().add_to(outcome.footprint, outcome.garbage);
      }
    }
    std::erase_if(outcome.footprint.uses,  // on a card, each launch has a barrier of its own
                  [&](const Use& use) { return use.allocation == launch_.grid_workspace; });
    std::ranges::sort(outcome.footprint.uses, {},
                      [](const Use& use) { return use.allocation->address; });
    for (const auto& [block, text] : printed) outcome.printed += text;
    std::stable_sort(outcome.faults.begin(), outcome.faults.end(),
                     [](const Fault& a, const Fault& b) { return a.block < b.block; });
    if (stop_) {
      outcome.stop = stop_->stop;
      std::erase_if(outcome.faults,
                    [&](const Fault& f) { return f.kind == stop_->kind && f.line == stop_->line; });
      outcome.faults.push_back(*stop_);
    }
    std::set<std::pair<FindingKind, ptx::SourceLine>> seen;
    std::erase_if(outcome.faults,
                  [&](const Fault& fault) { return !seen.emplace(fault.kind, fault.line).second; });
    return outcome;
  }

 private:
  // A batch is handed out to the host's threads a share at a time.
  struct Shares {
    std::uint64_t size;
    std::atomic<std::uint32_t> next = 0;
    std::size_t seats_taken = 0;
    Turns turns{};  // one for each share
  };

  [[nodiscard]] bool defers_atomics() const {
    return launch_.program.blocks_communicate && !launch_.needs_order();
  }

  Cluster& new_seat() { return seats_.emplace_back(launch_, factory_, conflicts_); }

  [[nodiscard]] std::uint64_t work() const {
    std::uint64_t total = 0;
    for (const Cluster& seat : seats_) total += seat.weighed_work();
    return total;
  }

  [[nodiscard]] std::size_t resident_blocks() const {
    const int on_one =
        std::min(model::card.blocks_on_sm,
                 model::card.threads_on_sm / static_cast<int>(volume(launch_.block)));
    return static_cast<std::size_t>(model::card.multiprocessors) / volume(launch_.cluster) *
           static_cast<std::size_t>(on_one);
  }

  // True if the seat is free again.
  bool run_seat(Cluster& seat) {
    try {
      return seat.run();
    } catch (Fault& fault) {
      fault.block = seat.blocks().front().assignment().index;
      if (!is_chosen_ || fault.kind != FindingKind::kWorkLimit) throw;
      const std::lock_guard lock(mutex_);
      unfinished_.push_back(fault);
      return true;
    } catch (const SeenEnough&) {
      return true;
    }
  }

  void share_out(const Batch& batch, std::uint64_t threads, bool watched) {
    // Threads that take many small blocks at once get in each other's way less.
    Shares shares{
        .size = std::clamp<std::uint64_t>(batch.size / (defers_atomics() ? 32 * threads : 1024), 1,
                                          defers_atomics() ? 16 : 64)};
    crew_.run(threads, [&] { take_blocks(batch, watched, shares); });
  }

  // The thread that needs a new seat makes it. The seat's memory then comes from that thread's own
  // heap, and shares no cache line with another's.
  Cluster& take_seat(Shares& shares) {
    const std::lock_guard lock(mutex_);
    const std::size_t index = shares.seats_taken++;
    return index < seats_.size() ? seats_[index] : new_seat();
  }

  void take_blocks(const Batch& batch, bool watched, Shares& shares) noexcept {
    try {
      Cluster& seat = take_seat(shares);
      if (defers_atomics() && !seat.deferred) seat.deferred.emplace();
      for (std::uint32_t share = 0;
           !has_failed_ && (share = shares.next++) * shares.size < batch.size;) {
        if (seat.deferred)
          seat.deferred->begin(shares.turns, share, watched && conflicts_ != nullptr);
        const std::uint64_t first = share * shares.size;
        for (std::uint64_t i = first; i < std::min(first + shares.size, batch.size); ++i) {
          const Assignment assignment = batch[i];
          if ((assignment.weight > 0) != watched) continue;
          seat.start(assignment);
          while (!run_seat(seat)) continue;
        }
        if (seat.deferred) seat.deferred->finish();
      }
    } catch (const Fault& fault) {
      const std::lock_guard lock(mutex_);
      if (!stop_ || fault.block < stop_->block) stop_ = fault;
      has_failed_ = true;
    } catch (...) {  // a Conflict, or something that a run in order would meet again
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
      has_failed_ = true;
    }
    if (has_failed_) shares.turns.abandon();
  }

  void resume_until_at_most(std::size_t count) {
    for (std::uint64_t work_in_vain = 0; waiting_.size() > count;) {
      Cluster* seat = waiting_.front();
      waiting_.pop_front();
      const std::uint64_t before = seat->total_work();
      const bool has_ended = run_seat(*seat);
      const bool has_arrived = grid_barrier_.note_turn(*seat, seat->total_work() - before);
      if (has_ended) {
        free_seats_.push_back(seat);
        work_in_vain = 0;
        continue;
      }
      work_in_vain = has_arrived ? 0 : work_in_vain + seat->total_work() - before;
      // In a sample, the block that it waits for may be one of those that were left out.
      if (plan_.is_sampled() && work_in_vain > kPatienceOfSample) {
        free_seats_.push_back(seat);
        continue;
      }
      waiting_.push_back(seat);
      if (work_in_vain > launch_.limits.block) seat->blocks().front().give_up_waiting();
    }
  }

  const Launch& launch_;
  ObserverFactory& factory_;
  ParallelGuard* conflicts_;
  bool is_chosen_;
  BlockPlan plan_;
  GridBarrier grid_barrier_;
  std::deque<Cluster> seats_;
  std::vector<Cluster*> free_seats_;
  std::deque<Cluster*> waiting_;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;  // for `seats_` while threads run, and for the three below
  std::optional<Fault> stop_;
  std::vector<Fault> unfinished_;
  std::exception_ptr error_;
  Crew crew_;
};

class Nobody final : public ObserverFactory {
 public:
  void restart(bool /*in_order*/) override {}
  std::vector<Observer*> new_observers(unsigned /*rank*/) override { return {}; }
};

}  // namespace

std::uint64_t Launch::cluster_of(std::uint64_t number) const {
  const Dim3 place = position_in(grid, number);
  std::uint64_t index = 0;
  for (std::size_t axis = place.size(); axis-- > 0;)
    index = index * (grid[axis] / cluster[axis]) + place[axis] / cluster[axis];
  return index;
}

Outcome run(const Launch& launch, ObserverFactory& factory) {
  if (!launch.needs_order()) {
    ParallelGuard conflicts;
    for (Allocation* allocation : launch.memory.live()) conflicts.add(*allocation);
    do {
      Attempt attempt(launch, factory, &conflicts);
      if (attempt.run_side_by_side()) return attempt.outcome();
    } while (conflicts.undo());
  }
  Attempt attempt(launch, factory, nullptr);
  attempt.run_in_order();
  Outcome outcome = attempt.outcome();
  outcome.needs_order = true;
  return outcome;
}

Outcome run_unwatched(const Launch& launch, Precedent like) {
  Nobody nobody;
  Attempt attempt(launch, nobody, nullptr);
  if (like.needs_order || launch.needs_order() || like.work < kWorthThreads) {
    attempt.run_in_order();
  } else {
    attempt.run_side_by_side();
  }
  return attempt.outcome();
}

Outcome run_chosen(const Launch& launch, ObserverFactory& factory, const Choice& choice) {
  Attempt attempt(launch, factory, nullptr, &choice);
  if (choice.needs_order) {
    attempt.run_in_order();
  } else {
    attempt.run_side_by_side();
  }
  return attempt.outcome();
}

}  // namespace warpwise::sim
