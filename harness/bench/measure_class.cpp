#include <fmt/format.h>

#include "bench/bench.hpp"
#include "bench/core_limit.hpp"
#include "bench/made_up_answers.hpp"
#include "bench/release.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSubmissions = 300;
constexpr int kCopies = 10;

// Two in three are the solution and the rest the starter, each with a variable of its own.
void make_submissions(const Chapter& chapter, const Path& folder) {
  fs::create_directories(folder);
  for (int i = 0; i < kSubmissions; ++i) {
    write_file(folder / fmt::format("student{}.cu", i),
               read_text(i % 3 == 0 ? chapter.starter : chapter.solution) +
                   fmt::format("__device__ int mine = {};\n", i));
  }
}

double seconds_for_release(const Path& release, const Path& sent) {
  // That release does not link the GNU libiconv whose header conda-forge brings. These names lead
  // its calls back to the C library.
  const std::string plain_iconv =
      "CXXFLAGS=-Dlibiconv=iconv -Dlibiconv_open=iconv_open -Dlibiconv_close=iconv_close";
  output_of({{"make", "BUILD=build", "commands"}, release, {plain_iconv}});
  // This fills its cache, as earlier checks have filled ours.
  output_of(
      {{release / "build/warpwise", "check", "3", "--solution", "--backend", "sim"}, release});
  const Stopwatch stopwatch;
  output_of({{release / "build/warpwise", "class", "grade", sent, "--out", release / "class",
              "--chapter", "3", "--backend", "sim"},
             release});
  return stopwatch.elapsed().count();
}

// Each student becomes ten, with the same results.
void multiply_class(const Path& home) {
  Json json = read_json_file(home / "class.json", 1);
  for (const Json& original : Json(json["students"])) {
    const std::string id = original["id"];
    for (int copy = 1; copy < kCopies; ++copy) {
      const std::string copy_id = fmt::format("{}-{}", id, copy);
      Json& student = json["students"].emplace_back(original);
      student.update({{"id", copy_id}, {"pseudonym", copy_id}});
      for (Json& submission : student["submissions"]) submission["holder"] = copy_id;
      fs::copy(home / "results" / id, home / "results" / copy_id);
    }
  }
  write_json_file(home / "class.json", json);
}

// From the moment that a new student's file is written, until the board has their name.
double seconds_to_the_board(const Course& course, const Path& home, const Path& folder) {
  fs::create_directories(folder / "drop");
  write_file(home / "course.json",
             R"({"format": 1, "students": {"newcomer": {"nickname": "The Newcomer"}}})");
  Child contest({{program_folder() / "warpwise", "class", "grade", folder / "drop", "--out", home,
                  "--chapter", "3", "--backend", "sim", "--watch", "--site", folder / "live"},
                 course.root()});
  const auto wait_until = [&](const std::function<bool()>& is_so) {
    for (const Stopwatch waiting; !is_so();) {
      if (contest.wait(Seconds{0.05}) != Child::Event::kTimeout || waiting.elapsed() > Seconds{300})
        throw UserError("the contest got no further: " + contest.take_output());
    }
  };
  wait_until([&] { return contains(contest.unread_output(), "watching"); });
  const Stopwatch stopwatch;
  write_file(folder / "drop/newcomer.cu",
             read_text(course.chapter(3).solution) + "__device__ int newcomer;\n");
  wait_until([&] { return contains(read_bytes(folder / "live/index.html"), "The Newcomer"); });
  return stopwatch.elapsed().count();
}

// Answers are compared whether or not they have been checked. So this run is told to use a GPU and
// is given none, which takes them in and checks nothing.
void take_in_made_up_answers(const Course& course, const Path& folder) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same class each time
  fs::create_directories(folder / "answers");
  for (int i = 0; i < kSubmissions * kCopies; ++i) {
    const std::string answer = made_up_answer(random);
    write_file(folder / "answers" / fmt::format("student{}.cu", i), disguised(answer, random));
  }
  run({{program_folder() / "warpwise", "class", "grade", folder / "answers", "--out",
        folder / "unchecked", "--chapter", "6", "--backend", "gpu"},
       course.root(),
       {"CUDA_VISIBLE_DEVICES="}},
      Seconds{300});
}

}  // namespace

Json measure_class(const Course& course) {
  const Warpwise warpwise(course);
  const CoreLimit two_cores(2);
  const ScratchFolder folder;
  const Path home = folder.path() / "class";
  const auto seconds_for = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "class");
    const Warpwise::Run run = warpwise.run(arguments, false);
    if (run.text.find("ungraded") != std::string::npos) throw UserError(run.text);
    return run.seconds;
  };
  Json figures = describe_machine();
  make_submissions(course.chapter(3), folder.path() / "sent");
  fmt::print("grading {} submissions on two cores\n", kSubmissions);
  figures["grade_seconds"] = seconds_for(
      {"grade", folder.path() / "sent", "--out", home, "--chapter", "3", "--backend", "sim"});
  if (const ScratchFolder release; unpack_release(course, release.path()))
    figures["release_grade_seconds"] = seconds_for_release(release.path(), folder.path() / "sent");
  figures["contest_seconds"] = seconds_to_the_board(course, home, folder.path());
  multiply_class(home);
  figures["publish_seconds"] =
      seconds_for({"board", home, "--out", folder.path() / "site"}) +
      seconds_for({"export", home, "--to", "csv", "--out", folder.path() / "scores.csv"});
  take_in_made_up_answers(course, folder.path());
  figures["compare_seconds"] =
      warpwise.run({"class", "export", folder.path() / "unchecked", "--to", "feedback"}, false)
          .seconds;
  return figures;
}

}  // namespace warpwise::bench
