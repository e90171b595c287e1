#include "analysis/analysis.hpp"

namespace warpwise::analysis {

void Analysis::restart(bool in_order) {
  observers_.clear();
  global_ = in_order ? std::make_unique<GlobalHistory>() : nullptr;
}

std::vector<sim::Observer*> Analysis::new_observers() {
  Observers& made = observers_.emplace_back(costs_, global_.get());
  return {&made.counting, &made.races, &made.unwritten_values, &made.barriers};
}

std::map<ptx::SourceLine, Tally> Analysis::by_line() const {
  std::map<ptx::SourceLine, Tally> lines;
  for (const Observers& observers : observers_) {
    for (std::size_t pc = 0; pc < program_.ops.size(); ++pc) {
      const Tally& tally = observers.counting.tallies()[pc];
      if (tally[kInstructions] == 0) continue;
      Tally& total = lines[program_.ops[pc].line];
      for (std::size_t i = 0; i < tally.size(); ++i) total[i] += tally[i];
    }
  }
  return lines;
}

}  // namespace warpwise::analysis
