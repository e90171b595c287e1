#include "sampling/global_accesses.hpp"

#include <utility>

#include "sim/fragments.hpp"

namespace warpwise::sampling {

void GlobalAccessObserver::on_instruction(const sim::Event& event) {
  using Kind = sim::Access::Kind;
  for (const sim::Access& access : event.accesses) {
    if (access.space != ptx::Space::kGlobal && access.space != ptx::Space::kConst) continue;
    for (const bool is_write : {false, true}) {
      if (is_write ? access.kind == Kind::kLoad : access.kind == Kind::kStore || !follows_reads_)
        continue;
      if (access.is_one_run) {
        pass_on({access.addresses[0], std::uint64_t{sim::kLanes} * access.bytes}, is_write);
        continue;
      }
      if (access.spread == 0) {
        pass_on({access.addresses[0], access.bytes}, is_write);
        continue;
      }
      if (access.lanes == sim::kAllLanes) {
        pass_on(access.addresses, access.bytes, is_write);
        continue;
      }
      sim::PerLane<std::uint64_t> busy;
      std::size_t count = 0;
      sim::for_lanes(access.lanes, [&](unsigned lane) { busy[count++] = access.addresses[lane]; });
      pass_on({busy.data(), count}, access.bytes, is_write);
    }
  }
}

// A transfer that writes shared memory reads global memory.
void GlobalAccessObserver::on_transfer(const sim::Transfer& transfer) {
  if (!transfer.writes || follows_reads_)
    pass_on(transfer.global_chunks, sim::kChunkBytes, !transfer.writes);
}

void GlobalAccessObserver::pass_on(std::span<const std::uint64_t> addresses, unsigned bytes,
                                   bool is_write) {
  ByteRange run;
  for (const std::uint64_t address : addresses) {
    if (address + bytes == run.start + run.bytes) continue;  // the same as the lane before
    if (address != run.start + run.bytes) pass_on(std::exchange(run, {address, 0}), is_write);
    run.bytes += bytes;
  }
  pass_on(run, is_write);
}

void GlobalAccessObserver::pass_on(ByteRange run, bool is_write) {
  if (run.bytes == 0) return;
  if (last_ == nullptr || !last_->allocation.holds(run.start, 1)) {
    const sim::Allocation* allocation = block_->launch().memory.find(run.start, 1);
    if (allocation == nullptr) return;  // the simulator has reported it
    last_ = &uses_.at(allocation);
  }
  run.start -= last_->allocation.address;
  run.bytes = std::min(run.bytes, last_->allocation.size - run.start);
  std::atomic<bool>& is_used = is_write ? last_->is_written : last_->is_read;
  if (!is_used) is_used = true;
  is_write ? on_write(*last_, run) : on_read(*last_, run);
}

}  // namespace warpwise::sampling
