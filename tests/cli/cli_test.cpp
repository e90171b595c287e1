#include <csignal>

#include "cli/in_a_course.hpp"
#include "render/pages/templates.hpp"
#include "support/json_file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

TEST_F(Cli, WithNoGpuACheckUsesTheSimulatorAndShowsNoTime) {
  const std::string output = expect_exit(1, {"check", "03", "--seed", "7", "--json", "out.json"});
  EXPECT_THAT(output, HasSubstr("Speed was not measured"));
  EXPECT_THAT(output, HasSubstr("read places 16,384 bytes"));
  EXPECT_THAT(output, Not(HasSubstr("\x1b")));
  for (const std::string& line : split(output, '\n')) EXPECT_LE(line.size(), 80U) << line;
  const Json result = read_json_file(root() / "out.json", 1);
  EXPECT_EQ(result["backend"], "sim");
  EXPECT_EQ(result["verdict"], "too-slow");
  EXPECT_EQ(result["seed"], 7);
  EXPECT_TRUE(result["speed"].is_null());
}

TEST_F(Cli, APageHasThePicturesOrTheCheckSaysWhatIsMissing) {
  const std::string output = expect_exit(kHasPages ? 1 : 2, {"check", "3", "--html", "out.html"});
  EXPECT_THAT(output, HasSubstr("uncoalesced"));
  if (kHasPages) {
    EXPECT_THAT(read_text(root() / "out.html"), HasSubstr("32 sectors of 32 bytes"));
  } else {
    EXPECT_THAT(output, HasSubstr("built without the inja library"));
  }
}

