#include "sampling/slice.hpp"

#include <algorithm>

#include "sim/register_places.hpp"

namespace warpwise::sampling {
namespace {

using ptx::Space;
using sim::Flow;
using sim::Op;
using sim::Slot;
using Pc = std::uint32_t;

// Picks the instructions that a slice is for.
using Criterion = bool (*)(const Op& op, Pc pc);

bool closes_a_loop(const Op& op, Pc pc) { return op.flow == Flow::kBranch && op.target <= pc; }

// A loop that polls a barrier or a flag takes only a few instructions to do it.
bool closes_a_long_loop(const Op& op, Pc pc) {
  constexpr Pc kLongestPoll = 16;
  return closes_a_loop(op, pc) && pc - op.target > kLongestPoll;
}

bool is_global_store(const Op& op, Pc /*pc*/) {
  return op.stores && (op.space == Space::kGlobal || op.space == Space::kGeneric);
}

bool is_branch(const Op& op) { return op.flow == Flow::kBranch || op.flow == Flow::kSwitch; }

// Whether its results follow from its sources alone, whatever other threads have done.
bool is_predictable(const Op& op) {
  if (op.loads) return op.space == Space::kParam || op.space == Space::kConst;
  return op.flow != Flow::kBarrier && !op.fragments && op.origin->opcode != "mbarrier" &&
         op.origin->opcode != "activemask";
}

// All the operands of a bulk copy say where it goes. An ordinary store has just one that does.
Op without_values(Op store) {
  store.results = {};
  if (!store.fragments) store.sources = {store.sources[0]};
  return store;
}

class Slicer {
 public:
  Slicer(const sim::Program& kernel, Criterion is_root)
      : kernel_(kernel),
        is_root_(is_root),
        ops_(kernel.ops),
        is_kept_(ops_.size()),
        predecessors_(ops_.size()) {
    for (Pc pc = 0; pc < ops_.size(); ++pc) {
      for (const Pc next : successors(pc)) predecessors_[next].push_back(pc);
      ops_[pc].each_result([&](Slot slot) { writers_[slot.offset].push_back(pc); });
      if (is_branch(ops_[pc])) decided_by_[pc] = reachable(successors(pc), ops_[pc].reconvergence);
    }
  }

  // Keeps the roots and all that they depend on. False if that cannot be run on its own.
  bool find_dependences() {
    for (Pc pc = 0; pc < ops_.size(); ++pc) {
      if (is_root_(ops_[pc], pc)) keep(pc, without_values(ops_[pc]));
    }
    for (const auto& [branch, decided] : decided_by_) {
      if (skips_a_root_by_ending(branch)) keep(branch, ops_[branch]);
    }
    for (bool has_grown = true; has_grown;) {
      if (!keep_writers()) return false;
      has_grown = false;
      for (const auto& [branch, decided] : decided_by_) {
        if (is_kept_[branch] ||
            std::none_of(decided.begin(), decided.end(), [&](Pc pc) { return is_kept_[pc]; }))
          continue;
        keep(branch, ops_[branch]);
        has_grown = true;
      }
    }
    return true;
  }

  // A branch that decides nothing becomes a jump to where its ways meet again.
  sim::Program build() {
    sim::Program slice = kernel_;
    slice.ops.clear();
    std::vector<Pc> place(ops_.size());
    for (Pc pc = 0; pc < ops_.size(); ++pc) {
      place[pc] = static_cast<Pc>(slice.ops.size());
      const Op& op = ops_[pc];
      if (is_kept_[pc] || op.flow == Flow::kExit) {
        slice.ops.push_back(op.stores ? without_values(op) : op);
      } else if (is_branch(op) && !can_fall_through(pc, op.reconvergence)) {
        slice.ops.push_back(
            {.flow = Flow::kBranch, .target = op.reconvergence, .reconvergence = op.reconvergence});
      }
    }
    sim::renumber_targets(slice, place);
    sim::place_registers(slice);
    return slice;
  }

 private:
  [[nodiscard]] std::vector<Pc> successors(Pc pc) const {
    const Op& op = ops_[pc];
    if (op.flow == Flow::kExit) return {};
    if (op.flow == Flow::kSwitch) return kernel_.jump_tables[op.target];
    if (op.flow != Flow::kBranch) return {pc + 1};
    return op.guard ? std::vector{op.target, pc + 1} : std::vector{op.target};
  }

