/// @file
/// One multiprocessor, in the middle of a replay. Only replay() uses it: `replay.cpp` has its
/// blocks and schedulers, and `replay_units.cpp` what each unit does with an instruction.
#pragma once

#include <limits>

#include "timing/costs.hpp"
#include "timing/memory_system.hpp"
#include "timing/replay.hpp"

/// @cond
namespace warpwise::timing::replaying {

inline constexpr double kNever = std::numeric_limits<double>::infinity();
inline constexpr unsigned kSchedulers = 4;

struct Ticket {
  std::uint32_t missing = 0;  // signals
  double done = 0;            // the latest of those so far
  std::uint32_t cause = 0;    // its instruction
};

// The place of one resident block.
struct Seat {
  std::size_t trace = 0;
  std::vector<CachedLine> cached;
  std::vector<Ticket> tickets;
  std::size_t first_warp = 0;
  std::size_t running = 0;  // warps
  double end = 0;
  double phase = 0;
};

struct Warp {
  const WarpTrace* trace = nullptr;
  Seat* seat = nullptr;
  std::size_t leg = 0;        // the next in its path
  std::size_t landmarks = 0;  // passed so far
  std::uint32_t pc = 0;
  std::uint32_t end = 0;          // of its leg
  std::uint32_t awaited = kNone;  // a ticket
  std::uint32_t cause = 0;        // the instruction that it waits for
  double start = 0;
  double issued = 0;  // its last instruction
  double paused = 0;  // until then
  double loaded = 0;  // when its last global load arrives
  std::array<double, 8> scoreboards{};
  std::array<std::uint32_t, 8> holders{};
};

// What a scheduler compares its warps by. It is apart from Warp, so that the search is short.
struct Candidate {
  double ready = kNever;
  Pipe pipe = kNoPipe;
};

struct Scheduler {
  double clock = 0;
  std::array<double, kPipes> pipes{};  // when each is free
  std::array<double, 2> banks{};
  double products = 0;  // when its wgmmas are done
  std::vector<Candidate> candidates;
  std::size_t last = 0;                  // of them, to issue
  double soonest = -1;                   // below 0 once a candidate has changed
  std::array<double, 2> shared_pipes{};  // as they were when that was found
};

// How far a replay has got by some time.
struct Progress {
  double time = 0;
  double instructions = 0;
  double warp_cycles = 0;
};

class Multiprocessor {
 public:
  explicit Multiprocessor(const Scenario& scenario);
  Replayed run();

 private:
  Candidate& candidate(const Warp& warp);
  void start_block(Seat& seat, double free);
  void refill();
  [[nodiscard]] Progress progress(double time) const;
  void note_steady_rate(double until);
  void release_all();
  void prepare(Warp& warp);
  void end_warp(Warp& warp, double now);
  void signal(Warp& warp, const Step& step, double done, std::uint32_t pc);
  static double soonest(Scheduler& scheduler);
  static std::size_t longest_ready(const Scheduler& scheduler, double time);
  void run_scheduler(std::size_t index, double until);
  void issue(Scheduler& scheduler, Warp& warp, double now, bool is_same_warp);
  static void read_registers(Scheduler& scheduler, std::array<std::uint8_t, 2> reads, double now);
  static void hold(Warp& warp, std::uint8_t board, double until, std::uint32_t pc);
  [[nodiscard]] static double mean_passes(const Warp& warp, const Cost& cost);
  double execute(Scheduler& scheduler, Warp& warp, std::uint32_t pc, const Step* step, double now);
  double access_global(Warp& warp, const Cost& cost, const Step& step, std::size_t lines,
                       double now);
  double multiply(Scheduler& scheduler, const Step& step, double now);
  Replayed summary();

  const Scenario& scenario_;
  const CardModel& card_;
  std::vector<Cost> costs_;
  MemorySystem memory_;
  std::vector<Seat> seats_;
  std::size_t block_warps_;
  std::size_t places_;  // in warps_, for each seat
  std::vector<Warp> warps_;
  double jump_;
  std::vector<std::vector<const ArrayUse*>> uses_;  // by trace and line
  std::array<Scheduler, kSchedulers> schedulers_;
  Server dispatcher_;
  Server constants_;
  Server barriers_;
  std::vector<Seat*> ended_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t instructions_ = 0;
  std::uint64_t turns_ = 0;
  double now_ = 0;
  double earliest_ = kNever;  // that anything can issue, after this slice
  double end_ = 0;
  double products_ = 0;
  Progress steady_from_;
  Replayed result_;
};

}  // namespace warpwise::timing::replaying
/// @endcond
