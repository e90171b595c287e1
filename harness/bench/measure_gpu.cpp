#include <fmt/format.h>

#include <set>

#include "bench/bench.hpp"
#include "bench/core_limit.hpp"
#include "bench/expectations.hpp"
#include "bench/recorded.hpp"
#include "bench/side_by_side.hpp"
#include "grader/compile/compile.hpp"
#include "grader/run/gpu_lock.hpp"
#include "grader/sweep.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

Warpwise::Run check_once(const Warpwise& warpwise, int chapter, const std::string& which,
                         int seed) {
  return warpwise.run(
      {"check", std::to_string(chapter), "--" + which, "--seed", std::to_string(seed)});
}

Json summary_of(const Json& result) {
  Json entry = {{"verdict", result["verdict"]}};
  const Json& speed = result["speed"];
  if (speed.is_null()) return entry;
  for (const char* figure : {"ms", "speedup", "target_speedup", "percent_of_cublas"})
    entry[figure] = number_in(speed, figure);
  for (const Json& timing : speed["shapes"]) {
    entry["ms_by_shape"].push_back(timing["ms"]);
    entry["percent_by_shape"][to_string(timing["shape"].get<Shape>(), timing["case"])] =
        100 * number_in(timing, "cublas_ms") / timing["ms"].get<double>();
  }
  return entry;
}

// One of a check's repeats.
struct Repeat {
  int chapter;
  std::string which;
  int seed;
  Json summary;
};

// A report's check has the machine to itself, since its own time is measured too. The repeats
// compile side by side, and take turns on the card.
void check_chapters(const Course& course, const GpuPlan& plan, std::map<int, Json>& chapters) {
  const Warpwise warpwise(course);
  std::vector<int> unseen = plan.reports ? plan.chapters : std::vector<int>();
  // A chapter's first check also compiles the course's own files, and is not the one to time.
  side_by_side(unseen,
               [&](int number) { static_cast<void>(check_once(warpwise, number, "starter", 1)); });
  std::vector<Repeat> repeats;
  for (const int number : plan.chapters) {
    const Chapter chapter = course.chapter(number);
    Json& figures = chapters[number];
    figures.update(
        {{"chapter", number}, {"title", chapter.title}, {"baseline", chapter.baseline_name}});
    for (const std::string which : {"starter", "solution"}) {
      const bool is_new = !figures.contains(which);  // the tables need both of its parts
      if (plan.reports || is_new) {
        forget_answers();
        const Warpwise::Run run = check_once(warpwise, number, which, 1);
        figures[which]["first"] = {
            {"report", run.text}, {"speed", run.json["speed"]}, {"seconds", run.seconds}};
        const CoreLimit two_cores(2);
        forget_answers();
        figures[which]["first"]["seconds_on_two_cores"] =
            check_once(warpwise, number, which, 1).seconds;
      }
      if (!plan.repeats && !is_new) continue;
      figures[which]["runs"] = Json::array();
      for (int seed = 1; seed <= plan.times; ++seed) repeats.push_back({number, which, seed, {}});
    }
    fmt::print(stderr, "checked chapter {}\n", number);
  }
  side_by_side(repeats, [&](Repeat& one) {
    one.summary = summary_of(check_once(warpwise, one.chapter, one.which, one.seed).json);
  });
  for (const Repeat& one : repeats) chapters[one.chapter][one.which]["runs"].push_back(one.summary);
}

Json run_experiment(const Warpwise& warpwise, int chapter, const Experiment& experiment) {
  std::vector<std::string> command = {"sweep", std::to_string(chapter),
                                      experiment.settings.empty()
                                          ? "--solution"
                                          : "--file=book/listings/" + experiment.name + ".cu"};
  command.insert(command.end(), experiment.settings.begin(), experiment.settings.end());
  return warpwise.run(command).json;
}

// The baseline, each file in the solution's `stages/`, the solution and any last stage for Hopper,
// with their names.
std::vector<std::pair<Path, std::string>> steps_of(const Chapter& chapter) {
  std::vector<std::pair<Path, std::string>> steps = {
      {chapter.baseline, "1 " + chapter.baseline_name}};
  for (const Path& file : std::set<Path>(
           std::filesystem::directory_iterator(chapter.solution.parent_path() / "stages"), {}))
    std::ranges::replace(steps.emplace_back(file, file.stem()).second, '-', ' ');
  steps.emplace_back(chapter.solution, fmt::format("{} the solution", steps.size() + 1));
  if (const Path hopper = chapter.solution.parent_path() / "hopper.cu";
      std::filesystem::exists(hopper))
    steps.emplace_back(hopper, fmt::format("{} for Hopper", steps.size() + 1));
  return steps;
}

