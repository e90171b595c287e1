#include "grader/judge/speed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "grader/judge/ladder.hpp"
#include "grader/judge/statistics.hpp"

namespace warpwise {
namespace {

constexpr double kLongestSolutionMs = 100;
constexpr double kHopelessFactor = 500;  // this many times the solution's time is not waited for
constexpr double kCheapCallMs = 50;
constexpr int kRoundsWhenFar = 3;
constexpr int kRoundsInBatch = 9;
constexpr std::size_t kMostRounds = 45;
constexpr double kSamplingBudgetMs = 2500;
constexpr double kSharedAbove = 0.1;  // a desktop's compositor takes far less than this
constexpr double kSharingError = 10;  // one lost time slice is ten times a short kernel
constexpr double kLeastContrast = 1.05;
constexpr double kImplausiblePercent = 200;  // boost clocks and the L2 cache can explain over 100

// All the times taken on one shape.
struct Heat {
  Shape shape;
  std::string input_case;
  double baseline_ms = 0;
  bool baseline_is_estimate = false;
  std::map<Contestant, std::vector<double>> times{};
};

void time_baseline(Timer& timer, Heat& heat, double limit_ms) {
  const Rung rung = climb(timer, Contestant::kBaseline, heat.shape, limit_ms);
  std::vector<double> times = {rung.ms};
  // A baseline that thrashes the cache varies a lot, and a quick one can be timed often.
  const std::size_t wanted = rung.ms < kCheapCallMs / 10 ? 15 : rung.ms < kCheapCallMs ? 3 : 1;
  while (times.size() < wanted) {
    times.push_back(timer.time(Contestant::kBaseline, rung.shape));
  }
  const auto& work = timer.problem().work.value;
  heat.baseline_ms = median(times) * work(heat.shape) / work(rung.shape);
  heat.baseline_is_estimate = rung.shape != heat.shape;
}

// Returns the device time spent. The order rotates, so that drift in the clocks favours nobody.
double run_rounds(Timer& timer, std::vector<Heat>& heats, int rounds) {
  std::array order = {Contestant::kLearner, Contestant::kSolution, Contestant::kRival};
  double spent_ms = 0;
  for (Heat& heat : heats) {
    timer.timed_case = heat.input_case;
    timer.time(Contestant::kRival, heat.shape);  // warms up the library and the new allocations
    for (int round = 0; round < rounds; ++round) {
      for (const Contestant who : order) {
        spent_ms += heat.times[who].emplace_back(timer.time(who, heat.shape));
      }
      std::rotate(order.begin(), order.begin() + 1, order.end());
    }
  }
  return spent_ms;
}

// For each round, the learner's share of the solution's speed.
std::vector<double> shares_by_round(const std::vector<Heat>& heats) {
  std::vector<double> shares(heats.front().times.at(Contestant::kLearner).size());
  for (std::size_t round = 0; round < shares.size(); ++round) {
    std::vector<double> by_shape;
    by_shape.reserve(heats.size());
    for (const Heat& heat : heats) {
      by_shape.push_back(heat.times.at(Contestant::kSolution)[round] /
                         heat.times.at(Contestant::kLearner)[round]);
    }
    shares[round] = geometric_mean(by_shape);
  }
  return shares;
}

Interval sample_until_clear(Timer& timer, std::vector<Heat>& heats, double target_share) {
  double spent_ms = run_rounds(timer, heats, kRoundsWhenFar);
  Interval share = median_interval(shares_by_round(heats));
  if (share.high < target_share / 2) return share;

  for (int rounds = kRoundsInBatch - kRoundsWhenFar;; rounds = kRoundsInBatch) {
    spent_ms += run_rounds(timer, heats, rounds);
    const std::vector<double> shares = shares_by_round(heats);
    share = median_interval(shares);
    const bool is_clear = share.low >= target_share || share.high < target_share;
    if (is_clear || shares.size() >= kMostRounds || spent_ms > kSamplingBudgetMs) return share;
  }
}

ShapeTiming summarise(Timer& timer, const Heat& heat) {
  const std::vector<double>& times = heat.times.at(Contestant::kLearner);
  const double ms = median(times);
  const Workload work = timer.problem().workload(heat.shape);
  const double gflops = work.flops / ms / 1e6;
  const double gb_per_s = work.bytes / ms / 1e6;
  const auto share_of = [](double rate, double peak) { return peak > 0 ? rate / peak : 0; };
  const double of_arithmetic =
      share_of(gflops, timer.problem().is_for_tensor_cores ? timer.device().peak_tensor_gflops
                                                           : timer.device().peak_gflops);
  const double of_memory = share_of(gb_per_s, timer.device().peak_gb_per_s);
  return {.shape = heat.shape,
          .ms = ms,
          .spread_percent = spread_percent(times),
          .samples = static_cast<int>(times.size()),
          .solution_ms = median(heat.times.at(Contestant::kSolution)),
          .rival_ms = median(heat.times.at(Contestant::kRival)),
          .baseline_ms = heat.baseline_ms,
          .baseline_is_estimate = heat.baseline_is_estimate,
          .gflops = gflops,
          .gb_per_s = gb_per_s,
          .memory_bound = of_memory > of_arithmetic,
          .percent_of_roofline = 100 * std::max(of_memory, of_arithmetic),
          .samples_ms = times,
          .solution_samples_ms = heat.times.at(Contestant::kSolution),
          .rival_samples_ms = heat.times.at(Contestant::kRival),
          .input_case = heat.input_case};
}

void add_means(Speed& speed, double target_share) {
  const auto mean = [&](double ShapeTiming::*figure) {
    std::vector<double> values;
    values.reserve(speed.shapes.size());
    for (const ShapeTiming& timing : speed.shapes) values.push_back(timing.*figure);
    return geometric_mean(values);
  };
  speed.ms = mean(&ShapeTiming::ms);
  speed.speedup = mean(&ShapeTiming::baseline_ms) / speed.ms;
  speed.target_speedup =
      target_share * mean(&ShapeTiming::baseline_ms) / mean(&ShapeTiming::solution_ms);
  speed.percent_of_rival = 100 * mean(&ShapeTiming::rival_ms) / speed.ms;
  speed.percent_of_solution = 100 * mean(&ShapeTiming::solution_ms) / speed.ms;
  speed.percent_of_roofline = mean(&ShapeTiming::percent_of_roofline);
}

double probe_sharing(Timer& timer) {
  return median({timer.lost_share(), timer.lost_share(), timer.lost_share()});
}

SpeedOutcome decide(const Speed& speed, Interval share, double target_share, double lost_share) {
  const auto doubt = [&](FindingKind kind, const std::string& message, const char* advice) {
    const Finding finding{.kind = kind, .message = message, .advice = advice};
    return SpeedOutcome{speed, row_of(kind).verdict, {finding}};
  };
  for (const ShapeTiming& timing : speed.shapes) {
    if (timing.percent_of_roofline <= kImplausiblePercent) continue;
    return doubt(FindingKind::kImplausibleTime,
                 fmt::format("The time is {:.0f}% of what this card's arithmetic and memory allow.",
                             timing.percent_of_roofline),
                 "Some of the work cannot have been timed. Do it all on the default stream.");
  }
  if (lost_share > kSharedAbove && share.high * kSharingError >= target_share) {
    return doubt(FindingKind::kSharedGpu,
                 fmt::format("Another program is taking {:.0f}% of the GPU's time, so these times "
                             "cannot decide the target.",
                             100 * lost_share),
                 "Run the check again when `nvidia-smi` shows the GPU idle.");
  }
  if (speed.target_speedup < kLeastContrast) {
    return doubt(FindingKind::kNoContrast,
                 "On this card the chapter's solution is hardly faster than its baseline, so time "
                 "cannot tell whether you have applied the lesson.",
                 "Compare your kernel with the one at the end of the book's chapter.");
  }
  if (share.high < target_share) return {speed, Verdict::kTooSlow, {}};
  if (share.low >= target_share && !speed.stopped_early) return {speed, Verdict::kPass, {}};
  return doubt(
      FindingKind::kNoisyTiming,
      fmt::format("Your kernel has between {:.1f}% and {:.1f}% of the solution's speed, and "
                  "needs {:.0f}% at full size. The times cannot tell whether it has.",
                  100 * share.low, 100 * share.high, 100 * target_share),
      "Close other programs that use the GPU, or make the kernel a little faster.");
}

}  // namespace

double FittedShape::limit_ms() const {
  return std::clamp(kHopelessFactor * solution_ms, kCheapCallMs, kLongestCallMs);
}

FittedShape fit_to_card(Timer& timer, const Shape& timed_shape) {
  const Rung rung = climb(timer, Contestant::kSolution, largest_that_fits(timer, timed_shape),
                          kLongestSolutionMs);
  return {rung.shape, rung.ms};
}

Groundwork lay_groundwork(Timer& timer, const Shape& timed_shape, const std::string& timed_case) {
  timer.timed_case = timed_case;
  const FittedShape fitted = fit_to_card(timer, timed_shape);
  Heat heat{.shape = fitted.shape, .input_case = timed_case};
  time_baseline(timer, heat, fitted.limit_ms());
  timer.time(Contestant::kRival, fitted.shape);
  timer.timed_case.clear();
  return {fitted, heat.baseline_ms, heat.baseline_is_estimate};
}

SpeedOutcome judge_speed(Timer& timer, const std::vector<Shape>& timed_shapes, double target_share,
                         const std::vector<std::string>& timed_cases,
                         const std::vector<Groundwork>& done) {
  const double lost_before = probe_sharing(timer);
  Speed speed;
  std::vector<Heat> heats;
  std::vector<double> first_shares;
  for (const Shape& timed_shape : timed_shapes) {
    timer.timed_case = timed_cases.empty() ? "" : timed_cases.at(heats.size());
    const Groundwork* known = heats.size() < done.size() ? &done[heats.size()] : nullptr;
    const FittedShape fitted = known != nullptr ? known->fitted : fit_to_card(timer, timed_shape);
    Heat& heat = heats.emplace_back();
    heat.input_case = timer.timed_case;
    const Rung reached = climb(timer, Contestant::kLearner, fitted.shape, fitted.limit_ms());
    heat.shape = reached.shape;
    first_shares.push_back(fitted.solution_ms / reached.ms);
    timer.looks_slow = geometric_mean(first_shares) < target_share;
    if (known != nullptr && heat.shape == fitted.shape) {
      heat.baseline_ms = known->baseline_ms;
      heat.baseline_is_estimate = known->baseline_is_estimate;
    } else {
      time_baseline(timer, heat, fitted.limit_ms());
    }
    speed.shrunk = speed.shrunk || fitted.shape != timed_shape;
    speed.stopped_early = speed.stopped_early || heat.shape != fitted.shape;
  }
  const Interval share = sample_until_clear(timer, heats, target_share);
  for (const Heat& heat : heats) speed.shapes.push_back(summarise(timer, heat));
  add_means(speed, target_share);
  return decide(speed, share, target_share, std::max(lost_before, probe_sharing(timer)));
}

}  // namespace warpwise
