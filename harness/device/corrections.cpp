#include "device/corrections.hpp"

#include <algorithm>

#include "sampling/slice.hpp"
#include "sampling/uneven_work.hpp"
#include "timing/host_costs.hpp"

namespace warpwise::device {
namespace {

const std::optional<sim::Program>& loops_of(Kernel& kernel, const sim::Launch& launch) {
  if (!kernel.loops) kernel.loops = sampling::slice_counted_loops(launch.program);
  return *kernel.loops;
}

}  // namespace

void allow_for_uneven_work(Kernel& kernel, const sim::Launch& launch, timing::LaunchTrace& trace) {
  if (trace.shares_a_queue || launch.grid_workspace != nullptr ||
      trace.sample.size() >= launch.clusters())
    return;
  const auto& loops = loops_of(kernel, launch);
  const double times = loops ? sampling::work_beside(launch, *loops, trace.sample) : 1;
  if (times == 1) return;
  trace.mean_work *= times;
  // A very short block is all start and end, and cannot stand for the others.
  const auto is_short = [&](const timing::BlockTrace& block) {
    return 8 * analysis::real(block.work) < trace.mean_work;
  };
  if (!std::ranges::all_of(trace.blocks, is_short)) std::erase_if(trace.blocks, is_short);
}

void fit_sample_to_grid(Kernel& kernel, sim::Launch& launch) {
  constexpr std::uint64_t kManyClusters = 1024;
  constexpr double kFewClusters = 8;
  if (launch.limits.whole > 0 || launch.clusters() < kManyClusters) return;
  const auto& loops = loops_of(kernel, launch);
  const auto grid = loops ? sampling::find_uneven_grid(launch, *loops) : std::nullopt;
  if (!grid) return;
  if (kFewClusters * grid->mean > analysis::real(launch.limits.sample) &&
      launch.program.polls.empty())
    launch.limits.typical = grid->typical;
  if (const double times = grid->mean / grid->first; times > 2)
    launch.limits.sample /= static_cast<std::uint64_t>(times);
}

double time_on_bus(const sim::Launch& launch, const sim::Outcome& outcome) {
  const auto whole_grid = [&](const sim::Ranges& ranges) {
    double bytes = 0;
    for (const auto [begin, end] : ranges.all()) bytes += analysis::real(end - begin);
    bytes *= analysis::real(sim::volume(launch.grid)) /
             analysis::real(std::max<std::uint64_t>(outcome.blocks_run, 1));
    return static_cast<std::uint64_t>(bytes);
  };
  std::uint64_t to_card = 0;
  std::uint64_t to_host = 0;
  for (const sim::Use& use : outcome.footprint.uses) {
    if (!use.allocation->is_page_locked()) continue;
    to_card += whole_grid(use.read);
    to_host += whole_grid(use.written);
  }
  return timing::both_ways_time(to_card, to_host);
}

}  // namespace warpwise::device
