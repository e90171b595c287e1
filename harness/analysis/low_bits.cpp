#include "analysis/low_bits.hpp"

#include <algorithm>

namespace warpwise::analysis {
namespace {

constexpr unsigned kTracked = 4;  // no access is wider than 16 bytes

LowBits low(unsigned count, std::uint64_t value) {
  count = std::min(count, kTracked);
  return {count, static_cast<unsigned>(value) & ((1U << count) - 1)};
}

unsigned zeros(LowBits bits) {
  return std::min(bits.count, static_cast<unsigned>(std::countr_zero(bits.value)));
}

LowBits sum(LowBits a, LowBits b) { return low(std::min(a.count, b.count), a.value + b.value); }

LowBits product(LowBits a, LowBits b) {
  return low(std::min(a.count + zeros(b), b.count + zeros(a)), a.value * b.value);
}

LowBits conjunction(LowBits a, LowBits b) {
  const unsigned known_a = (1U << a.count) - 1;
  const unsigned known_b = (1U << b.count) - 1;
  const unsigned known = (known_a & known_b) | (known_a & ~a.value) | (known_b & ~b.value);
  return low(static_cast<unsigned>(std::countr_one(known)), a.value & b.value);
}

// Where two values meet, as in a loop, ptxas keeps track of trailing zeros only.
LowBits either(LowBits a, LowBits b) { return {std::min(zeros(a), zeros(b)), 0}; }

}  // namespace

LowBitsOfSlots::LowBitsOfSlots(const sim::Program& program) {
  for (const auto& [slot, value] : program.constants) constants_[slot.offset] = value;
  std::map<std::int32_t, int> writers;
  for (const sim::Op& op : program.ops) {
    for (const sim::Slot result : op.results) writers[result.offset] += result ? 1 : 0;
  }
  // Knowledge only shrinks from pass to pass, so this ends.
  for (bool changed = true; changed;) {
    changed = false;
    for (const sim::Op& op : program.ops) {
      for (const sim::Slot result : op.results) {
        std::optional<LowBits> bits = result ? result_of(op) : std::nullopt;
        if (!bits) continue;
        const std::optional<LowBits> before = find(result);
        if (writers[result.offset] > 1) bits = either(*bits, before.value_or(*bits));
        if (before && bits->count >= before->count) continue;
        known_[result.offset] = *bits;
        changed = true;
      }
    }
  }
}

std::optional<std::uint64_t> LowBitsOfSlots::constant(sim::Slot slot) const {
  const auto found = constants_.find(slot.offset);
  if (found == constants_.end()) return {};
  return found->second;
}

std::optional<LowBits> LowBitsOfSlots::find(sim::Slot slot) const {
  if (const std::optional<std::uint64_t> value = constant(slot)) return low(kTracked, *value);
  if (slot.offset <= 0) return LowBits{};  // a special register, or no slot at all
  const auto found = known_.find(slot.offset);
  if (found == known_.end()) return {};
  return found->second;
}

// Nothing, if a source has not been worked out yet.
std::optional<LowBits> LowBitsOfSlots::result_of(const sim::Op& op) const {
  if (op.scalar || op.results[1] || op.origin->type().is_float()) return LowBits{};
  if (!find(op.sources[0]) || !find(op.sources[1]) || !find(op.sources[2])) return {};
  const LowBits a = of(op.sources[0]);
  const LowBits b = of(op.sources[1]);
  const std::string& opcode = op.origin->opcode;
  if (opcode == "mov" || opcode == "cvt" || opcode == "cvta") return a;
  if (opcode == "add") return sum(a, b);
  if (opcode == "sub") return sum(a, low(b.count, 0 - b.value));
  if (opcode == "mul" || opcode == "mad") return sum(product(a, b), of(op.sources[2]));
  if (opcode == "and") return conjunction(a, b);
  if (opcode == "or") return low(std::min(a.count, b.count), a.value | b.value);
  if (opcode == "xor") return low(std::min(a.count, b.count), a.value ^ b.value);
  if (opcode == "selp") return either(a, b);
  if (opcode != "shl") return LowBits{};
  const std::optional<std::uint64_t> by = constant(op.sources[1]);
  return product(a, by ? low(kTracked, 1ULL << std::min<std::uint64_t>(*by, kTracked)) : LowBits{});
}

}  // namespace warpwise::analysis