// Figures are left out: they move with nvcc's version, and the line breaks move with them.
TEST_F(Cli, TheBooksSampleReportIsWhatACheckPrints) {
  const auto wording = [](std::string report) {
    std::erase_if(report, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    return words(report);
  };
  const Json figures = read_json_file(source_folder() / "docs/performance.json", 1);
  EXPECT_EQ(wording(figures["sim"]["chapters"][2]["starter"]["report"]),
            wording(expect_exit(1, {"check", "3", "--starter", "--backend", "sim", "--seed", "1"})))
      << "run: make bench STEPS='sim pages'";
}

TEST_F(Cli, WhyPassesArgumentsAndOutputThroughAndKeepsItsOwnExitStatus) {
  fs::create_directory(root() / "my headers");
  write_file(root() / "my headers/store.cuh", "__global__ void store(int* p) { p[AT] = 1; }\n");
  write_file(root() / "main.cu", R"(#include <cstdio>
    #include <cstdlib>
    #include "store.cuh"
    __global__ void fill(int* p) { p[blockIdx.x * 1024 + threadIdx.x] = 1; }
    int main(int, char** argv) {
      const int blocks = std::atoi(argv[1]);
      int* p;
      cudaMalloc(&p, 4096ULL * blocks);
      fill<<<blocks, 1024>>>(p);
      store<<<1, 1>>>(p);
      std::printf("given %s\n", argv[2]);
      return 7;
    })");
  const auto why = [&](int status, const std::string& at, const std::string& blocks) {
    EXPECT_THAT(expect_exit(status, {"why", "main.cu", "-DAT=" + at, "-Imy headers", "--json",
                                     "out.json", "--", blocks, "--two words"}),
                HasSubstr("given --two words"));
    return read_json_file(root() / "out.json", 1);
  };
  const Json clean = why(0, "(1 + 1)", "2");
  EXPECT_EQ(clean["exit_code"], 7);
  EXPECT_EQ(clean["launches"][0]["counters"]["global_store_sectors"], 256);
  EXPECT_EQ(why(1, "1024", "1")["findings"][0]["file"], "my headers/store.cuh");
  const Json sampled = why(3, "0", "2000000");
  EXPECT_EQ(sampled["sampled"], true);
  EXPECT_EQ(sampled["launches"][0]["counters"]["global_store_sectors"], 256'000'000);
}

TEST_F(Cli, AnExperimentChecksOneShapeShowsAllItPrintsAndSetsNoProgress) {
  write_file(exercise(),
             "#include <cstdio>\n" + replaced(solution(), "  float sum = 0;",
                                              R"(  printf(FORMAT, row, col); float sum = 0;)"));
  const std::string output = expect_exit(
      0, {"check", "3", "--shape", "33x33x2", R"(-DFORMAT="cell %d %d\n")", "--json", "out.json"});
  EXPECT_THAT(output, HasSubstr("33 x 33 x 2 agrees with the CPU"));
  EXPECT_THAT(output, HasSubstr("> cell 32 32\n"));
  EXPECT_THAT(output, HasSubstr("experiment"));
  EXPECT_THAT(output, Not(HasSubstr("passed")));
  EXPECT_FALSE(fs::exists(root() / ".warpwise/progress.json"));
  const Json result = read_json_file(root() / "out.json", 1);
  EXPECT_EQ(result["experiment"]["shape"], Json({33, 33, 2}));
  EXPECT_EQ(result["shapes_checked"], 1);
  EXPECT_EQ(result["output_lines"], 33 * 33);
  EXPECT_EQ(result["output_cut"], false);
}

TEST_F(Cli, ACompileErrorExitsWith1AndShowsTheLine) {
  write_file(exercise(), "\n\nint broken = ;\n");
  const std::string output = expect_exit(1, {"check", "3"});
  EXPECT_THAT(output, HasSubstr("chapters/03-coalescing/exercise.cu:3"));
  EXPECT_THAT(output, HasSubstr("3 | int broken = ;"));
}

TEST_F(Cli, AWrongCallExitsWith2AndSaysWhy) {
  EXPECT_THAT(expect_exit(2, {}), HasSubstr("check"));
  EXPECT_THAT(expect_exit(2, {"check", "99"}), HasSubstr("no chapter 99"));
  EXPECT_THAT(expect_exit(2, {"check", "three"}), HasSubstr("not a whole number"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--seed", "99999999999"}), HasSubstr("--seed"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--shape", "2x3"}), HasSubstr("m x n x k"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "-D=1"}), HasSubstr("NAME=value"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--starter", "--solution"}), HasSubstr("excludes"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--file", "absent.cu"}), HasSubstr("absent.cu"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--backend", "gpu"}), HasSubstr("needs a GPU"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--json", "no/folder.json"}),
              HasSubstr("folder that exists"));
  EXPECT_THAT(expect_exit(2, {"sweep", "4", "--backend", "gpu"}), HasSubstr("needs a GPU"));
}

TEST_F(Cli, ASlipGetsASuggestion) {
  EXPECT_THAT(expect_exit(2, {"chekc", "3"}), HasSubstr("Did you mean `warpwise check`?"));
  EXPECT_THAT(expect_exit(2, {"frobnicate"}), HasSubstr("The commands are watch, check"));
  for (const char* typed : {"chapter3", "coalesing", "three", "33"})
    EXPECT_THAT(expect_exit(2, {"check", typed}), HasSubstr("Did you mean 3 (Coalescing)?"));
}

TEST_F(Cli, EveryCommandsHelpHasExamples) {
  for (const std::string& name :
       words("watch check hint list reset doctor init why sweep sustain asm"))
    EXPECT_THAT(expect_exit(0, {name, "--help"}), HasSubstr("Examples:\n  warpwise " + name));
}

TEST_F(Cli, OnlyTheLearnersOwnExerciseCountsAsProgress) {
  EXPECT_THAT(expect_exit(0, {"check", "3", "--solution"}), HasSubstr("passed"));
  EXPECT_THAT(expect_exit(0, {"list"}), HasSubstr("You have passed 0 of"));
  write_file(exercise(), solution());
  EXPECT_THAT(expect_exit(0, {"check", "3"}), HasSubstr("passed"));
  EXPECT_THAT(expect_exit(0, {"list"}),
              testing::ContainsRegex("Coalescing +passed, [0-9.]+ ms +-\n"));
}

