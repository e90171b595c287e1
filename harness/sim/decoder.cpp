#include "sim/decoder.hpp"

#include <algorithm>

#include "sim/block.hpp"
#include "sim/instructions/table.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Space;

}  // namespace

void run_scalar(const Op& op, Warp& warp, Mask mask) {
  Registers& registers = warp.registers();
  warp.block().add_extra_work(count_lanes(mask) / 8);  // a call for each lane
  // Most conversions are like this, and need not ask for each lane what kind of operands they have.
  const auto is_word = [](Slot slot) { return slot.width == Slot::Width::k32; };
  if (is_word(op.results[0]) && is_word(op.sources[0]) && !op.sources[2] && !op.sources[3] &&
      (is_word(op.sources[1]) || !op.sources[1])) {
    static constexpr PerLane<std::uint32_t> kZeros{};
    const auto* a = registers.row<std::uint32_t>(op.sources[0]);
    const auto* b = op.sources[1] ? registers.row<std::uint32_t>(op.sources[1]) : kZeros.data();
    auto* results = registers.row<std::uint32_t>(op.results[0]);
    return for_lanes(mask, [&](unsigned lane) {
      results[lane] = static_cast<std::uint32_t>(op.scalar({a[lane], b[lane], 0, 0}));
    });
  }
  for_lanes(mask, [&](unsigned lane) {
    const Values values{registers.get(op.sources[0], lane), registers.get(op.sources[1], lane),
                        registers.get(op.sources[2], lane), registers.get(op.sources[3], lane)};
    registers.set(op.results[0], lane, op.scalar(values));
  });
}

Decoder::Decoder(ProgramBuilder& builder, const ptx::Instruction& instruction)
    : builder_(builder),
      instruction_(instruction),
      modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  require(index < operand_count());
  return instruction_.operands[index];
}

std::vector<ptx::Operand> Decoder::elements(std::size_t index) const {
  return operand(index).kind == Kind::kList ? operand(index).elements : std::vector{operand(index)};
}

bool Decoder::take(std::string_view modifier) { return std::erase(modifiers_, modifier) > 0; }

std::string_view Decoder::take_any(std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (take(choice)) return choice;
  }
  return {};
}

void Decoder::take_all(std::string_view prefix) {
  std::erase_if(modifiers_,
                [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

ptx::Type Decoder::take_type() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    if (const std::optional<ptx::Type> type = ptx::type_named(*modifier)) {
      modifiers_.erase(modifier);
      return *type;
    }
  }
  throw Unsupported();
}

Space Decoder::take_space() {
  std::erase_if(modifiers_,
                [](std::string_view modifier) { return ptx::space_named(modifier).has_value(); });
  return instruction_.space();
}

Slot Decoder::result(const ptx::Operand& operand, ptx::Type type) {
  if (operand.kind == Kind::kSink) return temporary(type);
  require(operand.kind == Kind::kRegister);
  return builder_.named_register(operand.value);
}

Slot Decoder::result(ptx::Type type) {
  const Slot slot = result(operand(0), type);
  require(slot.width == width_of(type));
  return slot;
}

Slot Decoder::value_of_name(const ptx::Operand& operand, ptx::Type type) {
  if (const std::optional<Slot> special = builder_.special(operand.name)) return *special;
  if (const std::optional<Slot> time = emit_clock_read(*this, operand.name, type)) return *time;
  const std::optional<Symbol> symbol = builder_.symbol(operand.name);
  if (!symbol) throw Unsupported{"`" + source_name(operand.name) + "`"};
  const Slot address = constant(symbol->address + static_cast<std::uint64_t>(operand.offset), type);
  if (symbol->space != Space::kLocal) return address;
  return emit_scalar([](const Values& v) { return v.a + v.b; }, temporary(type),
                     {builder_.program().frame, address})
      .results[0];
}

Slot Decoder::raw(const ptx::Operand& operand, ptx::Type type) {
  if (operand.kind == Kind::kName) return value_of_name(operand, type);
  if (operand.kind != Kind::kRegister) {
    require(operand.kind == Kind::kInteger || operand.kind == Kind::kFloat32 ||
            operand.kind == Kind::kFloat64);
    return constant(constant_bits(operand, type), type);
  }
  const Slot slot = builder_.named_register(operand.value);
  require(operand.offset == 0);
  if (!operand.negated) return slot;
  return emit_scalar([](const Values& v) { return v.a ^ 1; }, temporary(type), {slot}).results[0];
}

Slot Decoder::source(std::size_t index, ptx::Type type) {
  const ptx::Operand& value = operand(index);
  if (value.kind == Kind::kInteger && !type.is_float() && type != ptx::kPredicate)
    return constant(extend(value.value, type), type);
  const Slot slot = raw(value, type);
  const bool is_short = type.bits == 8 || type.bits == 16;
  if (slot.width == width_of(type) && (!is_short || type.is_float())) return slot;
  return emit_scalar([type](const Values& v) { return extend(v.a, type); }, temporary(type), {slot})
      .results[0];
}

Slot Decoder::constant(std::uint64_t value, ptx::Type type) {
  return builder_.constant(value, width_of(type));
}

Slot Decoder::temporary(ptx::Type type) { return builder_.new_register(width_of(type)); }

void Decoder::set_address(Op& op, std::size_t index) {
  const ptx::Operand& address = operand(index);
  require(address.kind == Kind::kAddress && address.elements.size() == 1);
  const ptx::Operand& base = address.elements.front();
  op.offset = address.offset;
  // A device function's parameters are in its frame.
  if (op.space == Space::kParam && !builder_.function().is_kernel) op.space = Space::kLocal;
  if (base.kind != Kind::kName) {
    op.sources[0] = raw(base, ptx::kU64);
    return require(op.sources[0].width != Slot::Width::kPredicate);
  }
  const std::optional<Symbol> symbol = builder_.symbol(base.name);
  if (!symbol) throw Unsupported{"`" + source_name(base.name) + "`"};
  op.space = symbol->space;
  if (symbol->space == Space::kLocal) {
    op.sources[0] = builder_.program().frame;
    op.offset += static_cast<std::int64_t>(symbol->address);
  } else {
    op.sources[0] = constant(symbol->address, ptx::kU64);
  }
}

Slot Decoder::whole_address(std::size_t index) {
  const ptx::Operand& address = operand(index);
  require(address.kind == Kind::kAddress && !address.elements.empty());
  const Slot base = raw(address.elements.front(), ptx::kU64);
  if (address.offset == 0) return base;
  const auto offset = static_cast<std::uint64_t>(address.offset);
  return emit_scalar([offset](const Values& v) { return v.a + offset; },
                     builder_.new_register(base.width), {base})
      .results[0];
}

Op& Decoder::emit(Op op) {
  op.origin = &instruction_;
  op.line = instruction_.source;
  return builder_.program().ops.emplace_back(std::move(op));
}

Op& Decoder::emit(Op::Run run, Slot result, const std::array<Slot, 5>& sources) {
  return emit({.run = run, .results = {result}, .sources = sources});
}

Op& Decoder::emit_scalar(Scalar scalar, Slot result, const std::array<Slot, 5>& sources) {
  return emit(
      {.run = run_scalar, .results = {result}, .sources = sources, .scalar = std::move(scalar)});
}

void Decoder::emit_scalar(ptx::Type type, std::size_t source_count, Scalar scalar) {
  require(operand_count() == source_count + 1);
  std::array<Slot, 5> sources{};
  for (std::size_t i = 0; i < source_count; ++i) sources[i] = source(i + 1, type);
  emit_scalar(std::move(scalar), result(type), sources);
}

}  // namespace warpwise::sim
