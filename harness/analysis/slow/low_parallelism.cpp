// `low-parallelism`: the grid has too few blocks to fill the card.
#include "analysis/slow/detector.hpp"
#include "sim/model.hpp"

namespace warpwise::analysis {

template <>
void detect<FindingKind::kLowParallelism>(const Evidence& evidence, SlowFindings& found) {
  // There is work for more blocks if they would save about as long as a launch takes.
  constexpr double kCyclesOfALaunch = 4000;
  const double share = 1 - evidence.blocks() / sim::model::card.multiprocessors;
  const double divisible = evidence.cycles.total() - evidence.cycles.atomics;  // queues only grow
  if (share * divisible / evidence.blocks() < kCyclesOfALaunch) return;
  found.push_back({FindingKind::kLowParallelism, nullptr, share,
                   fmt::format("The grid has {}, so {} of the {}'s {} multiprocessors have nothing "
                               "to do, while each thread runs about {} instructions.",
                               counted(sim::volume(evidence.launch.grid), "block"),
                               sim::model::card.multiprocessors - evidence.blocks(),
                               sim::model::card.short_name(), sim::model::card.multiprocessors,
                               whole(4 * evidence.cycles.issue / evidence.warps())),
                   "Share the work among more blocks: several for each multiprocessor."});
  found.back().least_gain = 1 / (1 - kLeastShare);
}

}  // namespace warpwise::analysis
