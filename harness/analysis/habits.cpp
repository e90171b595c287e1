#include "analysis/habits.hpp"

#include <algorithm>

#include "analysis/access_cost.hpp"
#include "sim/block.hpp"

namespace warpwise::analysis {
namespace {

using ptx::Space;
using Kind = sim::Access::Kind;

constexpr unsigned kExamplesTried = 64;
constexpr std::size_t kAtomicAddressesKept = 4096;

}  // namespace

void Habit::merge(const Habit& other) {
  for (const auto count :
       {&Habit::executions, &Habit::ended_lanes, &Habit::parted_lanes, &Habit::lanes,
        &Habit::least_sectors, &Habit::least_wavefronts, &Habit::local_requests,
        &Habit::repeated_stores, &Habit::redundant_lanes, &Habit::colliding_lanes}) {
    this->*count += other.*count;
  }
  for (const auto& [address, count] : other.atomics_at) atomics_at[address] += count;
  if (other.example_block >= example_block) return;
  example = other.example;
  example_block = other.example_block;
  example_cost = other.example_cost;
}

void Habits::on_block(sim::Block& block) {
  block_ = block.assignment().index;
  weight_ = block.assignment().weight;
  warps_.assign(block.warps().size(), {});
}

void Habits::on_instruction(const sim::Event& event) {
  const std::uint64_t instructions = weight_ * costs_[event.pc].instructions;
  if (instructions == 0) return;
  Habit& habit = habits_[event.pc];
  habit.executions += weight_;
  const sim::Mask alive = event.warp.alive();
  if (event.active != sim::kAllLanes) {
    habit.ended_lanes += instructions * sim::count_lanes(~alive);
    habits_[warps_[event.warp.index()].parted_at].parted_lanes +=
        instructions * sim::count_lanes(alive & ~event.active);
  }
  const bool may_split = event.op.flow == sim::Flow::kSwitch ||
                         (event.op.flow == sim::Flow::kBranch && event.executed != event.active &&
                          event.executed != 0);
  if (may_split && event.active == alive) warps_[event.warp.index()].parted_at = event.pc;
  for (const sim::Access& access : event.accesses) note_access(event, access, habit);
}

void Habits::note_access(const sim::Event& event, const sim::Access& access, Habit& habit) {
  const unsigned lanes = sim::count_lanes(access.lanes);
  const unsigned bytes = std::max(access.bytes, costs_[event.pc].merged_bytes);
  habit.lanes += weight_ * lanes;
  if (access.space == Space::kLocal) habit.local_requests += weight_;
  if (access.space != Space::kGlobal && access.space != Space::kShared) return;

  note_example(access, bytes, habit);
  if (access.kind == Kind::kAtomic) return note_atomic(access, habit);
  if (access.space == Space::kShared) {
    habit.least_wavefronts += weight_ * std::max((lanes * bytes + 127) / 128, 1U);
    return;
  }
  habit.least_sectors += weight_ * ((lanes * bytes + 31) / 32);
  if (access.kind != Kind::kStore || event.op.ordering != sim::Ordering::kPlain) return;
  WarpState& warp = warps_[event.warp.index()];
  const std::uint64_t digest =
      access.addresses.front() * 31 + access.addresses.back() + (std::uint64_t{access.lanes} << 24);
  if (std::find(warp.recent_stores.begin(), warp.recent_stores.end(), digest) !=
      warp.recent_stores.end()) {
    habit.repeated_stores += weight_;
  } else {
    warp.recent_stores[warp.next_store++ % warp.recent_stores.size()] = digest;
  }
}

void Habits::note_atomic(const sim::Access& access, Habit& habit) const {
  sim::PerLane<std::uint64_t> sorted = access.addresses;
  std::sort(sorted.begin(), sorted.end());
  const auto distinct =
      static_cast<unsigned>(std::unique(sorted.begin(), sorted.end()) - sorted.begin());
  habit.colliding_lanes += weight_ * (sim::count_lanes(access.lanes) - distinct);
  if (access.space != Space::kGlobal) return;
  sim::for_lanes(access.lanes, [&](unsigned lane) {
    const std::uint64_t address = access.addresses[lane];
    if (habit.atomics_at.size() < kAtomicAddressesKept || habit.atomics_at.contains(address))
      habit.atomics_at[address] += weight_;
  });
}

// Only one block is looked at, so that the example does not depend on how blocks were shared out.
void Habits::note_example(const sim::Access& access, unsigned bytes, Habit& habit) const {
  if (block_ > habit.example_block || habit.examples_seen >= kExamplesTried) return;
  ++habit.examples_seen;
  habit.example_block = block_;
  const unsigned cost =
      access.space == Space::kGlobal
          ? footprint(access.addresses).sectors
          : wavefronts(access.addresses, access.lanes, bytes, access.kind == Kind::kLoad);
  if (cost <= habit.example_cost) return;
  habit.example = access;
  habit.example.bytes = bytes;
  habit.example_cost = cost;
}

}  // namespace warpwise::analysis
