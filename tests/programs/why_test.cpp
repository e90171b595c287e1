// `warpwise why` on whole programs: how they are built and run, their loops, and their timelines.
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "browser.hpp"
#include "helpers.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::StartsWith;
using Strings = std::vector<std::string>;

struct Ran {
  ExitStatus status;
  std::string text;  // with each run of white space as one space
  json report;

  [[nodiscard]] Strings findings() const {
    Strings all;
    for (const json& finding : report.at("findings")) {
      all.push_back(fmt::format("{} {}:{}", finding.at("kind").get<std::string>(),
                                Path(finding.at("file").get<std::string>()).filename().string(),
                                finding.at("line").get<int>()));
    }
    return all;
  }

  [[nodiscard]] std::ptrdiff_t launches(const std::string& handling) const {
    return std::ranges::count(report.at("launches"), handling, [](const json& launch) {
      return launch.at("handling").get<std::string>();
    });
  }
};

class Why : public testing::Test {
 protected:
  static Path fixture(const Path& name) { return source_folder() / "tests/programs" / name; }

  static std::string marked(const char* kind, const Path& name) {
    const Strings lines = split(read_text(fixture(name)), '\n');
    const auto line =
        std::ranges::find_if(lines, [](const auto& text) { return contains(text, "<- here"); });
    return fmt::format("{} {}:{}", kind, name.filename().string(), line - lines.begin() + 1);
  }

  [[nodiscard]] Path at(const Path& name) const { return folder.path() / name; }

  Ran why(Strings arguments) {
    std::filesystem::remove(at("report.json"));
    arguments.insert(arguments.begin(),
                     {build_folder() / "warpwise", "why", "--json", "report.json"});
    const Finished finished = run({arguments, folder.path()}, Seconds(250));
    Ran ran{finished.status, "", {}};
    for (const std::string& word : words(finished.output)) ran.text += word + ' ';
    if (std::filesystem::exists(at("report.json")))
      ran.report = json::parse(read_bytes(at("report.json")));
    return ran;
  }

  void build(const Strings& command) {
    const Finished finished = run({command, folder.path()}, Seconds(250));
    ASSERT_TRUE(finished.ok()) << finished.output;
  }

  void nvcc(const Path& source, Strings flags) {
    flags.insert(flags.begin(),
                 {WARPWISE_NVCC, "-ccbin", WARPWISE_HOST_COMPILER, source, "-o", "program"});
    build(flags);
  }

  void expect_project_works(Strings command) {
    const Ran right = why(command);
    EXPECT_THAT(right.text, StartsWith("advancing 40 force at 7 place 127 "));
    EXPECT_THAT(right.findings(), IsEmpty());
    command.emplace_back("mistakes");
    EXPECT_THAT(why(command).findings(),
                ElementsAre(marked("out-of-bounds", "project/include/physics.hpp"),
                            marked("api-error", "project/step.cu")));
  }

  ScratchFolder folder;
};

TEST_F(Why, BuildsSeveralFilesWithNvccsFlags) {
  expect_project_works({fixture("project/main.cpp"), fixture("project/step.cu"),
                        fixture("project/forces.cu"), "-I", fixture("project/include"), "-rdc=true",
                        "-O3", "-arch=sm_70", "-lineinfo", "-Xcompiler", "-Wall", "-lm", "-lcurand",
                        "-o", "particles", "--"});
  EXPECT_FALSE(std::filesystem::exists(at("particles")));
}

TEST_F(Why, RunsWhatCMakeHasBuiltWithTheFlagsThatItNames) {
  build({WARPWISE_CMAKE, "-S", fixture("project"), "-B", "my build",
         std::string("-DCMAKE_CUDA_COMPILER=") + WARPWISE_NVCC,
         "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared", "-DCMAKE_CUDA_ARCHITECTURES=90",
         "-DCMAKE_CUDA_FLAGS=-lineinfo -g", "-DCMAKE_CXX_STANDARD=17"});
  build({WARPWISE_CMAKE, "--build", "my build"});
  expect_project_works({"--run", "--", "my build/particles"});
  const Ran twice =
      why({"--run", "--", "sh", "-c", "'my build/particles' && 'my build/particles'"});
  EXPECT_EQ(twice.launches("watched"), 2);
}

TEST_F(Why, SaysWhichSymbolAMissingFileWouldHave) {
  write_in(folder, "main.cu", "int helper(float);\nint main() {\n  return helper(1);\n}\n");
  const Ran host = why({"main.cu"});
  EXPECT_THAT(host.findings(), ElementsAre("missing-function main.cu:3"));
  EXPECT_THAT(host.text,
              AllOf(HasSubstr("`helper(float)` is used"), HasSubstr("A file is missing")));
  EXPECT_EQ(host.status.code, 1);

  write_in(folder, "main.cu",
           "__device__ int far(int);\n__global__ void k() { far(1); }\nint main() {}\n");
  EXPECT_THAT(why({"main.cu"}).text, AllOf(HasSubstr("`far(int)`"), HasSubstr("-rdc=true")));
  EXPECT_THAT(why({"main.cu", "-rdc=true"}).text, HasSubstr("`far(int)` is used on the device"));
}

