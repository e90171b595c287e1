#include "grader/judge/speed.hpp"

#include <map>
#include <random>

#include "grader/judge/ladder.hpp"
#include "grader/judge/statistics.hpp"
#include "helpers.hpp"

namespace warpwise {
namespace {

const Shape kCube = {4096, 4096, 4096};

// A card on which each contestant takes a set time on kCube, and less in proportion on less work.
struct ScriptedCard final : Timer {
  [[nodiscard]] Device device() const override {
    return {.free_bytes = free_bytes, .peak_gflops = 67'000, .peak_gb_per_s = 3'000};
  }
  [[nodiscard]] const Problem& problem() const override { return product; }
  double time(Contestant who, const Shape& shape) override {
    const double jitter = std::uniform_real_distribution(1 - noise, 1 + noise)(random);
    const double taken = ms[who] * product.work.value(shape) / product.work.value(kCube) * jitter;
    longest_ms = std::max(longest_ms, taken);
    total_ms += taken;
    return taken;
  }
  double lost_share() override { return lost; }

  SpeedOutcome judge(double learner_ms) {
    ms[Contestant::kLearner] = learner_ms;
    return judge_speed(*this, {kCube}, 0.8);
  }

  Problem product = load_problem(source_folder() / "problems/sgemm");
  std::map<Contestant, double> ms = {
      {Contestant::kSolution, 20}, {Contestant::kBaseline, 200}, {Contestant::kRival, 2.5}};
  std::uint64_t free_bytes = 1ULL << 36;
  double noise = 0;
  double lost = 0;
  std::mt19937 random{3};
  double longest_ms = 0;
  double total_ms = 0;
};

std::string doubt(const SpeedOutcome& outcome) {
  return outcome.verdict == Verdict::kInconclusive
             ? std::string(to_string(outcome.doubts.at(0).kind))
             : "(none)";
}

TEST(Speed, TheTargetIsAShareOfTheSolutionShownAsASpeedup) {
  const SpeedOutcome outcome = ScriptedCard().judge(24);
  EXPECT_EQ(outcome.verdict, Verdict::kPass);
  EXPECT_NEAR(outcome.speed.speedup, 200.0 / 24, 1e-9);
  EXPECT_NEAR(outcome.speed.target_speedup, 8, 1e-9);
  EXPECT_NEAR(outcome.speed.percent_of_rival, 250.0 / 24, 1e-9);
  EXPECT_NEAR(outcome.speed.percent_of_roofline, 8.547, 1e-3);
  EXPECT_EQ(ScriptedCard().judge(26).verdict, Verdict::kTooSlow);
}

TEST(Speed, TheFirstTimesGiveAGuessAtTheVerdict) {
  for (const double learner_ms : {24., 26., 200'000.}) {
    ScriptedCard card;
    const Verdict verdict = card.judge(learner_ms).verdict;
    EXPECT_EQ(card.looks_slow, verdict == Verdict::kTooSlow) << learner_ms;
  }
}

TEST(Speed, GroundworkSavesTimeAndChangesNoFigure) {
  for (const double learner_ms : {24., 200'000.}) {
    ScriptedCard plain;
    ScriptedCard early;
    const Groundwork done = lay_groundwork(early, kCube, "");
    early.ms[Contestant::kLearner] = learner_ms;
    early.total_ms = 0;
    const SpeedOutcome got = judge_speed(early, {kCube}, 0.8, {}, {done});
    const SpeedOutcome expected = plain.judge(learner_ms);
    EXPECT_EQ(got.verdict, expected.verdict);
    EXPECT_DOUBLE_EQ(got.speed.speedup, expected.speed.speedup);
    EXPECT_LT(early.total_ms, plain.total_ms);
  }
}

TEST(Speed, HopelessCodeCostsNoWait) {
  ScriptedCard card;
  card.ms[Contestant::kBaseline] = 200'000;
  const SpeedOutcome outcome = card.judge(200'000);
  EXPECT_EQ(outcome.verdict, Verdict::kTooSlow);
  EXPECT_TRUE(outcome.speed.stopped_early);
  EXPECT_LE(card.longest_ms, kLongestCallMs);
  EXPECT_LT(card.total_ms, 3000);
  EXPECT_TRUE(card.judge(20).speed.shapes.at(0).baseline_is_estimate);
}

TEST(Speed, NoiseNearTheTargetTakesMoreSamplesAndIsNoFail) {
  ScriptedCard card;
  card.noise = 0.2;
  const SpeedOutcome near = card.judge(25);
  EXPECT_EQ(doubt(near), "noisy-timing");
  EXPECT_GT(near.speed.shapes.at(0).samples, card.judge(10).speed.shapes.at(0).samples);
  for (int trial = 0; trial < 100; ++trial) EXPECT_NE(card.judge(24).verdict, Verdict::kTooSlow);
}

TEST(Speed, ASharedCardDecidesOnlyWhatIsFarOff) {
  ScriptedCard card;
  card.lost = 0.5;
  EXPECT_EQ(doubt(card.judge(20)), "shared-gpu");
  EXPECT_EQ(doubt(card.judge(60)), "shared-gpu");
  EXPECT_EQ(card.judge(400).verdict, Verdict::kTooSlow);
}

TEST(Speed, ATimeBeyondTheRooflineIsNoPass) {
  EXPECT_EQ(doubt(ScriptedCard().judge(0.5)), "implausible-time");
}

TEST(Speed, ACardThatDoesNotShowTheLessonPassesNobody) {
  ScriptedCard card;
  card.ms[Contestant::kBaseline] = 22;
  EXPECT_EQ(doubt(card.judge(22)), "no-contrast");
}

TEST(Speed, ShapesShrinkForASmallOrSlowCard) {
  ScriptedCard small;
  small.free_bytes = 200 << 20;
  EXPECT_THAT(small.judge(20).speed.shapes.at(0).shape, ElementsAre(2048, 2048, 2048));

  ScriptedCard slow;
  for (auto& [who, ms] : slow.ms) ms *= 50;
  const SpeedOutcome outcome = slow.judge(1000);
  EXPECT_EQ(outcome.verdict, Verdict::kPass);
  EXPECT_TRUE(outcome.speed.shrunk);
  EXPECT_LE(slow.longest_ms, kLongestCallMs);
}

TEST(Ladder, EndsAtTheTopAndGrowsFourfold) {
  std::mt19937 random(4);
  for (const char* name : {"transpose", "sgemm", "gemm_bf16"}) {
    const Problem problem = load_problem(source_folder() / "problems" / name);
    const auto& work = problem.work.value;
    for (int trial = 0; trial < 500; ++trial) {
      Shape top = problem.multiples;
      for (int& side : top) side *= 1 + static_cast<int>(random() % (1U << random() % 24));
      if (!problem.why_unfit(top).empty()) continue;
      const std::vector<Shape> rungs = ladder(problem, top);
      ASSERT_EQ(rungs.back(), top);
      EXPECT_EQ(problem.why_unfit(rungs.front()), "");
      EXPECT_LE(work(rungs.front()), 1 << 23);
      for (std::size_t i = 1; i < rungs.size(); ++i)
        EXPECT_GE(work(rungs[i]), 4 * work(rungs[i - 1]));
    }
  }
}

TEST(Statistics, KnownValues) {
  EXPECT_EQ(median({5, 1, 1000, 3}), 4);
  EXPECT_EQ(spread_percent({8, 9, 10, 11, 12}), 20);
  EXPECT_NEAR(geometric_mean({1, 100}), 10, 1e-12);
}

TEST(Statistics, TheIntervalHoldsTheMedian99TimesIn100) {
  std::mt19937 random(5);
  for (const std::size_t count : {9U, 18U, 45U}) {
    int misses = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      std::vector<double> samples(count);
      for (double& sample : samples) sample = std::lognormal_distribution(0.0, 1.0)(random);
      const Interval interval = median_interval(samples);
      if (interval.low > 1 || interval.high < 1) ++misses;
    }
    EXPECT_THAT(misses, testing::AllOf(testing::Gt(0), testing::Lt(40))) << count;
  }
}

}  // namespace
}  // namespace warpwise