Json sustain_steps(const Warpwise& warpwise, const Chapter& chapter) {
  std::vector<std::string> command = {"sustain", chapter.id.text()};
  std::map<Path, std::string> names;
  for (const auto& [file, name] : steps_of(chapter)) {
    command.push_back(file);
    names[file.filename()] = name;
  }
  Json table = warpwise.run(command).json;
  for (Json& row : table["rows"]) {
    const auto name = names.find(Path(row["name"].get<std::string>()).filename());
    if (name != names.end()) row["name"] = name->second;
  }
  return table;
}

// PyTorch is never needed.
Json time_pytorch(const Course& course, const Chapter& chapter, const std::string& operation) {
  Command command{{"python3", course.root() / "harness/bench/programs/time_pytorch.py", operation}};
  for (const Shape& shape : chapter.timed_shapes) command.arguments.push_back(as_typed(shape));
  const GpuLock turn(Toolchain::for_programs_in(program_folder()).cache, GpuLock::Use::kTiming);
  const Finished finished = run(command, Seconds{300});
  if (!finished.ok()) {
    fmt::print("SKIPPED: PyTorch did not run.\n{}", finished.output);
    return nullptr;
  }
  return Json::parse(split(finished.output, '\n').back());
}

Json measure_break_even(const Course& course) {
  const Toolchain tools = Toolchain::for_programs_in(program_folder());
  const ScratchFolder folder;
  std::filesystem::copy(course.root() / "book/listings/break_even.cu", folder.path());
  output_of({.arguments = {tools.nvcc, "-ccbin", tools.host_compiler, "-std=c++20", "-O3",
                           "-arch=native", "break_even.cu", "-o", "break_even"},
             .folder = folder.path()});

  const std::vector<std::string> lines = split(output_of({{folder.path() / "break_even"}}), '\n');
  Json rows = Json::array();
  for (std::size_t i = 2; i < lines.size(); ++i) {
    Json& row = rows.emplace_back(Json::array());
    for (const std::string& word : words(lines[i])) row.push_back(std::stod(word));
  }
  return {{"first_call_us", std::stod(words(lines.at(0)).at(1))}, {"rows", rows}};
}

}  // namespace

Json time_steps(const Chapter& chapter, bool on_gpu) {
  const auto steps = steps_of(chapter);
  std::vector<Variant> variants;
  variants.reserve(steps.size());
  for (const auto& [file, name] : steps) variants.push_back({file});
  SweepTable table = (on_gpu ? time_variants : predict_variants)(
      chapter, Toolchain::for_programs_in(program_folder()), variants);
  table.macros = {"Step"};
  for (std::size_t i = 0; i < steps.size(); ++i) table.rows[i].values = {steps[i].second};
  return Json::parse(to_json_text(table));
}

std::optional<Json> measure_on_gpu(const Course& course, const GpuPlan& plan, Json recorded) {
  const Warpwise warpwise(course);
  const std::optional<Device> gpu = gpu_at_hand();
  if (!gpu) return {};
  if (plan.reports && plan.repeats && plan.experiments && plan.chapters == course.numbers()) {
    recorded = {{"device", gpu->name}};
  } else if (recorded["device"] != gpu->name) {
    throw UserError("the recorded figures are from another card. Measure them all: STEPS=gpu");
  }
  recorded.update(describe_machine());

  std::map<int, Json> chapters;
  for (const Json& chapter : recorded["chapters"]) chapters[chapter["chapter"]] = chapter;
  check_chapters(course, plan, chapters);
  for (const int number : plan.experiments ? plan.chapters : std::vector<int>()) {
    const Chapter chapter = course.chapter(number);
    for (const Experiment& experiment : expectations_of(chapter).experiments)
      recorded["sweeps"][experiment.name] = run_experiment(warpwise, number, experiment);
    if (number == 2) recorded["break_even"] = measure_break_even(course);
    const Path folder = chapter.solution.parent_path();
    if (expectations_of(chapter).percent_of_cublas_sustained > 0) {
      recorded["stages"][std::to_string(number)] = sustain_steps(warpwise, chapter);
    } else if (std::filesystem::exists(folder / "stages")) {
      recorded["steps"][std::to_string(number)] = time_steps(chapter, true);
    }
    if (const std::string operation = expectations_of(chapter).pytorch; !operation.empty())
      chapters[number]["pytorch_ms"] = time_pytorch(course, chapter, operation);
  }
  recorded["chapters"] = Json::array();
  for (const auto& [number, chapter] : chapters) recorded["chapters"].push_back(chapter);
  return recorded;
}

}  // namespace warpwise::bench