TEST_F(Why, TakesCpp20WhereAProgramNeedsIt) {
  write_in(folder, "main.cu", "#include <bit>\nint main() { return std::popcount(7U); }\n");
  EXPECT_EQ(why({"main.cu"}).report.at("exit_code"), 3);
  EXPECT_THAT(why({"main.cu", "-std=c++17"}).findings(), ElementsAre("compile-error main.cu:2"));
}

TEST_F(Why, GivesTheFlagsThatABuiltProgramLacks) {
  write_in(folder, "main.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n");
  const auto expect_refusal = [&](const Strings& flags, const char* reason) {
    nvcc("main.cu", flags);
    const Ran ran = why({"--run", "--", "./program"});
    EXPECT_EQ(ran.status.code, 2);
    EXPECT_THAT(ran.text,
                AllOf(HasSubstr(reason), HasSubstr("-cudart=shared -arch=sm_90 -lineinfo")));
  };
  expect_refusal({}, "runtime linked in");
  expect_refusal({"-cudart=shared", "-gencode=arch=compute_90,code=sm_90"}, "has no PTX");
  EXPECT_THAT(why({"--run", "--", "program"}).text, HasSubstr("write ./program"));
  EXPECT_THAT(why({"--run", "./program"}).text, HasSubstr("after two dashes"));
  EXPECT_THAT(why({"main.cu", "-Xcompiler", "$(date)"}).text, HasSubstr("cannot be given"));
}

TEST_F(Why, GivesEachThreadItsOwnDefaultStreamIfAskedTo) {
  write_in(folder, "main.cu", R"(#include <thread>
    __global__ void set(int* x) { *x = 1; }
    int main() {
      int* x;
      cudaMalloc(&x, 4);
      set<<<1, 1>>>(x);
      std::thread([&] { cudaMemset(x, 0, 4); }).join();
    })");
  EXPECT_THAT(why({"main.cu"}).findings(), IsEmpty());
  EXPECT_THAT(why({"main.cu", "--default-stream", "per-thread"}).findings(),
              ElementsAre("stream-race main.cu:7"));
}

