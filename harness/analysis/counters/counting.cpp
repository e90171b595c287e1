#include "analysis/counters/counting.hpp"

#include "analysis/counters/access_cost.hpp"
#include "sim/block.hpp"

namespace warpwise::analysis {

using Kind = sim::Access::Kind;

namespace {

// Makes the lanes that take no part repeat the address of one that does.
void fill_idle_lanes(sim::Access& access) {
  const std::uint64_t address = access.addresses[sim::first_lane(access.lanes)];
  access.is_one_run = false;
  access.spread = sim::kUnknownSpread;
  sim::for_lanes(~access.lanes, [&](unsigned lane) { access.addresses[lane] = address; });
}

}  // namespace

Counting::Counting(const std::vector<MachineCost>& costs)
    : costs_(costs), tallies_(costs.size()), executions_(costs.size()), usual_(costs.size()) {
  for (std::size_t pc = 0; pc < costs.size(); ++pc) {
    const MachineCost& cost = costs[pc];
    const Rewrite& rewrite = cost.rewrite;
    if (cost.instructions == 0 || cost.affects_overlap || rewrite.ends_iteration || rewrite.loop ||
        rewrite.bytes.size() > 1)
      continue;
    usual_[pc].kind = rewrite.bytes.empty()
                          ? (cost.multiplies == 0 ? Usual::kPlain : Usual::kMultiply)
                      : rewrite.bytes[0] == 0 ? Usual::kMergedAway
                      : rewrite.bytes[0] <= 4 ? Usual::kNarrowSharedLoad
                                              : Usual::kNone;
  }
}

Tally Counting::tally(std::size_t pc) const {
  Tally tally = tallies_[pc];
  const auto [times, kind] = usual_[pc];
  if (kind != Usual::kMergedAway)
    add_instructions(tally, costs_[pc], times, sim::kLanes, sim::kLanes);
  if (kind == Usual::kNarrowSharedLoad) {
    tally[kSharedLoadRequests] += times * costs_[pc].rewrite.copies;
    tally[kSharedLoadWavefronts] += times * costs_[pc].rewrite.copies;
  }
  return tally;
}

sim::Need Counting::need_for(const sim::Op& /*op*/, std::uint32_t pc) const {
  const MachineCost& cost = costs_[pc];
  const bool counts = cost.instructions != 0 || cost.multiplies != 0 || cost.affects_overlap;
  return counts ? sim::Need::kAlways : sim::Need::kNever;
}

void Counting::on_block(sim::Block& block) {
  ops_ = block.launch().program.ops.data();
  end_loop();
  weight_ = block.assignment().weight;
  overlap_.start(block);
}

void Counting::on_instruction(const sim::Event& event) {
  Usual& usual = usual_[event.pc];
  const auto is_one_wavefront = [&](const sim::Access& access) {
    return access.space == ptx::Space::kShared && access.kind == Kind::kLoad &&
           access.spread <= 124 && !is_ragged_;
  };
  const bool is_usual = usual.kind == Usual::kNarrowSharedLoad
                            ? event.accesses.size() == 1 && is_one_wavefront(event.accesses[0])
                            : usual.kind == Usual::kMergedAway ||
                                  (usual.kind != Usual::kNone && event.accesses.empty());
  if (!is_usual || event.executed != sim::kAllLanes) return follow(event);
  usual.times += weight_;
  if (usual.kind == Usual::kMultiply) overlap_.note_multiply(event.warp);
}

[[gnu::noinline]] void Counting::follow(const sim::Event& event) {
  const MachineCost& cost = costs_[event.pc];
  const Rewrite& rewrite = cost.rewrite;
  overlap_.follow(event, cost, tallies_);
  if (cost.instructions == 0) return;
  executions_[event.pc] += weight_;
  if (rewrite.ends_iteration) {
    ++iteration_;
    if (event.executed == 0) end_loop();
  }
  if (!rewrite.bytes.empty()) {
    if (rewrite.loop && iteration_ == 0) measure_loop(*rewrite.loop, event);
    const std::size_t cycle = rewrite.bytes.size();
    const unsigned bytes = rewrite.bytes[cycle == 1 ? 0 : iteration_ % cycle];
    if (bytes == 0) return;
    for (const sim::Access& access : event.accesses) {
      if (is_ragged_) {
        count_or_defer(access, bytes, event.pc);
      } else {
        count_access(access, bytes, event.pc);
      }
    }
  } else {
    for (const sim::Access& access : event.accesses) count_access(access, access.bytes, event.pc);
  }
  add_instructions(tallies_[event.pc], cost, weight_, sim::count_lanes(event.active),
                   sim::count_lanes(event.executed));
}

void Counting::add_instructions(Tally& tally, const MachineCost& cost, std::uint64_t times,
                                unsigned active, unsigned executed) {
  tally[kInstructions] += times * cost.instructions;
  tally[kBusyLanes] += times * cost.instructions * active;
  if (cost.multiplies == 0) return;
  const std::uint64_t multiplies = times * cost.multiplies * executed;
  tally[kMultiplies] += multiplies;
  if (cost.is_on_tensor_cores) tally[kTensorMultiplies] += multiplies;
}

void Counting::on_transfer(const sim::Transfer& transfer) {
  if (transfer.global_bytes == 0) return;
  const auto pc = static_cast<std::uint32_t>(&transfer.op - ops_);
  tallies_[pc][transfer.writes ? kBulkBytesLoaded : kBulkBytesStored] +=
      weight_ * transfer.global_bytes;
  if (!transfer.writes) return;
  tallies_[pc][kGlobalBytesLoaded] += weight_ * transfer.global_bytes;
  tallies_[pc][kBulkLoads] += weight_;
  overlap_.start_bulk_load(pc, transfer.ticket);
}

void Counting::on_seen(const sim::Op& /*op*/, const sim::Warp& /*warp*/, sim::Ticket ticket) {
  overlap_.end_bulk_loads(ticket, tallies_);
}

void Counting::measure_loop(const VariableLoop& loop, const sim::Event& event) {
  const sim::Registers& registers = event.warp.registers();
  const std::int64_t stride = std::abs(std::int64_t{loop.step});
  sim::for_lanes(event.active, [&](unsigned lane) {
    const std::int64_t gap = static_cast<std::int32_t>(registers.get(loop.bound, lane) -
                                                       registers.get(loop.counter, lane));
    const std::int64_t distance = (loop.step > 0 ? gap : -gap) + (loop.steps_first ? stride : 0);
    iterations_[lane] =
        static_cast<std::uint64_t>((std::max<std::int64_t>(distance, 1) - 1) / stride + 1);
    is_ragged_ |= iterations_[lane] != iterations_[sim::first_lane(event.active)];
  });
}

// A lane's leftover iterations come after the others' whole groups: a pair, and then one.
void Counting::count_or_defer(const sim::Access& access, unsigned bytes, std::uint32_t pc) {
  sim::Access now = access;
  sim::for_lanes(access.lanes, [&](unsigned lane) {
    const std::uint64_t left_over = iterations_[lane] % kUnrollFactor;
    if (iteration_ < iterations_[lane] - left_over) return;
    const std::uint64_t place = left_over == 1 ? 2 : iteration_ % kUnrollFactor;
    const auto [later, is_new] = deferred_.try_emplace({pc, access.space, place}, access);
    later->second.bytes = bytes;
    later->second.lanes = (is_new ? 0 : later->second.lanes) | sim::kLaneBit[lane];
    later->second.addresses[lane] = access.addresses[lane];
    now.lanes &= ~sim::kLaneBit[lane];
  });
  if (now.lanes == 0) return;
  fill_idle_lanes(now);
  count_access(now, bytes, pc);
}

void Counting::end_loop() {
  for (auto& [place, access] : deferred_) {
    fill_idle_lanes(access);
    count_access(access, access.bytes, std::get<0>(place));
  }
  deferred_.clear();
  iteration_ = 0;
  is_ragged_ = false;
}

void Counting::count_access(const sim::Access& access, unsigned bytes, std::uint32_t pc) {
  Tally& tally = tallies_[pc];
  const std::uint64_t times = weight_ * costs_[pc].rewrite.copies;
  const bool is_load = access.kind == Kind::kLoad;
  if (access.space == ptx::Space::kShared && access.kind != Kind::kAtomic) {
    tally[is_load ? kSharedLoadRequests : kSharedStoreRequests] += times;
    tally[is_load ? kSharedLoadWavefronts : kSharedStoreWavefronts] +=
        times * wavefronts(access, bytes, is_load);
  }
  if (access.space != ptx::Space::kGlobal) return;
  if (access.kind == Kind::kAtomic) {
    tally[kGlobalAtomics] += times * sim::count_lanes(access.lanes);
    return;
  }
  const Footprint touched = footprint(access);
  tally[is_load ? kGlobalLoadRequests : kGlobalStoreRequests] += times;
  tally[is_load ? kGlobalLoadSectors : kGlobalStoreSectors] += times * touched.sectors;
  tally[kGlobalLines] += times * touched.lines;
  tally[kGlobalWords] += times * ((bytes + 3) / 4);
  tally[is_load ? kGlobalBytesLoaded : kGlobalBytesStored] +=
      times * bytes * sim::count_lanes(access.lanes);
}

}  // namespace warpwise::analysis
