#include "timing/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace warpwise::timing {
namespace {

using analysis::real;
using analysis::Remedy;

// Short blocks are replayed until their rate is steady, and long ones for at least one wave.
constexpr std::uint64_t kEnoughInstructions = 400'000;
constexpr std::uint64_t kMostInstructions = 12'000'000;
// After this many, a partly filled wave of long blocks adds under 2%, and is not worth a replay.
constexpr std::uint64_t kManyWaves = 50;
constexpr std::uint64_t kInstructionsForAGain = 300'000;
// Something that is busy for this share of the time is what the warps are waiting for.
constexpr double kSaturated = 0.7;

Limit wait_for(Unit unit) {
  if (unit == Unit::kSync) return Limit::kBarriers;
  if (unit == Unit::kAtomic || unit == Unit::kSharedAtomic || unit == Unit::kSharedSwap)
    return Limit::kAtomics;
  if (unit == Unit::kBulkCopy || unit >= Unit::kLocalLoad) return Limit::kLoadLatency;
  return unit >= Unit::kShuffle ? Limit::kSharedLatency : Limit::kDependences;
}

bool is_index_arithmetic(Unit unit) {
  return unit == Unit::kInteger || unit == Unit::kMultiply || unit == Unit::kWideMultiply;
}

Change change_for(Remedy remedy, Unit unit, bool is_on_the_line) {
  const bool is_global_load = unit == Unit::kLoad || unit == Unit::kCopy || unit == Unit::kBulkCopy;
  const auto only_if = [](bool holds, Change change) { return holds ? change : Change::kNone; };
  switch (remedy) {
    case Remedy::kTidyAddresses:
      return only_if(is_on_the_line && unit >= Unit::kConstant, Change::kTidied);
    case Remedy::kDropWrites:
      return only_if(is_on_the_line && (unit >= Unit::kStore || unit == Unit::kSharedAtomic ||
                                        unit == Unit::kSharedSwap),
                     Change::kDropped);
    case Remedy::kStoreOnce:
      return is_global_load ? Change::kPrefetched
                            : only_if(is_on_the_line && unit >= Unit::kStore, Change::kDropped);
    case Remedy::kFewerGlobalLoads:
      return only_if(is_global_load, Change::kThinned);
    case Remedy::kFewerSharedLoads:
      return only_if(unit == Unit::kSharedLoad, Change::kThinned);
    case Remedy::kFewerIndices:
      return only_if(is_index_arithmetic(unit), Change::kThinned);
    case Remedy::kPlainLoop:
      return is_global_load ? Change::kPrefetched
                            : only_if(is_index_arithmetic(unit), Change::kThinned);
    case Remedy::kKeepInRegisters:
      return only_if(unit == Unit::kLocalLoad || unit == Unit::kLocalStore, Change::kDropped);
    case Remedy::kUseFloats:
      return unit == Unit::kFp64 ? Change::kNarrowed
                                 : only_if(unit == Unit::kWideConversion, Change::kDropped);
    case Remedy::kLoadEarlier:
      return only_if(is_global_load, Change::kPrefetched);
    default:
      return Change::kNone;
  }
}

// Makes a replay stand for the whole launch, by adding `instructions` more at its steady rate.
// Otherwise its start and its last wave would weigh far too much in every share.
void extend(Replayed& replayed, double instructions) {
  const double cycles = instructions / std::max(replayed.steady_rate, 1e-9);
  const double growth = 1 + instructions / std::max(replayed.instructions, 1.);
  replayed.cycles += cycles;
  replayed.instructions += instructions;
  replayed.warp_cycles += cycles * replayed.steady_warps;
  for (double& busy : replayed.busy) busy *= growth;
  for (InstructionTime& time : replayed.by_instruction) {
    for (double* number : {&time.issued, &time.waited, &time.passes, &time.traffic})
      *number *= growth;
  }
}

int blocks_by_shared(const CardModel& card, const Occupancy& occupancy) {
  return card.shared_on_sm / (occupancy.shared_bytes + std::max(card.shared_reserved, 1));
}

// A warp gives up its place when it ends. So if many have nothing to do, more blocks fit.
Occupancy with_idle_warps_gone(const CardModel& card, const LaunchTrace& trace,
                               Occupancy occupancy) {
  const auto steps = [](const WarpTrace& warp) { return warp.steps.size(); };
  const auto warps = static_cast<int>(trace.blocks.front().warps.size());
  int busy = 1;
  for (const BlockTrace& block : trace.blocks) {
    const std::size_t most = std::ranges::max(block.warps | std::views::transform(steps));
    const auto is_busy = [&](const WarpTrace& warp) {
      return warp.steps.size() > 8 || 4 * warp.steps.size() >= most;
    };
    busy = std::max(busy, static_cast<int>(std::ranges::count_if(block.warps, is_busy)));
  }
  occupancy.resident = std::max(
      occupancy.resident, std::min({(occupancy.resident - 1) * warps / busy + 1, card.blocks_on_sm,
                                    blocks_by_shared(card, occupancy)}));
  return occupancy;
}

}  // namespace

