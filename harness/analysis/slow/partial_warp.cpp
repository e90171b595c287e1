// `partial-warp`: the block's size leaves lanes of its last warp without a thread.
#include "analysis/slow/detector.hpp"

namespace warpwise::analysis {

template <>
void detect<FindingKind::kPartialWarp>(const Evidence& evidence, SlowFindings& found) {
  const std::uint64_t threads = sim::volume(evidence.launch.block);
  const std::uint64_t empty = -threads % sim::kLanes;
  const double idle = real(empty) / real(threads + empty);
  if (idle < 0.2) return;
  // One warp is the least that a launch can take, so a larger block would save nothing.
  if (threads < sim::kLanes && sim::volume(evidence.launch.grid) == 1) return;
  found.push_back(
      {FindingKind::kPartialWarp, nullptr, idle,
       fmt::format(
           "A block of {} takes up {} of 32 lanes, so {} of its {} lanes never have a thread.",
           counted(threads, "thread"), counted((threads + empty) / sim::kLanes, "warp"), empty,
           threads + empty),
       "Make the block's size a multiple of 32, such as 128 or 256."});
}

}  // namespace warpwise::analysis
