#include "analysis/values/lost_precision.hpp"

#include <fmt/format.h>

#include <cmath>

namespace warpwise::analysis {
namespace {

constexpr unsigned kLeastLostTerms = 16;
constexpr double kLeastLostShare = 0.01;

}  // namespace

StallTag StallTag::or_else(const StallTag& other) const {
  if (!*this) return other;
  return stalls[1].terms != 0 ? *this : StallTag{{stalls[0], other.stalls[0]}};
}

StallTag::Stall StallTag::of(std::uint64_t bits) const {
  const auto low = static_cast<std::uint16_t>(bits);
  const auto found = std::ranges::find(stalls, low, &Stall::bits);
  return found != stalls.end() ? *found : Stall{low};
}

std::vector<StallFollower::Step> StallFollower::steps_of(const sim::Program& program,
                                                         const DataFlow& flow) {
  std::vector<Step> steps;
  for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
    const sim::Op& op = program.ops[pc];
    if (!is_any_of(op, {"add", "sub", "fma", "atom"}) || !op.origin->type().is_float()) continue;
    Step step{op.origin->type(), op.origin->type(), op.is("fma"), op.is("sub")};
    for (const sim::Op* user : flow.users(op.results[0])) {
      if (!step.kept_as.is_half() && !op.loads && user->is("cvt")) step.kept_as = first_type(*user);
    }
    if (!step.kept_as.is_half()) continue;
    steps.resize(program.ops.size());
    steps[pc] = step;
  }
  return steps;
}

bool StallFollower::compute(const sim::Event& event) {
  if (!may_tag(event.pc)) return false;
  give(event, event.executed, [&](unsigned lane) {
    const StallTag low = after_sum(event, lane, 0);
    return steps_[event.pc].type.is_pair ? low.or_else(after_sum(event, lane, 16)) : low;
  });
  return true;
}

// Looks at the value, or at the half of a pair that starts at bit `shift`.
StallTag StallFollower::after_sum(const sim::Event& event, unsigned lane, unsigned shift) {
  const sim::Op& op = event.op;
  const Step& step = steps_[event.pc];
  const sim::Format format = sim::Format::of(step.type);
  const sim::Format kept = sim::Format::of(step.kept_as);
  const double result = format.widen(event.warp.registers().get(op.results[0], lane) >> shift);
  const std::uint64_t bits = kept.narrow(result, sim::Rounding::kNearest);
  const double sum = kept.widen(bits);
  if (sum == 0 || !std::isfinite(sum)) return {};

  const auto read = [&](std::size_t index) {
    return format.widen(source(event, index, lane) >> shift);
  };
  const auto stalled = [&](std::size_t index, double term) {
    const sim::Slot slot = op.sources[index];
    return lose(event, lane, tag_of(event.warp, slot, lane).of(bits), term, slot);
  };
  const double a = read(0);
  const double b = read(1);
  if (step.is_fused) {
    if (read(2) == sum) return stalled(2, a * b);
    // Before Hopper, a sum of bfloat16s is a * 1 + c.
    return a == sum && b == 1 ? stalled(0, read(2)) : StallTag{};
  }
  if (a == sum) return stalled(0, step.subtracts ? -b : b);
  return b == sum && !step.subtracts ? stalled(1, a) : StallTag{};
}

StallTag StallFollower::add_atomically(const sim::Event& event, unsigned lane, unsigned element,
                                       const StallTag& old) {
  const sim::Op& op = event.op;
  if (!op.type.is_half() || !op.results[element]) return {};
  const std::uint64_t before = event.warp.registers().get(op.results[element], lane);
  const std::uint64_t term = source(event, element + 1, lane);
  const std::uint64_t changed = op.scalar({before, term, 0, 0}) ^ before;
  StallTag tag;
  for (unsigned shift = 0; shift < op.type.bits; shift += 16) {
    if ((changed >> shift & 0xFFFF) != 0) continue;
    tag = tag.or_else(lose(event, lane, old.of(before >> shift),
                           sim::Format::of(op.type).widen(term >> shift), {}));
  }
  return tag;
}

StallTag StallFollower::stored_tag(const StallTag& tag, std::uint64_t bits, unsigned offset,
                                   unsigned /*bytes*/) const {
  return {{tag.of(bits >> 8 * offset)}};
}

// Adding `term` has left the sum, which was in the register `sum`, as it was.
StallTag StallFollower::lose(const sim::Event& event, unsigned lane, StallTag::Stall stall,
                             double term, sim::Slot sum) {
  const sim::Op& op = event.op;
  if (term == 0) return {{stall}};
  if (stall.terms < UINT16_MAX) ++stall.terms;
  stall.lost += static_cast<float>(term);
  const ptx::Type type = steps_[event.pc].kept_as;
  const sim::Format format = sim::Format::of(type);
  const double value = format.widen(stall.bits);
  if (stall.terms < kLeastLostTerms ||
      !(std::abs(stall.lost) >= kLeastLostShare * std::abs(value)) || !judged_.insert(&op).second)
    return {{stall}};

  // A term that is made from the sum is a correction, as in Kahan's sum or an iteration's step.
  const DataFlow::Ops& writers = flow_.writers(sum);
  const sim::Slot narrow =
      writers.size() == 1 && writers[0]->is("cvt") ? writers[0]->sources[0] : sum;
  const bool is_correction =
      sum && std::ranges::any_of(op.sources, [&](sim::Slot slot) {
        return slot && slot.offset != sum.offset && flow_.depends_on(slot, narrow);
      });
  if (is_correction) return {{stall}};

  const double gap = std::ldexp(1, std::ilogb(value) - static_cast<int>(format.fraction_bits));
  block().report(
      op, {.kind = FindingKind::kLostPrecision,
           .message = fmt::format(
               "In {}, this sum has stopped growing at {:g}. {} that large are {:g} apart, so the "
               "last {} terms, worth {:.3g} together, were each rounded away.",
               event.warp.describe(lane), value,
               type.kind == ptx::Type::Kind::kBfloat ? "Numbers in bfloat16" : "Halves", gap,
               stall.terms, stall.lost),
           .advice = "Keep the sum in a float, and convert it once, at the end."});
  return {{stall}};
}

}  // namespace warpwise::analysis