Predictor::Predictor(const CardModel& card, const KernelCode& code, const sim::Launch& launch,
                     LaunchTrace trace, Occupancy occupancy, Replays& known)
    : card_(card),
      code_(code),
      launch_(launch),
      trace_(std::move(trace)),
      occupancy_(with_idle_warps_gone(card, trace_, occupancy)),
      blocks_each_(
          (sim::volume(launch.grid) - 1) / static_cast<std::uint64_t>(card.multiprocessors) + 1),
      memory_(estimate_memory_use(card, launch, trace_,
                                  std::min(sim::volume(launch.grid),
                                           static_cast<std::uint64_t>(occupancy_.resident) *
                                               static_cast<std::uint64_t>(card.multiprocessors)))),
      known_(known),
      digest_(digest_of(code, trace_, memory_)) {
  plan_gains(std::launch::deferred);
}

Scenario Predictor::scenario(std::uint64_t most_instructions, const MemoryUse* memory) const {
  const double shared =
      real(std::min<std::uint64_t>(blocks_each_, static_cast<std::uint64_t>(occupancy_.resident))) *
      occupancy_.shared_bytes;
  return {.card = card_,
          .code = code_,
          .trace = trace_,
          .memory = memory != nullptr ? *memory : memory_,
          .blocks = blocks_each_,
          .resident = static_cast<unsigned>(occupancy_.resident),
          .sharers = real(sim::volume(launch_.grid)) / real(blocks_each_),
          .l1_bytes = std::max(card_.l1_bytes - shared, 16384.),
          .local_bytes = static_cast<double>(occupancy_.local_bytes),
          .block_interval = card_.block_interval,
          .most_instructions = most_instructions};
}

// The replay has the first waves and the last, partly filled one. The waves between them, and
// whatever else it leaves out, go at its steady rate.
std::pair<double, Replayed> Predictor::time_of(Scenario scenario) const {
  const std::uint64_t blocks = scenario.blocks;
  double instructions = 0;
  double work = 0;
  for (const BlockTrace& block : trace_.blocks) {
    instructions += real(block.instructions) / real(trace_.blocks.size());
    work += real(block.work) / real(trace_.blocks.size());
  }
  const double wave = std::max(instructions, 1.) * scenario.resident;
  const auto waves = static_cast<std::uint64_t>(
      std::clamp(real(std::min(kEnoughInstructions, scenario.most_instructions)) / wave, 1., 200.));
  const bool skips_last =
      wave > real(kEnoughInstructions) && blocks / scenario.resident >= kManyWaves;
  scenario.blocks =
      std::min(blocks, waves * scenario.resident + (skips_last ? 0 : blocks % scenario.resident));
  const std::uint64_t digest =
      &scenario.memory == &memory_ ? digest_ : digest_of(code_, trace_, scenario.memory);
  Replayed replayed = replay_once(scenario, digest, known_);
  const double left = std::max(real(blocks) * instructions - replayed.instructions, 0.);
  const bool is_whole =
      scenario.blocks == blocks && replayed.instructions < real(scenario.most_instructions);
  if (!is_whole) extend(replayed, left);
  const double cycles = replayed.cycles;
  // Over several waves, blocks that have more or less to do than the traced ones even out.
  return {cycles * (blocks > scenario.resident || trace_.shares_a_queue
                        ? trace_.mean_work / std::max(work, 1.)
                        : 1),
          std::move(replayed)};
}

