#include "timing/remembered.hpp"

#include <bit>
#include <mutex>

namespace warpwise::timing {
namespace {

constexpr double kWorthKeeping = 100'000;     // instructions
constexpr std::size_t kMostNumbers = 24'000;  // in all that is kept, since it goes into a message

class Digest {
 public:
  void add(const auto&... values) { (mix(bits_of(values)), ...); }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  template <typename Value>
  static std::uint64_t bits_of(Value value) {
    if constexpr (std::is_floating_point_v<Value>) {
      return std::bit_cast<std::uint64_t>(double{value});
    } else {
      return static_cast<std::uint64_t>(value);
    }
  }
  void mix(std::uint64_t bits) { value_ = std::rotl((value_ ^ bits) * 0x9E3779B97F4A7C15, 29); }

  std::uint64_t value_ = 1;
};

// A long trace has millions of numbers, so they are mixed in two at a time.
std::uint64_t joined(std::uint64_t high, std::uint32_t low) { return high << 32 | low; }

void add_warp(Digest& digest, const WarpTrace& warp) {
  digest.add(warp.steps.size(), warp.path.size(), warp.order.size());
  for (const Step& step : warp.steps) {
    digest.add(joined(step.first_touch, step.touches), joined(step.signal, step.wait),
               joined(step.passes * 2U + step.is_store, step.amount));
  }
  for (const MeanPasses& mean : warp.means) digest.add(mean.passes, mean.least, mean.samples);
  for (const Leg leg : warp.path) digest.add(joined(leg.block, leg.is_jump));
  for (const std::uint32_t step : warp.order) digest.add(step);
}

// Lines count by their place in the trace, so two blocks that work alike have one digest.
void add_block(Digest& digest, const BlockTrace& block, const MemoryUse& memory) {
  digest.add(block.warps.size(), block.touches.size(), block.lines.size(), block.tickets.size());
  for (const WarpTrace& warp : block.warps) add_warp(digest, warp);
  for (const Touch touch : block.touches)
    digest.add(std::uint64_t{touch.line} << 16 | std::uint64_t{touch.sectors} << 8 | touch.repeats);
  for (const std::uint32_t signals : block.tickets) digest.add(signals);
  for (const Line& line : block.lines) {
    const auto found = memory.arrays.find(line.array);
    const ArrayUse use = found == memory.arrays.end() ? ArrayUse{} : found->second;
    digest.add(line.twin, use.cold, use.load_share, use.l1_share, use.store_share, use.atomic_share,
               use.stays_in_l1);
  }
}

// Calls `visit(number)` for each, in one order.
void each_number(Replayed& replayed, auto visit) {
  for (double* number : {&replayed.cycles, &replayed.instructions, &replayed.steady_rate,
                         &replayed.steady_warps, &replayed.warp_cycles})
    visit(*number);
  for (double& cycles : replayed.busy) visit(cycles);
  for (InstructionTime& time : replayed.by_instruction) {
    for (double* number : {&time.issued, &time.waited, &time.passes, &time.traffic}) visit(*number);
  }
}

}  // namespace

std::uint64_t digest_of(const KernelCode& code, const LaunchTrace& trace, const MemoryUse& memory) {
  Digest digest;
  for (std::size_t pc = 0; const MachineInstruction& one : code.machine.instructions) {
    digest.add(one.unit, one.pause, one.waits, one.writes, one.reads, one.bytes, one.flow,
               one.target, std::bit_cast<std::uint32_t>(one.bank_reads),
               code.site_of_instruction[pc],
               code.program.ops[code.op_of_instruction[pc]].is("match"));
    ++pc;
  }
  for (const Site& site : code.sites) digest.add(site.is_landmark, site.skips_l1);
  for (const BlockTrace& block : trace.blocks) add_block(digest, block, memory);
  digest.add(memory.sector_interval, memory.store_share);
  return digest.value();
}

Replayed replay_once(const Scenario& scenario, std::uint64_t launch, Replays& known) {
  Digest digest;
  digest.add(launch, scenario.blocks, scenario.resident, scenario.sharers, scenario.l1_bytes,
             scenario.local_bytes, scenario.block_interval, scenario.most_instructions);
  for (const Change change : scenario.changes) digest.add(change);

  Replayed replayed{.by_instruction =
                        std::vector<InstructionTime>(scenario.code.machine.instructions.size())};
  std::size_t count = 0;
  each_number(replayed, [&](double) { ++count; });
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (const auto found = known.find(digest.value());
      found != known.end() && found->second.size() == count) {
    each_number(replayed,
                [next = found->second.begin()](double& number) mutable { number = *next++; });
    return replayed;
  }

  lock.unlock();
  replayed = replay(scenario);
  lock.lock();
  if (replayed.instructions < kWorthKeeping || count > kMostNumbers) return replayed;
  for (const auto& [other, numbers] : known) count += numbers.size();
  if (count > kMostNumbers) known.clear();
  std::vector<double> kept;
  each_number(replayed, [&](double number) { kept.push_back(number); });
  known[digest.value()] = std::move(kept);
  return replayed;
}

}  // namespace warpwise::timing
