#include "sim/footprint.hpp"

#include <algorithm>

namespace warpwise::sim {

Use& Footprint::of(Allocation& allocation) {
  const auto found = std::ranges::find(uses, &allocation, &Use::allocation);
  return found != uses.end() ? *found : uses.emplace_back(Use{&allocation});
}

void Footprint::add_read(Allocation& allocation, const Ranges& bytes) {
  Use& use = of(allocation);
  use.is_read = true;
  use.read.add(bytes);
}

void Footprint::add_write(Allocation& allocation, const Ranges& bytes) {
  Use& use = of(allocation);
  use.is_written = true;
  use.written.add(bytes);
}

FootprintRecorder::Touched& FootprintRecorder::touch(Allocation& allocation) {
  for (Touched* known : recent_) {
    if (known != nullptr && &known->allocation == &allocation) return *known;
  }
  std::shift_right(recent_.begin(), recent_.end(), 1);
  return *(recent_.front() = &touched_.try_emplace(&allocation, allocation).first->second);
}

void FootprintRecorder::note(Allocation& allocation, const Access& access, Mask lanes) {
  Touched& touched = touch(allocation);
  const auto kind = static_cast<std::size_t>(access.kind);
  touched.is_used[kind] = true;
  if (tracking_ != Tracking::kAllBytes && !allocation.is_on_host()) return;
  if (!touched.bytes) touched.bytes = std::make_unique<std::array<ByteSet, 3>>();
  ByteSet& bytes = (*touched.bytes)[kind];
  if (access.is_one_run) return bytes.add(access.addresses[0], kLanes * access.bytes);

  // Neighbouring lanes mostly have the same address or the next one, and are added together.
  Range run{access.addresses[first_lane(lanes)], access.addresses[first_lane(lanes)]};
  for_lanes(lanes, [&](unsigned lane) {
    const std::uint64_t address = access.addresses[lane];
    if (address < run.begin || address > run.end) {
      bytes.add(run.begin, static_cast<unsigned>(run.end - run.begin));
      run = {address, address};
    }
    run.end = std::max(run.end, address + access.bytes);
  });
  bytes.add(run.begin, static_cast<unsigned>(run.end - run.begin));
}

void FootprintRecorder::note_garbage(ptx::SourceLine origin, const Access& store, Mask lanes) {
  if (tracking_ == Tracking::kNone) return;
  ByteSet& stored = garbage_[origin].stored;
  for_lanes(lanes, [&](unsigned lane) { stored.add(store.addresses[lane], store.bytes); });
}

void FootprintRecorder::add_to(Footprint& footprint,
                               std::map<ptx::SourceLine, Garbage>& garbage) const {
  for (const auto& [key, touched] : touched_) {
    const auto [loads, stores, updates] = touched.is_used;
    Use& use = footprint.of(touched.allocation);
    use.is_read = use.is_read || loads || updates;
    use.is_written = use.is_written || stores || updates;
    if (!touched.bytes) continue;
    const auto& [read, written, updated] = *touched.bytes;
    use.read.add(read.ranges());
    use.written.add(written.ranges());
    use.updated.add(updated.ranges());
  }
  for (const auto& [line, spread] : garbage_) {
    garbage[line].stored.add(spread.stored.ranges(true));
    if (spread.is_an_address) garbage[line].is_an_address = true;
  }
}

}  // namespace warpwise::sim
