#include "analysis/analysis.hpp"

#include <cmath>

namespace warpwise::analysis {
namespace {

// A smaller launch is over in less time than it takes to start.
constexpr double kLeastInstructions = 1000;

// Goes down the table of kinds, so that a new detector needs no list of its own.
template <std::size_t kRow = 0>
void run_detectors(const Evidence& evidence, SlowFindings& found) {
  if constexpr (kFindingKinds[kRow].verdict == Verdict::kTooSlow)
    detect<kFindingKinds[kRow].kind>(evidence, found);
  if constexpr (kRow + 1 < kFindingKinds.size()) run_detectors<kRow + 1>(evidence, found);
}

// `found` has the greatest gain first. Something is always left of it.
void keep_what_helps(SlowFindings& found) {
  constexpr double kLeastGain = 1.05;
  constexpr double kPlainGain = 1.15;
  if (found.empty()) return;
  const double best = found.front().gain;
  const auto plain = std::ranges::find(found, false, &SlowFinding::is_general);
  // A plain mistake is the one to name if it has a third of the best gain, on a logarithmic scale.
  const bool is_explained =
      plain != found.end() && plain->gain >= std::max(kPlainGain, std::cbrt(best));
  // Beside a thirtyfold gain, one of a third is no news.
  const double least = std::min(std::max(kLeastGain, std::pow(best, 0.2)), best);
  int general = 0;
  std::erase_if(found, [&](const SlowFinding& slow) {
    return slow.gain < least || (slow.is_general && (is_explained || ++general > 2));
  });
}

}  // namespace

void Analysis::restart(bool in_order) {
  observers_.clear();
  clusters_.clear();
  global_ = in_order ? std::make_unique<GlobalHistory>() : nullptr;
  for (sim::ObserverFactory* other : others_) other->restart(in_order);
}

std::vector<sim::Observer*> Analysis::new_observers(unsigned rank) {
  if (rank == 0) clusters_.emplace_back();
  Observers& made = observers_.emplace_back(costs_, unset_, global_.get(), clusters_.back());
  std::vector<sim::Observer*> all = {&made.counting, &made.statistics, &made.races,
                                     &made.uninitialized_reads, &made.barriers};
  if (program_.has_transfers) all.insert(all.end(), {&made.transfer_races, &made.wgmma_wait});
  for (sim::ObserverFactory* other : others_)
    std::ranges::copy(other->new_observers(rank), std::back_inserter(all));
  return all;
}

Evidence Analysis::evidence(const sim::Launch& launch, const Resources& resources,
                            bool ran_to_its_end) const {
  Evidence evidence{launch, resources};
  evidence.ops.reserve(program_.ops.size());
  for (std::size_t pc = 0; pc < program_.ops.size(); ++pc) {
    OpEvidence& seen = evidence.ops.emplace_back(OpEvidence{program_.ops[pc]});
    for (const Observers& observers : observers_) {
      const Tally tally = observers.counting.tally(pc);
      for (std::size_t i = 0; i < tally.size(); ++i) seen.tally[i] += tally[i];
      seen.stats.executions += observers.counting.executions(pc);
      seen.stats.merge(observers.statistics.statistics()[pc]);
    }
  }
  evidence.estimate(ran_to_its_end);
  return evidence;
}

SlowFindings diagnose(const Evidence& evidence,
                      const std::function<double(const SlowFinding&)>& gain) {
  SlowFindings found;
  if (4 * evidence.cycles.issue < kLeastInstructions) return found;
  run_detectors(evidence, found);
  // Counts can hide a cost that the timing model sees. So where a target is missed, it has the say.
  std::erase_if(found, [&](const SlowFinding& slow) {
    return !(slow.share >= (evidence.is_too_slow ? 0 : slow.least_share));
  });
  // Threads that repeat each other's work repeat its loads too, and a tile is not the cure.
  if (!found.empty() && found.front().kind == FindingKind::kRedundantWork &&
      found.front().share >= kLeastShare)
    std::erase_if(found,
                  [](const SlowFinding& slow) { return slow.kind == FindingKind::kNoReuse; });
  for (SlowFinding& slow : found) slow.gain = gain(slow);
  std::ranges::stable_sort(found, std::greater(), &SlowFinding::gain);
  if (evidence.is_too_slow) {
    keep_what_helps(found);
  } else {
    std::erase_if(found, [](const SlowFinding& slow) { return slow.gain < slow.least_gain; });
  }
  return found;
}

}  // namespace warpwise::analysis
