#include "sampling/uneven_work.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sampling/choice.hpp"
#include "sampling/global_accesses.hpp"

namespace warpwise::sampling {
namespace {

constexpr std::uint64_t kMostCounted = 128;
constexpr std::uint64_t kLeastCounted = 16;
constexpr std::uint64_t kCountingWork = 1'000'000;
// A smaller difference may be no more than the error of counting only loops.
constexpr double kLeastDifference = 0.05;

// The length of each loop of the whole kernel, without the loops inside it. It goes by the branch
// at the loop's end, which the slice has too.
using LoopLengths = std::map<const ptx::Instruction*, double>;

LoopLengths lengths_of_loops(const sim::Program& kernel) {
  LoopLengths lengths;
  std::vector<bool> is_taken(kernel.ops.size());
  for (std::size_t end = 0; end < kernel.ops.size(); ++end) {
    const sim::Op& op = kernel.ops[end];
    if (op.flow != sim::Flow::kBranch || op.target > end) continue;
    for (std::size_t pc = op.target; pc <= end; ++pc) {
      if (!is_taken[pc]) ++lengths[op.origin];
      is_taken[pc] = true;
    }
  }
  lengths[nullptr] = static_cast<double>(std::ranges::count(is_taken, false));  // in no loop
  return lengths;
}

class TripCounter final : public sim::Observer {
 public:
  TripCounter(const LoopLengths& lengths, std::map<std::uint64_t, double>& work)
      : lengths_(lengths), work_(work) {}

  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t /*pc*/) const override {
    return op.flow == sim::Flow::kBranch ? sim::Need::kAlways : sim::Need::kNever;
  }
  void on_block(sim::Block& block) override {
    cluster_ = block.launch().cluster_of(block.assignment().index);
    sum_ = lengths_.at(nullptr) * static_cast<double>(block.warps().size());
  }
  void on_instruction(const sim::Event& event) override {
    if (event.op.flow != sim::Flow::kBranch || event.op.origin == nullptr) return;
    if (const auto loop = lengths_.find(event.op.origin); loop != lengths_.end())
      sum_ += loop->second;
  }
  void on_block_end() override { work_[cluster_] = sum_; }

 private:
  const LoopLengths& lengths_;
  std::map<std::uint64_t, double>& work_;  // by cluster, for those that got to their end
  std::uint64_t cluster_ = 0;
  double sum_ = 0;
};

using Work = std::map<std::uint64_t, double>;  // by cluster

Work work_of(const sim::Launch& launch, const sim::Program& loops, const sim::Choice& choice) {
  sim::Launch counters = launch.with_program(loops);
  counters.detail = sim::Detail::kAddresses;
  counters.limits = {.whole = kCountingWork,
                     .sample = kCountingWork,
                     .block = kCountingWork / kLeastCounted,
                     .threads = 1};
  const LoopLengths lengths = lengths_of_loops(launch.program);
  Work work;
  ObserverPerCluster factory([&] { return std::make_unique<TripCounter>(lengths, work); });
  return sim::run_chosen(counters, factory, choice).faults.empty() ? work : Work();
}

bool is_close(double ratio) { return std::abs(ratio - 1) < kLeastDifference; }

// Enough of the grid's clusters to stand for it, or none if they all have about `usual` work.
Work work_if_uneven(const sim::Launch& launch, const sim::Program& loops, double usual) {
  // Most grids are even, and a first look at a few blocks shows that.
  const auto is_alike = [&](const auto& entry) { return is_close(entry.second / usual); };
  if (std::ranges::all_of(work_of(launch, loops, scatter(launch.clusters(), 3)), is_alike))
    return {};
  // Each cluster comes with its mirror image, so that lengths that rise steadily get their true
  // mean.
  const sim::Choice half = scatter(launch.clusters(), kMostCounted / 2);
  sim::Choice pairs;
  for (const std::uint64_t cluster : half.clusters)
    pairs.clusters.insert(pairs.clusters.end(), {cluster, launch.clusters() - 1 - cluster});
  Work work = work_of(launch, loops, pairs);
  return work.size() < kLeastCounted ? Work() : work;
}

double mean_of(const Work& work) {
  double sum = 0;
  for (const auto& [cluster, its] : work) sum += its;
  return sum / static_cast<double>(work.size());
}

}  // namespace

double work_beside(const sim::Launch& launch, const sim::Program& loops,
                   std::span<const sim::Assignment> sample) {
  if (launch.clusters() < kLeastCounted || sample.size() >= kMostCounted) return 1;
  sim::Choice sampled{.needed = sample.size()};
  for (const sim::Assignment& block : sample)
    sampled.clusters.push_back(launch.cluster_of(block.index));
  const Work in_sample = work_of(launch, loops, sampled);
  if (in_sample.size() < sample.size()) return 1;
  double sample_work = 0;
  double weight = 0;
  for (const sim::Assignment& block : sample) {
    sample_work += in_sample.at(launch.cluster_of(block.index)) * static_cast<double>(block.weight);
    weight += static_cast<double>(block.weight);
  }
  if (sample_work == 0) return 1;
  const Work in_grid = work_if_uneven(launch, loops, sample_work / weight);
  const double ratio = in_grid.empty() ? 1 : mean_of(in_grid) / (sample_work / weight);
  return is_close(ratio) && launch.limits.typical == 0 ? 1 : ratio;
}

std::optional<UnevenGrid> find_uneven_grid(const sim::Launch& launch, const sim::Program& loops) {
  const Work first = work_of(launch, loops, {.clusters = {0}, .needed = 1});
  if (first.empty() || first.at(0) == 0) return {};
  const Work in_grid = work_if_uneven(launch, loops, first.at(0));
  if (in_grid.empty()) return {};
  const double mean = mean_of(in_grid);
  const auto [nearest, its_work] = *std::ranges::min_element(
      in_grid, {}, [&](const auto& entry) { return std::abs(entry.second - mean); });
  const bool is_typical = std::abs(its_work / mean - 1) < 2 * kLeastDifference;
  return UnevenGrid{first.at(0), mean, is_typical ? nearest : 0};
}

}  // namespace warpwise::sampling