  // The places that a thread can get to from `open`, without passing `end`.
  [[nodiscard]] std::vector<Pc> reachable(std::vector<Pc> open, Pc end) const {
    std::vector<bool> is_seen(ops_.size());
    std::vector<Pc> seen;
    while (!open.empty()) {
      const Pc pc = open.back();
      open.pop_back();
      if (pc == end || is_seen[pc]) continue;
      is_seen[pc] = true;
      seen.push_back(pc);
      for (const Pc next : successors(pc)) open.push_back(next);
    }
    return seen;
  }

  // An early return does not put off reconvergence, so what follows that depends on it too.
  [[nodiscard]] bool skips_a_root_by_ending(Pc branch) const {
    const std::vector<Pc>& decided = decided_by_.at(branch);
    if (std::none_of(decided.begin(), decided.end(),
                     [&](Pc pc) { return ops_[pc].flow == Flow::kExit; }))
      return false;
    const std::vector<Pc> later = reachable({ops_[branch].reconvergence}, ~Pc{0});
    return std::any_of(later.begin(), later.end(), [&](Pc pc) { return is_root_(ops_[pc], pc); });
  }

  // Whether a jump from `from` to `to` would pass over nothing that is in the slice.
  [[nodiscard]] bool can_fall_through(Pc from, Pc to) const {
    for (Pc pc = from + 1; pc < to; ++pc) {
      const Op& op = ops_[pc];
      if (is_kept_[pc] || op.flow == Flow::kExit ||
          (is_branch(op) && (op.reconvergence > to || op.reconvergence <= pc)))
        return false;
    }
    return from < to;
  }

  // The instructions whose result a thread may find in `slot` when it gets to `pc`.
  [[nodiscard]] std::vector<Pc> reaching_writers(Pc pc, Slot slot) const {
    const auto all = writers_.find(slot.offset);
    if (all == writers_.end()) return {};
    if (all->second.size() == 1) return all->second;
    std::vector<Pc> reaching;
    std::vector<bool> is_seen(ops_.size());
    for (std::vector<Pc> open = predecessors_[pc]; !open.empty();) {
      const Pc earlier = open.back();
      open.pop_back();
      if (is_seen[earlier]) continue;
      is_seen[earlier] = true;
      const bool writes = std::binary_search(all->second.begin(), all->second.end(), earlier);
      if (writes) reaching.push_back(earlier);
      if (!writes || ops_[earlier].guard)
        open.insert(open.end(), predecessors_[earlier].begin(), predecessors_[earlier].end());
    }
    return reaching;
  }

  void keep(Pc pc, const Op& reading) {
    if (is_kept_[pc]) return;
    is_kept_[pc] = true;
    reading.each_source([&](Slot slot) { reads_.emplace_back(pc, slot); });
    if (reading.guard) reads_.emplace_back(pc, reading.guard);
  }

  bool keep_writers() {
    while (!reads_.empty()) {
      const auto [reader, slot] = reads_.back();
      reads_.pop_back();
      for (const Pc pc : reaching_writers(reader, slot)) {
        if (!is_predictable(ops_[pc])) return false;
        keep(pc, ops_[pc]);
      }
    }
    return true;
  }

  const sim::Program& kernel_;
  Criterion is_root_;
  const std::vector<Op>& ops_;
  std::vector<bool> is_kept_;
  std::vector<std::vector<Pc>> predecessors_;
  std::map<std::int32_t, std::vector<Pc>> writers_;  // by register
  std::map<Pc, std::vector<Pc>> decided_by_;         // by branch: what may or may not be run
  std::vector<std::pair<Pc, Slot>> reads_;           // whose writers are yet to be kept
};

std::optional<sim::Program> slice_for(const sim::Program& kernel, Criterion is_root) {
  if (kernel.functions.size() > 1) return {};
  Slicer slicer(kernel, is_root);
  if (!slicer.find_dependences()) return {};
  return slicer.build();
}

}  // namespace

std::optional<sim::Program> slice_stores(const sim::Program& kernel) {
  return slice_for(kernel, is_global_store);
}

std::optional<sim::Program> slice_loops(const sim::Program& kernel) {
  return slice_for(kernel, closes_a_loop);
}

std::optional<sim::Program> slice_counted_loops(const sim::Program& kernel) {
  if (std::optional<sim::Program> all = slice_loops(kernel)) return all;
  return slice_for(kernel, closes_a_long_loop);
}

}  // namespace warpwise::sampling
