#include "grader/judge/simulated_speed.hpp"

#include <algorithm>
#include <cmath>

#include "grader/explain/slow_call.hpp"
#include "grader/judge/ladder.hpp"
#include "support/capacity.hpp"

namespace warpwise {
namespace {

constexpr double kHopelessRatio = 1000;  // of a timed shape's work to the largest that was timed
constexpr double kSmallGain = 1.2;
constexpr double kLargeGain = 1.5;

}  // namespace

// For the verdict, or to tell which of several shapes is furthest behind.
bool SimulatedSpeed::needs_references() const {
  return chapter_.budgets.empty() &&
         (exercise_.needs_speed_verdict ||
          (exercise_.is_known_to_be_slow && chapter_.timed_shapes.size() > 1));
}

void SimulatedSpeed::predict_references() {
  if (!needs_references() || !solution_times_.empty()) return;
  const auto reference = [&](const Path& file) {
    return predict_reference(chapter_, exercise_.tools, exercise_.problem_library, file,
                             {.architecture = exercise_.compiled.architecture()});
  };
  solution_times_ = reference(chapter_.solution);
  baseline_times_ = reference(chapter_.baseline);
}

SimulatedCall SimulatedSpeed::first_call_for(std::size_t timed) const {
  const Shape& shape = chapter_.timed_shapes[timed];
  return {shape, Method::kTime, first_limits(chapter_.problem, shape),
          chapter_.timed_case(timed, shape)};
}

void SimulatedSpeed::start_predicting() {
  for (std::size_t i = times_.size(); i < chapter_.timed_shapes.size(); ++i)
    calls_.start_early(first_call_for(i));
}

void SimulatedSpeed::predict_while_it_looks_slow() {
  for (std::size_t i = 0;
       i < chapter_.timed_shapes.size() && exercise_.card_state() == CardState::kFindingItSlow; ++i)
    calls_.make_early(first_call_for(i));
}

void SimulatedSpeed::start_in_case_it_is_slow() {
  // A core is left for the card's runner, and one for the small shapes.
  if (host_threads() < 2 * chapter_.timed_shapes.size() + 2) return;
  start_predicting();
  for (std::size_t i = 0; i < chapter_.timed_shapes.size(); ++i) {
    const Shape& shape = chapter_.timed_shapes[i];
    calls_.start_early({shape, Method::kExplain, kTimedWork, chapter_.timed_case(i, shape)});
  }
}

void SimulatedSpeed::predict() {
  const auto& needed = chapter_.problem.work.value;
  for (const Shape& shape : chapter_.timed_shapes) {
    start_predicting();
    CallCounts counts;
    const std::optional<PredictedTime> time =
        predict_time(chapter_.problem, shape, [&](const Shape& rung, const WorkLimits& limits) {
          counts =
              calls_.watch(rung, Method::kTime, limits, chapter_.timed_case(times_.size(), rung));
          return counts.report;
        });
    if (!time) throw Rejection(calls_.work_limit());
    times_.push_back(*time);
    is_hopeless_ = is_hopeless_ || needed(shape) > kHopelessRatio * needed(time->simulated);
    double work = 0;
    for (const LaunchProfile& launch : counts.launches)
      work += launch.predicted.block_work * launch.blocks();
    for (const Shape& rung : ladder(chapter_.problem, shape))
      expected_work_.try_emplace(rung, work * needed(rung) / counts.needed);
    if (times_.size() == 1) describe(counts);
  }
  if (!needs_references()) return;
  predict_references();
  predicted_ =
      compare_times(chapter_, exercise_.tools.card, times_, solution_times_, baseline_times_);
}

// Of several shapes, the first is the usual one, and the one furthest behind the solution shows
// most.
std::vector<std::size_t> SimulatedSpeed::shapes_to_explain() const {
  const auto lag = [&](std::size_t i) {
    return predicted_ ? times_[i].ms / predicted_->shapes[i].solution_ms : INFINITY;
  };
  std::size_t worst = 0;
  for (std::size_t i = 1; i < times_.size(); ++i) worst = lag(i) > lag(worst) ? i : worst;
  if (worst == 0 || lag(0) * chapter_.target_share <= 1) return {worst};
  return {0, worst};
}

void SimulatedSpeed::start_explaining() {
  for (const std::size_t i : shapes_to_explain()) {
    calls_.start_early({times_[i].simulated, Method::kExplain, kTimedWork,
                        chapter_.timed_case(i, times_[i].simulated)});
    if (times_[i].simulated != chapter_.timed_shapes[i])
      calls_.start_early({chapter_.timed_shapes[i], Method::kExplain, kGlance});
  }
}

void SimulatedSpeed::explain() {
  const std::vector<std::size_t> chosen = shapes_to_explain();
  std::vector<Finding> found;
  for (const std::size_t i : chosen) {
    CallCounts counts = calls_.watch(times_[i].simulated, Method::kExplain, kTimedWork,
                                     chapter_.timed_case(i, times_[i].simulated));
    counts.slow_code =
        explain_slow_call(std::move(counts.slow_code), counts.launches, counts.report,
                          calls_.context(counts.shape), exercise_.tools.card.clock_mhz);
    if (times_[i].simulated != chapter_.timed_shapes[i]) {
      // A small shape leaves the card idle through no fault of the code's.
      std::erase_if(counts.slow_code, [](const Finding& finding) {
        return finding.kind == FindingKind::kLowParallelism ||
               finding.kind == FindingKind::kLowOccupancy;
      });
      std::ranges::copy(calls_.watch(chapter_.timed_shapes[i], Method::kExplain, kGlance).slow_code,
                        std::back_inserter(found));
    } else if (i == chosen.front()) {
      describe(counts);
    }
    std::ranges::copy(counts.slow_code, std::back_inserter(found));
  }
  // Each launch has kept its own best, which may be no news beside another's.
  const double best = found.empty() ? 1 : std::ranges::max(found, {}, &Finding::gain).gain;
  for (const Finding& finding : found) {
    if (finding.gain >= kSmallGain || best < kLargeGain) calls_.keep_warning(finding);
  }
}

void SimulatedSpeed::describe(const CallCounts& counts) {
  const auto main_kernel = std::ranges::max_element(
      counts.launches, {}, [](const LaunchProfile& launch) { return launch.predicted.ms; });
  // With streams, no one kernel sets the time.
  if (main_kernel != counts.launches.end() && !chapter_.rules.streams)
    result_.kernel_note = main_kernel->note();
  result_.line_costs = line_costs(counts.launches, result_.file);
}

}  // namespace warpwise
