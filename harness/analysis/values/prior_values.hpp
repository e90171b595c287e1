/// @file
/// What an instruction's sources held. An observer is told of `sum = sum + x` only afterwards, when
/// the old sum is gone.
#pragma once

#include "analysis/values/data_flow.hpp"
#include "sim/block.hpp"

namespace warpwise::analysis {

/// Keeps a copy of each register that some instruction both reads and writes.
class PriorValues {
 public:
  /// Prepares for a block.
  void start(const sim::Block& block) {
    const sim::Program& program = block.launch().program;
    if (!rows_.empty()) return;  // a register is written before it is read
    rows_.assign(count_registers(program), kNoRow);
    for (const sim::Op& op : program.ops) {
      for (const sim::Slot source : op.sources) {
        if (is_register(source) && op.writes(source) && rows_[number_of(source)] == kNoRow)
          rows_[number_of(source)] = row_count_++;
      }
    }
    for (const sim::Op& op : program.ops) {
      bool writes_one = false;
      op.each_result([&](sim::Slot slot) { writes_one |= rows_[number_of(slot)] != kNoRow; });
      is_kept_.push_back(writes_one ? 1 : 0);
    }
    copies_.resize(block.warps().size() * row_count_);
  }

  /// What `lane` had in the source at `index`. Ask before keep() is called for the event.
  [[nodiscard]] std::uint64_t source(const sim::Event& event, std::size_t index,
                                     unsigned lane) const {
    const sim::Slot slot = event.op.sources[index];
    if (!is_register(slot) || !event.op.writes(slot)) return event.warp.registers().get(slot, lane);
    return copies_[event.warp.index() * row_count_ + rows_[number_of(slot)]][lane];
  }

  /// Whether keep() has anything to do for the Op at `pc`.
  [[nodiscard]] bool keeps(std::uint32_t pc) const { return is_kept_[pc] != 0; }

  /// Takes in what `op` has written.
  void keep(const sim::Op& op, const sim::Warp& warp) {
    op.each_result([&](sim::Slot slot) {
      const std::size_t row = rows_[number_of(slot)];
      if (row == kNoRow) return;
      sim::PerLane<std::uint64_t>& copy = copies_[warp.index() * row_count_ + row];
      if (slot.width == sim::Slot::Width::k32) {
        std::copy_n(warp.registers().row<std::uint32_t>(slot), sim::kLanes, copy.begin());
        return;
      }
      for (unsigned lane = 0; lane < sim::kLanes; ++lane)
        copy[lane] = warp.registers().get(slot, lane);
    });
  }

 private:
  static constexpr std::size_t kNoRow = ~std::size_t{0};

  std::vector<std::size_t> rows_;      // for each register
  std::vector<std::uint8_t> is_kept_;  // for each Op
  std::size_t row_count_ = 0;
  std::vector<sim::PerLane<std::uint64_t>> copies_;  // each warp's rows
};

}  // namespace warpwise::analysis
