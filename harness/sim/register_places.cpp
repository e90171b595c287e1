#include "sim/register_places.hpp"

#include <utility>

namespace warpwise::sim {
namespace {

// The stretch of the program in which a register appears.
struct Lifetime {
  Slot::Width width = Slot::Width::kNone;  // none until it has appeared
  std::size_t last = 0;                    // the last Op that names it
  bool is_brief = false;    // whether no lane can need its value outside that stretch
  std::size_t entries = 0;  // the ways into the program up to its first Op
  std::int32_t place = 0;   // 0 until it has one
};

// Where a lane can arrive other than from the Op before.
std::vector<bool> find_entries(const Program& program) {
  std::vector<bool> is_entry(program.ops.size() + 1);
  for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
    const Op& op = program.ops[pc];
    if (op.flow == Flow::kBranch) is_entry[op.target] = true;
    if (op.flow == Flow::kCall || op.flow == Flow::kReturn || op.flow == Flow::kExit)
      is_entry[pc + 1] = true;
  }
  for (const std::vector<std::uint32_t>& table : program.jump_tables) {
    for (const std::uint32_t target : table) is_entry[target] = true;
  }
  return is_entry;
}

std::size_t number(Slot slot) { return static_cast<std::size_t>(slot.offset / kSlotBytes); }

// A register is brief if it starts by being written, and there is no way to its later uses that
// goes round that write.
std::vector<Lifetime> find_lifetimes(const Program& program) {
  std::vector<Lifetime> lifetimes(static_cast<std::size_t>(program.register_bytes / kSlotBytes));
  const std::vector<bool> is_entry = find_entries(program);
  std::size_t entries = 0;
  for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
    const Op& op = program.ops[pc];
    if (is_entry[pc]) ++entries;
    const auto note = [&](Slot slot, bool is_replaced) {
      if (slot.offset <= 0) return;
      Lifetime& life = lifetimes[number(slot)];
      if (life.width == Slot::Width::kNone) life = {slot.width, pc, is_replaced, entries};
      life.last = pc;
      life.is_brief = life.is_brief && life.entries == entries;
    };
    note(op.guard, false);
    op.each_source([&](Slot slot) { note(slot, false); });
    // A `wgmma` adds to its results.
    op.each_result([&](Slot slot) { note(slot, !op.guard && op.role != Role::kMultiplyAsync); });
  }
  return lifetimes;
}

}  // namespace

void place_registers(Program& program) {
  program.stored_bytes = program.register_bytes;
  if (program.may_recurse) return;  // a call saves each register from where it was first put

  std::vector<Lifetime> lifetimes = find_lifetimes(program);
  // Lanes that have gone different ways use one place at once. So widths must not be mixed in it.
  std::map<Slot::Width, std::vector<std::int32_t>> vacant;
  program.stored_bytes = kSlotBytes;  // Program::frame
  for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
    std::vector<Lifetime*> ending;
    change_slots(program.ops[pc], [&](Slot& slot) {
      if (slot.offset <= 0) return;
      Lifetime& life = lifetimes[number(slot)];
      if (std::vector<std::int32_t>& places = vacant[life.width];
          life.place == 0 && life.is_brief && !places.empty()) {
        life.place = places.back();
        places.pop_back();
      } else if (life.place == 0) {
        life.place = program.stored_bytes;
        program.stored_bytes += bytes_of(life.width);
      }
      slot.place = life.place;
      if (life.last == pc && std::exchange(life.is_brief, false)) ending.push_back(&life);
    });
    // Only now, since observers read an Op's sources after it has written its results.
    for (const Lifetime* life : ending) vacant[life->width].push_back(life->place);
  }
}

}  // namespace warpwise::sim