TEST_F(Cli, ResetKeepsEveryVersionOfTheWork) {
  const std::string starter = read_bytes(exercise());
  const std::vector<std::string> versions = {"\xEF\xBB\xBF// first\r\n", "// second"};
  for (const std::string& work : versions) {
    write_file(exercise(), work);
    EXPECT_THAT(expect_exit(0, {"reset", "3"}), HasSubstr("kept/03-coalescing/exercise-"));
    EXPECT_EQ(read_bytes(exercise()), starter);
  }
  EXPECT_THAT(expect_exit(0, {"reset", "3"}), Not(HasSubstr("kept")));
  EXPECT_EQ(read_bytes(root() / "kept/03-coalescing/exercise-1.cu"), versions[0]);
  EXPECT_EQ(read_bytes(root() / "kept/03-coalescing/exercise-2.cu"), versions[1]);
}

TEST_F(Cli, InitChangesNothingThatIsThere) {
  EXPECT_THAT(expect_exit(2, {"init", "chapters"}), HasSubstr("not an empty folder"));
  EXPECT_THAT(expect_exit(0, {"init", "new one"}), HasSubstr("Your workspace is new one"));
  const Path mine = root() / "new one/chapters/03-coalescing/exercise.cu";
  write_file(mine, "// mine");
  EXPECT_THAT(expect_exit(0, {"init", "new one"}), HasSubstr("Your workspace"));
  EXPECT_EQ(read_bytes(mine), "// mine");
}

TEST_F(Cli, InitOnAnOlderWorkspaceKeepsItsOwnChapter14) {
  std::ignore = expect_exit(0, {"init", "old"});
  const Path chapters = root() / "old/chapters";
  fs::remove_all(chapters / "14-histograms");
  fs::copy(chapters / "03-coalescing", chapters / "14-mine", fs::copy_options::recursive);
  EXPECT_THAT(expect_exit(0, {"init", "old"}), HasSubstr("your 14-mine keeps that number"));
  EXPECT_FALSE(fs::exists(chapters / "14-histograms"));
}

TEST_F(Cli, APracticeProblemIsTakenAsAChapterIs) {
  const Path mine = root() / "practice/brighten/exercise.cu";
  const std::string answer = read_bytes(root() / "solutions/brighten/solution.cu");
  write_file(mine, answer);
  EXPECT_THAT(expect_exit(0, {"hint", "brighten"}), HasSubstr("hint 1 of 3"));
  EXPECT_THAT(expect_exit(0, {"check", "brighten"}), HasSubstr("Practice brighten passed"));
  EXPECT_THAT(expect_exit(0, {"list"}), testing::ContainsRegex("brighten +passed"));
  std::ignore = expect_exit(0, {"reset", "brighten"});
  EXPECT_EQ(read_bytes(mine), read_bytes(mine.parent_path() / ".original/exercise.cu"));
  EXPECT_EQ(read_bytes(root() / "kept/brighten/exercise-1.cu"), answer);
}

TEST_F(Cli, DoctorFindsTheSimulatorReady) {
  EXPECT_THAT(expect_exit(0, {"doctor"}),
              testing::AllOf(HasSubstr("The simulator."), HasSubstr("You are ready")));
}

TEST_F(Cli, AReportNeverOverwritesAnExercise) {
  const std::string before = read_bytes(exercise());
  fs::create_symlink(exercise(), root() / "link.json");
  for (const Path& target : {exercise(), root() / "link.json", root() / "mine.h"}) {
    EXPECT_THAT(expect_exit(2, {"check", "4", "--json", target}), HasSubstr("would overwrite"));
  }
  EXPECT_EQ(read_bytes(exercise()), before);
}

