// Decides whether a pair of accesses that `races.cpp` has found is a race, and puts it into words.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/wrong/race_advice.hpp"
#include "analysis/wrong/races.hpp"
#include "analysis/wrong/sync_flags.hpp"
#include "sim/block.hpp"
#include "sim/element_names.hpp"

namespace warpwise::analysis {
namespace {

using sim::kLanes;
using sim::Ordering;
using Kind = sim::Access::Kind;

bool only_reads(const sim::Op& op) {
  return op.origin->opcode.starts_with("ld") || op.origin->has("load") || op.is("tex") ||
         op.is("suld");
}

// No code of the user's can reach the system's own shared memory. Cooperative groups count there on
// a shuffle to end a warp's reads.
bool is_reserved(const sim::Access& access, unsigned lane, const sim::Program& program) {
  return access.space == ptx::Space::kShared &&
         std::ranges::any_of(program.shared, [&](const sim::SharedVariable& variable) {
           return variable.is_reserved &&
                  access.addresses[lane] - variable.extent.offset < variable.extent.size;
         });
}

}  // namespace

// For two accesses that are each volatile or atomic.
bool RaceDetector::needs_order(const sim::Op& op, const sim::Op& other, const Stamp& earlier,
                               const Stamp& later) {
  if (earlier.block == later.block) {
    // `volatile` makes a flag between warps. Within one, it is the old trust in lockstep.
    return op.ordering == Ordering::kVolatile && other.ordering == Ordering::kVolatile &&
           earlier.thread / kLanes == later.thread / kLanes;
  }
  const auto [known, is_new] = reads_a_result_.try_emplace({&op, &other});
  if (is_new) known->second = reads_a_result(op, other, block_->launch().program);
  return known->second;
}

void RaceDetector::check(const sim::Event& event, const sim::Access& access, unsigned lane,
                         const PastAccess& earlier) {
  const sim::Op& other = op_of(earlier);
  const Stamp later = order_.stamp(event.warp.index() * kLanes + lane);
  const bool are_both_marked =
      event.op.ordering != Ordering::kPlain && other.ordering != Ordering::kPlain;
  const bool is_out_of_scope = are_both_marked && std::min(event.op.scope, other.scope) <
                                                      order_.scope_with(earlier.stamp.block);
  if (are_both_marked && !is_out_of_scope && !needs_order(event.op, other, earlier.stamp, later))
    return;
  if (!block_->is_unreported(event.op, FindingKind::kRace) ||
      cluster_.is_before(earlier.stamp, event.warp))
    return;
  if (!other.stores && order_.has_notice_of(earlier.stamp)) return;
  const sim::Program& program = block_->launch().program;
  if (is_reserved(access, lane, program)) return;
  if ((other.ordering == Ordering::kAtomic && is_optimistic_read(event.op, program)) ||
      (event.op.ordering == Ordering::kAtomic && is_optimistic_read(other, program))) {
    return;
  }

  const std::string first = block_->describe(earlier.stamp.thread, earlier.stamp.block) +
                            (only_reads(other) ? " reads" : " writes");
  const std::string second =
      event.warp.describe(lane) + (access.kind == Kind::kLoad ? " reads" : " writes");
  const std::string place = sim::describe_element(
      block_->launch(), access.space, access.addresses[lane], sim::element_bytes_of(event.op));
  const std::string other_line =
      other.line == event.op.line ? "on this line too" : fmt::format("on line {}", other.line.line);
  if (earlier.stamp.time == kInFlight) {
    return block_->report(
        event.op,
        {.kind = FindingKind::kRace,
         .message =
             fmt::format("Here {} {}, which the asynchronous copy {} may still be filling: no "
                         "wait has covered it.",
                         second, place, other_line),
         .advice = "Commit the copy's group and wait for it. Then put __syncthreads() before "
                   "other threads read it.",
         .related = {other.line},
         .parties = {first, second, place}});
  }
  const bool is_across_blocks = earlier.stamp.block != later.block;
  const bool is_handed_over = order_.is_before(earlier.stamp, later.thread);
  const Race race{.earlier = {other, earlier.stamp, only_reads(other)},
                  .later = {event.op, later, access.kind == Kind::kLoad},
                  .is_out_of_scope = is_out_of_scope,
                  .has_narrow_fence =
                      !is_handed_over && is_across_blocks && order_.lacks_only_scope(earlier.stamp),
                  .lacks_readers_fence = is_handed_over};
  block_->report(event.op,
                 {.kind = FindingKind::kRace,
                  .message = fmt::format("Here {} {}, which {} {}. Nothing makes one wait for the "
                                         "other, so the result depends on timing.",
                                         second, place, first, other_line),
                  .advice = advice_for(race, block_->launch()),
                  .related = {other.line},
                  .parties = {first, second, place},
                  .topic = is_across_blocks && other.line != event.op.line ? Topic::kBetweenBlocks
                                                                           : Topic::kNone});
}

}  // namespace warpwise::analysis
