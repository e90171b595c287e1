#include "sampling/dry_run.hpp"

#include <utility>

#include "sampling/dry_run_observer.hpp"

namespace warpwise::sampling {
namespace {

// An instruction of a slice takes about half the time of one of the kernel's.
constexpr std::uint64_t kSliceAllowance = 2;
constexpr std::uint64_t kShortestRow = 16;
// A block that is followed is taken to cost as much as so many that are only run.
constexpr std::uint64_t kCostOfFollowing = 6;
// A row mostly has an edge, a middle and another edge, and each needs a block to be followed.
constexpr std::uint64_t kTriesForARow = 3;

// Adds what `clusters` store to `found`. If there are `rows`, they are their first blocks.
sim::Outcome run_clusters(const sim::Launch& sliced, std::vector<std::uint64_t> clusters,
                          Rows& rows, AllocationUses& uses, DryRun& found) {
  const std::size_t count = clusters.size();
  std::atomic<bool> overlaps = false;
  ObserverPerCluster factory(
      [&] { return std::make_unique<DryRunObserver>(uses, found.parts, overlaps, rows); });
  sim::Outcome outcome = sim::run_chosen(sliced, factory, {std::move(clusters), count});
  found.overlaps = found.overlaps || overlaps;
  // Whether a block is endless is for the kernel itself to show.
  const auto too_long = std::erase_if(outcome.faults, [](const sim::Fault& fault) {
    return fault.kind == FindingKind::kWorkLimit;
  });
  found.is_complete = too_long == 0 && outcome.stop == sim::Stop::kNone &&
                      outcome.blocks_run == count * sim::volume(sliced.cluster);
  return outcome;
}

// Cuts the grid along its first axis that has more than one block.
Rows rows_of(const sim::Launch& launch, const std::vector<std::uint64_t>& clusters) {
  const sim::Dim3& grid = launch.grid;
  const std::uint64_t length = grid[0] > 1 ? grid[0] : grid[1] > 1 ? grid[1] : grid[2];
  Rows rows;
  if (length < kShortestRow || sim::volume(launch.cluster) > 1) return rows;
  for (auto row = rows.end(); const std::uint64_t block : clusters) {
    if (row == rows.end() || block % length == 0 || block != row->first + row->second.blocks)
      row = rows.try_emplace(rows.end(), block);
    ++row->second.blocks;
  }
  return rows;
}

// Runs the first block of each row, and starts a new row where that one's reach ends. Gives
// nothing if a block goes wrong, since faults must be reported in the order of their blocks.
std::optional<DryRun> run_by_rows(sim::Launch sliced, Rows rows, AllocationUses& uses) {
  DryRun found{.parts = std::vector<DryRun::Part>(sliced.clusters())};
  const std::uint64_t limit = sliced.limits.whole;
  std::uint64_t left = 0;
  for (const auto& [first, row] : rows) left += row.blocks;
  const auto run = [&](std::vector<std::uint64_t> clusters, Rows& led) {
    // These get their share of the limit, so that a launch that is too long is soon seen to be.
    sliced.limits.whole = (limit - std::min(found.outcome.work, limit)) * clusters.size() / left;
    const sim::Outcome outcome = run_clusters(sliced, std::move(clusters), led, uses, found);
    found.outcome.work += outcome.work;
    for (const auto& [first, row] : led) {
      found.outcome.work += row.spared_work;
      left -= row.done;
    }
    return found.is_complete && outcome.faults.empty();
  };
  // Blocks are followed for as long as that has paid.
  for (std::uint64_t credit = kCostOfFollowing * kTriesForARow * rows.size();
       !rows.empty() && credit >= kCostOfFollowing * rows.size();) {
    credit -= kCostOfFollowing * rows.size();
    std::vector<std::uint64_t> firsts;
    for (const auto& [first, row] : rows) firsts.push_back(first);
    if (!run(std::move(firsts), rows)) return {};
    for (const auto& [first, row] : std::exchange(rows, {})) {
      credit += row.done - 1;
      if (row.done < row.blocks) rows[first + row.done] = {row.blocks - row.done};
    }
  }
  std::vector<std::uint64_t> rest;
  for (const auto& [first, row] : std::exchange(rows, {})) {
    for (std::uint64_t i = 0; i < row.blocks; ++i) rest.push_back(first + i);
  }
  if (!rest.empty() && !run(std::move(rest), rows)) return {};
  return found;
}

}  // namespace

DryRun dry_run(const sim::Launch& launch, const sim::Program& slice,
               std::vector<std::uint64_t> clusters, AllocationUses& uses, Shortcut shortcut) {
  sim::Launch sliced = launch.with_program(slice);
  sliced.detail = sim::Detail::kAddresses;
  sliced.limits.whole *= kSliceAllowance;
  sliced.limits.sample = 0;  // a part of a dry run is of no use
  if (Rows rows = rows_of(launch, clusters); !rows.empty() && shortcut == Shortcut::kStrides) {
    if (std::optional<DryRun> found = run_by_rows(sliced, std::move(rows), uses))
      return std::move(*found);
    for (auto& [allocation, use] : uses) use.pending.remove({0, allocation->size});
  }
  DryRun found{.parts = std::vector<DryRun::Part>(launch.clusters())};
  Rows none;
  found.outcome = run_clusters(sliced, std::move(clusters), none, uses, found);
  return found;
}

}  // namespace warpwise::sampling
