#include "analysis/slow/evidence.hpp"

#include <algorithm>

#include "sim/model.hpp"

namespace warpwise::analysis {
namespace {

// An H100's memory gives each multiprocessor about 13 bytes a cycle.
constexpr double kCyclesForASector = 2.5;
constexpr double kTensorMultipliesInACycle = 2048;
// A bulk copy comes from the L2 cache at best, at about this rate.
constexpr double kBulkBytesInACycle = 32;

}  // namespace

double OpEvidence::hottest_address() const {
  std::uint64_t most = 0;
  for (const auto& [address, queue] : stats.atomics_at) most = std::max(most, queue.length());
  return static_cast<double>(most);
}

void Evidence::estimate(bool ran_to_its_end) {
  // The caches are taken to catch every repeat, so an array costs at most its size, each way.
  std::map<std::pair<const sim::Allocation*, bool>, double> sectors_of;
  const auto key = [](const OpEvidence& seen) {
    return std::pair(seen.array, seen.tally[kGlobalStoreRequests] > 0);
  };
  for (OpEvidence& seen : ops) {
    if (seen.stats.example.space == ptx::Space::kGlobal)
      seen.array = launch.memory.nearest(seen.stats.example.addresses.front());
    sectors_of[key(seen)] += seen.sectors();
  }
  for (OpEvidence& seen : ops) {
    const double kept_local =
        resources.stack_bytes > 0 ? static_cast<double>(seen.stats.local_requests) : 0;
    const double shared_collisions =
        seen.array == nullptr ? static_cast<double>(seen.stats.colliding_lanes) : 0;
    seen.cycles.issue = seen.count(kInstructions) / 4;
    seen.cycles.tensor = seen.count(kTensorMultiplies) / kTensorMultipliesInACycle;
    seen.cycles.on_chip =
        seen.count(kGlobalLines) + seen.count(kGlobalStoreSectors) + seen.wavefronts() +
        2 * kept_local +
        (seen.count(kBulkBytesLoaded) + seen.count(kBulkBytesStored)) / kBulkBytesInACycle;
    // While one address works through its queue, every multiprocessor in use waits.
    seen.cycles.atomics =
        seen.hottest_address() * std::min<double>(blocks(), sim::model::card.multiprocessors) +
        seen.count(kGlobalAtomics) + shared_collisions;
    if (ran_to_its_end && seen.array != nullptr && seen.sectors() > 0) {
      seen.cycles.memory =
          kCyclesForASector * seen.sectors() *
          std::min(1.0, static_cast<double>(seen.array->size) / 32 / sectors_of[key(seen)]);
    }
    for (const auto part :
         {&Cycles::issue, &Cycles::on_chip, &Cycles::memory, &Cycles::atomics, &Cycles::tensor})
      cycles.*part += seen.cycles.*part;
  }
}

double Evidence::sum(const OpMetric& metric) const {
  double total = 0;
  for (const OpEvidence& seen : ops) total += metric(seen);
  return total;
}

double Evidence::sum_on(ptx::SourceLine line, const OpMetric& metric) const {
  return sum([&](OpRef seen) { return seen.op.line == line ? metric(seen) : 0; });
}

// An unrolled loop spreads one line over many Ops, so the line is chosen first.
const OpEvidence& Evidence::most(const OpMetric& metric) const {
  std::map<ptx::SourceLine, double> by_line;
  for (const OpEvidence& seen : ops) by_line[seen.op.line] += metric(seen);
  return *std::max_element(ops.begin(), ops.end(), [&](const OpEvidence& a, const OpEvidence& b) {
    return std::pair(by_line[a.op.line], metric(a)) < std::pair(by_line[b.op.line], metric(b));
  });
}

double Evidence::warps() const {
  const std::uint64_t in_a_block = (sim::volume(launch.block) + sim::kLanes - 1) / sim::kLanes;
  return blocks() * real(in_a_block);
}

double Evidence::duration() const {
  return cycles.total() / std::min<double>(blocks(), sim::model::card.multiprocessors);
}

bool Evidence::cooperates() const {
  return std::any_of(ops.begin(), ops.end(), [](OpRef seen) {
    return seen.stats.executions > 0 && (seen.op.flow == sim::Flow::kWarpSync ||
                                         seen.stats.example.space == ptx::Space::kShared);
  });
}

}  // namespace warpwise::analysis
