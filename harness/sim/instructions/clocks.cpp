// A kernel's clocks, and `nanosleep`. There is no time here, so a clock counts its warp's
// instructions. But a warp that only waits for it lets it run ever faster, and the timing model is
// told how much was skipped.
#include <set>

#include "sim/block.hpp"
#include "sim/instructions/table.hpp"
#include "sim/model.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

constexpr U64 kCyclesForAnInstruction = 16;
// A wait ends late by no more than this part of its length.
constexpr U64 kWaitPrecision = 128;
// Longer steps could pass a 32-bit deadline unseen.
constexpr U64 kLongestStep = 1 << 26;
constexpr U64 kLongestSleep = 1'000'000;  // nanoseconds

using Loop = std::span<const ptx::Instruction>;

const ptx::Instruction* target_of(const ptx::Instruction& one, const ptx::Function& function) {
  const bool jumps = one.opcode == "bra" && !one.operands.empty() &&
                     one.operands.front().kind == ptx::Operand::Kind::kLabel;
  return jumps ? function.instructions.data() + one.operands.front().value : nullptr;
}

// The innermost loop that `inside` is in; empty if there is none.
Loop loop_round(const ptx::Instruction& inside, const ptx::Function& function) {
  for (const ptx::Instruction& later : Loop(&inside, &function.instructions.back() + 1)) {
    const ptx::Instruction* target = target_of(later, function);
    if (target != nullptr && target <= &inside) return {target, &later + 1};
  }
  return {};
}

// Whether a loop has nothing to do with other threads or their memory.
bool keeps_to_itself(Loop loop) {
  return std::ranges::none_of(loop, [](const ptx::Instruction& one) {
    const bool is_own = one.space() == ptx::Space::kLocal || one.space() == ptx::Space::kParam;
    return (one.accesses_memory() && !is_own) || one.opcode == "mbarrier" || one.opcode == "call";
  });
}

// Whether what `read` gives decides if its loop goes round again.
bool ends_the_loop(const ptx::Instruction& read, Loop loop, const ptx::Function& function) {
  std::set<U64> derived = {read.operands.front().value};
  const auto is_derived = [&](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::kRegister && derived.contains(operand.value);
  };
  for (std::size_t before = 0; std::exchange(before, derived.size()) != derived.size();) {
    for (const ptx::Instruction& one : loop) {
      if (std::ranges::any_of(one.operands, is_derived) &&
          one.operands.front().kind == ptx::Operand::Kind::kRegister)
        derived.insert(one.operands.front().value);
    }
  }
  return std::ranges::any_of(loop, [&](const ptx::Instruction& one) {
    const ptx::Instruction* target = target_of(one, function);
    return target != nullptr && one.guard && is_derived(*one.guard) &&
           (target <= &loop.front() || target > &loop.back());
  });
}

// Op::target says whether the warp is waiting for the clock.
U64 cycles_now(const Op& op, Warp& warp) {
  const U64 now = warp.clock_steps * kCyclesForAnInstruction + warp.skipped_cycles;
  if (op.target == 0 || warp.wait_start == 0) warp.wait_start = now + 1;
  const U64 step = std::min((now + 1 - warp.wait_start) / kWaitPrecision, kLongestStep);
  warp.skipped_cycles += step;
  return now + step;
}

void read_cycles(const Op& op, Warp& warp, Mask mask) {
  warp.registers().fill(op.results[0], cycles_now(op, warp), mask);
}

void read_nanoseconds(const Op& op, Warp& warp, Mask mask) {
  const double ms = model::card.ms(static_cast<double>(cycles_now(op, warp)));
  warp.registers().fill(op.results[0], static_cast<U64>(ms * 1e6), mask);
}

void fall_asleep(const Op& op, Warp& warp, Mask mask) {
  const U64 time = std::min(warp.registers().get(op.sources[0], first_lane(mask)), kLongestSleep);
  warp.skipped_cycles += static_cast<U64>(static_cast<double>(time) * model::card.clock_mhz / 1000);
}

// A sleep between two polls takes no time of its own, since the warp would have waited anyway.
void decode_sleep(Decoder& d) {
  const Slot time = d.source(0, d.take_type());
  const bool counts = keeps_to_itself(loop_round(d.instruction(), d.builder().function()));
  d.emit(counts ? fall_asleep : run_nothing, {}, {time});
}

}  // namespace

std::optional<Slot> emit_clock_read(Decoder& d, std::string_view name, ptx::Type type) {
  const bool is_in_cycles = name == "%clock" || name == "%clock64";
  if (!is_in_cycles && name != "%globaltimer" && name != "%globaltimer_lo") return {};
  const ptx::Function& function = d.builder().function();
  const Loop loop = loop_round(d.instruction(), function);
  const bool waits = keeps_to_itself(loop) && ends_the_loop(d.instruction(), loop, function);
  Op& op = d.emit(is_in_cycles ? read_cycles : read_nanoseconds, d.temporary(type));
  op.target = waits ? 1 : 0;
  return op.results[0];
}

Family clock_family() { return {{"nanosleep", decode_sleep}}; }

}  // namespace warpwise::sim