TEST_F(Why, GetsTheResultsOfLoopsWithoutSimulatingAllOfThem) {
  nvcc(fixture("loops.cu"), {"-cudart=shared", "-lineinfo", "-g", "-O1"});
  const Ran repeats = why({"--run", "--", "./program", "repeats"});
  EXPECT_THAT(repeats.text, StartsWith("1 7 27 5 "));
  EXPECT_GE(repeats.launches("repeated"), 995);
  EXPECT_THAT(repeats.findings(), IsEmpty());

  const Ran many = why({"--run", "--", "./program", "many"});
  EXPECT_THAT(many.text, StartsWith("450000 "));
  EXPECT_EQ(many.report.at("launches").size(), 100'000);
  EXPECT_LT(many.launches("watched"), 5000);

  const Ran graph = why({"--run", "--", "./program", "graph"});
  EXPECT_THAT(graph.text, StartsWith("0 5500 "));
  EXPECT_THAT(graph.findings(), IsEmpty());

  const Ran finished = why({"--run", "--", "./program", "long"});
  EXPECT_THAT(finished.text, AllOf(StartsWith("0 wrong "), HasSubstr("The others ran too")));
  EXPECT_EQ(finished.status.code, 0);

  const Ran cut = why({"--run", "--", "./program", "too-much"});
  EXPECT_THAT(cut.text, AllOf(StartsWith("cudaSuccess "), HasSubstr("99 calls did not run"),
                              HasSubstr("work that was left out, which may be the cause")));
  EXPECT_EQ(cut.status.code, 3);
  EXPECT_THAT(cut.text,
              AllOf(Not(HasSubstr("not valid")),
                    HasSubstr("--work " + cut.report.at("enough_work").dump() + " would")));
  EXPECT_EQ(cut.report.at("sampled"), true);
  EXPECT_EQ(cut.report.at("results_spoilt"), false);

  const Ran reset = why({"--run", "--", "./program", "reset"});
  EXPECT_THAT(reset.text, AllOf(StartsWith("7 "), HasSubstr("1 call did not run")));
  EXPECT_EQ(reset.report.at("results_spoilt"), false);

  const Ran warm = why({"--run", "--", "./program", "warm-ups"});
  EXPECT_THAT(warm.findings(), Each(Not(StartsWith("uninitialized-read"))));
  EXPECT_THAT(warm.text, HasSubstr("results are not valid"));
  EXPECT_EQ(warm.report.at("results_spoilt"), true);
  for (const char* mistake : {"half-filled", "never-filled"}) {
    EXPECT_THAT(why({"--run", "--", "./program", mistake}).findings(),
                testing::Contains(StartsWith("uninitialized-read")))
        << mistake;
  }
}

TEST_F(Why, FinishesABenchmarkAndGivesItThePredictedTimes) {
  const Ran ran = why({fixture("benchmark.cu"), "-lcublas"});
  ASSERT_EQ(ran.status.code, 0) << ran.text;
  EXPECT_EQ(ran.report.at("exit_code"), 0);
  EXPECT_EQ(ran.launches("repeated"), 1999);
  EXPECT_NEAR(
      std::stod(ran.text) / ran.report.at("launches").at(0).at("predicted_ms").get<double>(), 1,
      0.02);
  ASSERT_EQ(ran.report.at("library_calls").size(), 1);
  EXPECT_EQ(ran.report.at("library_calls")[0].at("calls"), 2000);
  EXPECT_THAT(ran.findings(), Each(Not(StartsWith("tiny-launches"))));
}

TEST_F(Why, GivesOnlyAdviceThatHelps) {
  const Ran ran = why({fixture("advice.cu")});
  EXPECT_EQ(ran.report.at("exit_code"), 0) << ran.text;
  Strings kinds;
  for (const json& finding : ran.report.at("findings")) kinds.push_back(finding.at("kind"));
  for (const char* idle : {"low-parallelism", "unsynchronized-timing"})
    EXPECT_THAT(kinds, Each(Not(idle)));
  EXPECT_EQ(std::ranges::count(kinds, "partial-warp"), 1);
  EXPECT_THAT(
      ran.report.at("findings").dump(),
      AllOf(HasSubstr("about the launch with <<<(1024, 1, 1), (8, 1, 1)>>>"),
            HasSubstr("load the fragments from there"), HasSubstr("the simulator has one GPU")));
  EXPECT_THAT(ran.text, testing::ContainsRegex("wait_cycles 4 [0-9]+ 9[0-9]%"));
}

TEST_F(Why, SaysHowAProgramEnded) {
  nvcc(fixture("loops.cu"), {"-cudart=shared", "-lineinfo", "-g"});
  for (const auto& [what, said] : {std::pair{"fails", "failed the program says so itself"},
                                   {"nothing", "no kernel was launched"}}) {
    EXPECT_THAT(why({"--run", "--", "./program", what}).text,
                AllOf(HasSubstr(said), Not(HasSubstr("no error seen"))));
  }
  EXPECT_THAT(why({"--run", "--", "./program", "crashes"}).findings(),
              ElementsAre(marked("crash", "loops.cu")));

  const Ran stopped = why({"--run", "--", "./program", "interrupted"});
  EXPECT_EQ(stopped.status.signal, SIGINT);
  EXPECT_THAT(stopped.text, HasSubstr("this is the run so far"));
  EXPECT_EQ(stopped.launches("watched"), 1);
  EXPECT_EQ(stopped.report.at("exit_code"), nullptr);
}

TEST_F(Why, OverlapsStreamsAndDrawsThem) {
  nvcc(fixture("pipeline.cu"), {"-cudart=shared", "-lineinfo", "-g"});
  const double in_one = std::stod(why({"--run", "--", "./program", "one"}).text);
  const Ran ran = why({"--run", "--trace", "trace.json", "--", "./program"});
  EXPECT_EQ(ran.report.at("exit_code"), 0);
  EXPECT_THAT(ran.findings(), IsEmpty());
  // Eight equal copies take turns in one stream. In four, three pairs of them meet on the bus.
  EXPECT_NEAR(std::stod(ran.text) / in_one, (2 + 3 * 1.58) / 8, 0.05);

  std::map<int, std::vector<json>> rows;
  const json trace = json::parse(read_bytes(at("trace.json")));
  for (const json& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X" && event.at("tid") != 0) rows[event.at("tid")].push_back(event);
  }
  ASSERT_EQ(rows.size(), 4);
  for (const auto& [row, events] : rows) {
    ASSERT_EQ(events.size(), 3);
    EXPECT_EQ(events[1].at("name"), "scramble");
    EXPECT_GE(events[1].at("ts"),
              events[0].at("ts").get<double>() + events[0].at("dur").get<double>());
  }

  if (!WARPWISE_HAS_PAGES || !find_program("chromium")) GTEST_SKIP() << "the page needs Chromium";
  why({"--run", "--html", "page.html", "--", "./program"});
  Browser browser;
  browser.open(at("page.html"));
  EXPECT_THAT(browser.for_each(".timeline:first-of-type .name", "it.textContent"),
              ElementsAre("host", "stream 1", "stream 2", "stream 3", "stream 4"));
  EXPECT_THAT(browser.for_each(".lane .kernel", "it.title"),
              Each(testing::ResultOf([](const json& title) { return title.get<std::string>(); },
                                     HasSubstr("pipeline.cu:"))));
  EXPECT_LE(browser.value_of("document.documentElement.scrollWidth"), Browser::kPhoneWidth);
}

}  // namespace
}  // namespace warpwise
