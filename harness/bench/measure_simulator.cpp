#include <fmt/format.h>

#include "bench/bench.hpp"
#include "bench/core_limit.hpp"
#include "grader/check.hpp"
#include "grader/compile/cache.hpp"
#include "grader/judge/prediction.hpp"
#include "grader/judge/simulated_check.hpp"
#include "grader/rules/inspect.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

// The fixtures that go wrong only at large sizes are the most work to trace.
double longest_trace(const Course& course) {
  const Toolchain tools = Toolchain::for_programs_in(program_folder());
  double longest = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(course.root() / "tests/fixtures/at_size")) {
    const std::vector<std::string> expected = words(Source(entry.path()).line(1));
    if (expected.back() != to_string(FindingKind::kWrongResult)) continue;
    const Result result = check(course.chapter(std::stoi(expected.at(2))), tools,
                                {.file = entry.path(), .backend = BackendChoice::kSim, .seed = 1});
    fmt::print("tracing {}: {:.2f} s\n", entry.path().stem().string(), result.trace_seconds);
    longest = std::max(longest, result.trace_seconds);
  }
  return longest;
}

// What only a chapter's first check has to do. It takes no time if the cache has it all.
double seconds_to_fill_cache(const Chapter& chapter) {
  const Stopwatch stopwatch;
  const Toolchain tools = simulating(chapter, Toolchain::for_programs_in(program_folder()));
  CachedCompilation problem = compile_problem(tools, chapter.problem, {.is_for_cpu = true});
  for (const Path& file : {chapter.solution, chapter.baseline})
    predict_reference(chapter, tools, problem.finish(), file,
                      {.architecture = tools.card.architecture});
  return stopwatch.elapsed().count();
}

// The solution's check as it runs beside a card, once with a verdict on speed and once without.
double seconds_for_predicting(const Chapter& chapter) {
  const Toolchain tools = simulating(chapter, Toolchain::for_programs_in(program_folder()));
  Compilation compiled(tools, Source(chapter.solution, chapter.include_folders),
                       {.architecture = tools.card.architecture});
  CachedCompilation problem = compile_problem(tools, chapter.problem, {.is_for_cpu = true});
  compiled.finish();
  SimulatedExercise exercise{chapter,          compiled, inspect(compiled, chapter),
                             problem.finish(), tools,    Seconds{5}};
  exercise.has_gpu = true;
  const auto seconds = [&](bool predicts) {
    exercise.needs_speed_verdict = predicts;
    Result result{.seed = 1};
    const Stopwatch stopwatch;
    check_on_simulator(exercise, result);
    return stopwatch.elapsed().count();
  };
  const double with = seconds(true);
  return with - seconds(false);
}

// Slow code takes longer to predict. This is all of that time, though a check overlaps much of it.
double seconds_to_predict_baseline(const Chapter& chapter) {
  const Toolchain tools = simulating(chapter, Toolchain::for_programs_in(program_folder()));
  CachedCompilation problem = compile_problem(tools, chapter.problem, {.is_for_cpu = true});
  CachedCompilation baseline(tools, chapter.baseline, chapter.include_folders,
                             {.architecture = tools.card.architecture});
  const Path reference = problem.finish();
  const Path library = baseline.finish();
  const std::string symbol = find_own_function(library, chapter.baseline, chapter.problem);
  const Stopwatch stopwatch;
  predict_times(chapter, tools, reference, library, symbol);
  return stopwatch.elapsed().count();
}

// Hosts differ, so a check's time is set beside that of plain nvcc on the same file.
double yardstick_seconds(const Chapter& chapter, const Path& file) {
  const Toolchain tools = Toolchain::for_programs_in(program_folder());
  const ScratchFolder folder;
  // -arch also makes code for plain sm_90, which lacks Hopper's own instructions.
  const char* target =
      chapter.least_architecture < 90 ? "-arch=sm_90a" : "-gencode=arch=compute_90a,code=sm_90a";
  Command nvcc{{tools.nvcc, "-ccbin", tools.host_compiler, "-std=c++20", target, "-c", file},
               folder.path()};
  for (const Path& include : chapter.include_folders)
    nvcc.arguments.push_back("-I" + include.string());
  const Stopwatch stopwatch;
  output_of(nvcc);
  return stopwatch.elapsed().count();
}

}  // namespace

Json measure_simulator(const Course& course, const Json& gpu) {
  const Warpwise warpwise(course);
  Json figures = describe_machine();
  figures.update(measure_products(course));
  const CoreLimit two_cores(2);
  figures["longest_trace_seconds"] = longest_trace(course);
  const Stopwatch watch;
  const Finished many =
      run({{program_folder() / "warpwise", "why", "tests/programs/loops.cu", "--", "many"},
           course.root()},
          Seconds{600});
  if (!many.ok() || !contains(many.output, "100,000 times")) throw UserError(many.output);
  figures["many_launches_seconds"] = watch.elapsed().count();
  for (const int number : course.numbers()) {
    const Chapter files = course.chapter(number);
    Json chapter = {{"chapter", number}};
    double first_time = seconds_to_fill_cache(files);
    for (const std::string which : {"starter", "solution"}) {
      forget_answers();
      const Warpwise::Run run = warpwise.run(
          {"check", std::to_string(number), "--" + which, "--backend", "sim", "--seed", "1"});
      chapter[which] = {
          {"report", run.text},
          {"seconds", run.seconds + std::exchange(first_time, 0)},
          {"yardsticks",
           run.seconds /
               yardstick_seconds(files, which == "starter" ? files.starter : files.solution)}};
      if (number == 3 && which == "starter")
        figures["scattered_warp"] = run.json["findings"][0]["addresses"];
      fmt::print("chapter {} {} on the simulator: {:.1f} s\n", number, which, run.seconds);
    }
    chapter["predicting_seconds"] = seconds_for_predicting(files);
    chapter["baseline_predicting_seconds"] = seconds_to_predict_baseline(files);
    const auto has = [&](const char* part) {
      return gpu.contains(part) && gpu[part].contains(std::to_string(number));
    };
    if (std::filesystem::exists(files.solution.parent_path() / "stages") && !has("steps") &&
        !has("stages"))
      chapter["steps"] = time_steps(files, false);
    figures["chapters"].push_back(chapter);
  }
  return figures;
}

}  // namespace warpwise::bench
