#include "analysis/counters/overlap.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/block.hpp"

namespace warpwise::analysis {
namespace {

bool may_load_globally(const sim::Op& op) {
  return op.is("ld") && (op.space == ptx::Space::kGlobal || op.space == ptx::Space::kGeneric);
}

bool is_move(const sim::Op& op) { return op.origin != nullptr && op.origin->opcode == "mov"; }

}  // namespace

void Overlap::start(const sim::Block& block) {
  warps_.assign(block.warps().size(), {});
  bulk_loads_.clear();
  weight_ = block.assignment().weight;
}

std::uint64_t Overlap::multiplies_in_block() const {
  std::uint64_t total = 0;
  for (const WarpState& warp : warps_) total += warp.multiplies;
  return total;
}

void Overlap::start_bulk_load(std::uint32_t pc, sim::Ticket ticket) {
  if (bulk_loads_.size() < kEnough) bulk_loads_.push_back({ticket, {multiplies_in_block(), pc}});
}

void Overlap::end_bulk_loads(sim::Ticket ticket, std::vector<Tally>& tallies) {
  std::erase_if(bulk_loads_, [&](const auto& entry) {
    const auto& [awaited, load] = entry;
    if (awaited.channel != ticket.channel || awaited.number > ticket.number) return false;
    tallies[load.pc][kOverlappedMultiplies] +=
        weight_ * std::min(multiplies_in_block() - load.issued, kEnough);
    return true;
  });
}

void Overlap::mark_loads_and_uses(const sim::Program& program, std::vector<MachineCost>& costs) {
  std::map<std::int32_t, unsigned> numbers;  // by slot
  for (std::size_t before = 1; before != numbers.size();) {
    before = numbers.size();
    for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
      const sim::Op& op = program.ops[pc];
      LoadedRegisters& loaded =
          costs[pc].loaded = {.is_load = may_load_globally(op), .is_move = is_move(op)};
      op.each_source([&](sim::Slot slot) {
        if (const auto found = numbers.find(slot.offset); found != numbers.end())
          loaded.sources.push_back(found->second);
      });
      const bool uses = !loaded.sources.empty();
      costs[pc].affects_overlap = uses || loaded.is_load || op.role == sim::Role::kCopyFrom ||
                                  CopyGroups<Load>::concerns(op);
      if (!loaded.is_load && !(uses && loaded.is_move)) continue;
      const auto number_of = [&](sim::Slot slot) {
        return numbers.try_emplace(slot.offset, static_cast<unsigned>(numbers.size()))
            .first->second;
      };
      op.each_result(number_of);
      loaded.result = number_of(op.results[0]);  // a vector's first element stands for it
    }
  }
}

void Overlap::follow_load_or_use(const sim::Event& event, const LoadedRegisters& loaded,
                                 std::vector<Tally>& tallies) {
  const sim::Op& op = event.op;
  WarpState& warp = warps_[event.warp.index()];
  const auto arrived = [&](Load& load, sim::Mask /*lanes*/ = 0) {
    if (load.issued == 0) return;
    tallies[load.pc][kOverlappedMultiplies] +=
        weight_ * std::min(warp.multiplies - std::exchange(load.issued, 0), kEnough);
  };
  if (CopyGroups<Load>::concerns(op)) return warp.copies.follow(event, arrived);

  for (const unsigned source : loaded.sources) {
    if (source >= warp.awaited.size()) continue;
    std::optional<Load>& load = warp.awaited[source];
    if (load) loaded.is_move ? warp.await(loaded.result, std::exchange(*load, {})) : arrived(*load);
  }
  if (event.accesses.empty() || event.accesses.front().space != ptx::Space::kGlobal) return;
  const Load load{warp.multiplies, event.pc};
  if (op.role == sim::Role::kCopyFrom) warp.copies.start(event.executed, load);
  if (loaded.is_load) warp.await(loaded.result, load);
}

}  // namespace warpwise::analysis
