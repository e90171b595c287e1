// Checks on problems that the harness has never seen, and mistakes in their code.
#include "course/scaffold.hpp"
#include "grader/checking.hpp"
#include "grader/compile/cache.hpp"

namespace warpwise {
namespace {

class AnswerToOwnProblem : public testing::TestWithParam<Path> {};

TEST_P(AnswerToOwnProblem, GetsItsVerdict) {
  expect_what_fixture_says(GetParam(), BackendChoice::kSim);
}

INSTANTIATE_TEST_SUITE_P(All, AnswerToOwnProblem,
                         testing::ValuesIn(files_under("tests/own_course/answers", ".cu")),
                         name_of_file);

class OwnChapter : public testing::TestWithParam<int> {};

TEST_P(OwnChapter, TheStarterIsTooSlowAndTheSolutionPasses) {
  const Chapter chapter = chapter_number(GetParam());
  EXPECT_EQ(check_file(GetParam(), chapter.starter, BackendChoice::kSim).verdict,
            Verdict::kTooSlow);
  const Result result = check_file(GetParam(), chapter.solution, BackendChoice::kSim);
  EXPECT_EQ(result.verdict, Verdict::kPass) << to_json_text(result);
}

TEST_P(OwnChapter, TheProblemCompilesForACard) {
  const Problem problem = Course(own_course_folder()).chapter(GetParam()).problem;
  EXPECT_NO_THROW(compile_problem(tools(), problem, {}).finish());
}

INSTANTIATE_TEST_SUITE_P(All, OwnChapter, testing::ValuesIn(chapters_of(own_course_folder())),
                         testing::PrintToStringParamName());

// A course with chapter 1, and what `warpwise new 100 row-sums` writes.
class NewChapter : public testing::Test {
 protected:
  NewChapter() {
    for (const char* part : {"chapters", "solutions"}) {
      std::filesystem::create_directories(root.path() / part);
      std::filesystem::copy(source_folder() / part / "01-one-thread-one-element",
                            root.path() / part / "01-one-thread-one-element",
                            std::filesystem::copy_options::recursive);
    }
    write_in(root, "book/src/SUMMARY.md", "- [1. One](01.md)\n\n[Glossary](glossary.md)\n");
    add(100, "row-sums");
  }

  void add(int number, const std::string& name,
           const std::optional<std::string>& problem = {}) const {
    scaffold_chapter(Course(root.path()), number, name, problem);
  }

  [[nodiscard]] Result check_new(Path Chapter::*file, int number = 100) const {
    const Chapter chapter = Course(root.path()).chapter(number);
    return check(chapter, tools(), {.file = chapter.*file, .backend = BackendChoice::kSim});
  }

  [[nodiscard]] std::string complaint_with(std::string_view from, std::string_view to) const {
    const Path file = root.path() / "problems/row_sums/problem.cu";
    const std::string right = read_text(file);
    write_file(file, replaced(right, from, to));
    std::string said = complaint([&] { return check_new(&Chapter::solution); });
    write_file(file, right);
    return said;
  }

  ScratchFolder root;
};

TEST_F(NewChapter, WorksAtOnceAndIsListedInTheBook) {
  EXPECT_EQ(check_new(&Chapter::exercise).verdict, Verdict::kTooSlow);
  const Result solved = check_new(&Chapter::solution);
  EXPECT_EQ(solved.verdict, Verdict::kPass);
  EXPECT_THAT(solved.findings, IsEmpty());
  add(101, "again", "scale_columns");
  EXPECT_EQ(check_new(&Chapter::solution, 101).title, "Again");
  EXPECT_EQ(
      read_text(root.path() / "book/src/SUMMARY.md"),
      "- [1. One](01.md)\n- [100. Row sums](100-row-sums.md)\n- [101. Again](101-again.md)\n\n"
      "[Glossary](glossary.md)\n");
}

TEST_F(NewChapter, NeverReplacesAnything) {
  EXPECT_THAT(complaint([&] { add(100, "other"); }), HasSubstr("101 is free"));
  EXPECT_THAT(complaint([&] { add(101, "row_sums"); }), HasSubstr("add --problem row_sums"));
  EXPECT_THAT(complaint([&] { add(101, "../up"); }), HasSubstr("should look like"));
  EXPECT_THAT(complaint([&] { add(101, "other", "sum"); }), HasSubstr("row_sums, scale_columns"));
  const Path mine = write_in(root, "solutions/101-other/solution.cu", "mine");
  EXPECT_THAT(complaint([&] { add(101, "other"); }), HasSubstr("is already there"));
  EXPECT_EQ(read_text(mine), "mine");
  EXPECT_FALSE(std::filesystem::exists(root.path() / "problems/other"));
}

TEST_F(NewChapter, AMistakeInTheReferenceIsNotBlamedOnTheAnswer) {
  EXPECT_THAT(complaint_with("y[i]", "z[i]"), HasSubstr("problem.cu:6 does not compile"));
  EXPECT_THAT(complaint_with("y[i]", "y[i + 1]"),
              HasSubstr("problem.cu:6: the reference uses y[1], but `y` has 1 element"));
  EXPECT_THAT(complaint_with("y[i]", "y[i] * (i / (y.size - 1))"),
              HasSubstr("problem.cu: the reference crashed"));
  EXPECT_THAT(complaint_with("int i)", "int i, int /*j*/)"), HasSubstr("takes 2 indices"));
  EXPECT_THAT(
      complaint_with("In<float> y", "In<int> y"),
      testing::AllOf(
          HasSubstr("problem.cu does not compile"),
          HasSubstr("Write: void reference(In<float> x, In<float> y, Out<float> out, int n)")));
}

TEST_F(NewChapter, AnAnswerMayNotIncludeTheProblemsCode) {
  const Chapter chapter = Course(root.path()).chapter(100);
  write_file(chapter.problem.folder / "helper.cu", read_text(chapter.solution));
  write_file(chapter.exercise, "#include \"../../problems/row_sums/helper.cu\"\n");
  EXPECT_EQ(check_new(&Chapter::exercise).verdict, Verdict::kRuleBroken);
}

}  // namespace
}  // namespace warpwise
