#include "analysis/wrong/barriers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/block.hpp"
#include "sim/element_names.hpp"
#include "support/text.hpp"

namespace warpwise::analysis {
namespace {

constexpr std::uint8_t kJumped = 1;
constexpr std::uint8_t kWentOn = 2;

// Whether a thread at `start` is sure to end without getting to any barrier.
bool only_ends(const std::vector<sim::Op>& ops, std::size_t start) {
  std::vector<bool> seen(ops.size());
  for (std::vector<std::size_t> open = {start}; !open.empty();) {
    const std::size_t pc = open.back();
    open.pop_back();
    const sim::Op& op = ops[pc];
    if (seen[pc] || op.flow == sim::Flow::kExit) continue;
    seen[pc] = true;
    using enum sim::Flow;
    if (op.flow == kBarrier || op.flow == kCall || op.flow == kReturn || op.flow == kSwitch)
      return false;
    if (op.flow == kBranch) open.push_back(op.target);
    if (op.flow != kBranch || op.guard) open.push_back(pc + 1);
  }
  return true;
}

// The lines that read a shared array which is stored to between `way_out` and `barrier`.
std::vector<ptx::SourceLine> reads_of_skipped_stores(const sim::Op& way_out, const sim::Op& barrier,
                                                     const sim::Program& program) {
  std::set<const sim::SharedVariable*> skipped;  // null stands for dynamic shared memory
  for (const sim::Op& op : std::span(std::min(&way_out, &barrier), &barrier)) {
    if (op.stores && op.space == ptx::Space::kShared)
      skipped.insert(sim::shared_variable_behind(op, program));
  }
  std::vector<ptx::SourceLine> lines;
  for (const sim::Op& op : program.ops) {
    if (op.loads && op.space == ptx::Space::kShared && !skipped.empty() &&
        std::ranges::count(lines, op.line) == 0 &&
        skipped.contains(sim::shared_variable_behind(op, program)))
      lines.push_back(op.line);
  }
  return lines;
}

}  // namespace

sim::Need BarrierCheck::need_for(const sim::Op& op, std::uint32_t /*pc*/) const {
  return op.flow == sim::Flow::kBranch ? sim::Need::kAlways : sim::Need::kNever;
}

void BarrierCheck::on_block(sim::Block& block) {
  block_ = &block;
  ways_.assign(block.launch().program.ops.size(), 0);
}

void BarrierCheck::on_instruction(const sim::Event& event) {
  if (event.op.flow != sim::Flow::kBranch) return;
  if (event.executed != 0) ways_[event.pc] |= kJumped;
  if (event.executed != event.active) ways_[event.pc] |= kWentOn;
}

// The first branch at which some threads have turned away from every barrier; null if none is
// known.
const sim::Op* BarrierCheck::find_way_out() const {
  const std::vector<sim::Op>& ops = block_->launch().program.ops;
  for (std::size_t pc = 0; pc < ops.size(); ++pc) {
    if (ways_[pc] != (kJumped | kWentOn) || ops[pc].line.line == 0) continue;
    if (only_ends(ops, ops[pc].target) != only_ends(ops, pc + 1)) return &ops[pc];
  }
  return nullptr;
}

void BarrierCheck::report_early_end(const sim::Op& barrier, std::uint64_t threads_here) {
  if (!short_of_threads_.insert(&barrier).second) return;
  const sim::Op* way_out = find_way_out();
  const sim::Op& blamed = way_out != nullptr ? *way_out : barrier;
  if (!block_->is_unreported(blamed, FindingKind::kBarrierDivergence)) return;

  const std::uint64_t all = sim::volume(block_->launch().block);
  sim::Fault fault{
      .kind = FindingKind::kBarrierDivergence,
      .message = fmt::format(
          "{} of the block's {} threads {} to {}. Today's cards do not hang on that, but any work "
          "that the others skip is missing.",
          with_commas(threads_here), with_commas(all), threads_here == 1 ? "gets" : "get",
          way_out != nullptr ? fmt::format("the barrier on line {}", barrier.line.line)
                             : "this barrier, and the rest have ended"),
      .advice =
          "Let every thread get to the barrier: no early return, and no condition round it. "
          "Guard the loads and stores instead.",
      .severity = Severity::kWarning};
  fault.message.insert(0, way_out != nullptr ? "Threads leave here and end, so only " : "Only ");
  if (way_out != nullptr) {
    fault.related = {barrier.line};
    fault.exposed_reads = reads_of_skipped_stores(*way_out, barrier, block_->launch().program);
  }
  block_->report(blamed, fault);
}

void BarrierCheck::on_barrier(std::span<const sim::Arrival> arrivals) {
  const sim::Op& first = *arrivals.front().op;
  if (first.sources[1]) return;  // one with a thread count is meant for a part of the block

  std::uint64_t threads = 0;
  const sim::Op* other = nullptr;
  for (const sim::Arrival& arrival : arrivals) {
    if (arrival.op == &first) threads += sim::count_lanes(arrival.lanes);
    if (arrival.op != &first) other = arrival.op;
  }
  const std::uint64_t all = sim::volume(block_->launch().block);
  if (threads == all || !block_->is_unreported(first, FindingKind::kBarrierDivergence)) return;
  if (other == nullptr) return report_early_end(first, threads);

  block_->report(
      first,
      {.kind = FindingKind::kBarrierDivergence,
       .message = fmt::format(
           "Only {} of the block's {} threads {} to this barrier. {}, and a card lets them all go "
           "on as if they had met.",
           with_commas(threads), with_commas(all), threads == 1 ? "gets" : "get",
           other->line == first.line
               ? "Others get to it by another way"
               : fmt::format("Others wait at the one on line {}", other->line.line)),
       .advice = "Move the barrier out of the condition, and guard the work around it.",
       .related = {other->line}});
}

}  // namespace warpwise::analysis
