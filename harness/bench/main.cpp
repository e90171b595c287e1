// warpwise-bench [STEP...] [CHAPTER...]: docs/performance.md describes the steps.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "bench/bench.hpp"
#include "bench/corpus.hpp"
#include "bench/model_error.hpp"
#include "support/error.hpp"
#include "support/run_main.hpp"

namespace warpwise::bench {
namespace {

using Steps = std::set<std::string>;

// Takes the chapters' numbers out of `steps`.
GpuPlan plan_for(Steps& steps, const Course& course) {
  GpuPlan plan;
  for (const int number : course.numbers()) {
    if (steps.erase(std::to_string(number)) > 0) plan.chapters.push_back(number);
  }
  if (plan.chapters.empty()) plan.chapters = course.numbers();
  if (steps.erase("quick") > 0) plan.times = 5;
  if (steps.empty())
    steps = {"gpu",    "host",  "sim",        "model", "lines",    "programs",
             "shapes", "class", "screenshot", "pages", "oclgrind", "cores"};
  const Steps known = {"gpu",      "reports",    "repeats", "experiments", "host",  "sim",
                       "class",    "screenshot", "pages",   "corpus",      "model", "lines",
                       "programs", "errors",     "shapes",  "oclgrind",    "cores"};
  if (!std::includes(known.begin(), known.end(), steps.begin(), steps.end()))
    throw UserError(fmt::format("the steps are {}, and chapters' numbers", fmt::join(known, ", ")));
  plan.reports = steps.contains("gpu") || steps.contains("reports");
  plan.repeats = steps.contains("gpu") || steps.contains("repeats");
  plan.experiments = steps.contains("gpu") || steps.contains("experiments");
  return plan;
}

int run_bench(int argc, char** argv) {
  Steps steps(argv + 1, argv + argc);
  const Course course =
      Course::locate(std::filesystem::current_path(), program_folder().parent_path());
  const GpuPlan plan = plan_for(steps, course);
  if (steps.contains("errors")) print_replays(course, plan.chapters);
  if (steps.contains("corpus"))
    record_corpus(course, plan.chapters == course.numbers() ? std::vector<int>() : plan.chapters);
  const Path file = course.root() / "docs/performance.json";
  Json figures = std::filesystem::exists(file) ? read_json_file(file, 1) : Json{{"format", 1}};
  Json fresh = Json::object();
  // A step takes minutes, so its figures are stored before the next one has a chance to fail.
  const auto store = [&](const std::string& step, const Json& measured) {
    figures[step] = fresh[step] = measured;
    write_json_file(file, figures);
  };
  const auto recorded = [&](const std::string& step) {
    return figures.value(step, Json::object());
  };
  if (plan.reports || plan.repeats || plan.experiments) {
    if (const std::optional<Json> gpu =
            measure_on_gpu(course, plan, figures.value("gpu", Json()))) {
      store("gpu", *gpu);
    } else {
      fmt::print("SKIPPED: there is no GPU. The recorded GPU figures stay as they are.\n");
    }
  }
  if (steps.contains("host")) store("host", measure_on_host(course));
  if (steps.contains("sim")) store("sim", measure_simulator(course, recorded("gpu")));
  for (const auto& [step, measure, need] :
       {std::tuple("oclgrind", &measure_beside_oclgrind, "Oclgrind"),
        {"cores", &measure_scaling, "16 cores"}}) {
    if (!steps.contains(step)) continue;
    if (const std::optional<Json> measured = measure(course)) {
      store(step, *measured);
    } else {
      fmt::print("SKIPPED: `{}` needs {}. Its recorded figures stay as they are.\n", step, need);
    }
  }
  if (steps.contains("model")) store("model", measure_model(course));
  if (steps.contains("lines")) store("lines", measure_slow_answers(course, recorded("lines")));
  if (steps.contains("programs")) store("programs", measure_programs(course, recorded("programs")));
  if (steps.contains("shapes")) store("shapes", measure_across_shapes(course, recorded("shapes")));
  if (steps.contains("class")) store("class", measure_class(course));

  if (steps.contains("screenshot"))
    write_file(course.root() / "docs/report.svg", take_screenshot(course));
  if (steps.contains("pages")) {
    for (const Path& page : {course.root() / "docs/performance.md", course.root() / "README.md"}) {
      write_file(page, fill_page(read_text(page), render_blocks(figures, course)));
    }
    for (const auto& [name, picture] : render_pictures(figures, course))
      write_file(course.root() / name, picture);
  }
  if (fresh.empty()) return 0;
  Blocks shown = render_blocks(fresh, course);
  fmt::print("\n{}\n{}", shown["ladder"], shown["targets"]);
  return std::ranges::all_of(targets(fresh, course), &Target::met) ? 0 : 1;
}

}  // namespace
}  // namespace warpwise::bench

int main(int argc, char** argv) {
  return warpwise::run_main("warpwise-bench", warpwise::bench::run_bench, argc, argv);
}