// Blocks that are resident together wait for their clocks together.
double Predictor::sleep() const {
  const double waves = std::ceil(real(blocks_each_) / occupancy_.resident);
  return std::max(trace_.longest_sleep, waves * trace_.mean_sleep);
}

double Predictor::with_waits(double cycles) const {
  if (!trace_.handover) return cycles + sleep();
  const double blocks = real(sim::volume(launch_.grid));
  return sleep() +
         with_handovers(card_, *trace_.handover, cycles, trace_.shares_a_queue ? 1 : blocks,
                        std::min(blocks, real(static_cast<std::uint64_t>(occupancy_.resident)) *
                                             card_.multiprocessors));
}

analysis::Timing Predictor::predict() const {
  const Scenario whole = scenario(kMostInstructions);
  const auto [cycles, replayed] = time_of(whole);
  const double in_use = std::min(whole.sharers / card_.multiprocessors, 1.);
  analysis::Timing timing{.cycles = with_waits(cycles),
                          .reached_occupancy = in_use * replayed.warp_cycles / replayed.cycles *
                                               sim::kLanes / card_.threads_on_sm,
                          .resident_blocks = occupancy_.resident,
                          .block_work = trace_.mean_work,
                          .ops = std::vector<analysis::OpTiming>(code_.program.ops.size())};
  double waited = 1e-9;
  for (const InstructionTime& time : replayed.by_instruction) waited += time.waited;
  std::map<Limit, double> waits;
  for (std::size_t pc = 0; pc < replayed.by_instruction.size(); ++pc) {
    const InstructionTime& time = replayed.by_instruction[pc];
    const Unit unit = code_.machine.instructions[pc].unit;
    waits[wait_for(unit)] += time.waited / waited;
    analysis::OpTiming& op = timing.ops[code_.op_of_instruction[pc]];
    op.time += time.waited / waited;
    op.load_latency +=
        wait_for(unit) == Limit::kLoadLatency && unit != Unit::kStore ? time.waited / waited : 0;
    op.passes += time.passes / replayed.cycles;
    op.traffic += time.traffic / replayed.cycles;
    op.indices += is_index_arithmetic(unit) ? time.issued / replayed.instructions : 0;
    op.spills += unit == Unit::kLocalLoad || unit == Unit::kLocalStore ? time.issued : 0;
  }

  const auto* const busiest = std::ranges::max_element(replayed.busy);
  timing.limit = static_cast<Limit>(busiest - replayed.busy.begin());
  timing.limit_share = std::min(*busiest / replayed.cycles, 1.);
  const bool is_shared_by_card =
      timing.limit == Limit::kGlobalBandwidth || timing.limit == Limit::kAtomics;
  if (in_use < kSaturated && (!is_shared_by_card || timing.limit_share < kSaturated)) {
    std::tie(timing.limit, timing.limit_share) = std::pair(Limit::kIdleCard, 1 - in_use);
  } else if (timing.limit_share < kSaturated) {
    std::tie(timing.limit, timing.limit_share) =
        *std::ranges::max_element(waits, {}, [](const auto& wait) { return wait.second; });
  }
  if (sleep() > cycles)
    std::tie(timing.limit, timing.limit_share) = std::pair(Limit::kClocks, sleep() / timing.cycles);
  if (const std::optional<Handover>& handover = trace_.handover) {
    const double share = 1 - (cycles + sleep()) / timing.cycles;
    timing.handover = {handover->poll, share, handover->window, handover->is_chained,
                       handover->reading_trips + handover->posting_trips > 0};
    if (share > 1 - kSaturated)
      std::tie(timing.limit, timing.limit_share) = std::pair(Limit::kEarlierBlocks, share);
  }
  return timing;
}

bool Predictor::fits_in_cache() const {
  double bytes = 0;
  for (const auto& [array, use] : memory_.arrays) bytes += real(array->size);
  return bytes <= card_.l2_bytes;
}

void Predictor::plan_gains(std::launch policy) {
  quick_cycles_ =
      std::async(policy, [this] { return time_of(scenario(kInstructionsForAGain)).first; });
  if (!fits_in_cache()) return;
  cached_cycles_ = std::async(policy, [this] {
    MemoryUse cached = memory_;
    for (auto& [array, use] : cached.arrays) use.cold = use.store_share = 0;
    return time_of(scenario(kInstructionsForAGain, &cached)).first;
  });
}

