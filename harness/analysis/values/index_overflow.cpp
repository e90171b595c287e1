#include "analysis/values/index_overflow.hpp"

#include <fmt/format.h>

#include "sim/decoder.hpp"
#include "support/text.hpp"

namespace warpwise::analysis {
namespace {

class OverflowRerun final : public sim::ObserverFactory {
 public:
  explicit OverflowRerun(sim::Fault& fault) : fault_(fault) {}

  void restart(bool /*in_order*/) override {}
  std::vector<sim::Observer*> new_observers(unsigned /*rank*/) override {
    return {&checks_.emplace_back(fault_)};
  }

 private:
  sim::Fault& fault_;
  std::deque<OverflowCheck> checks_;
};

// The start of the array that `address` is in, or nothing.
std::optional<std::uint64_t> array_holding(const sim::Block& block, ptx::Space space,
                                           std::uint64_t address) {
  const bool is_generic = space == ptx::Space::kGeneric;
  if (is_generic || space == ptx::Space::kShared) {
    const std::uint64_t window = is_generic ? sim::kSharedWindow : 0;
    for (const sim::SharedVariable& variable : block.shared_variables()) {
      const sim::Extent extent = variable.extent;
      if (address - window - extent.offset < extent.size) return window + extent.offset;
    }
  }
  if (is_generic || space == ptx::Space::kLocal) {
    const std::uint64_t window = is_generic ? sim::kLocalWindow : 0;
    if (address - window < block.launch().program.local_bytes) return window;
  }
  const sim::Allocation* allocation = block.launch().memory.find(address, 1);
  return allocation == nullptr ? std::nullopt : std::optional(allocation->address);
}

std::string integer_name(ptx::Type type) {
  const std::string name = type.bits == 8 ? "char" : type.bits == 16 ? "short" : "int";
  return !type.is_signed() ? "an unsigned " + name : type.bits == 32 ? "an int" : "a " + name;
}

}  // namespace

void blame_wrapped_indices(const sim::Launch& launch, sim::Outcome& outcome) {
  constexpr std::uint64_t kMostWork = 2'000'000;
  int tries_left = 4;
  for (sim::Fault& fault : outcome.faults) {
    if (fault.kind != FindingKind::kOutOfBounds && fault.kind != FindingKind::kInvalidPointer)
      continue;
    if (tries_left-- == 0) return;
    sim::Launch again = launch;
    again.limits.block = std::min(again.limits.block, kMostWork);
    // What a launch has stored is still needed, unless it was stopped.
    again.detail =
        outcome.stop == sim::Stop::kNone ? sim::Detail::kAddresses : sim::Detail::kValues;
    OverflowRerun rerun(fault);
    sim::run_chosen(again, rerun, {{launch.cluster_of(fault.block)}, 1, true});
  }
}

bool can_hide_a_wrap(const sim::Memory& memory) {
  return std::ranges::any_of(memory.live(),
                             [](const sim::Allocation* array) { return array->size > 1ULL << 32; });
}

enum class OverflowCheck::Operation : std::uint8_t {
  kNone,
  kCopy,
  kSelect,
  kConvert,
  kAdd,
  kSubtract,
  kNegate,
  kMultiplyAdd,
  kShiftLeft,
  kShiftRight,
  kDivide,
  kRemainder,
  kMinimum,
  kMaximum,
  kAnd,
  kOr,
  kCompare,
};

OverflowCheck::Step OverflowCheck::step_for(const sim::Op& op) {
  using enum Operation;
  static const std::map<std::string_view, Operation> operations = {
      {"selp", kSelect},     {"cvt", kConvert},       {"cvta", kAdd},         {"add", kAdd},
      {"sub", kSubtract},    {"neg", kNegate},        {"shl", kShiftLeft},    {"shr", kShiftRight},
      {"mul", kMultiplyAdd}, {"div", kDivide},        {"rem", kRemainder},    {"min", kMinimum},
      {"mad", kMultiplyAdd}, {"max", kMaximum},       {"and", kAnd},          {"or", kOr},
      {"setp", kCompare},    {"mul24", kMultiplyAdd}, {"mad24", kMultiplyAdd}};
  if (op.origin == nullptr || !op.results[0]) return {};
  const ptx::Instruction& instruction = *op.origin;
  const ptx::Type type = instruction.type();
  Step step{kNone, type,
            instruction.has("wide") ? ptx::Type{type.kind, 2 * type.bits} : first_type(op)};
  if (type.is_float() || step.result.is_float() || type.is_pair || type == ptx::kPredicate ||
      instruction.has("hi") || instruction.has("sat") || instruction.has("cc"))
    return step;
  const auto found = operations.find(instruction.opcode);
  if (is_plain_move(op)) {
    step.operation = kCopy;
  } else if (found != operations.end() && !op.is_helper) {
    step.operation = found->second;
  } else if (found != operations.end() && !op.sources[1]) {  // it fills a register with a short
    step = {kCopy, type, type};
  }
  return step;
}

void OverflowCheck::on_block(sim::Block& block) {
  block_ = &block;
  const sim::Program& program = block.launch().program;
  for (std::size_t pc = steps_.size(); pc < program.ops.size(); ++pc)
    steps_.push_back(step_for(program.ops[pc]));
  warps_.assign(block.warps().size(), std::vector<Row>(count_registers(program)));
  misled_.assign(block.warps().size(), {});
  prior_.start(block);
}

// If the instruction `has_sign`, it takes the bits for a number of `type`, and a wrap shows.
OverflowCheck::Exact OverflowCheck::operand(const sim::Event& event, std::size_t index,
                                            unsigned lane, ptx::Type type, bool has_sign) const {
  const sim::Slot slot = event.op.sources[index];
  if (!has_sign) type.kind = ptx::Type::Kind::kSigned;
  const auto taken =
      static_cast<std::int64_t>(sim::extend(prior_.source(event, index, lane), type));
  if (!is_register(slot)) return {.value = taken};
  const Row& row = warps_[event.warp.index()][number_of(slot)];
  // A number from elsewhere with its top bit set may be a large unsigned one.
  Exact exact{.value = taken, .may_be_meant = taken < 0 && !has_sign};
  if (sim::has_lane(row.lanes, lane)) {
    exact = row.exact[lane];
  } else if (type.bits < 32 && (event.op.is_helper || event.op.is("cvt"))) {
    // It may cut a wider number short, or only give a byte from memory its sign.
    const auto whole = static_cast<std::int32_t>(prior_.source(event, index, lane));
    exact = {.value = whole, .may_be_meant = whole != taken};
  }
  if (!has_sign || exact.value == taken || exact.wrapped != nullptr) return exact;

  const sim::Op* cause = type.is_signed() ? exact.past_signed : exact.past_unsigned;
  exact.wrapped = cause != nullptr ? cause : &event.op;
  exact.wrapped_type = type;
  exact.meant = static_cast<std::int64_t>(exact.value);
  // A wide register is cut to a narrower type by shifting it to the top, and back.
  if (event.op.is("shr") && exact.wrapped->is("shl")) {
    const sim::Slot distance = exact.wrapped->sources[1];
    if (is_register(distance)) return {.value = taken};
    const auto by = static_cast<unsigned>(event.warp.registers().get(distance, lane));
    if (const unsigned left = type.bits - by; left != 8 && left != 16 && left != 32)
      return {.value = taken};
    exact.wrapped_type.bits -= by;
    exact.meant = static_cast<std::int64_t>(exact.value >> by);
  }
  return exact.wrapped_type.bits == 64 ? Exact{.value = taken} : exact;
}

std::optional<OverflowCheck::Exact> OverflowCheck::compute(const sim::Event& event,
                                                           unsigned lane) const {
  using enum Operation;
  const auto [operation, type, result] = steps_[event.pc];
  const bool is_shift = operation == kShiftLeft || operation == kShiftRight;
  const bool has_sign =
      result.bits > type.bits || (operation >= kShiftRight && operation <= kMaximum);
  if (operation == kSelect) {
    const bool is_first =
        sim::has_lane(event.warp.registers().predicate(event.op.sources[2]), lane);
    return operand(event, is_first ? 0 : 1, lane, type, false);
  }
  Exact out = operand(event, 0, lane, type, has_sign);
  if (!event.op.sources[1]) {
    if (operation == kNegate) out.value = -out.value;
    return out;
  }
  const auto joined = [&](const Exact& other) {
    if (out.past_signed == nullptr) out.past_signed = other.past_signed;
    if (out.past_unsigned == nullptr) out.past_unsigned = other.past_unsigned;
    if (out.wrapped == nullptr) {
      std::tie(out.wrapped, out.wrapped_type, out.meant) =
          std::tie(other.wrapped, other.wrapped_type, other.meant);
    }
    out.may_be_meant = out.may_be_meant || other.may_be_meant;
    return other.value;
  };
  const Integer a = out.value;
  const Integer b = joined(operand(event, 1, lane, is_shift ? ptx::kU32 : type, has_sign));
  const auto is_huge = [](Integer x) { return x != static_cast<std::int64_t>(x); };
  if ((is_huge(a) && operation != kShiftRight) || is_huge(b) || (is_shift && (b < 0 || b > 63)))
    return {};
  switch (operation) {
    case kAdd:
      out.value = a + b;
      break;
    case kSubtract:
      out.value = a - b;
      break;
    case kMultiplyAdd:
      out.value = a * b + joined(operand(event, 2, lane, result, false));
      break;
    case kShiftLeft:
      out.value = a * (Integer{1} << b);
      break;
    case kShiftRight:
      out.value = a >> b;
      break;
    case kDivide:
    case kRemainder:
      if (b == 0) return {};
      out.value = operation == kDivide ? a / b : a % b;
      break;
    case kMinimum:
    case kMaximum:
      out.value = operation == kMinimum ? std::min(a, b) : std::max(a, b);
      break;
    case kAnd:
      out.value = a & b;
      break;
    default:  // nvcc adds with `or` where no bit can carry
      if ((a & b) != 0) return {};
      out.value = a + b;
  }
  out.may_be_meant =
      out.may_be_meant || operation == kRemainder || (operation == kShiftRight && type.bits < 64);
  return out;
}

// nvcc may step a loop's pointer in 64 bits, so that only the loop's test sees the counter wrap.
void OverflowCheck::follow_test(const sim::Event& event, ptx::Type type) {
  if (!type.is_signed() || event.op.origin->has("eq") || event.op.origin->has("ne")) return;
  sim::for_lanes(event.executed, [&](unsigned lane) {
    for (const std::size_t side : {0U, 1U}) {
      const Exact counter = operand(event, side, lane, type, true);
      if (counter.is_just_past() && counter.wrapped->is("add") &&
          operand(event, 1 - side, lane, type, true).value > 0)
        misled_[event.warp.index()][lane] = counter;
    }
  });
}

void OverflowCheck::on_instruction(const sim::Event& event) {
  const sim::Op& op = event.op;
  std::vector<Row>& rows = warps_[event.warp.index()];
  const Step& step = steps_[event.pc];
  sim::Mask kept = 0;
  if (step.operation == Operation::kCompare && fault_ != nullptr) follow_test(event, step.type);
  const bool computes = step.operation != Operation::kNone && step.operation != Operation::kCompare;
  sim::for_lanes(computes ? event.executed : 0, [&](unsigned lane) {
    std::optional<Exact> exact = compute(event, lane);
    const Integer half = Integer{1} << (step.result.bits - 1);
    if (!exact) return;
    const Integer value = exact->value;
    const bool is_ordinary = value >= 0 && value < half;
    if (value == event.warp.registers().get(op.results[0], lane)) exact->wrapped = nullptr;
    if (is_ordinary && exact->wrapped == nullptr) return;
    const auto note = [&](const sim::Op*& first, bool fits) {
      first = fits ? nullptr : first != nullptr ? first : &op;
    };
    note(exact->past_signed, value >= -half && value < half);
    note(exact->past_unsigned, value >= 0 && value - half < half);
    Row& row = rows[number_of(op.results[0])];
    row.exact.resize(sim::kLanes);
    row.exact[lane] = *exact;
    kept |= sim::kLaneBit[lane];
  });
  op.each_result([&](sim::Slot slot) {
    sim::Mask& lanes = rows[number_of(slot)].lanes;
    lanes = (lanes & ~event.executed) | kept;
  });
  prior_.keep(op, event.warp);

  // Observers hear nothing of an access that stops the launch, so this looks one Op ahead.
  const bool goes_on = op.flow != sim::Flow::kBranch && op.flow != sim::Flow::kExit &&
                       op.flow != sim::Flow::kReturn && op.flow != sim::Flow::kSwitch;
  if (op.flow == sim::Flow::kBranch) inspect(event.warp, op.target, event.executed);
  inspect(event.warp, event.pc + 1, goes_on ? event.active : event.active & ~event.executed);
}

void OverflowCheck::inspect(const sim::Warp& warp, std::uint32_t pc, sim::Mask lanes) {
  if (lanes == 0) return;
  const sim::Op& op = block_->launch().program.ops[pc];
  const sim::Slot base = op.sources[0];
  const bool is_access = op.loads || op.stores || op.role == sim::Role::kCopyFrom;
  if (!is_access || !is_register(base) || op.space == ptx::Space::kParam) return;
  if (op.guard) lanes &= warp.registers().predicate(op.guard) ^ op.guard_flip;
  const Row& row = warps_[warp.index()][number_of(base)];
  if (fault_ == nullptr) lanes &= row.lanes;
  if (fault_ != nullptr && op.line != fault_->line) return;

  sim::for_lanes(lanes, [&](unsigned lane) {
    const auto offset = static_cast<std::uint64_t>(op.offset);
    const std::uint64_t address =
        sim::extend(warp.registers().get(base, lane) + offset,
                    base.width == sim::Slot::Width::k32 ? ptx::kS32 : ptx::kU64);
    const std::optional<std::uint64_t> array =
        array_holding(*block_, op.space, address + op.type.bytes() * op.count - 1);
    if (array.has_value() == (fault_ != nullptr)) return;
    const Exact exact = sim::has_lane(row.lanes, lane) ? row.exact[lane] : Exact{};
    if (exact.wrapped != nullptr) {
      const std::uint64_t meant = static_cast<std::uint64_t>(exact.value) + offset;
      const std::optional<std::uint64_t> meant_array = array_holding(*block_, op.space, meant);
      if (fault_ != nullptr && (meant_array || exact.is_just_past()))
        *fault_ = explain(warp, op, lane, exact, meant_array.has_value());
      if (fault_ == nullptr && meant_array == array && meant > address && !exact.may_be_meant &&
          block_->is_unreported(*exact.wrapped, FindingKind::kIndexOverflow))
        block_->report(*exact.wrapped, explain(warp, op, lane, exact, true));
    } else if (const Exact& counter = misled_[warp.index()][lane]; counter.wrapped != nullptr) {
      *fault_ = explain(warp, op, lane, counter, false);
    }
    if (fault_ != nullptr) throw sim::SeenEnough();
  });
}

sim::Fault OverflowCheck::explain(const sim::Warp& warp, const sim::Op& access, unsigned lane,
                                  const Exact& exact, bool would_fit) const {
  const ptx::Type type = exact.wrapped_type;
  const std::uint64_t wrapped = sim::extend(static_cast<std::uint64_t>(exact.meant), type);
  const ptx::SourceLine line = exact.wrapped->line;
  return {
      .kind = FindingKind::kIndexOverflow,
      .line = line,
      .message =
          fmt::format("In {}, an index that should be {} does not fit in {}, and wraps round to "
                      "{}. So {} {} {}.",
                      warp.describe(lane), with_sign(exact.meant), integer_name(type),
                      with_sign(static_cast<std::int64_t>(wrapped)),
                      access.line == line ? "this line" : fmt::format("line {}", access.line.line),
                      access.stores ? "writes" : "reads",
                      fault_ == nullptr ? "the wrong element" : "outside its array"),
      .advice =
          !would_fit ? "The true index is past the array's end, but a test such as i < n lets a "
                       "negative one through. Work it out, and keep it, in a wider type."
          : exact.meant < 0 && !type.is_signed()
              ? "One unsigned operand, such as threadIdx.x, makes the whole sum unsigned. Convert "
                "it to int first."
          : type.bits < 32
              ? "Keep the index in an int. Data that picks an element needs an unsigned type."
              : "Widen before the arithmetic, as in size_t(row) * cols + col, and keep the result "
                "in 64 bits. Widening only the result is too late.",
      .stop = fault_ == nullptr ? sim::Stop::kNone : fault_->stop,
      .related = {access.line},
      .block = block_->assignment().index};
}

}  // namespace warpwise::analysis
