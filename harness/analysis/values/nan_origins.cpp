#include "analysis/values/nan_origins.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/formats.hpp"
#include "sim/lane_tests.hpp"

namespace warpwise::analysis {
namespace {

constexpr auto kTaggedTypes = std::to_array<ptx::Type>(
    {ptx::kF32, ptx::kF64, {ptx::Type::Kind::kFloat, 16}, {ptx::Type::Kind::kBfloat, 16}});

NanTag retyped(NanTag tag, ptx::Type type) {
  const auto format = std::ranges::find(kTaggedTypes, type.element()) - kTaggedTypes.begin();
  tag.format = static_cast<std::uint8_t>(format);
  return tag;
}

// The lanes of `slot` that hold a NaN or an infinity. The loops vectorise.
sim::Mask non_finite_lanes(const sim::Registers& registers, const sim::Slot& slot,
                           const ptx::Type& type) {
  const std::uint64_t exponent = type == ptx::kF32 ? 0x7F800000 : sim::Format::of(type).infinity();
  const auto lanes_with = [](const auto* row, auto bits) {
    return sim::lanes_where([&](unsigned lane) { return (row[lane] & bits) == bits; });
  };
  if (slot.width == sim::Slot::Width::k64)
    return lanes_with(registers.row<std::uint64_t>(slot), exponent);
  const auto* row = registers.row<std::uint32_t>(slot);
  const auto low = static_cast<std::uint32_t>(exponent);
  return lanes_with(row, low) | (type.is_pair ? lanes_with(row, low << 16) : 0);
}

// nvcc writes `logf` and its kin out in place: a polynomial, and constants for the special cases.
bool has_polynomial_beside(const sim::Program& program, const DataFlow& flow, std::size_t pc) {
  constexpr std::size_t kReach = 80;
  const std::size_t end = std::min(pc + kReach, program.ops.size());
  std::set<std::uint64_t> constants;
  for (std::size_t i = pc - std::min(pc, kReach); i < end; ++i) {
    const sim::Op& op = program.ops[i];
    if (op.line != program.ops[pc].line || !op.is("fma")) continue;
    for (const sim::Slot source : op.sources) constants.insert(flow.constant(source).value_or(0));
  }
  return constants.size() > 6;  // an unrolled `x * 2 + 1` uses the same few each time
}

// Such a function picks an infinity by a test of its argument. A mask picks one by an index or a
// flag, or has no polynomial on its line.
bool picks_by_a_float(const sim::Op& op, const DataFlow& flow) {
  return op.role == sim::Role::kSelect && op.origin->type().is_float() &&
         std::ranges::any_of(flow.writers(op.sources[2]), [](const sim::Op* test) {
           return test->is("setp") && test->origin->type().is_float();
         });
}

// A mask of -1e9 or -FLT_MAX is meant as minus infinity, and may well turn into one.
bool is_mask_constant(const sim::Program& program, double value) {
  return value <= -1e9 && std::ranges::any_of(program.constants, [&](const auto& constant) {
           return constant.first.width == sim::Slot::Width::k32 &&
                  sim::Format::of(ptx::kF32).widen(constant.second) == value;
         });
}

enum class NanCause { kMathFunction, kDivision, kRoot, kLogarithm, kOverflow, kInfinities };

NanCause nan_cause(const sim::Op& op, bool is_in_math_function, double result, double a, double b) {
  const bool has_infinity = std::isinf(a) || std::isinf(b);
  if ((op.is("div") && b == 0) || (op.is("rcp") && a == 0)) return NanCause::kDivision;
  if (is_any_of(op, {"sqrt", "rsqrt"})) return NanCause::kRoot;
  if (op.is("lg2")) return NanCause::kLogarithm;
  const bool is_plain_nan = std::isnan(result) && has_infinity && !op.is("fma");
  if (is_in_math_function && !is_plain_nan) return NanCause::kMathFunction;
  return std::isnan(result) ? NanCause::kInfinities : NanCause::kOverflow;
}

// What the instruction did, and what to do about it.
std::pair<std::string, const char*> describe_cause(NanCause cause, const sim::Op& op,
                                                   ptx::Type type, double result, double a,
                                                   double b, double c) {
  const char* made = std::isnan(result) ? "NaN" : result > 0 ? "infinity" : "minus infinity";
  const sim::Format format = sim::Format::of(type);
  switch (cause) {
    case NanCause::kMathFunction:
      return {fmt::format("calls a math function that gives {}", made),
              "Look at its argument. expf overflows above 88.7, so take the largest value off "
              "first. logf needs a number above 0."};
    case NanCause::kDivision:
      return {fmt::format("divides {:g} by 0, which gives {}", op.is("rcp") ? 1 : a, made),
              "Find out why the divisor is 0. If it may be, test for that first."};
    case NanCause::kRoot:
      return {fmt::format("takes {}the square root of {:g}, which gives {}",
                          op.is("rsqrt") ? "1 over " : "", a, made),
              "Find out why the argument is not above 0. If only rounding is to blame, clamp it "
              "with fmaxf."};
    case NanCause::kLogarithm:
      return {fmt::format("takes the logarithm of {:g}, which gives {}", a, made),
              "Find out why the argument is not above 0."};
    case NanCause::kOverflow:
      return {fmt::format("{} past {:g}, the largest number of its type, and gets {}",
                          op.is("cvt")   ? fmt::format("converts {:g}, which is", a)
                          : op.is("ex2") ? "takes an exponential that goes"
                                         : "goes",
                          format.widen(format.infinity() - 1), made),
              op.is("ex2") ? "Take the largest value off before the exponential."
                           : "Scale the values down first, or keep them in a wider type."};
    default: {
      const std::string formula = op.is("fma") || op.is("mad")
                                      ? fmt::format("{:g} * {:g} + {:g}", a, b, c)
                                  : op.is("sub")  ? fmt::format("{:g} - ({:g})", a, b)
                                  : op.is("mul")  ? fmt::format("{:g} * {:g}", a, b)
                                  : op.is("div")  ? fmt::format("{:g} / {:g}", a, b)
                                  : op.sources[1] ? fmt::format("{:g} + {:g}", a, b)
                                                  : fmt::format("{}({:g})", op.origin->opcode, a);
      return {fmt::format("works out {}, which is NaN", formula),
              "The infinity is a constant or an input, such as a mask. Handle that case apart: "
              "choose the result with a test, and do no arithmetic on it."};
    }
  }
}

}  // namespace

ptx::Type NanTag::type() const { return kTaggedTypes[format]; }

std::vector<NanFollower::Step> NanFollower::steps_of(const sim::Program& program,
                                                     const DataFlow& flow) {
  std::vector<Step> steps(program.ops.size());
  for (std::size_t pc = 0; pc < steps.size(); ++pc) {
    const sim::Op& op = program.ops[pc];
    if (op.origin == nullptr || op.is_helper || op.fragments || !first_type(op).is_float())
      continue;
    const bool computes = op.is("cvt") || (op.loads && op.stores) ||
                          (!moves_bits(op) && !op.loads && op.results[0] &&
                           !is_any_of(op, {"setp", "set", "testp", "slct"}));
    if (!computes && !picks_by_a_float(op, flow)) continue;
    const bool is_in_math_function = has_polynomial_beside(program, flow, pc);
    if (computes || is_in_math_function)
      steps[pc] = {op.origin->type(), first_type(op), is_in_math_function};
  }
  return steps;
}

bool NanFollower::compute(const sim::Event& event) {
  const sim::Op& op = event.op;
  if (op.fragments && has_tags(event.warp)) {  // any lane's factors may reach any lane's sums
    NanTag tag;
    for (const sim::Slot slot : op.fragments->sources) {
      if (const sim::Mask lanes = tagged(event.warp, slot); lanes != 0)
        tag = tag.or_else(tag_of(event.warp, slot, sim::first_lane(lanes)));
    }
    give(event, tag ? sim::kAllLanes : 0, [&](unsigned) { return retyped(tag, ptx::kF32); });
    return true;
  }
  if (!may_tag(event.pc)) return false;
  give(event, lanes_to_tag(event), [&](unsigned lane) { return tag_result(event, lane); });
  return true;
}

sim::Mask NanFollower::lanes_to_tag(const sim::Event& event) const {
  return non_finite_lanes(event.warp.registers(), event.op.results[0], steps_[event.pc].result);
}

NanTag NanFollower::tag_result(const sim::Event& event, unsigned lane) {
  const sim::Op& op = event.op;
  const Step& step = steps_[event.pc];
  const std::uint64_t bits = event.warp.registers().get(op.results[0], lane);
  NanTag tag;
  for (unsigned shift = 0; shift <= (step.result.is_pair ? 16U : 0U) && !tag; shift += 16) {
    const double result = sim::Format::of(step.result).widen(bits >> shift);
    if (std::isfinite(result)) continue;
    Operands operands;
    const auto read = [&](std::size_t index, unsigned by) {
      const std::uint64_t value = source(event, index, lane);
      return Operand{step.type.is_float() ? sim::Format::of(step.type).widen(value >> by)
                                          : static_cast<double>(value),
                     tag_of(event.warp, op.sources[index], lane)};
    };
    if (op.role == sim::Role::kSelect) {
      const std::size_t chosen = source(event, 2, lane) != 0 ? 0 : 1;
      if (is_register(op.sources[chosen])) operands[0] = read(chosen, 0);
    } else if (step.result.is_pair && !step.type.is_pair) {  // its first source makes the top half
      operands[0] = read(shift == 0 ? 1 : 0, 0);
    } else {
      for (std::size_t i = 0; i < operands.size() && op.sources[i]; ++i)
        operands[i] = read(i, shift);
    }
    tag = trace(event, lane, result, operands);
  }
  return tag;
}

NanTag NanFollower::add_atomically(const sim::Event& event, unsigned lane, unsigned element,
                                   const NanTag& old) {
  const sim::Op& op = event.op;
  const NanTag added = tag_of(event.warp, op.sources[element + 1], lane);
  if (!op.results[element]) return old.or_else(added);  // a `red` does not say what was there
  const sim::Format format = sim::Format::of(op.type);
  const std::uint64_t a = event.warp.registers().get(op.results[element], lane);
  const std::uint64_t b = source(event, element + 1, lane);
  const std::uint64_t sum = op.scalar({a, b, 0, 0});
  NanTag tag;
  for (unsigned shift = 0; shift <= (op.type.is_pair ? 16U : 0U) && !tag; shift += 16) {
    if (const double result = format.widen(sum >> shift); !std::isfinite(result)) {
      tag = trace(event, lane, result,
                  {{{format.widen(a >> shift), old}, {format.widen(b >> shift), added}}});
    }
  }
  return tag;
}

NanTag NanFollower::stored_tag(const NanTag& tag, std::uint64_t bits, unsigned offset,
                               unsigned bytes) const {
  const ptx::Type type = tag.type();
  const bool starts_here = offset % type.bytes() == 0 && offset + type.bytes() <= bytes;
  return starts_here && !std::isfinite(sim::Format::of(type).widen(bits >> 8 * offset)) ? tag
                                                                                        : NanTag{};
}

// The tag for `result`, which is not finite: an operand's, a new one, or none.
NanTag NanFollower::trace(const sim::Event& event, unsigned lane, double result,
                          const Operands& operands) {
  const sim::Op& op = event.op;
  const Step& step = steps_[event.pc];
  const auto is_nan = [](const Operand& operand) { return std::isnan(operand.value); };
  const auto is_infinite = [](const Operand& operand) { return std::isinf(operand.value); };
  const bool has_nan = std::ranges::any_of(operands, is_nan);
  for (const Operand& operand : operands) {
    if (operand.tag && (has_nan ? is_nan(operand) : is_infinite(operand)))
      return retyped(operand.tag, step.result);
  }
  if (has_nan) return {};
  if (std::isinf(result)) {
    // The double `exp` overflows by adding a constant infinity to its argument.
    const bool is_its_own = step.is_in_math_function && op.is("add") &&
                            !is_register(op.sources[1]) && !is_infinite(operands[0]);
    if (std::ranges::any_of(operands, is_infinite) && !is_its_own) return {};
    if (result < 0 && std::ranges::any_of(operands, [&](const Operand& operand) {
          return is_mask_constant(block().launch().program, operand.value);
        }))
      return {};
  }

  const auto [a, b, c] = std::array{operands[0].value, operands[1].value, operands[2].value};
  const NanCause cause = nan_cause(op, step.is_in_math_function, result, a, b);
  const std::pair key(&op, 2 * static_cast<int>(cause) + (std::isnan(result) ? 1 : 0));
  const std::uint64_t here = block().assignment().index;
  auto& [number, least_block] = met_[key];
  if (number == 0 || here < least_block) {  // the example is the same on any number of threads
    const std::lock_guard lock(origins_.mutex_);
    std::uint32_t& shared_number = origins_.numbers_[key];
    if (shared_number == 0) {
      origins_.origins_.push_back({&op});
      shared_number = static_cast<std::uint32_t>(origins_.origins_.size());
    }
    std::tie(number, least_block) = std::pair(shared_number, here);
    if (NanOrigins::Origin& origin = origins_.origins_[number - 1];
        std::pair(origins_.launch, here) < origin.when) {
      const auto [deed, advice] = describe_cause(cause, op, step.result, result, a, b, c);
      origin = {&op,
                fmt::format("Here {} {}.", event.warp.describe(lane), deed),
                advice,
                {origins_.launch, here}};
    }
  }
  return retyped({.origin = number & 0xFFFFFF}, step.result);
}

}  // namespace warpwise::analysis