// With both policies, a replay that gets no thread is made when it is asked for.
void Predictor::start_gains() { plan_gains(std::launch::async | std::launch::deferred); }

double Predictor::gain_in_cache() const {
  if (!fits_in_cache()) return 1;
  return std::max(with_waits(quick_cycles()) / with_waits(cached_cycles_.get()), 1.);
}

namespace {

// However widely the work is spread, some warp has to go once through its code, and wait for each
// load on the way. The rounds of its loops might be shared out.
double cycles_of_one_pass(const Scenario& whole) {
  const BlockTrace& block = whole.trace.blocks.front();
  const WarpTrace& longest = *std::ranges::max_element(
      block.warps, {}, [](const WarpTrace& warp) { return warp.path.size(); });
  std::set<std::uint32_t> visited;
  for (const Leg leg : longest.path) visited.insert(leg.block);
  const LaunchTrace alone{.blocks = {{.warps = {longest},
                                      .touches = block.touches,
                                      .lines = block.lines,
                                      .tickets = block.tickets}}};
  const Replayed replayed = replay({.card = whole.card,
                                    .code = whole.code,
                                    .trace = alone,
                                    .memory = whole.memory,
                                    .l1_bytes = whole.l1_bytes,
                                    .local_bytes = whole.local_bytes,
                                    .most_instructions = whole.most_instructions});
  return replayed.cycles * real(visited.size()) / std::max(real(longest.path.size()), 1.);
}

}  // namespace

double Predictor::gain(const analysis::SlowFinding& finding) const {
  if (finding.remedy == Remedy::kNoHandover)
    return with_waits(quick_cycles()) / (quick_cycles() + sleep());
  double mended = quick_cycles() * (1 - finding.share);
  // More blocks do nothing for the cost of the launch itself, which is most of a short one's time.
  const bool spreads = finding.kind == FindingKind::kLowParallelism;
  const double fixed = spreads ? card_.first_launch : 0;
  if (spreads) mended = std::max(mended, cycles_of_one_pass(scenario(kInstructionsForAGain)));
  if (finding.remedy != Remedy::kSaveShare) {
    Scenario changed = scenario(kInstructionsForAGain);
    for (std::size_t pc = 0; pc < code_.machine.instructions.size(); ++pc) {
      const bool is_on_the_line =
          finding.at != nullptr &&
          code_.program.ops[code_.op_of_instruction[pc]].line == finding.at->op.line;
      changed.changes.push_back(
          change_for(finding.remedy, code_.machine.instructions[pc].unit, is_on_the_line));
    }
    // A double takes two registers, so with floats up to twice as many blocks may fit.
    if (finding.remedy == Remedy::kUseFloats) {
      const int by_threads =
          card_.threads_on_sm / static_cast<int>(sim::kLanes * trace_.blocks.front().warps.size());
      const int fitting = std::min({2 * occupancy_.resident, by_threads, card_.blocks_on_sm,
                                    blocks_by_shared(card_, occupancy_)});
      changed.resident = std::max(changed.resident, static_cast<unsigned>(fitting));
    }
    unsigned split = 1;
    if (finding.remedy == Remedy::kMoreWarps) {
      const auto warps = static_cast<unsigned>(trace_.blocks.front().warps.size());
      changed.resident = std::max(changed.resident,
                                  static_cast<unsigned>(card_.threads_on_sm) / sim::kLanes / warps);
      changed.block_interval = 0;
      // A larger grid would share the same work among more blocks.
      split = std::max(changed.resident / static_cast<unsigned>(std::min<std::uint64_t>(
                                              blocks_each_, changed.resident)),
                       1U);
    }
    changed.blocks *= split;
    mended = time_of(changed).first / split;
  }
  // Nothing that is mended spares a kernel its data.
  return std::max((fixed + with_waits(quick_cycles())) /
                      (fixed + with_waits(std::max({mended, memory_.least_cycles, 1.}))),
                  1.);
}

double copy_cycles(const CardModel& card, double bytes, bool reads) {
  return bytes / 32 * (reads ? 2 * card.memory_copy_sector : card.memory_store_sector);
}

}  // namespace warpwise::timing
