// These run kernels on a real card. They carry the CTest label `gpu`, and are skipped without one.
#include "grader/checking.hpp"
#include "grader/runner_process.hpp"
#include "grader/sweep.hpp"

namespace warpwise {
namespace {

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    const RunnerProcess runner(tools().gpu_runner, Seconds{5});
    if (!runner.device()) GTEST_SKIP() << runner.why_no_device();
  }

  // Starts another user of the GPU. False if this card should be spared that.
  bool start_hog(const std::string& mode) {
    Child& hog =
        hog_.emplace(Command{.arguments = {build_folder() / "hog", mode}, .with_channel = true});
    EXPECT_EQ(hog.wait(Seconds{60}), Child::Event::kLine);
    return hog.take_line() == "ready";
  }

  static Result check_solution(int number) {
    return check_file(number, chapter_number(number).solution, BackendChoice::kGpu);
  }

 private:
  std::optional<Child> hog_;
};

class FixtureOnGpu : public OnGpu, public testing::WithParamInterface<Path> {};

TEST_P(FixtureOnGpu, GetsItsVerdict) { expect_what_fixture_says(GetParam(), BackendChoice::kGpu); }

INSTANTIATE_TEST_SUITE_P(Run, FixtureOnGpu,
                         testing::ValuesIn(files_under("tests/fixtures/run", ".cu")), name_of_file);
INSTANTIATE_TEST_SUITE_P(Gpu, FixtureOnGpu,
                         testing::ValuesIn(files_under("tests/fixtures/gpu", ".cu")), name_of_file);

class ChapterOnGpu : public OnGpu, public testing::WithParamInterface<int> {};

// A busy or unusual card may leave speed in doubt. `make bench` holds the course to its verdicts.
TEST_P(ChapterOnGpu, TheStarterNeverPassesAndTheSolutionNeverFails) {
  const Result starter =
      check_file(GetParam(), chapter_number(GetParam()).starter, BackendChoice::kGpu);
  EXPECT_THAT(starter.verdict,
              testing::AnyOf(Verdict::kWrong, Verdict::kTooSlow, Verdict::kInconclusive));
  const Result solution = check_solution(GetParam());
  EXPECT_THAT(solution.verdict, testing::AnyOf(Verdict::kPass, Verdict::kInconclusive));
  EXPECT_TRUE(solution.speed) << to_json_text(solution);
}

INSTANTIATE_TEST_SUITE_P(All, ChapterOnGpu, testing::ValuesIn(Course(source_folder()).numbers()),
                         testing::PrintToStringParamName());

TEST_F(OnGpu, AnAwkwardlySavedSolutionPasses) {
  const ScratchFolder folder;
  const Path file = save_awkwardly(folder, chapter_number(2).solution);
  EXPECT_EQ(check_file(2, file, BackendChoice::kGpu).verdict, Verdict::kPass);
}

TEST_F(OnGpu, ASeedRepeatsTheInputs) {
  const auto first_message = [](std::uint32_t seed) {
    const Chapter chapter = chapter_number(4);
    return check(chapter, tools(), {.file = chapter.starter, .seed = seed}).findings.at(0).message;
  };
  const std::string first = first_message(1);
  EXPECT_EQ(first_message(1), first);
  EXPECT_NE(first_message(2), first);
}

TEST_F(OnGpu, ASharedCardIsInconclusive) {
  if (!start_hog("busy")) GTEST_SKIP() << "this card drives a display";
  const Result result = check_solution(2);
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_EQ(result.findings.at(0).kind, "shared-gpu");
}

TEST_F(OnGpu, AFullCardIsInconclusive) {
  if (!start_hog("64")) GTEST_SKIP() << "this card drives a display";
  const Result result = check_solution(2);
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_EQ(result.findings.at(0).kind, "gpu-full");
}

TEST_F(OnGpu, LittleMemoryShrinksTheTimedShapes) {
  if (!start_hog("2000")) GTEST_SKIP() << "this card drives a display";
  const Result result = check_solution(2);
  EXPECT_EQ(result.verdict, Verdict::kPass) << to_json_text(result);
  EXPECT_TRUE(result.speed.value().shrunk);
}

TEST_F(OnGpu, ASweepGoesOnPastAVariantThatFails) {
  const Chapter chapter = chapter_number(4);
  const SweepTable table = sweep(chapter, tools(), chapter.solution,
                                 plan_from_settings({"BLOCK_X=512,oops,32", "BLOCK_Y=8"}));
  ASSERT_EQ(table.rows.size(), 3U);
  EXPECT_EQ(table.rows[0].cells.at(0).failure, "invalid-launch");
  EXPECT_EQ(table.rows[1].cells.at(0).failure, "compile-error");
  EXPECT_TRUE(table.rows[2].cells.at(0).ms);
}

}  // namespace
}  // namespace warpwise
