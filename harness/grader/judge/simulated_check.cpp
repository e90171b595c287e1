#include "grader/judge/simulated_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grader/compile/stubs.hpp"
#include "grader/judge/ladder.hpp"
#include "grader/judge/simulated_speed.hpp"
#include "grader/judge/statistics.hpp"
#include "support/activity.hpp"
#include "support/capacity.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

// All in warp instructions.
constexpr double kQuickWork = 3e6;  // a shape predicted to take more waits for the verdict on speed
constexpr double kRepeatWork = 2e5;  // a shape that took less is called again, with new inputs
constexpr WorkLimits kWhole{.whole = 40'000'000, .sample = 1'000'000, .block = 20'000'000};
constexpr WorkLimits kReduced{8'000'000, 1'000'000, 4'000'000, true};
constexpr WorkLimits kCounted{0, 500'000, 1'500'000, true};
// With nothing to watch or count, the simulator gets through several times as much.
constexpr WorkLimits kSample{80'000'000, 1'500'000, 32'000'000, true};
constexpr WorkLimits kSampleOfSlowCode{20'000'000, 500'000, 8'000'000, true};
constexpr WorkLimits kSecondLook{50'000, 1, 200'000, true};

constexpr double kFarTooSlow = 3;            // times the target's time
constexpr double kLargestFilled = 64 << 20;  // bytes of arrays that are generated and verified

// A tiled kernel does as much for one long row as for a hundred, so such a shape is never quick.
bool is_long_and_thin(Shape shape) {
  std::sort(shape.rbegin(), shape.rend());
  return shape.size() > 1 && shape[0] > 16384 && shape[0] / 1000 > shape[1];
}

bool misses_any(const std::vector<BudgetResult>& budgets) {
  return std::any_of(budgets.begin(), budgets.end(),
                     [](const BudgetResult& budget) { return !budget.is_met(); });
}

class SimulatedCheck {
 public:
  SimulatedCheck(const SimulatedExercise& exercise, Result& result)
      : exercise_(exercise),
        chapter_(exercise.chapter),
        problem_(chapter_.problem),
        result_(result),
        calls_(exercise_, result),
        speed_(exercise_, calls_, result) {}

  void run() {
    const bool has_card = exercise_.wait_for_card != nullptr;
    // The card's times would suffer if its runner had to wait for a core, or for the host's memory.
    if (host_threads() == 1 || problem_.is_on_host) wait_for_card();
    // Isolated code can read the scratch folders, so the solution must have left them by then.
    if (exercise_.tools.isolation != "none") {
      wait_for_card();
      speed_.predict_references();
    }
    if (exercise_.wait_for_card) {
      speed_.start_in_case_it_is_slow();
    } else if (exercise_.needs_speed_verdict || exercise_.is_known_to_be_slow) {
      speed_.start_predicting();
    }
    const std::set<Shape> put_off = verify_quick_shapes();
    const std::vector<BudgetResult> budgets = judge_budgets();
    try {
      // Either verdict of a card's leaves this to be done, so it need not wait for one.
      if (has_card) count_first_shape();
      const bool is_planned = exercise_.wait_for_card != nullptr;
      if (is_planned) expect_a_pass(put_off);
      is_slow_ = exercise_.is_known_to_be_slow || misses_any(budgets);
      const bool is_as_expected = exercise_.has_gpu && !exercise_.needs_speed_verdict && !is_slow_;
      if (exercise_.needs_speed_verdict || is_slow_) predict();
      is_slow_ ? speed_.start_explaining() : calls_.drop_early_calls();
      if (!is_planned || !is_as_expected) plan_large_shapes(put_off);
      if (has_card) calls_.run_ahead();
      count_first_shape();
    } catch (const Rejection& rejection) {
      if (rejection.verdict == Verdict::kWrong) look_for_a_smaller_failure(put_off);
      throw;
    }
    try {
      verify_large_shapes(put_off);
    } catch (const Rejection&) {
      if (is_slow_) speed_.explain();  // it watches more blocks, and may come on the cause
      throw;
    }
    // A kernel that is fast enough gets no advice: what is left is for later chapters.
    if (is_slow_) speed_.explain();
    result_.has_fewer_shapes =
        is_far_too_slow() || std::ranges::any_of(result_.compared, [&](const Compared& part) {
          return put_off.contains(part.shape) && can_run_whole(part.shape) && !part.is_whole();
        });
    result_.predicted = speed_.predicted();
    result_.stage = stage_;
    result_.budgets = budgets;
    result_.counted_cost = geometric_mean(costs_);
    result_.verdict = is_slow_ ? Verdict::kTooSlow : Verdict::kPass;
  }

  // Only whether the answer is right, and in as much of the output as there is time for.
  void run_alone(const Shape& shape) {
    wait_for_card();
    if (can_run_whole(shape)) verify_whole(shape, kWhole);
    if (!is_compared(shape) && !exercise_.has_gpu) verify_sample(shape);
    if (!is_compared(shape)) calls_.watch(shape, Method::kCount, kGlance);
    const bool has_evidence = !result_.compared.empty() && result_.compared.front().cells > 0;
    result_.verdict = has_evidence ? Verdict::kPass : Verdict::kInconclusive;
  }

  // Returns the others.
  std::set<Shape> verify_quick_shapes() {
    std::set<Shape> put_off;
    double work_per_need = 0;
    for (const Shape& shape : smallest_first(problem_, chapter_.shapes)) {
      if (work_per_need * needed(shape) > kQuickWork || !can_run_whole(shape)) {
        put_off.insert(shape);
        continue;
      }
      const double work = verify_whole(shape, kWhole).work();
      if (work < kRepeatWork) verify_whole(shape, kWhole);  // a cached result would show now
      if (!is_compared(shape)) put_off.insert(shape);
      work_per_need =
          work > kQuickWork / 10 ? work / needed(shape) : 0;  // less may be all overhead
    }
    return put_off;
  }

 private:
  void wait_for_card() {
    if (const auto wait = std::exchange(exercise_.wait_for_card, nullptr)) wait(exercise_);
  }

  // Starts the calls that a card's pass would leave to be made, and then waits for its verdict.
  void expect_a_pass(const std::set<Shape>& put_off) {
    exercise_.has_gpu = true;
    plan_large_shapes(put_off);
    calls_.run_ahead();
    speed_.predict_while_it_looks_slow();
    wait_for_card();
  }

  [[nodiscard]] double needed(const Shape& shape) const { return problem_.work.value(shape); }

  [[nodiscard]] bool can_run_whole(const Shape& shape) const {
    return !is_long_and_thin(shape) && problem_.workload(shape).bytes <= kLargestFilled;
  }

  [[nodiscard]] bool is_compared(const Shape& shape) const {
    return std::any_of(result_.compared.begin(), result_.compared.end(),
                       [&](const Compared& compared) { return compared.shape == shape; });
  }

  void note(const Compared& compared) {
    if (is_compared(compared.shape)) return;
    const auto place = std::find_if(
        result_.compared.begin(), result_.compared.end(),
        [&](const Compared& other) { return needed(other.shape) > needed(compared.shape); });
    result_.compared.insert(place, compared);
    if (compared.is_whole()) ++result_.shapes_checked;
  }

  CallCounts verify_whole(const Shape& shape, const WorkLimits& limits) {
    const std::uint64_t cells = problem_.workload(shape).cells;
    CallCounts counts = calls_.watch(shape, Method::kWhole, limits);
    if (counts.is_sampled() || counts.is_cut_short() || is_compared(shape)) return counts;
    if (counts.needed > largest_whole_.needed) largest_whole_ = counts;
    for (std::size_t other = 1; other < problem_.cases_for(shape).size(); ++other)
      calls_.watch(shape, Method::kWhole, kWhole, other);
    note({shape, cells, cells});
    return counts;
  }

  // A block is taken to be endless if it was stopped after many times its share of the work. Slow
  // code gets more, since it may be slower still at this size.
  [[nodiscard]] bool is_endless(const LaunchProfile& stopped, const Shape& shape,
                                const WorkLimits& limits) const {
    const auto expected = expected_work_.find(shape);
    return expected != expected_work_.end() &&
           (is_slow_ ? 32 : 4) * expected->second / stopped.blocks() <
               static_cast<double>(limits.block);
  }

  [[nodiscard]] const WorkLimits& sample_limits() const {
    return is_far_too_slow() ? kSampleOfSlowCode : kSample;
  }

  void verify_sample(const Shape& shape) {
    const WorkLimits& limits = sample_limits();
    const SimulatedCalls::Sample sample = calls_.sample(shape, limits);
    // A card calls the timed shape over and over. Code that keeps anything is called in full again,
    // since a call that is cut short would take its process with it, and all that it has kept.
    if (shape == chapter_.timed_shapes.front() && sample.leftovers != Leftovers::kSpoiled)
      calls_.sample(shape, calls_.keeps_nothing() ? kSecondLook : limits);
    bool has_new_kernel = false;
    for (const LaunchProfile& launch : sample.launches) {
      has_new_kernel = has_new_kernel || !calls_.has_watched(launch.kernel);
      if (launch.cut_short && is_endless(launch, shape, limits))
        throw Rejection(calls_.work_limit());
    }
    // A sample looks for no races, and code that only large shapes reach may have some.
    if (has_new_kernel) calls_.watch(shape, Method::kCount, kGlance);
    if (!sample.compared.is_accounted_for && least_work_ratio_ > 0.99)
      require_enough_work(calls_.watch(shape, Method::kCount, kCounted));
    for (std::size_t other = 1; other < problem_.cases_for(shape).size(); ++other)
      calls_.sample(shape, limits, other);
    note(sample.compared);
  }

  // With arrays on the host, a call is compared only if all of it runs.
  [[nodiscard]] bool is_too_long_on_host(const Shape& shape) const {
    const auto expected = expected_work_.find(shape);
    return problem_.is_on_host && expected != expected_work_.end() &&
           expected->second > static_cast<double>(kSampleOfSlowCode.whole);
  }

  [[nodiscard]] std::vector<Shape> large_shapes(const std::set<Shape>& put_off) const {
    // A card climbs a ladder to each timed shape, and verifies every rung.
    std::set<Shape> large = put_off;
    for (const Budget& budget : chapter_.budgets) large.insert(budget.reduced_shape);
    for (const Shape& top : chapter_.timed_shapes) {
      for (const Shape& rung : ladder(problem_, top)) large.insert(rung);
    }
    return smallest_first(problem_, {large.begin(), large.end()});
  }

  [[nodiscard]] bool is_tried_whole(const Shape& shape, const std::set<Shape>& put_off) const {
    return put_off.contains(shape) && !is_far_too_slow() && can_run_whole(shape);
  }

  [[nodiscard]] bool is_out_of_reach(const Shape& shape) const {
    return is_hopeless_ || is_too_long_on_host(shape);
  }

  // The calls that count_first_shape() and verify_large_shapes() make if all goes well.
  void plan_large_shapes(const std::set<Shape>& put_off) {
    std::vector<SimulatedCall> plan;
    if (costs_.empty())
      plan.push_back({chapter_.timed_shapes.front(), Method::kCount, count_limits()});
    for (const Shape& shape : large_shapes(put_off)) {
      for (std::size_t i = 0; i < problem_.cases_for(shape).size() && !is_compared(shape); ++i) {
        if (is_tried_whole(shape, put_off)) {
          plan.push_back({shape, Method::kWhole, kWhole, i});
        } else if (is_out_of_reach(shape)) {
          break;
        } else if (!exercise_.has_gpu) {
          plan.push_back({shape, Method::kSample, sample_limits(), i});
        } else if (put_off.contains(shape) && i == 0) {
          plan.push_back({shape, Method::kCount, kGlance});
        }
      }
    }
    calls_.plan(plan);
  }

  void verify_large_shapes(const std::set<Shape>& put_off) {
    for (const Shape& shape : large_shapes(put_off)) {
      if (is_tried_whole(shape, put_off)) verify_whole(shape, kWhole);
      if (is_compared(shape)) continue;
      if (is_out_of_reach(shape)) {
        note({shape, 0, problem_.workload(shape).cells, false});
      } else if (!exercise_.has_gpu) {
        verify_sample(shape);
      } else if (put_off.contains(shape)) {
        calls_.watch(shape, Method::kCount, kGlance);
      }
    }
  }

  std::vector<BudgetResult> judge_budgets() {
    std::vector<BudgetResult> budgets;
    for (std::size_t i = 0; i < chapter_.budgets.size(); ++i) {
      const CallCounts counts = count(chapter_.budgets[i], chapter_.timed_shapes[i]);
      const std::vector<BudgetResult> judged = judge_budget(chapter_.budgets[i], counts);
      // Code that was too slow to count at full size must not look cheap for it.
      const double scale = needed(chapter_.timed_shapes[i]) / needed(counts.shape);
      costs_.push_back(std::max(counts.cost() * scale, 1.0));
      budgets.insert(budgets.end(), judged.begin(), judged.end());
    }
    return budgets;
  }

  // The timed shape decides, since a launch may depend on the size. If even one of its blocks is
  // too long, the start of that block stands for the rest, and the reduced shape says how much that
  // is.
  CallCounts count(const Budget& budget, const Shape& timed_shape) {
    CallCounts reduced = verify_whole(budget.reduced_shape, kReduced);
    if (reduced.is_cut_short()) {
      is_hopeless_ = true;
      if (misses_any(judge_budget(budget, reduced))) return reduced;
      throw Rejection(calls_.work_limit());
    }
    least_work_ratio_ = std::min(least_work_ratio_, reduced.work_ratio());
    for (const Shape& rung :
         reduced.is_sampled() ? std::vector<Shape>() : ladder(problem_, timed_shape))
      expected_work_[rung] = reduced.work() * needed(rung) / needed(reduced.shape);

    CallCounts timed = calls_.watch(timed_shape, Method::kCount, kCounted);
    if (!timed.is_cut_short()) {
      // A sample of blocks that had little to do must not make the rest look cheap.
      return timed.extrapolate(std::min(reduced.work_ratio(), 1.0)) ? timed : reduced;
    }
    return timed.extrapolate(reduced.work_ratio()) ? timed : reduced;
  }

  // A mistake is easier to think about on a small shape.
  void look_for_a_smaller_failure(const std::set<Shape>& put_off) {
    calls_.restart();
    for (const Shape& shape : smallest_first(problem_, {put_off.begin(), put_off.end()})) {
      if (can_run_whole(shape)) verify_whole(shape, kWhole);
    }
  }

  // Code that is near its target may be one small step from passing, so it is checked in full.
  [[nodiscard]] bool is_far_too_slow() const {
    const std::optional<Prediction>& predicted = speed_.predicted();
    return predicted ? kFarTooSlow * predicted->speedup < predicted->target_speedup : is_slow_;
  }

  void predict() {
    speed_.predict();
    expected_work_.insert(speed_.expected_work().begin(), speed_.expected_work().end());
    is_hopeless_ = is_hopeless_ || speed_.is_hopeless();
    if (const std::optional<Prediction>& predicted = speed_.predicted()) {
      is_slow_ = is_slow_ || predicted->speedup < predicted->target_speedup;
      is_hopeless_ = is_hopeless_ && is_far_too_slow();
    }
  }

  [[nodiscard]] const WorkLimits& count_limits() const { return is_hopeless_ ? kGlance : kCounted; }

  // A prediction looks for no races, so the start of a timed shape is watched too, unless it has
  // been.
  void count_first_shape() {
    if (!costs_.empty()) return;
    const double ratio = largest_whole_.needed > 0 ? largest_whole_.work_ratio() : 1;
    least_work_ratio_ = std::min(ratio, 1.0);
    CallCounts timed = calls_.watch(chapter_.timed_shapes.front(), Method::kCount, count_limits());
    timed.extrapolate(timed.is_cut_short() ? ratio : least_work_ratio_);
    costs_.push_back(std::max(timed.cost(), 1.0));
    if (!chapter_.stages.empty()) stage_ = stage_reached(timed);
  }

  StageReached stage_reached(const CallCounts& timed) {
    const std::vector<Stage>& stages = chapter_.stages;
    const auto next = std::ranges::find_if_not(stages, [&](const Stage& stage) {
      const CallCounts counts =
          stage.shape == timed.shape ? timed : calls_.watch(stage.shape, Method::kCount, kCounted);
      return !misses_any(judge_budget({.limits = stage.limits}, counts));
    });
    return {static_cast<int>(next - stages.begin()), static_cast<int>(stages.size()),
            next == stages.begin() ? "" : (next - 1)->name, next == stages.end() ? "" : next->name};
  }

  // Where the stores of the blocks that were left out are not known, their work can still be
  // estimated.
  void require_enough_work(const CallCounts& counts) {
    const bool is_precise = std::all_of(
        counts.launches.begin(), counts.launches.end(),
        [](const LaunchProfile& launch) { return !launch.sampled || launch.blocks_run >= 256; });
    if (counts.is_cut_short() || counts.work_ratio() >= (is_precise ? 0.8 : 0.25)) return;
    throw Rejection(Finding{
        .kind = FindingKind::kWrongResult,
        .message =
            fmt::format("With {}, your code does about {:.0f}% of the work that the answer needs.",
                        calls_.context(counts.shape).sizes(), 100 * counts.work_ratio()),
        .advice = "Does the grid cover the whole output? If it is capped, each thread needs a "
                  "loop."});
  }

  SimulatedExercise exercise_;
  const Chapter& chapter_;
  const Problem& problem_;
  Result& result_;
  SimulatedCalls calls_;
  SimulatedSpeed speed_;
  CallCounts largest_whole_;
  std::optional<StageReached> stage_;
  std::vector<double> costs_;              // by budget
  std::map<Shape, double> expected_work_;  // for a rung, going by a shape that ran
  double least_work_ratio_ = 1;  // below 1, it gets right answers with less than the stated work
  bool is_slow_ = false;
  bool is_hopeless_ = false;  // only a small shape could be run
};

}  // namespace

void check_on_simulator(const SimulatedExercise& exercise, Result& result) {
  const Activity activity("running on the simulator");
  build_stubs(exercise.compiled, exercise.tools);
  SimulatedCheck check(exercise, result);
  result.experiment.shape ? check.run_alone(*result.experiment.shape) : check.run();
}

void check_small_shapes(const SimulatedExercise& exercise) {
  build_stubs(exercise.compiled, exercise.tools);
  Result unused;
  SimulatedCheck(exercise, unused).verify_quick_shapes();
}

}  // namespace warpwise
