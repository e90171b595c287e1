// Runs the real program, in a copy of the course.
#include <csignal>

#include "helpers.hpp"
#include "support/json_file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kPlenty{120};

class Cli : public testing::Test {
 protected:
  Cli() {
    fs::create_directories(temporary());
    for (const char* part : {"chapters", "solutions"}) {
      fs::copy(source_folder() / part, root() / part, fs::copy_options::recursive);
    }
    fs::copy(exercise().parent_path() / ".original/exercise.cu", exercise(),
             fs::copy_options::overwrite_existing);
  }

  [[nodiscard]] Path root() const { return folder_.path() / "my course"; }
  [[nodiscard]] Path temporary() const { return root() / "temporary files"; }
  [[nodiscard]] Path exercise() const { return root() / "chapters/03-coalescing/exercise.cu"; }

  // The GPU is hidden, so that these tests mean the same on every machine.
  [[nodiscard]] Command command(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), build_folder() / "warpwise");
    return {arguments, root(), {"CUDA_VISIBLE_DEVICES=", "TMPDIR=" + temporary().string()}};
  }

  [[nodiscard]] std::string expect_exit(int code, const std::vector<std::string>& arguments) const {
    const Finished finished = run(command(arguments), kPlenty);
    EXPECT_EQ(finished.status.code, code) << finished.output;
    EXPECT_TRUE(fs::is_empty(temporary()));
    return finished.output;
  }

 private:
  ScratchFolder folder_;
};

TEST_F(Cli, WithNoGpuACheckUsesTheSimulatorAndShowsNoTime) {
  const std::string output =
      expect_exit(1, {"check", "03", "--seed", "7", "--json", "out.json", "--html", "out.html"});
  EXPECT_THAT(output, HasSubstr("Speed was not measured"));
  EXPECT_THAT(output, HasSubstr("read places 16,384 bytes"));
  EXPECT_THAT(output, Not(HasSubstr("\x1b")));
  for (const std::string& line : split(output, '\n')) EXPECT_LE(line.size(), 80U) << line;
  const Json result = read_json_file(root() / "out.json", 1);
  EXPECT_EQ(result["backend"], "sim");
  EXPECT_EQ(result["verdict"], "too-slow");
  EXPECT_EQ(result["seed"], 7);
  EXPECT_TRUE(result["speed"].is_null());
  EXPECT_THAT(read_text(root() / "out.html"), HasSubstr("32 sectors of 32 bytes"));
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
  EXPECT_THAT(expect_exit(2, {"check", "3", "--starter", "--solution"}), HasSubstr("excludes"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--file", "absent.cu"}), HasSubstr("absent.cu"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--backend", "gpu"}), HasSubstr("needs a GPU"));
  EXPECT_THAT(expect_exit(2, {"check", "3", "--json", "no/folder.json"}),
              HasSubstr("folder that exists"));
  EXPECT_THAT(expect_exit(2, {"sweep", "4"}), HasSubstr("needs a GPU"));
}

TEST_F(Cli, AReportNeverOverwritesAnExercise) {
  const std::string before = read_bytes(exercise());
  fs::create_symlink(exercise(), root() / "link.json");
  for (const Path& target : {exercise(), root() / "link.json"}) {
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
