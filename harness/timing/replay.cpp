#include "timing/replay.hpp"

#include <cmath>

#include "timing/multiprocessor.hpp"

namespace warpwise::timing {
namespace replaying {

// Each scheduler runs this many cycles before the next has its turn.
constexpr double kSlice = 8;
// A warp can hand an access to the load/store unit while no more than this many cycles wait there.
constexpr double kUnitQueue = 32;
// Operands are read a little ahead, so a bank may fall this far behind before it holds anything up.
constexpr double kBankSlack = 2;

Multiprocessor::Multiprocessor(const Scenario& scenario)
    : scenario_(scenario),
      card_(scenario.card),
      costs_(costs_for(scenario)),
      memory_(card_, scenario.memory, scenario.sharers, scenario.l1_bytes),
      seats_(std::min<std::uint64_t>(scenario.resident, scenario.blocks)),
      block_warps_(scenario.trace.blocks.front().warps.size()),
      places_((block_warps_ + kSchedulers - 1) / kSchedulers * kSchedulers),
      warps_(seats_.size() * places_),
      // A turn of the microbenchmark's loop also has an addition and a comparison, each waited
      // for.
      jump_(card_.loop_latency / 4) {
  result_.by_instruction.resize(costs_.size());
  for (Scheduler& scheduler : schedulers_) scheduler.candidates.resize(warps_.size() / kSchedulers);
  static const ArrayUse unknown;
  for (const BlockTrace& block : scenario.trace.blocks) {
    std::vector<const ArrayUse*>& uses = uses_.emplace_back();
    for (const Line& line : block.lines) {
      const auto use = scenario.memory.arrays.find(line.array);
      uses.push_back(use == scenario.memory.arrays.end() ? &unknown : &use->second);
    }
  }
}

Replayed Multiprocessor::run() {
  for (std::size_t i = 0; i < seats_.size(); ++i) {
    seats_[i].first_warp = i * places_;
    start_block(seats_[i], 0);
  }
  while (finished_ < scenario_.blocks && instructions_ < scenario_.most_instructions) {
    earliest_ = kNever;
    for (std::size_t i = 0; i < kSchedulers; ++i)
      run_scheduler((i + turns_) % kSchedulers, now_ + kSlice);
    ++turns_;
    while (!ended_.empty()) refill();
    if (earliest_ == kNever && finished_ < scenario_.blocks) release_all();
    if (earliest_ != kNever) now_ = earliest_;
  }
  return summary();
}

Candidate& Multiprocessor::candidate(const Warp& warp) {
  const auto number = static_cast<std::size_t>(&warp - warps_.data());
  Scheduler& scheduler = schedulers_[number % kSchedulers];
  scheduler.soonest = -1;  // the caller may change it
  return scheduler.candidates[number / kSchedulers];
}

void Multiprocessor::start_block(Seat& seat, double free) {
  const double start = std::max(free, dispatcher_.free);
  dispatcher_.serve(start, scenario_.block_interval * scenario_.sharers);
  seat.trace = started_++ % scenario_.trace.blocks.size();
  const BlockTrace& block = scenario_.trace.blocks[seat.trace];
  seat.cached.assign(block.lines.size(), {});
  seat.tickets.clear();
  for (const std::uint32_t signals : block.tickets) seat.tickets.push_back({signals});
  // Blocks start on different schedulers, so that each gets its share of the busy warps.
  const std::size_t number = seat.first_warp / places_;
  const std::size_t turn = block_warps_ % kSchedulers == 0 ? number + (started_ - 1) / seats_.size()
                                                           : number * block_warps_;
  seat.running = block_warps_;
  seat.end = start;
  seat.phase = 0.618 * static_cast<double>(started_);
  for (std::size_t i = 0; i < block_warps_; ++i) {
    const double begin = start + card_.warp_start * static_cast<double>(i);
    Warp& warp =
        warps_[seat.first_warp + i / kSchedulers * kSchedulers + (i + turn) % kSchedulers] = {
            .trace = &block.warps[i],
            .seat = &seat,
            .start = begin,
            .issued = begin,
            .paused = begin};
    prepare(warp);
    earliest_ = std::min(earliest_, begin);
  }
}

void Multiprocessor::refill() {
  Seat& seat = *ended_.back();
  ended_.pop_back();
  end_ = std::max(end_, seat.end);
  // The steady rate is taken from when the first wave is over until blocks run out.
  if (++finished_ == 2 * seats_.size() && started_ + 2 * seats_.size() <= scenario_.blocks)
    steady_from_ = progress(now_);
  if (started_ < scenario_.blocks) return start_block(seat, seat.end + card_.block_latency);
  if (result_.steady_rate == 0)
    note_steady_rate(finished_ > 1 ? now_ : seat.end + card_.block_latency);
}

Progress Multiprocessor::progress(double time) const {
  Progress so_far{time, static_cast<double>(instructions_), result_.warp_cycles};
  for (const Warp& warp : warps_)
    so_far.warp_cycles += warp.trace == nullptr ? 0 : std::max(time - warp.start, 0.);
  return so_far;
}

void Multiprocessor::note_steady_rate(double until) {
  const Progress end = progress(until);
  const double cycles = std::max(until - steady_from_.time, 1.);
  result_.steady_rate = (end.instructions - steady_from_.instructions) / cycles;
  result_.steady_warps = (end.warp_cycles - steady_from_.warp_cycles) / cycles;
}

// A trace that was cut short has barriers that nobody completes.
void Multiprocessor::release_all() {
  for (Warp& warp : warps_) {
    if (warp.awaited == kNone) continue;
    warp.awaited = kNone;
    prepare(warp);
    earliest_ = now_;
  }
}

// Finds a warp's next instruction, and when it can issue as far as the warp itself goes.
void Multiprocessor::prepare(Warp& warp) {
  Candidate& entry = candidate(warp);
  entry.ready = kNever;
  warp.cause = kNone;
  double ready = warp.paused;
  for (;;) {
    if (warp.awaited != kNone) {
      const Ticket& ticket = warp.seat->tickets[warp.awaited];
      if (ticket.missing > 0) return;
      if (ticket.done > ready) std::tie(ready, warp.cause) = std::tie(ticket.done, ticket.cause);
      warp.awaited = kNone;
    }
    if (warp.pc < warp.end) break;
    warp.paused = ready;
    if (warp.leg == warp.trace->path.size()) return end_warp(warp, ready);
    const Leg leg = warp.trace->path[warp.leg++];
    if (leg.block == kNone) {
      const Step& step = warp.trace->steps[warp.trace->order[warp.landmarks++]];
      signal(warp, step, ready, 0);
      warp.awaited = step.wait;
      continue;
    }
    const MachineBlock& block = scenario_.code.machine.blocks[leg.block];
    std::tie(warp.pc, warp.end) = std::tie(block.first, block.end);
    if (leg.is_jump) ready += jump_;
  }
  const Cost& cost = costs_[warp.pc];
  for (unsigned waits = cost.code.waits; waits != 0; waits &= waits - 1) {
    const auto board = static_cast<std::size_t>(std::countr_zero(waits));
    if (warp.scoreboards[board] > ready)
      std::tie(ready, warp.cause) = std::tie(warp.scoreboards[board], warp.holders[board]);
  }
  entry = {ready, cost.change == Change::kDropped ? kNoPipe : cost.pipe};
}

void Multiprocessor::end_warp(Warp& warp, double now) {
  result_.warp_cycles += now - warp.start;
  warp.seat->end = std::max(warp.seat->end, now);
  if (--warp.seat->running == 0) ended_.push_back(warp.seat);
  warp.trace = nullptr;
}

void Multiprocessor::signal(Warp& warp, const Step& step, double done, std::uint32_t pc) {
  if (step.signal == kNone) return;
  Ticket& ticket = warp.seat->tickets[step.signal];
  if (done > ticket.done) std::tie(ticket.done, ticket.cause) = std::tie(done, pc);
  if (--ticket.missing > 0) return;
  for (Warp& other : std::span(warps_).subspan(warp.seat->first_warp, places_)) {
    if (other.awaited != step.signal || &other == &warp) continue;
    prepare(other);
    earliest_ = std::min(earliest_, std::max(ticket.done, now_));
  }
}

// When the first of a scheduler's warps is ready, and its pipe free. A warp that waits for memory
// is asked about many times, so the answer is kept for as long as it holds.
double Multiprocessor::soonest(Scheduler& scheduler) {
  const std::array shared = {scheduler.pipes[kLoadStorePipe], scheduler.pipes[kConstantPipe]};
  if (scheduler.soonest >= 0 && shared == scheduler.shared_pipes) return scheduler.soonest;
  double time = kNever;
  for (const Candidate& one : scheduler.candidates) {
    const double ready = one.ready;
    const double free = scheduler.pipes[one.pipe];
    const double own = ready > free ? ready : free;  // std::max() becomes a branch here
    time = own < time ? own : time;
  }
  scheduler.shared_pipes = shared;
  return scheduler.soonest = time;
}

// Of the warps that can issue at `time`. No branch depends on a warp, since none could be
// foreseen.
std::size_t Multiprocessor::longest_ready(const Scheduler& scheduler, double time) {
  const auto ready_since = [&](std::size_t i) {
    const Candidate& one = scheduler.candidates[i];
    // Times are never negative, so their bits are in the same order as they are.
    return std::bit_cast<std::uint64_t>(one.ready) |
           (0 - std::uint64_t{scheduler.pipes[one.pipe] > time});
  };
  std::size_t best = scheduler.last;
  std::uint64_t earliest = ready_since(best);
  for (std::size_t i = 0; i < scheduler.candidates.size(); ++i) {
    const std::uint64_t own = ready_since(i);
    best ^= (best ^ i) & (0 - std::size_t{own < earliest});
    earliest = std::min(earliest, own);
  }
  return best;
}

// A scheduler stays with its warp for as long as that can go on, and then takes the one that has
// been ready for longest.
void Multiprocessor::run_scheduler(std::size_t index, double until) {
  Scheduler& scheduler = schedulers_[index];
  const auto time_of = [&](const Candidate& one) {
    return std::max({one.ready, scheduler.pipes[one.pipe], scheduler.clock});
  };
  for (;;) {
    scheduler.pipes[kLoadStorePipe] = memory_.unit.free - kUnitQueue;
    scheduler.pipes[kConstantPipe] = constants_.free - kUnitQueue;
    std::size_t best = scheduler.last;
    double time = time_of(scheduler.candidates[best]);
    if (time > scheduler.clock) {
      time = std::max(soonest(scheduler), scheduler.clock);
      if (time < until) best = longest_ready(scheduler, time);
    }
    if (time >= until) {
      earliest_ = std::min(earliest_, time);
      return;
    }
    issue(scheduler, warps_[best * kSchedulers + index], time, best == scheduler.last);
    scheduler.last = best;
  }
}

void Multiprocessor::issue(Scheduler& scheduler, Warp& warp, double now, bool is_same_warp) {
  const std::uint32_t pc = warp.pc++;
  const Cost& cost = costs_[pc];
  InstructionTime& time = result_.by_instruction[pc];
  const std::uint32_t step = cost.is_landmark ? warp.trace->order[warp.landmarks++] : kNone;
  ++instructions_;
  ++time.issued;
  const double blamed = warp.cause == kNone ? 0 : candidate(warp).ready - warp.issued;
  if (blamed > 0) result_.by_instruction[warp.cause].waited += blamed;
  time.waited += now - warp.issued - blamed;
  warp.issued = warp.paused = now;

  double done = now;
  if (cost.change != Change::kDropped &&
      (cost.change != Change::kThinned || (instructions_ * 0x9E3779B97F4A7C15) >> 62 == 0)) {
    warp.paused = now + cost.code.pause;
    scheduler.clock = now + 1;
    if (cost.pipe == kFp32Pipe)
      read_registers(scheduler, cost.code.bank_reads[is_same_warp ? 1 : 0], now);
    double read = now + cost.interval;
    if (cost.is_plain) {
      if (cost.pipe != kNoPipe) scheduler.pipes[cost.pipe] = read;
      done = now + cost.latency;
    } else {
      done = execute(scheduler, warp, pc, step == kNone ? nullptr : &warp.trace->steps[step], now);
      read = std::max(now, cost.pipe == kLoadStorePipe ? memory_.unit.free : 0) +
             card_.shared_latency / 2;
    }
    hold(warp, cost.code.writes, done, pc);
    hold(warp, cost.code.reads, read, pc);
  }
  if (step != kNone && !cost.is_plain) {
    signal(warp, warp.trace->steps[step], done, pc);
    warp.awaited = warp.trace->steps[step].wait;
  }
  prepare(warp);
}

void Multiprocessor::read_registers(Scheduler& scheduler, std::array<std::uint8_t, 2> reads,
                                    double now) {
  for (std::size_t bank = 0; bank < reads.size(); ++bank) {
    scheduler.banks[bank] = std::max(scheduler.banks[bank], now) + reads[bank];
    scheduler.clock = std::max(scheduler.clock, scheduler.banks[bank] - kBankSlack);
  }
}

void Multiprocessor::hold(Warp& warp, std::uint8_t board, double until, std::uint32_t pc) {
  if (board != kNoScoreboard && until > warp.scoreboards[board])
    std::tie(warp.scoreboards[board], warp.holders[board]) = std::tie(until, pc);
}

Replayed Multiprocessor::summary() {
  const bool is_over = finished_ == scenario_.blocks;
  result_.cycles = std::max({is_over ? end_ : now_, memory_.drained(), 1.});
  result_.instructions = static_cast<double>(instructions_);
  if (result_.steady_rate == 0) note_steady_rate(result_.cycles);
  result_.warp_cycles = progress(now_).warp_cycles;

  const auto busy = [&](Limit limit) -> double& {
    return result_.busy[static_cast<std::size_t>(limit)];
  };
  busy(Limit::kIssue) = result_.instructions / kSchedulers;
  for (std::size_t pc = 0; pc < costs_.size(); ++pc) {
    const Cost& cost = costs_[pc];
    const InstructionTime& time = result_.by_instruction[pc];
    // The pipes are in the order of their limits.
    if (cost.is_plain && cost.pipe != kNoPipe)
      result_.busy[cost.pipe] += time.issued * cost.interval / kSchedulers;
    const bool is_match =
        scenario_.code.program.ops[scenario_.code.op_of_instruction[pc]].is("match");
    busy(cost.pipe == kConstantPipe           ? (is_match ? Limit::kMatches : Limit::kConstantCache)
         : cost.code.unit >= Unit::kLocalLoad ? Limit::kL1Passes
                                              : Limit::kSharedPasses) += time.passes;
  }
  // One unit does both, so the larger user answers for all of its time.
  const auto [less, more] = busy(Limit::kL1Passes) < busy(Limit::kSharedPasses)
                                ? std::pair(Limit::kL1Passes, Limit::kSharedPasses)
                                : std::pair(Limit::kSharedPasses, Limit::kL1Passes);
  busy(more) += busy(less);
  busy(Limit::kTensorCores) += products_ / kSchedulers;
  busy(Limit::kL2Bandwidth) =
      std::max({memory_.l2.busy, memory_.port_in.busy, memory_.port_out.busy});
  busy(Limit::kGlobalBandwidth) = memory_.memory.busy;
  busy(Limit::kAtomics) = memory_.hot_line.busy;
  busy(Limit::kBlockStarts) = dispatcher_.busy;
  return std::move(result_);
}

}  // namespace replaying

Replayed replay(const Scenario& scenario) { return replaying::Multiprocessor(scenario).run(); }

}  // namespace warpwise::timing
