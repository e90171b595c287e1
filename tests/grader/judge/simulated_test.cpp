// Whole checks on the simulator.
#include "bench/expectations.hpp"
#include "grader/checking.hpp"
#include "grader/compile/cache.hpp"
#include "grader/judge/budgets.hpp"
#include "grader/judge/simulated_check.hpp"
#include "grader/rules/inspect.hpp"
#include "grader/run/gpu_lock.hpp"
#include "grader/sweep.hpp"
#include "report/rejection.hpp"
#include "support/json_file.hpp"

#include <future>

namespace warpwise {
namespace {

// The check as it runs beside a GPU, for tests of the verdict on speed: large shapes are counted,
// and their values are not compared.
Result check_without_samples(const Chapter& chapter, const Compilation& compiled,
                             bool needs_speed_verdict = true) {
  const Toolchain toolchain = tools();
  CachedCompilation problem = compile_problem(toolchain, chapter.problem, {.is_for_cpu = true});
  Result result{.seed = 1};
  try {
    check_on_simulator({chapter, compiled, inspect(compiled, chapter), problem.finish(), toolchain,
                        Seconds{5}, false, true, needs_speed_verdict},
                       result);
  } catch (const Rejection& rejection) {
    result.verdict = rejection.verdict;
    result.findings = rejection.findings;
  }
  return result;
}

// Here the card works for as long as it can: until the simulator has to wait for its verdict.
TEST(BesideACard, TheResultIsTheSameOnAnyNumberOfCores) {
  const Chapter chapter = chapter_number(7);
  const Toolchain toolchain = tools();
  CachedCompilation problem = compile_problem(toolchain, chapter.problem, {.is_for_cpu = true});
  Compilation compiled(toolchain, Source(chapter.starter, chapter.include_folders),
                       {.is_kept = true});
  compiled.finish();
  for (const bool is_slow : {false, true}) {
    std::set<std::string> results;
    for (const char* cores : {"1", "2", "5"}) {
      ::setenv("WARPWISE_THREADS", cores, 1);
      CardState state = CardState::kFindingItSlow;  // which for a pass is a wrong guess
      SimulatedExercise exercise{chapter,          compiled,  inspect(compiled, chapter),
                                 problem.finish(), toolchain, Seconds{60}};
      exercise.card_state = [&] { return state; };
      exercise.wait_for_card = [&](SimulatedExercise& asking) {
        state = CardState::kIdle;
        asking.is_known_to_be_slow = is_slow;
        asking.has_gpu = true;
        asking.needs_speed_verdict = false;
      };
      Result result{.seed = 1};
      check_on_simulator(exercise, result);
      EXPECT_EQ(result.verdict, is_slow ? Verdict::kTooSlow : Verdict::kPass);
      EXPECT_EQ(result.findings.empty(), !is_slow);
      results.insert(to_json_text(result));
    }
    EXPECT_EQ(results.size(), 1U);
  }
  ::unsetenv("WARPWISE_THREADS");
}

class FixtureOnSimulator : public testing::TestWithParam<Path> {};

TEST_P(FixtureOnSimulator, GetsItsVerdict) {
  expect_what_fixture_says(GetParam(), BackendChoice::kSim);
}

INSTANTIATE_TEST_SUITE_P(Run, FixtureOnSimulator,
                         testing::ValuesIn(files_under("tests/fixtures/run", ".cu")), name_of_file);
INSTANTIATE_TEST_SUITE_P(AtSize, FixtureOnSimulator,
                         testing::ValuesIn(files_under("tests/fixtures/at_size", ".cu")),
                         name_of_file);
INSTANTIATE_TEST_SUITE_P(Answers, FixtureOnSimulator,
                         testing::ValuesIn(files_under("tests/fixtures/answers", ".cu")),
                         name_of_file);

class ChapterOnSimulator : public testing::TestWithParam<int> {
 protected:
  const Chapter chapter = chapter_number(GetParam());
};

TEST_P(ChapterOnSimulator, TheStarterFailsAndIsToldTheLesson) {
  const Result result = check_file(GetParam(), chapter.starter, BackendChoice::kSim);
  SCOPED_TRACE(to_json_text(result));
  EXPECT_THAT(result.verdict, testing::AnyOf(Verdict::kWrong, Verdict::kTooSlow));
  const std::string lesson = bench::expectations_of(chapter).starter_is_told;
  if (!lesson.empty()) {
    EXPECT_EQ(to_string(result.findings.at(0).kind), lesson);
  }
}

TEST_P(ChapterOnSimulator, TheSolutionPassesWithNoFindingAndNoMeasuredTime) {
  const Result result = check_file(GetParam(), chapter.solution, BackendChoice::kSim);
  SCOPED_TRACE(to_json_text(result));
  EXPECT_EQ(result.verdict, Verdict::kPass);
  EXPECT_TRUE(result.findings.empty());
  EXPECT_FALSE(result.speed);
  EXPECT_EQ(result.stage.value_or(StageReached{}).number, std::ssize(chapter.stages));
  EXPECT_DOUBLE_EQ(result.predicted.value_or(Prediction{}).percent_of_solution, 100);
  for (const std::vector<Shape>& shapes : {chapter.shapes, chapter.timed_shapes}) {
    for (const Shape& shape : shapes) {
      const auto compared = std::ranges::find(result.compared, shape, &Compared::shape);
      ASSERT_NE(compared, result.compared.end()) << to_string(shape);
      EXPECT_NE(compared->cells > 0 && compared->is_accounted_for,
                bench::expectations_of(chapter).too_large_to_compare.contains(to_string(shape)))
          << to_string(shape);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, ChapterOnSimulator, testing::ValuesIn(chapters_of()),
                         testing::PrintToStringParamName());

// For listing tests, which every test's process does. It is far quicker than loading the chapter.
const Json& json_of_chapter(int number) {
  static const std::map<int, Json> all = [] {
    std::map<int, Json> files;
    for (const auto& [one, folder] : chapter_folders())
      files[one] = read_json_file(folder / "chapter.json", 1);
    return files;
  }();
  return all.at(number);
}

std::vector<int> earlier_on_same_problem(int later) {
  static const std::vector<int> all = chapters_of();
  std::vector<int> numbers = all;
  std::erase_if(numbers, [&](int number) {
    return number >= later ||
           json_of_chapter(number).at("problem") != json_of_chapter(later).at("problem");
  });
  return numbers;
}

class LaterSolution : public testing::TestWithParam<int> {};

TEST_P(LaterSolution, PassesEachEarlierChapterOnItsProblemUnlessThatSaysOtherwise) {
  const Chapter later = chapter_number(GetParam());
  Compilation compiled(tools(), Source(later.solution, later.include_folders), {.is_kept = true});
  compiled.finish();
  for (const int number : earlier_on_same_problem(GetParam())) {
    const Chapter earlier = chapter_number(number);
    const Result result = check_without_samples(earlier, compiled);
    EXPECT_EQ(
        result.verdict == Verdict::kPass,
        !bench::expectations_of(earlier).later_solutions_that_fail.contains(later.id.number()))
        << number << to_json_text(result);
  }
}

std::vector<int> later_chapters() {
  std::vector<int> numbers = chapters_of();
  std::erase_if(numbers, [](int number) { return earlier_on_same_problem(number).empty(); });
  return numbers;
}

INSTANTIATE_TEST_SUITE_P(All, LaterSolution, testing::ValuesIn(later_chapters()),
                         testing::PrintToStringParamName());

Chapter chapter_of_stage(const Path& file) {
  return chapter_number(std::stoi(file.parent_path().parent_path().filename()));
}

class StageFile : public testing::TestWithParam<Path> {};

TEST_P(StageFile, IsRightAndReachesTheStageThatItsNameSays) {
  const Chapter chapter = chapter_of_stage(GetParam());
  Compilation compiled(tools(), Source(GetParam(), chapter.include_folders), {.is_kept = true});
  compiled.finish();
  const Result result = check_without_samples(chapter, compiled, false);
  EXPECT_EQ(result.stage.value_or(StageReached{}).number,
            leading_integer(GetParam().filename().string()))
      << to_json_text(result);
}

std::vector<Path> stage_files() {
  std::vector<Path> files = files_under("solutions", ".cu");
  std::erase_if(files, [](const Path& file) {
    return file.parent_path().filename() != "stages" ||
           !json_of_chapter(std::stoi(file.parent_path().parent_path().filename()))
                .contains("stages");
  });
  return files;
}

INSTANTIATE_TEST_SUITE_P(All, StageFile, testing::ValuesIn(stage_files()), [](const auto& one) {
  return chapter_of_stage(one.param).id.text() + '_' + replaced(one.param.stem(), "-", "_");
});

class Practice : public testing::TestWithParam<std::string> {};

TEST_P(Practice, TheEmptyFunctionIsWrongAndTheSolutionPasses) {
  const Chapter problem = practice_problem(GetParam());
  EXPECT_EQ(problem.hints.size(), 3U);
  const auto check_it = [&](const Path& file) {
    return check(problem, tools(), {.file = file, .backend = BackendChoice::kSim, .seed = 1});
  };
  EXPECT_EQ(check_it(problem.starter).verdict, Verdict::kWrong);
  const Result solved = check_it(problem.solution);
  SCOPED_TRACE(to_json_text(solved));
  EXPECT_EQ(solved.verdict, Verdict::kPass);
  EXPECT_THAT(solved.findings, IsEmpty());
  // The baseline is the answer that the target is there to refuse.
  EXPECT_GT(solved.predicted.value_or(Prediction{}).target_speedup, 1.1);
}

INSTANTIATE_TEST_SUITE_P(All, Practice, testing::ValuesIn(practice_names()),
                         [](const auto& one) { return replaced(one.param, "-", "_"); });

TEST(Simulator, HostCodeThatLeaksIsWrongAndIsToldWhatItAllocated) {
  const ScratchFolder folder;
  const Chapter problem = practice_problem("round-trip");
  const Path file =
      write_in(folder, "leak.cu",
               replaced(read_text(problem.solution), "cudaFree(device_means)", "cudaSuccess"));
  const Result result = check(problem, tools(), {.file = file, .backend = BackendChoice::kSim});
  EXPECT_EQ(result.verdict, Verdict::kWrong);
  EXPECT_EQ(result.findings.at(0).kind, FindingKind::kLeak);
  EXPECT_THAT(result.findings.at(0).source_line, HasSubstr("cudaMalloc(&device_means"));
}

TEST(Simulator, AttentionsReferenceForACardAgreesWithThatForACpu) {
  const Finished finished =
      run({{build_folder() / "warpwise", "why", "tests/programs/references/attention.cu",
            "-std=c++20", "-I", "problems", "-I", "problems/include"},
           source_folder()},
          Seconds{120});
  EXPECT_THAT(finished.output, testing::StartsWith("0 wrong"));
}

TEST(Simulator, BlocksOfUnequalLengthsArePredictedAlikeInEitherOrder) {
  const Chapter chapter = chapter_number(21);
  const std::string longest_first = read_text(chapter.solution);
  const std::string shortest_first =
      replaced(longest_first, "gridDim.y - 1 - blockIdx.y", "blockIdx.y");
  ASSERT_NE(shortest_first, longest_first);
  const ScratchFolder folder;
  const SweepTable table = predict_variants(
      chapter, tools(), {{chapter.solution}, {write_in(folder, "other.cu", shortest_first)}});
  // The first block has twice the mean work in one, and a sixteenth of it in the other.
  EXPECT_NEAR(table.rows[0].cells[0].ms.value() / table.rows[1].cells[0].ms.value(), 1, 0.05);
}

Result check_timed_answer(int number, const std::string& file, bool needs_speed_verdict) {
  const Chapter chapter = chapter_number(number);
  Compilation compiled(
      tools(), Source(source_folder() / "tests/timing" / file, chapter.include_folders), {});
  compiled.finish();
  return check_without_samples(chapter, compiled, needs_speed_verdict);
}

TEST(Simulator, ShortFirstBlocksDoNotHideTheStageThatAnAnswerHasReached) {
  const Result result = check_timed_answer(21, "answers/21-fp32-register-tiles.cu", false);
  EXPECT_EQ(result.stage.value_or(StageReached{}).number, 2);
}

TEST(Simulator, CopiesOfAClampedRowAreNotToldToTakeALargerTile) {
  const Result result = check_timed_answer(19, "corpus/19-clamped-rows.cu", true);
  EXPECT_THAT(result.findings.at(0).advice, HasSubstr("copy the same bytes"));
}

TEST(Simulator, ACallThatIsSlowAsAWholeIsToldSo) {
  for (const auto& [chapter, kind] :
       {std::pair(chapter_number(18), FindingKind::kNoReuse),
        {practice_problem("round-trip"), FindingKind::kTinyLaunches}}) {
    Compilation compiled(tools(), Source(chapter.baseline, chapter.include_folders),
                         {.is_kept = true});
    compiled.finish();
    const Result result = check_without_samples(chapter, compiled);
    EXPECT_THAT(result.findings, testing::Contains(testing::Field(&Finding::kind, kind)))
        << to_json_text(result);
  }
}

TEST(Simulator, TheNarrowBlockOfChapter4IsBlamedForScattering) {
  const Result result = check_file(4, chapter_number(4).baseline, BackendChoice::kSim);
  EXPECT_EQ(result.verdict, Verdict::kTooSlow);
  EXPECT_EQ(result.findings.at(0).kind, FindingKind::kUncoalesced);
}

TEST(Simulator, CodeThatIsTooSlowToCountAtFullSizeDoesNotLookCheap) {
  const ScratchFolder folder;
  const std::string right = read_text(chapter_number(2).solution);
  const Path slip =
      write_in(folder, "slip.cu", replaced(right, "gridDim.x * blockDim.x", "blockDim.x"));
  const Result slow = check_file(2, slip, BackendChoice::kSim);
  const Result solved = check_file(2, chapter_number(2).solution, BackendChoice::kSim);
  EXPECT_GT(slow.counted_cost, solved.counted_cost);
  EXPECT_EQ(slow.verdict, Verdict::kTooSlow);
}

TEST(Simulator, AChapterWithBudgetsIsJudgedByThemAndNotByAPrediction) {
  Chapter chapter = chapter_number(3);
  const auto check_starter = [&](double most_sectors) {
    chapter.budgets = {{{128, 128, 128}, {{"max_sectors_per_request", most_sectors}}}};
    return check(chapter, tools(), {.file = chapter.starter, .backend = BackendChoice::kSim});
  };
  EXPECT_EQ(check_starter(32).verdict, Verdict::kPass);
  const Result missed = check_starter(8);
  EXPECT_EQ(missed.verdict, Verdict::kTooSlow);
  EXPECT_FALSE(missed.predicted);
  EXPECT_EQ(missed.findings.at(0).kind, FindingKind::kUncoalesced);
}

TEST(Simulator, ThreadsInOneRowOfATileAreNotToldToPadIt) {
  const Result result = check_file(10, chapter_number(10).starter, BackendChoice::kSim);
  ASSERT_THAT(result.findings, Not(IsEmpty()));
  for (const Finding& finding : result.findings) EXPECT_THAT(finding.advice, Not(HasSubstr("Pad")));
}

TEST(Simulator, IdleBlocksInASampleDoNotMakeTheRestLookCheap) {
  const auto launch = [](std::uint64_t multiplies) {
    return LaunchProfile{.sampled = true,
                         .counters = {{"multiplies", multiplies}, {"instructions", 10}}};
  };
  CallCounts light{{10, 10}, {launch(25)}, 100};
  ASSERT_TRUE(light.extrapolate(1));
  EXPECT_EQ(light.total("instructions"), 40);
  CallCounts idle{{10, 10}, {launch(0)}, 100};
  EXPECT_FALSE(idle.extrapolate(1));
}

TEST(Simulator, ALoopWithTooManyInstructionsIsNotToldToTile) {
  for (const Finding& finding :
       check_file(5, chapter_number(5).starter, BackendChoice::kSim).findings)
    EXPECT_NE(finding.kind, FindingKind::kNoReuse);
}

TEST(Simulator, AnAwkwardlySavedFileIsBlamedAtTheRightLine) {
  const ScratchFolder folder;
  const Result result =
      check_file(3, save_awkwardly(folder, chapter_number(3).starter), BackendChoice::kSim);
  EXPECT_THAT(result.findings.at(0).source_line, HasSubstr("sum += a[row * k + i]"));
}

TEST(Simulator, ALongDotProductThatDropsOneElementIsWrong) {
  const ScratchFolder folder;
  const Path file = write_in(
      folder, "dot.cu",
      replaced(read_text(chapter_number(8).solution), "(i < n)", "(i < n - (n > 100000))"));
  const Result result = check_file(8, file, BackendChoice::kSim);
  EXPECT_EQ(result.verdict, Verdict::kWrong);
  EXPECT_THAT(result.findings.at(0).advice, HasSubstr("left out"));
}

TEST(OldCards, AreToldWhyAChapterIsNotForThem) {
  const Device turing{.name = "T4", .architecture = 75};
  EXPECT_EQ(why_unsuited(turing, chapter_number(10)), "");
  EXPECT_THAT(why_unsuited(turing, chapter_number(11)), HasSubstr("8.0, and the T4 has 7.5"));
  EXPECT_EQ(why_unsuited({.architecture = 120}, chapter_number(12)), "");
  EXPECT_THAT(why_unsuited({.name = "B200", .architecture = 100}, chapter_number(13)),
              HasSubstr("9.0, and the B200 has 10.0"));
}

class OldestCard : public testing::TestWithParam<int> {};

TEST_P(OldestCard, CanCompileTheStarterAndTheSolution) {
  const Chapter chapter = chapter_number(GetParam());
  const CompileOptions oldest{.architecture = std::max(chapter.least_architecture, 75)};
  for (const Path& file : {chapter.starter, chapter.solution})
    EXPECT_THAT(Compilation(tools(), Source(file, chapter.include_folders), oldest).finish(),
                IsEmpty())
        << file;
}

// The other tests compile for the simulated card.
std::vector<int> chapters_for_older_cards() {
  std::vector<int> numbers = chapters_of();
  std::erase_if(numbers, [](int number) {
    return json_of_chapter(number).value("least_architecture", 0) >= CompileOptions{}.architecture;
  });
  return numbers;
}

INSTANTIATE_TEST_SUITE_P(All, OldestCard, testing::ValuesIn(chapters_for_older_cards()),
                         testing::PrintToStringParamName());

TEST(GpuLock, TimingWaitsForEverybodyAndStartingDoesNot) {
  const ScratchFolder folder;
  const auto take = [&](GpuLock::Use use) {
    return std::async(std::launch::async,
                      [&folder, use] { const GpuLock turn(folder.path(), use); });
  };
  std::optional<GpuLock> first(std::in_place, folder.path(), GpuLock::Use::kStarting);
  take(GpuLock::Use::kStarting).get();
  std::future<void> timing = take(GpuLock::Use::kTiming);
  EXPECT_EQ(timing.wait_for(Seconds{0.1}), std::future_status::timeout);
  first.reset();
  timing.get();
}

}  // namespace
}  // namespace warpwise