TEST_F(Cli, HintsComeOneAtATime) {
  EXPECT_THAT(expect_exit(0, {"hint", "3", "--all"}), HasSubstr("hint 3 of 3"));
  EXPECT_THAT(expect_exit(0, {"hint", "3"}), Not(HasSubstr("hint 2")));
  EXPECT_THAT(expect_exit(0, {"hint", "3"}), HasSubstr("hint 2 of 3"));
  EXPECT_THAT(expect_exit(0, {"hint", "3"}), HasSubstr("hint 3 of 3"));
  EXPECT_THAT(expect_exit(0, {"hint", "3"}), HasSubstr("worked solution"));
  EXPECT_THAT(expect_exit(0, {"hint", "4"}), Not(HasSubstr("hint 2")));
}

TEST_F(Cli, AsmShowsInstructionsUnderTheirLines) {
  const std::string output = expect_exit(0, {"asm", "3", "--ptx"});
  EXPECT_THAT(output, HasSubstr("sum += a[row * k + i]"));
  EXPECT_THAT(output, HasSubstr("fma.rn.f32"));
}

TEST_F(Cli, OutputThatCannotBeWrittenIsAnError) {
  for (const char* script : {"\"$@\" > /dev/full", "\"$@\" >&-"}) {
    for (const char* name : {"list", "--version"}) {
      Command lost = command({name});
      lost.arguments.insert(lost.arguments.begin(), {"sh", "-c", script, "sh"});
      const Finished finished = run(lost, kPlenty);
      EXPECT_EQ(finished.status.code, 2) << script << name;
      EXPECT_THAT(finished.output, HasSubstr("cannot write"));
    }
  }
}

TEST_F(Cli, AFaultOfTheMachineExitsWith2AndIsNoTry) {
  write_file(exercise(), read_text(exercise()) + "// new to the cache: " + root().string());
  Command cramped = command({"check", "3"});
  cramped.arguments.insert(cramped.arguments.begin(), {"sh", "-c", "ulimit -f 200; \"$@\"", "sh"});
  const Finished finished = run(cramped, kPlenty);
  EXPECT_EQ(finished.status.code, 2);
  EXPECT_THAT(finished.output, HasSubstr("a fault of this machine"));
  EXPECT_FALSE(fs::exists(root() / ".warpwise/progress.json"));

  // Once it is compiled, it is the simulator that meets the limit.
  EXPECT_THAT(expect_exit(1, {"check", "3", "--backend", "sim"}), HasSubstr("too slow"));
  cramped.arguments.insert(cramped.arguments.end(), {"--backend", "sim"});
  EXPECT_THAT(run(cramped, kPlenty).output, HasSubstr("ulimit -f"));

  write_file(exercise(), "#error No space left on device\n");
  EXPECT_THAT(expect_exit(1, {"check", "3"}), HasSubstr("#error No space left"));
}

TEST_F(Cli, ADraftChapterIsSkippedWithANote) {
  fs::create_directory(root() / "chapters/98-draft");
  write_file(root() / "chapters/98-draft/chapter.json", "{");
  EXPECT_THAT(expect_exit(0, {"list"}), HasSubstr("chapter 98 is skipped: chapters/98-draft"));
  EXPECT_THAT(expect_exit(2, {"check", "98"}), HasSubstr("98-draft/chapter.json"));
}

TEST_F(Cli, CtrlCCleansUp) {
  Child child(command({"check", "3"}));
  while (fs::is_empty(temporary())) ASSERT_EQ(child.wait(Seconds{0}), Child::Event::kTimeout);
  child.send_signal(SIGINT);
  ASSERT_EQ(child.wait(kPlenty), Child::Event::kEnded);
  EXPECT_EQ(child.status().signal, SIGINT);
  EXPECT_THAT(child.take_output(), HasSubstr("interrupted"));
  EXPECT_TRUE(fs::is_empty(temporary()));
}

}  // namespace
}  // namespace warpwise
