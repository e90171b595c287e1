#include "classroom/grades.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/error.hpp"

namespace warpwise::classroom {
namespace {

// The factor by which the worst budget is missed.
double worst_miss(const Json& check) {
  double worst = 1;
  for (const Json& budget : check.at("budgets")) {
    const double ratio =
        std::max(budget.at("value").get<double>(), 1e-9) / budget.at("limit").get<double>();
    worst = std::max(worst, budget.at("is_minimum") == true ? 1 / ratio : ratio);
  }
  return worst;
}

void read_result(const Store& store, const Submission& sent, Grade& grade) {
  const Path file = store.result_file(grade.id, grade.chapter, sent.ticket);
  if (sent.source.empty()) return;
  if (!std::filesystem::exists(file)) return grade.notes.push_back("ungraded: not checked yet");
  const Json result = read_json_file(file, kClassFormat, kGeneratedFileLimit);
  grade.check = result.at("check");
  if (result.at("fault").is_null()) {
    grade.verdict = grade.check.at("verdict");
  } else {
    grade.notes.push_back("ungraded: " + result.at("fault").get<std::string>());
  }
}

void give_score(const Policy& policy, const Json& baseline, Grade& grade) {
  if (grade.verdict == "ungraded") return;
  double share = grade.verdict == "pass" ? 1 : 0;
  if (grade.verdict == "too-slow") {
    // Missing the target never rounds up to full marks.
    share = policy.credit_for_correct +
            (1 - policy.credit_for_correct) * std::min(progress(grade.check, baseline), 0.99);
  }
  const double penalty =
      std::min(std::ceil(grade.days_late) * policy.penalty_a_day, policy.most_penalty);
  grade.score = std::round(100 * grade.points * share * (1 - penalty)) / 100;
}

}  // namespace

double progress(const Json& check, const Json& baseline) {
  // Timing noise must not earn the unchanged starter anything.
  constexpr double kLeast = 0.02;
  double share = 0;
  if (!check.at("budgets").empty()) {
    const double at_start = baseline.is_null() ? 1 : worst_miss(baseline);
    share = at_start > 1 ? 1 - std::log(worst_miss(check)) / std::log(at_start) : 0;
  } else if (const Json& speed = check.at("speed"); speed.at("target_speedup") > 1) {
    share = std::log(speed.at("speedup").get<double>()) /
            std::log(speed.at("target_speedup").get<double>());
  }
  return share >= kLeast ? std::min(share, 1.0) : 0;
}

std::string score_text(double score) { return fmt::format("{}", std::round(100 * score) / 100); }

Gradebook::Gradebook(const Path& folder, std::optional<int> only)
    : store(Store::open(folder)), policy(read_policy(folder)) {
  if (only && !store.chapters.contains(*only))
    throw UserError(
        fmt::format("chapter {} has not been graded in {}", *only, display_path(folder)));
  has_one_chapter = store.chapters.size() == 1;
  if (only) {
    std::erase_if(store.chapters, [&](const auto& entry) { return entry.first != *only; });
    store.roster_chapters = {*only};
  }
  // A mistyped id would otherwise lose somebody an extension, or publish somebody who opted out.
  for (const auto& [id, arrangement] : std::exchange(policy.students, {})) {
    policy.students[store.current_id(id)] = arrangement;
    if (!store.students.contains(store.current_id(id)))
      throw UserError(fmt::format("{}: there is no student with the id {}",
                                  display_path(folder / "course.json"), id));
  }
  std::map<int, Json> baselines;
  for (const auto& [chapter, title] : store.chapters)
    baselines[chapter] = reference(chapter, "baseline");

  for (const auto& [id, student] : store.students) {
    const Arrangement arranged = policy.arrangement(id);
    for (const auto& [chapter, title] : store.chapters) {
      Grade& grade =
          grades.emplace_back(Grade{id, chapter, "missing", {}, policy.points_for(chapter)});
      if (!student.is_on_roster) grade.notes.emplace_back("not on the roster");
      if (const auto sent = student.submissions.find(chapter); sent != student.submissions.end()) {
        grade.verdict = "ungraded";
        grade.notes.insert(grade.notes.end(), sent->second.notes.begin(), sent->second.notes.end());
        const double late = arranged.days_late.contains(chapter)
                                ? arranged.days_late.at(chapter)
                                : sent->second.stated_days_late.value_or(sent->second.days_late);
        grade.days_late = std::max(late - arranged.extension_days, 0.0);
        if (grade.days_late > 0)
          grade.notes.push_back(
              fmt::format("late: by {:g} day{}", grade.days_late, grade.days_late == 1 ? "" : "s"));
        read_result(store, sent->second, grade);
      }
      give_score(policy, baselines[chapter], grade);
    }
  }
}

Json Gradebook::reference(int chapter, const std::string& which) const {
  const Path file = store.reference_file(chapter, which);
  return std::filesystem::exists(file) ? read_json_file(file, kClassFormat) : Json();
}

}  // namespace warpwise::classroom
