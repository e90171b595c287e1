// What the measurements are held to. A chapter's own targets are in its expect.json.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bench/bench.hpp"
#include "bench/expectations.hpp"
#include "bench/model_error.hpp"
#include "bench/recorded.hpp"
#include "grader/judge/statistics.hpp"
#include "report/shape.hpp"

namespace warpwise::bench {
namespace {

Target against(int chapter, const std::string& rival_and_how, double percent, double goal) {
  return {fmt::format("Chapter {}'s solution against {}", chapter, rival_and_how),
          fmt::format("at least {}%", goal), fmt::format("{:.1f}%", percent), percent >= goal};
}

Target at_most(const std::string& what, double measured, double goal, std::string_view unit) {
  return {what, fmt::format("at most {}{}", goal, unit), fmt::format("{:.2f}{}", measured, unit),
          measured <= goal};
}

Target verdicts(const Json& chapters) {
  int total = 0;
  int as_expected = 0;
  for (const Json& chapter : chapters) {
    const Json& starter_runs = chapter["starter"]["runs"];
    for (const Json& run : starter_runs) {
      const bool fails = run["verdict"] == "too-slow" || run["verdict"] == "wrong";
      if (fails && run["verdict"] == starter_runs[0]["verdict"]) ++as_expected;
      ++total;
    }
    for (const Json& run : chapter["solution"]["runs"]) {
      if (run["verdict"] == "pass") ++as_expected;
      ++total;
    }
  }
  return {"Starters fail the same way, solutions pass", "every check",
          fmt::format("{} of {}", as_expected, total), as_expected == total};
}

void add_rival_targets(const Json& chapter, const Course& course, std::vector<Target>& targets) {
  const int number = chapter["chapter"];
  const Expectations expected = expectations_of(course, number);
  if (expected.percent_of_cublas > 0) {
    const std::vector<double> percents = from_each_run(chapter["solution"], "percent_of_cublas");
    targets.push_back(against(number, rival_of(chapter) + ", worst run",
                              percents.empty() ? 0 : quantile(percents, 0),
                              expected.percent_of_cublas));
  }
  for (const auto& [shape, goal] : expected.percent_of_cublas_at) {
    std::vector<double> percents;
    for (const Json& run : chapter["solution"]["runs"])
      percents.push_back(number_in(run.value("percent_by_shape", Json()), shape));
    targets.push_back(against(number, rival_of(chapter) + " at " + shape + ", worst run",
                              quantile(percents, 0), goal));
  }
  const Json pytorch_ms = chapter.value("pytorch_ms", Json());
  if (expected.percent_of_pytorch == 0 || pytorch_ms.is_null()) return;
  double least = INFINITY;
  for (const Json& run : chapter["solution"]["runs"]) {
    for (std::size_t i = 0; i < pytorch_ms.size(); ++i)
      least = std::min(least,
                       100 * pytorch_ms[i].get<double>() / run.at("ms_by_shape")[i].get<double>());
  }
  targets.push_back(
      against(number, "PyTorch, worst shape and run", least, expected.percent_of_pytorch));
}

void add_gpu_targets(const Json& chapters, const Course& course, std::vector<Target>& targets) {
  targets.push_back(verdicts(chapters));
  double widest_range = 0;
  std::map<std::string, double> longest_check;
  for (const Json& chapter : chapters) {
    for (const char* which : {"starter", "solution"}) {
      for (const char* key : {"seconds", "seconds_on_two_cores"})
        longest_check[key] =
            std::max(longest_check[key], number_in(chapter[which].at("first"), key));
    }
    for (const char* figure : {"percent_of_cublas", "speedup"}) {
      const std::vector<double> ratios = from_each_run(chapter["solution"], figure);
      if (ratios.empty()) continue;
      widest_range = std::max(widest_range, 100 * (quantile(ratios, 1) / quantile(ratios, 0) - 1));
    }
    add_rival_targets(chapter, course, targets);
  }
  targets.push_back(at_most("Range of a solution's speed ratios, widest", widest_range, 2, "%"));
  targets.push_back(
      at_most("Edit to verdict on the GPU, longest", longest_check["seconds"], 5, " s"));
  if (const double seconds = longest_check["seconds_on_two_cores"]; seconds > 0)
    targets.push_back(
        at_most("Edit to verdict on the GPU, longest, on two cores", seconds, 5, " s"));
}

void add_sustained_targets(const Json& all_stages, const Course& course,
                           std::vector<Target>& targets) {
  for (const Json& stages : all_stages) {
    const double goal = expectations_of(course, stages["chapter"]).percent_of_cublas_sustained;
    for (const Json& row : stages["rows"]) {
      if (goal == 0 || !row["name"].get<std::string>().ends_with("solution")) continue;
      targets.push_back(against(stages["chapter"],
                                "cuBLAS at " + to_string(row["shape"].get<Shape>()) + ", sustained",
                                number_in(row, "percent_of_cublas"), goal));
    }
  }
}

void add_hopper_targets(const Json& all_steps, const Course& course, std::vector<Target>& targets) {
  for (const Json& steps : all_steps) {
    const double goal = expectations_of(course, steps["chapter"]).hopper_ms;
    const double ms = number_in(steps["rows"].back()["cells"][0], "ms");
    if (goal > 0 && ms > 0)
      targets.push_back(
          at_most("Chapter " + steps["chapter"].dump() + "'s stage for Hopper", ms, goal, " ms"));
  }
}

// A prediction has no cuBLAS beside it, and meets no target.
void add_shape_targets(const Json& all, const Course& course, std::vector<Target>& targets) {
  for (const Json& across : all) {
    if (across["is_measured"] == false) continue;
    const Chapter chapter = course.chapter(across["chapter"].get<ChapterId>());
    const AcrossShapes goals = expectations_of(chapter).across_shapes;
    std::vector<double> percents(across["runs"][0]["shapes"].size());
    for (std::size_t i = 0; i < percents.size(); ++i) percents[i] = worst_percent(across, 1, i);
    for (const auto& [what, percent, goal] :
         {std::tuple("geometric mean", geometric_mean(percents), goals.percent_of_cublas),
          {"worst shape", quantile(percents, 0), goals.least_percent}})
      targets.push_back({fmt::format("{} across shapes against cuBLAS, {}", chapter.title, what),
                         fmt::format("at least {}%", goal), fmt::format("{:.1f}%", percent),
                         percent >= goal});
  }
}

// "chapter 3", "chapters 3 and 5", "chapters 3 to 5".
std::string chapters_text(const std::vector<int>& numbers) {
  if (numbers.size() == 1) return fmt::format("chapter {}", numbers.front());
  if (numbers.size() > 2 && numbers.back() - numbers.front() + 1 == std::ssize(numbers))
    return fmt::format("chapters {} to {}", numbers.front(), numbers.back());
  return fmt::format("chapters {} and {}", fmt::join(numbers.begin(), numbers.end() - 1, ", "),
                     numbers.back());
}

// Chapters with the same limit share a row, which shows the longest of their checks.
void add_check_time_targets(const Json& chapters, const Course& course,
                            std::vector<Target>& targets) {
  std::map<double, std::vector<int>> numbers;
  std::map<double, double> longest;
  for (const Json& chapter : chapters) {
    const double goal = expectations_of(course, chapter["chapter"]).seconds_on_simulator;
    if (goal == 0) continue;
    numbers[goal].push_back(chapter["chapter"]);
    for (const char* which : {"starter", "solution"})
      longest[goal] = std::max(longest[goal], number_in(chapter[which], "seconds"));
  }
  for (const auto& [goal, seconds] : longest) {
    targets.push_back(at_most("Edit to verdict on the simulator, " + chapters_text(numbers[goal]),
                              seconds, goal, " s"));
  }
}

void add_yardstick_targets(const Json& chapters, std::vector<Target>& targets) {
  for (const bool is_early : {true, false}) {
    std::vector<double> ratios;
    for (const Json& chapter : chapters) {
      if ((chapter["chapter"] <= 10) != is_early) continue;
      for (const char* which : {"starter", "solution"})
        ratios.push_back(number_in(chapter[which], "yardsticks"));
    }
    if (ratios.empty()) continue;
    const double goal = is_early ? 1 : 2;
    targets.push_back({fmt::format("Edit to verdict in yardsticks, {}",
                                   is_early ? "chapters 1 to 10" : "the other chapters"),
                       fmt::format("at most {}", goal),
                       fmt::format("{:.1f} to {:.1f}", quantile(ratios, 0), quantile(ratios, 1)),
                       quantile(ratios, 1) <= goal});
  }
}

void add_predicting_targets(const Json& chapters, std::vector<Target>& targets) {
  if (chapters.empty() || !chapters.front().contains("predicting_seconds")) return;
  for (const bool is_early : {true, false}) {
    double longest = 0;
    for (const Json& chapter : chapters) {
      if ((chapter["chapter"] <= 10) == is_early)
        longest = std::max({longest, number_in(chapter, "predicting_seconds"),
                            number_in(chapter, "baseline_predicting_seconds")});
    }
    targets.push_back(at_most(fmt::format("What predicting adds to a check, {}",
                                          is_early ? "chapters 1 to 10" : "the other chapters"),
                              longest, is_early ? 1 : 3, " s"));
  }
}

void add_simulator_targets(const Json& sim, std::vector<Target>& targets) {
  const auto seconds_a_multiply = [](const Json& product) {
    return product["seconds"].get<double>() / std::pow(product["side"].get<double>(), 3);
  };
  targets.push_back(at_most("Simulator: the 256³ tiled product, one core",
                            sim["product"]["seconds"], 0.75, " s"));
  targets.push_back(at_most(
      "Simulator: time for each multiply at 560³, over that at 256³",
      seconds_a_multiply(sim["larger_product"]) / seconds_a_multiply(sim["product"]), 1.25, "x"));
  targets.push_back(
      at_most("Simulator: memory at 560³", sim["larger_product"]["megabytes"], 500, " MB"));
  targets.push_back(
      at_most("Simulator: 15,000³ sampled, one core", sim["sampled_product"]["seconds"], 10, " s"));
  targets.push_back(
      at_most("Simulator: memory at 15,000³", sim["sampled_product"]["megabytes"], 500, " MB"));
  if (sim.contains("longest_trace_seconds"))
    targets.push_back(at_most("Simulator: what tracing adds to a failing check, longest",
                              sim["longest_trace_seconds"], 1, " s"));
  if (sim.contains("many_launches_seconds"))
    targets.push_back(at_most("Simulator: `why` on 100,000 small launches, nvcc included",
                              sim["many_launches_seconds"], 10, " s"));
}

// `what` takes `seconds`, and should be `goal` times as quick as what takes `other_seconds`.
Target times_as_quick(const std::string& what, double seconds, double other_seconds, int goal) {
  const double gain = other_seconds / seconds;
  return {what, fmt::format("at least {}x", goal),
          fmt::format("{:.{}f}x: {:.2f} s against {:.2f} s", gain, gain < 100 ? 1 : 0, seconds,
                      other_seconds),
          gain >= goal};
}

// `figures` has a time under `key`, and perhaps the first release's from the same run.
void add_release_target(const std::string& what, const Json& figures, const std::string& key,
                        std::vector<Target>& targets) {
  if (!figures.contains("release_" + key)) return;
  const double share = figures[key].get<double>() / figures["release_" + key].get<double>();
  targets.push_back(
      {what + ", against the first release", "at most 0.5x",
       fmt::format("{:.2f}x: {:.0f} s against {:.0f} s", share, figures[key].get<double>(),
                   figures["release_" + key].get<double>()),
       share <= 0.5});
}

// The answers that the model was not tuned on. Each row shows the worst of them, on the worst card.
void add_model_targets(const Json& model, std::vector<Target>& targets) {
  double error = 0;
  std::map<std::string, double> right = {{"beyond_15", 100}, {"beyond_30", 100}, {"pairs", 100}};
  for (const Json& card : model) {
    for (const char* part : {"set_aside", "students"}) {
      error = std::max(error, card[part]["error_percent"].get<double>());
      for (auto& [key, least] : right)
        least = std::min(least,
                         100 * card[part][key][0].get<double>() / card[part][key][1].get<double>());
    }
  }
  targets.push_back(at_most("Predicted times: mean error", error, 15, "%"));
  for (const auto& [what, key, goal] :
       {std::tuple("the card's verdict, over 15% from the target", "beyond_15", 95),
        {"the card's verdict, over 30% from the target", "beyond_30", 100},
        {"pairs in the card's order", "pairs", 95}})
    targets.push_back({fmt::format("Predicted times: {}", what), fmt::format("at least {}%", goal),
                       fmt::format("{:.1f}%", right[key]), right[key] >= goal});
}

void add_line_targets(const Json& backends, std::vector<Target>& targets) {
  for (const auto& [backend, tally] : backends.items()) {
    targets.push_back({"Slow answers that get a finding at a line, on " + backend, "every one",
                       fmt::format("{} of {}", tally[0].dump(), tally[1].dump()),
                       tally[0] == tally[1]});
  }
}

void add_program_targets(const Json& cards, std::vector<Target>& targets) {
  for (const auto& [card, programs] : cards.items()) {
    double worst = 0;
    for (const Json& times : programs) {
      worst = std::max(
          worst, std::abs(number_in(times, "predicted_ms") / number_in(times, "measured_ms") - 1));
    }
    targets.push_back(at_most("Predicted totals of programs on an " + card + ": worst error",
                              100 * worst, 25, "%"));
  }
}

}  // namespace

std::vector<Target> targets(const Json& figures, const Course& course) {
  std::vector<Target> all;
  if (figures.contains("gpu")) {
    add_gpu_targets(figures["gpu"]["chapters"], course, all);
    add_sustained_targets(figures["gpu"].value("stages", Json::object()), course, all);
    add_hopper_targets(figures["gpu"].value("steps", Json::object()), course, all);
  }
  if (figures.contains("shapes")) add_shape_targets(figures["shapes"], course, all);
  if (figures.contains("sim")) {
    add_simulator_targets(figures["sim"], all);
    add_check_time_targets(figures["sim"]["chapters"], course, all);
    add_yardstick_targets(figures["sim"]["chapters"], all);
    add_predicting_targets(figures["sim"]["chapters"], all);
  }
  if (figures.contains("oclgrind")) {
    all.push_back(times_as_quick("Simulator: the 256³ tiled product beside Oclgrind",
                                 figures["oclgrind"]["seconds"],
                                 figures["oclgrind"]["oclgrind_seconds"], 800));
  }
  for (const Json& launch :
       figures.contains("cores") ? figures["cores"]["launches"] : Json::array()) {
    all.push_back(times_as_quick(
        fmt::format("Simulator: a launch with {:.0f} million atomics on {} cores, against one",
                    number_in(launch, "million_atomics"), kManyCores),
        launch["seconds"], launch["one_core_seconds"], 8));
    if (launch.contains("copies_seconds")) {
      all.back().measured += fmt::format(
          ". Separate copies of it get {:.1f}x from those cores",
          kManyCores * number_in(launch, "one_core_seconds") / number_in(launch, "copies_seconds"));
    }
  }
  if (figures.contains("model")) add_model_targets(figures["model"], all);
  if (figures.contains("lines")) add_line_targets(figures["lines"], all);
  if (figures.contains("programs")) add_program_targets(figures["programs"], all);
  if (figures.contains("class")) {
    all.push_back(at_most("Grading 300 submissions on the simulator, two cores",
                          figures["class"]["grade_seconds"].get<double>() / 60, 15, " min"));
    add_release_target("Grading 300 submissions", figures["class"], "grade_seconds", all);
    all.push_back(at_most("Board and export for 3,000 students",
                          figures["class"]["publish_seconds"], 5, " s"));
    all.push_back(at_most("Comparing 3,000 different answers, and writing their pages",
                          number_in(figures["class"], "compare_seconds"), 60, " s"));
    all.push_back(at_most("A contest of 300: from a new file to the board",
                          number_in(figures["class"], "contest_seconds"), 15, " s"));
  }
  if (figures.contains("host")) {
    all.push_back(at_most("From a clone to the first verdict, on two cores",
                          figures["host"]["first_build_seconds"], 120, " s"));
    add_release_target("From a clone to the first verdict", figures["host"], "first_build_seconds",
                       all);
  }
  return all;
}

}  // namespace warpwise::bench
