#include "analysis/slow/op_statistics.hpp"

#include <algorithm>
#include <bit>

#include "analysis/counters/access_cost.hpp"
#include "sim/block.hpp"

namespace warpwise::analysis {
namespace {

using ptx::Space;
using Kind = sim::Access::Kind;

constexpr unsigned kExamplesTried = 64;
constexpr std::uint64_t kAtomicQueues = 65521;  // a prime, so that no usual stride fills just a few

}  // namespace

void OpStatistics::merge(const OpStatistics& other) {
  for (const auto count :
       {&OpStatistics::idle_lanes, &OpStatistics::splits, &OpStatistics::striped_splits,
        &OpStatistics::early_exits, &OpStatistics::lanes, &OpStatistics::least_sectors,
        &OpStatistics::least_wavefronts, &OpStatistics::local_requests,
        &OpStatistics::repeated_stores, &OpStatistics::redundant_lanes,
        &OpStatistics::redundant_in_grid, &OpStatistics::colliding_lanes}) {
    this->*count += other.*count;
  }
  for (const auto& [word, queue] : other.atomics_at) {
    AtomicQueue& own = atomics_at[word];
    const bool is_same = own.address == queue.address;
    const std::uint64_t both = own.scaled + queue.scaled;
    if (queue.first_block < own.first_block) own = queue;
    if (is_same) own.scaled = both;
  }
  if (other.example_block >= example_block) return;
  example = other.example;
  example_block = other.example_block;
  example_cost = other.example_cost;
}

sim::Need StatisticsCollector::need_for(const sim::Op& op, std::uint32_t /*pc*/) const {
  return op.flow == sim::Flow::kNext ? sim::Need::kIfItAccesses : sim::Need::kAlways;
}

void StatisticsCollector::on_block(sim::Block& block) {
  block_ = block.assignment().index;
  weight_ = block.assignment().weight;
  warps_.assign(block.warps().size(), {});
  for (const sim::Warp& warp : block.warps()) warps_[warp.index()].threads = warp.alive();
}

// Across a barrier, a store to the same place may be for other threads to read.
void StatisticsCollector::on_barrier(std::span<const sim::Arrival> arrivals) {
  for (const sim::Arrival& arrival : arrivals) warps_[arrival.warp].stores = 0;
}

// The commonest event, a whole warp's load from shared memory, takes a short cut.
void StatisticsCollector::on_instruction(const sim::Event& event) {
  OpStatistics& stats = statistics_[event.pc];
  if (event.accesses.size() != 1 || wants_example(stats)) return follow(event);
  const sim::Access& access = event.accesses[0];
  if (access.lanes != sim::kAllLanes || access.space != Space::kShared ||
      access.kind != Kind::kLoad)
    return follow(event);
  stats.lanes += weight_ * sim::kLanes;
  stats.least_wavefronts +=
      weight_ * ((std::max(access.bytes, costs_[event.pc].merged_bytes) + 3) / 4);
  warps_[event.warp.index()].has_accessed = true;
}

[[gnu::noinline]] void StatisticsCollector::follow(const sim::Event& event) {
  const std::uint64_t instructions = weight_ * costs_[event.pc].instructions;
  if (instructions == 0) return;
  OpStatistics& stats = statistics_[event.pc];
  if (event.active != sim::kAllLanes) {
    const WarpState& warp = warps_[event.warp.index()];
    const sim::Mask alive = event.warp.alive();
    statistics_[warp.left_at].idle_lanes += instructions * sim::count_lanes(warp.threads & ~alive);
    statistics_[warp.diverged_at].idle_lanes +=
        instructions * sim::count_lanes(alive & ~event.active);
  }
  if (event.op.flow != sim::Flow::kNext && event.executed != 0) note_flow(event, stats);
  for (const sim::Access& access : event.accesses) note_access(event, access, stats);
}

void StatisticsCollector::note_flow(const sim::Event& event, OpStatistics& stats) {
  const sim::Flow flow = event.op.flow;
  const bool splits = flow == sim::Flow::kSwitch || event.executed != event.active;
  WarpState& warp = warps_[event.warp.index()];
  if (splits && event.active == event.warp.alive()) {
    warp.diverged_at = event.pc;
    stats.splits += weight_;
    if (event.executed != event.active && std::rotl(event.executed, 8) == event.executed)
      stats.striped_splits += weight_;
  }
  if (flow != sim::Flow::kExit) return;
  warp.left_at = warp.diverged_at;
  if (!warp.has_accessed) statistics_[warp.left_at].early_exits += weight_;
}

void StatisticsCollector::note_access(const sim::Event& event, const sim::Access& access,
                                      OpStatistics& stats) {
  const unsigned lanes = sim::count_lanes(access.lanes);
  const unsigned bytes = std::max(access.bytes, costs_[event.pc].merged_bytes);
  stats.lanes += weight_ * lanes;
  warps_[event.warp.index()].has_accessed = true;
  if (access.space == Space::kLocal) stats.local_requests += weight_;
  if (access.space != Space::kGlobal && access.space != Space::kShared) return;

  note_example(access, bytes, stats);
  if (access.space == Space::kGlobal && access.kind != Kind::kLoad)
    note_store(event, access, stats);
  if (access.kind == Kind::kAtomic) return note_atomic(access, stats);
  if (access.space == Space::kShared) {
    stats.least_wavefronts += weight_ * std::max((lanes * bytes + 127) / 128, 1U);
    return;
  }
  stats.least_sectors += weight_ * ((lanes * bytes + 31) / 32);
}

void StatisticsCollector::note_store(const sim::Event& event, const sim::Access& access,
                                     OpStatistics& stats) {
  if (access.kind == Kind::kStore && event.op.ordering != sim::Ordering::kPlain) return;  // a flag
  WarpState& warp = warps_[event.warp.index()];
  const std::uint64_t digest =
      access.addresses.front() * 31 + access.addresses.back() + (std::uint64_t{access.lanes} << 24);
  const auto recent =
      std::span(warp.recent_stores).first(std::min(warp.stores, warp.recent_stores.size()));
  if (std::find(recent.begin(), recent.end(), digest) != recent.end()) {
    stats.repeated_stores += weight_;
  } else {
    warp.recent_stores[warp.stores++ % warp.recent_stores.size()] = digest;
  }
}

void StatisticsCollector::note_atomic(const sim::Access& access, OpStatistics& stats) const {
  const unsigned distinct =
      access.spread == 0 ? 1 : distinct_addresses(access.addresses, access.lanes);
  stats.colliding_lanes += weight_ * (sim::count_lanes(access.lanes) - distinct);
  if (access.space != Space::kGlobal) return;
  sim::for_lanes(access.lanes, [&](unsigned lane) {
    const std::uint64_t address = access.addresses[lane];
    AtomicQueue& queue = stats.atomics_at[address / 4 % kAtomicQueues];
    if (queue.scaled == 0) queue = {address, block_};
    if (queue.address != address) return;
    queue.scaled += weight_;
    if (block_ == queue.first_block) queue.guessed += weight_ - 1;
  });
}

// Only one block is looked at, so that the example does not depend on how blocks were shared out.
bool StatisticsCollector::wants_example(const OpStatistics& stats) const {
  return block_ <= stats.example_block && stats.examples_seen < kExamplesTried;
}

void StatisticsCollector::note_example(const sim::Access& access, unsigned bytes,
                                       OpStatistics& stats) const {
  if (!wants_example(stats)) return;
  ++stats.examples_seen;
  stats.example_block = block_;
  const unsigned cost =
      access.space == Space::kGlobal
          ? footprint(access.addresses).sectors
          : wavefronts(access.addresses, access.lanes, bytes, access.kind == Kind::kLoad);
  if (cost <= stats.example_cost) return;
  stats.example = access;
  stats.example.bytes = bytes;
  stats.example_cost = cost;
}

}  // namespace warpwise::analysis
