// warpwise-mutants: checks changed copies of the solutions, and lists those that are not found
// wrong. docs/grading.md describes it.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "bench/bench.hpp"
#include "bench/expectations.hpp"
#include "bench/mutation/mutants.hpp"
#include "bench/side_by_side.hpp"
#include "report/finding_kinds.hpp"
#include "support/capacity.hpp"
#include "support/error.hpp"
#include "support/run_main.hpp"

namespace warpwise::mutation {
namespace {

struct Options {
  std::vector<int> chapters;
  std::size_t count = 44;
  std::uint32_t seed = 1;
  std::string backend = "sim";
  std::string keep;
};

struct Trial {
  int chapter;
  Mutant mutant;
  std::string verdict{};
  Json finding = Json::object();  // the first

  // A wrong answer that is only called slow has not been found out.
  [[nodiscard]] bool has_survived() const {
    return verdict == "pass" || verdict == "too-slow" || verdict == "inconclusive";
  }
  [[nodiscard]] int blamed_line() const { return finding.value("line", 0); }
  // Its key among the chapter's `equivalent_mutants`.
  [[nodiscard]] std::string key() const {
    return fmt::format("{} {}", mutant.line, mutant.changed);
  }
  [[nodiscard]] std::string name() const { return fmt::format("{}:{}", chapter, key()); }
};

Json result_of(const Trial& trial, const Course& course, const Options& options) {
  const ScratchFolder folder;
  write_file(folder.path() / "mutant.cu", trial.mutant.text);
  try {
    return bench::Warpwise(course, {"WARPWISE_THREADS=1"})
        .run({"check", std::to_string(trial.chapter), "--file", folder.path() / "mutant.cu",
              "--backend", options.backend, "--seed", std::to_string(options.seed)})
        .json;
  } catch (const UserError& error) {
    throw UserError(fmt::format("the check of {} gave no verdict: {}", trial.name(), error.what()));
  }
}

void check_all(std::vector<Trial>& trials, const Course& course, const Options& options) {
  const auto check = [&](Trial& trial) {
    const Json result = result_of(trial, course, options);
    trial.verdict = result.at("verdict");
    if (!result.at("findings").empty()) trial.finding = result.at("findings").front();
    fmt::print("{:<13} {:<14} {}\n", trial.verdict, trial.mutant.kind, trial.name());
    if (options.keep.empty()) return;
    const std::string stem = fmt::format("{}-{}-line{}-{}", trial.chapter, &trial - trials.data(),
                                         trial.mutant.line, trial.verdict);
    write_file(Path(options.keep) / (stem + ".cu"), trial.mutant.text);
    write_file(Path(options.keep) / (stem + ".json"), result.dump(2));
  };
  bench::side_by_side(trials, check, Capacity::here().jobs(kGibibyte));
}

// How near to the change the first finding is, for the mutants that `counts` picks.
void summarise_lines(const std::vector<Trial>& trials, const char* title,
                     bool (*counts)(const Trial&)) {
  int all = 0;
  int near = 0;
  for (const Trial& trial : trials) {
    if (!counts(trial)) continue;
    ++all;
    if (is_at_change_or_its_use(trial.mutant, trial.blamed_line())) {
      ++near;
    } else {
      fmt::print("  line {:<4} {}\n", trial.blamed_line(), trial.name());
    }
  }
  fmt::print(
      "{}: {} of {} have their first finding at the change, or at a statement that uses it.\n",
      title, near, all);
}

int summarise(const std::vector<Trial>& trials, const Course& course) {
  int compiled = 0;
  int equivalent = 0;
  int unread = 0;
  for (const Trial& trial : trials) {
    compiled += trial.verdict == "build-error" ? 0 : 1;
    if (!trial.has_survived()) continue;
    if (bench::expectations_of(course, trial.chapter).equivalent_mutants.contains(trial.key())) {
      ++equivalent;
    } else {
      fmt::print("{}{}\n", ++unread == 1 ? "\nSurvivors to read:\n" : "", trial.name());
    }
  }
  fmt::print("\n{} mutants compiled: {} found wrong, {} known to be equivalent, {} to read.\n",
             compiled, compiled - equivalent - unread, equivalent, unread);
  if (unread > 0)
    fmt::print("Mend the check, or say why each is right in its solution's expect.json.\n");
  return unread > 0 ? 1 : 0;
}

int run_mutants(int argc, char** argv) {
  Options options;
  CLI::App app("Changes each solution in one place at a time, and lists what the check misses");
  app.add_option("chapters", options.chapters, "Their numbers; all by default");
  app.add_option("--count", options.count, "The most mutants of one solution");
  app.add_option("--seed", options.seed, "Picks the mutants, and the checks' inputs");
  app.add_option("--backend", options.backend)->check(CLI::IsMember({"sim", "gpu"}));
  app.add_option("--keep", options.keep, "A folder to save the mutants and their results in");
  CLI11_PARSE(app, argc, argv);

  const Course course =
      Course::locate(std::filesystem::current_path(), program_folder().parent_path());
  if (!options.keep.empty()) std::filesystem::create_directories(options.keep);
  std::vector<Trial> trials;
  for (const int number : options.chapters.empty() ? course.numbers() : options.chapters) {
    std::vector<Mutant> mutants =
        mutants_of(read_text(course.chapter(number).solution), options.seed);
    mutants.resize(std::min(mutants.size(), options.count));
    for (Mutant& mutant : mutants) trials.push_back({number, std::move(mutant)});
  }
  check_all(trials, course, options);
  fmt::print("\nFirst findings that are elsewhere:\n");
  summarise_lines(trials, "Wrong values", [](const Trial& trial) {
    return trial.finding.value("kind", "") == to_string(FindingKind::kWrongResult);
  });
  summarise_lines(trials, "Other mistakes", [](const Trial& trial) {
    return trial.verdict == "wrong" &&
           trial.finding.value("kind", "") != to_string(FindingKind::kWrongResult);
  });
  return summarise(trials, course);
}

}  // namespace
}  // namespace warpwise::mutation

int main(int argc, char** argv) {
  return warpwise::run_main("warpwise-mutants", warpwise::mutation::run_mutants, argc, argv);
}
