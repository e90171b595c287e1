// ptxas turns neighbouring scalar accesses to shared memory into one wide access, where it can
// prove the alignment. These rules were read off its output for the kernels in tests/sim/probes/.
#include <algorithm>
#include <set>

#include "analysis/low_bits.hpp"
#include "analysis/machine_cost.hpp"

namespace warpwise::analysis {
namespace {

using ptx::Space;

// An address, as a register plus a constant. A constant address has no register.
struct Address {
  sim::Slot base;
  std::int64_t offset;
};

struct Candidate {
  std::size_t pc;
  Address address;
  unsigned bytes;
};

class Merger {
 public:
  Merger(const sim::Program& program, std::vector<MachineCost>& costs)
      : low_bits_(program), costs_(costs) {}

  // Accesses merge only within a straight run of code, and never past one that could overlap them.
  void visit(const sim::Op& op, std::size_t pc) {
    if (op.flow != sim::Flow::kNext || op.role == sim::Role::kFence) return end_run();
    const std::string& opcode = op.origin->opcode;
    const bool is_memory =
        !op.is_helper && (opcode == "ld" || opcode == "st" || opcode == "atom" || opcode == "red");
    if (is_memory && (op.space == Space::kShared || op.space == Space::kGeneric))
      add_access(op, pc, opcode == "ld");
    for (const sim::Slot result : op.results) {
      if (result) forget(result);
    }
    const bool adds_constant =
        opcode == "add" && !op.scalar && !op.guard && low_bits_.constant(op.sources[1]);
    if (adds_constant && op.results[0].offset != split(op.sources[0], 0).base.offset) {
      sums_[op.results[0].offset] = split(
          op.sources[0], static_cast<std::int32_t>(low_bits_.constant(op.sources[1]).value_or(0)));
    }
  }

  void end_run() {
    merge_pending();
    sums_.clear();
  }

 private:
  [[nodiscard]] Address split(sim::Slot base, std::int64_t offset) const {
    if (const auto value = low_bits_.constant(base))
      return {{}, offset + static_cast<std::int64_t>(*value)};
    const auto sum = sums_.find(base.offset);
    return sum == sums_.end() ? Address{base, offset}
                              : Address{sum->second.base, sum->second.offset + offset};
  }

  void forget(sim::Slot changed) {
    const auto is_based_on = [&](const Address& address) {
      return address.base.offset == changed.offset;
    };
    if (std::any_of(pending_.begin(), pending_.end(),
                    [&](const Candidate& c) { return is_based_on(c.address); }))
      merge_pending();
    std::erase_if(sums_, [&](const auto& sum) {
      return sum.first == changed.offset || is_based_on(sum.second);
    });
  }

  void add_access(const sim::Op& op, std::size_t pc, bool is_load) {
    const Candidate candidate{pc, split(op.sources[0], op.offset), op.type.bytes() * op.count};
    const bool has_other_base =
        !pending_.empty() && pending_.back().address.base.offset != candidate.address.base.offset;
    if (is_load != are_loads_ || (!is_load && has_other_base) ||
        op.ordering != sim::Ordering::kPlain)
      merge_pending();
    are_loads_ = is_load;
    if (op.space == Space::kShared && !op.guard && op.ordering == sim::Ordering::kPlain &&
        op.type.bytes() >= 4)
      pending_.push_back(candidate);
  }

  void merge_pending() {
    merge_into(16);
    merge_into(8);
    pending_.clear();
  }

  void merge_into(unsigned bytes) {
    struct Chunk {
      std::vector<std::size_t> pcs;
      unsigned words = 0;  // a bit for each that is used
    };
    std::map<std::pair<std::int32_t, std::int64_t>, Chunk> chunks;
    for (const auto& [pc, address, width] : pending_) {
      const LowBits known = address.base ? low_bits_.of(address.base) : LowBits{4, 0};
      if (1U << known.count < bytes || width > bytes || costs_[pc].is_absorbed ||
          costs_[pc].merged_bytes != 0)
        continue;
      const std::int64_t position = address.offset + known.value;
      const std::int64_t inside = position & (bytes - 1);
      Chunk& chunk = chunks[{address.base.offset, position - inside}];
      chunk.pcs.push_back(pc);
      chunk.words |= ((1U << width / 4) - 1) << inside / 4;
    }
    // A load may fetch one word of four that nobody wants. A store may not write one.
    const unsigned words_needed = are_loads_ && bytes == 16 ? 3 : bytes / 4;
    for (const auto& [place, chunk] : chunks) {
      if (chunk.pcs.size() < 2 || sim::count_lanes(chunk.words) < words_needed) continue;
      costs_[chunk.pcs.front()].merged_bytes = bytes;
      for (std::size_t i = 1; i < chunk.pcs.size(); ++i) costs_[chunk.pcs[i]].is_absorbed = true;
    }
  }

  LowBitsOfSlots low_bits_;
  std::vector<MachineCost>& costs_;
  std::map<std::int32_t, Address> sums_;  // registers that are another plus a constant
  std::vector<Candidate> pending_;
  bool are_loads_ = true;
};

}  // namespace

void merge_shared_accesses(const sim::Program& program, std::vector<MachineCost>& costs) {
  std::set<std::size_t> targets;
  for (const sim::Op& op : program.ops) {
    if (op.flow == sim::Flow::kBranch) targets.insert(op.target);
  }
  for (const std::vector<std::uint32_t>& table : program.jump_tables)
    targets.insert(table.begin(), table.end());

  Merger merger(program, costs);
  for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
    if (targets.contains(pc)) merger.end_run();
    merger.visit(program.ops[pc], pc);
  }
}

}  // namespace warpwise::analysis
