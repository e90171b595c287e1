// How long each of a multiprocessor's units takes over an instruction, and what it queues for.
#include "timing/multiprocessor.hpp"

namespace warpwise::timing::replaying {
namespace {

// The warps take turns, so the host's processor cannot foresee which parts of a long trace come
// next.
void prefetch_after(const Step& step, const WarpTrace& warp, const BlockTrace& block) {
  constexpr std::ptrdiff_t kStepsAhead = 8;
  if (&warp.steps.back() - &step < kStepsAhead) return;
  __builtin_prefetch(&step + kStepsAhead);
  __builtin_prefetch(block.touches.data() + (&step + kStepsAhead / 2)->first_touch);
}

}  // namespace

double Multiprocessor::mean_passes(const Warp& warp, const Cost& cost) {
  if (cost.site == kNone)
    return cost.code.unit == Unit::kConstant ? 0 : std::max(cost.code.bytes / 4, 1);
  const MeanPasses& mean = warp.trace->means[cost.site];
  return mean.samples == 0
             ? 0
             : (cost.change == Change::kTidied ? mean.least : mean.passes) / mean.samples;
}

// Returns when the instruction's result is there.
double Multiprocessor::execute(Scheduler& scheduler, Warp& warp, std::uint32_t pc, const Step* step,
                               double now) {
  const Cost& cost = costs_[pc];
  InstructionTime& time = result_.by_instruction[pc];
  const auto through_unit = [&](double passes) {
    const double cycles = std::max<double>(cost.interval, passes * card_.pass_interval);
    time.passes += cycles;
    return memory_.unit.serve(now, cycles) - cost.interval;
  };
  switch (cost.code.unit) {
    case Unit::kSync:
      if (step == nullptr || step->signal == kNone) return now + cost.latency;
      return barriers_.serve(now, card_.barrier_interval) + card_.barrier_latency -
             card_.barrier_interval;
    case Unit::kWgmma:
      return step == nullptr ? now : multiply(scheduler, *step, now);
    case Unit::kConstant: {
      memory_.unit.serve(now, 1);  // it gets there by the same queue
      const double cycles = mean_passes(warp, cost) * cost.interval;
      time.passes += cycles;
      return constants_.serve(now, cycles) + cost.latency;
    }
    case Unit::kShuffle:
      return through_unit(1) + cost.latency;
    case Unit::kSharedLoad:
    case Unit::kSharedStore:
    case Unit::kSharedAtomic:
      return through_unit(mean_passes(warp, cost)) + cost.latency;
    case Unit::kSharedSwap: {
      // Of the lanes with one address, one wins each turn of a loop that loads, adds and swaps.
      const double turns = mean_passes(warp, cost);
      // A warp that is all on one address most likely loses turns to its neighbours too.
      const double rivals = static_cast<double>(block_warps_ - 1) / 2 * turns / sim::kLanes;
      return through_unit(3 * turns * (1 + rivals)) +
             turns * (2 * cost.latency + card_.loop_latency) - cost.latency - card_.loop_latency;
    }
    case Unit::kLocalLoad:
    case Unit::kLocalStore: {
      const double places = cost.site == kNone ? 1 : std::max(mean_passes(warp, cost), 1.);
      const auto lines = static_cast<unsigned>(std::max(cost.code.bytes / 4, 1) * places);
      return memory_.local(
          through_unit(std::max(cost.code.bytes / 4., lines * card_.l1_line_interval)),
          cost.code.unit == Unit::kLocalStore, lines, places < 2 ? 4 : 1,
          scenario_.local_bytes * sim::kLanes * static_cast<double>(seats_.size() * block_warps_));
    }
    default:
      if (step == nullptr) return now + cost.latency;  // no lane took part
      const bool is_tidied = cost.change == Change::kTidied;
      const std::size_t lines =
          is_tidied ? std::min((step->amount + 127U) / 128, step->touches) : step->touches;
      const double passes =
          cost.code.unit == Unit::kStore && lines > 0 ? 1
          : is_tidied
              ? static_cast<double>(lines)
              : std::max<double>(step->passes, static_cast<double>(lines) * card_.l1_line_interval);
      const double before = memory_.l2.busy;
      const double done =
          access_global(warp, cost, *step, lines,
                        cost.code.unit == Unit::kBulkCopy
                            ? now + std::max(card_.bulk_latency - card_.l2_latency, 0.)
                            : through_unit(passes));
      time.traffic += memory_.l2.busy - before;
      return cost.change == Change::kPrefetched
                 ? std::max({now, memory_.l2.free, memory_.memory.free - card_.l2_latency})
                 : done;
  }
}

double Multiprocessor::access_global(Warp& warp, const Cost& cost, const Step& step,
                                     std::size_t lines, double now) {
  const BlockTrace& block = scenario_.trace.blocks[warp.seat->trace];
  prefetch_after(step, *warp.trace, block);
  const bool is_bulk = cost.code.unit == Unit::kBulkCopy;
  const Request request{std::span(block.touches).subspan(step.first_touch, lines),
                        warp.seat->cached,
                        block.lines,
                        uses_[warp.seat->trace],
                        is_bulk ? ~0U : step.amount,
                        is_bulk || scenario_.code.sites[cost.site].skips_l1,
                        cost.code.unit == Unit::kCopy,
                        warp.seat->phase};
  if (cost.code.unit == Unit::kAtomic) return memory_.atomic(now, request);
  if (cost.code.unit != Unit::kStore && !step.is_store) {
    const double done = memory_.load(now, request);
    // A warp's loads return in order, so a hit waits for the misses before it.
    return cost.code.unit == Unit::kLoad ? warp.loaded = std::max(warp.loaded, done) : done;
  }
  const double done = memory_.store(now, request);
  // A block keeps its place until its stores have left.
  warp.seat->end = std::max(warp.seat->end, done - card_.l2_latency / 2);
  return done;
}

// A warpgroup's four warps read one tile of B together, and each its own rows of A.
double Multiprocessor::multiply(Scheduler& scheduler, const Step& step, double now) {
  const double of_b = 2. * step.amount;
  const double cycles =
      std::max(step.amount * card_.wgmma_interval, 4 * (step.passes - of_b) + of_b);
  products_ += cycles;
  scheduler.products = std::max(scheduler.products, now) + cycles;
  return scheduler.products +
         std::max(card_.wgmma_latency - 16 * card_.wgmma_interval - card_.loop_latency, 0.);
}

}  // namespace warpwise::timing::replaying
