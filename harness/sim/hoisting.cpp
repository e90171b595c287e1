#include "sim/hoisting.hpp"

#include <set>

#include "sim/register_places.hpp"

namespace warpwise::sim {
namespace {

// Whether each lane's one result follows from its own sources, or from the launch's parameters.
bool is_arithmetic(const Op& op) {
  static const std::set<std::string_view> opcodes = {
      "add", "and", "cvt", "cvta", "div",  "mad",  "max", "min", "mov", "mul",
      "neg", "not", "or",  "rem",  "selp", "setp", "shl", "shr", "sub", "xor"};
  int results = 0;
  op.each_result([&](Slot /*slot*/) { ++results; });
  if (op.flow != Flow::kNext || op.guard || !op.results[0] || results > 1) return false;
  if (op.loads) return op.is_known_parameter;
  return op.sources[0] && opcodes.contains(op.origin->opcode);  // reading a clock has no source
}

}  // namespace

void hoist_invariants(Program& program) {
  std::map<std::int32_t, int> writers;
  for (const Op& op : program.ops) op.each_result([&](Slot slot) { ++writers[slot.offset]; });
  std::set<std::int32_t> of_block;
  for (const auto& [slot, special] : program.specials) {
    if (special.follows_block) of_block.insert(slot.offset);
  }

  std::map<std::int32_t, Slot> moved;  // by the register that it was
  const auto move = [&](Slot& slot) {
    if (const auto found = moved.find(slot.offset); slot && found != moved.end())
      slot = found->second;
  };
  const auto is_invariant = [&](Slot slot) {
    return !slot || (slot.offset < 0 && !of_block.contains(slot.offset));
  };
  std::vector<Op> rest;
  std::vector<std::uint32_t> places;  // each Op's in `rest`
  for (Op& op : program.ops) {
    places.push_back(static_cast<std::uint32_t>(rest.size()));
    change_slots(op, move);
    if (!is_arithmetic(op) || writers[op.results[0].offset] != 1 ||
        !std::ranges::all_of(op.sources, is_invariant)) {
      rest.push_back(op);
      continue;
    }
    Slot& result = op.results[0];
    program.constant_bytes += bytes_of(result.width);
    result = moved[result.offset] = {-program.constant_bytes, result.width};
    program.prologue.push_back(op);
  }
  for (Op& op : rest) change_slots(op, move);  // a use may lie above the write, in a loop
  program.ops = std::move(rest);
  renumber_targets(program, places);
  place_registers(program);
}

}  // namespace warpwise::sim
