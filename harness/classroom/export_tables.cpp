#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "classroom/exports.hpp"
#include "classroom/roster.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

// Importing a file that the system did not write makes new assignments, or fails.
Roster exported_by(const Gradebook& book, Roster::System system, std::string_view what) {
  if (std::filesystem::exists(book.store.roster_file())) {
    Roster roster = read_roster(book.store.roster_file());
    if (roster.system == system) return roster;
  }
  throw UserError(
      fmt::format("this fills in {}. Download it, and run `class grade` again with it as --roster. "
                  "Nothing will be regraded",
                  what));
}

// Scales a score to what the gradebook says it is out of, and keeps its way of writing numbers.
void fill(Roster& roster, std::size_t row, std::size_t column, const Grade& grade,
          const std::string& out_of) {
  const std::string old = roster.cell(row, column);
  const bool has_own_entry = grade.verdict == "missing" ? !old.empty() : folded(old) == "ex";
  if (!grade.score || has_own_entry) return;
  const double most = number_in(out_of).value_or(0);
  std::string text = fmt::format(
      "{:.2f}", most > 0 && grade.points > 0 ? *grade.score * most / grade.points : *grade.score);
  if (contains(out_of, ",")) std::replace(text.begin(), text.end(), '.', ',');
  Row& cells = roster.table.rows[row];
  cells.resize(std::max(cells.size(), column + 1));
  cells[column] = text;
}

std::size_t canvas_column(const Roster& roster, const Gradebook& book, int chapter) {
  static const std::regex assignment(R"(.{0,300} \(\d+\))");
  const std::regex of_chapter(fmt::format(R"(\b(chapter|chap|ch) ?0*{}\b)", chapter));
  const auto named = book.policy.columns.find(chapter);
  std::map<std::size_t, std::string> all;
  std::vector<std::size_t> fitting;
  for (std::size_t column = 0; column < roster.table.rows[roster.header].size(); ++column) {
    const std::string header = roster.cell(roster.header, column);
    if (!std::regex_match(header, assignment)) continue;
    all[column] = header;
    const std::string title = folded(header.substr(0, header.rfind('(')));
    const bool fits = named != book.policy.columns.end()
                          ? folded(named->second) == title || named->second == header
                          : std::regex_search(title, of_chapter) ||
                                title == folded(book.store.chapters.at(chapter));
    if (fits) fitting.push_back(column);
  }
  if (fitting.size() == 1) return fitting.front();
  if (all.size() == 1 && book.store.chapters.size() == 1 && named == book.policy.columns.end())
    return all.begin()->first;
  std::string choices;
  for (const auto& [column, header] : all)
    choices += fmt::format("{}\"{}\"", choices.empty() ? "" : ", ", header);
  throw UserError(fmt::format(
      R"(which column is chapter {0}'s? Put "chapters": {{"{0}": {{"column": "..."}}}} in course.json. The gradebook has: {1})",
      chapter, choices));
}

// In any language, it is just before the column that has the same maximum in every row.
std::size_t moodle_grade_column(const Roster& roster) {
  if (const auto column = roster.column({"grade"})) return *column;
  for (std::size_t column = roster.table.rows[roster.header].size() - 1; column > 3; --column) {
    const std::string most = roster.cell(roster.students.front().row, column);
    const auto has_it = [&](const Enrolment& student) {
      return roster.cell(student.row, column) == most;
    };
    if (number_in(most) > 0 && std::all_of(roster.students.begin(), roster.students.end(), has_it))
      return column - 1;
  }
  throw UserError(
      "the worksheet has no column of grades with a maximum beside it. Set the assignment to be "
      "graded in points");
}

std::map<std::string, std::size_t> rows_by_id(const Roster& roster) {
  std::map<std::string, std::size_t> rows;
  for (const Enrolment& student : roster.students) rows[student.id] = student.row;
  return rows;
}

}  // namespace

std::string export_csv(const Gradebook& book) {
  Table table{{{"id", "name", "chapter", "verdict", "score", "points", "days_late",
                "percent_of_cublas", "device", "notes"}}};
  for (const Grade& grade : book.grades) {
    const Json speed = grade.check.is_null() ? Json() : grade.check.at("speed");
    table.rows.push_back(
        {grade.id, book.store.students.at(grade.id).name, std::to_string(grade.chapter),
         grade.verdict, grade.score ? score_text(*grade.score) : "", score_text(grade.points),
         score_text(grade.days_late),
         speed.is_null() ? "" : fmt::format("{:.4g}", speed.at("percent_of_cublas").get<double>()),
         grade.check.is_null() ? "" : grade.check.value("device", ""),
         fmt::format("{}", fmt::join(grade.notes, "; "))});
  }
  return to_csv(table);
}

std::string export_canvas(const Gradebook& book) {
  Roster roster = exported_by(book, Roster::System::kCanvas, "Canvas's own gradebook export");
  std::size_t points_row = roster.header + 1;
  while (points_row < roster.table.rows.size() &&
         folded(roster.cell(points_row, 0)) != "points possible")
    ++points_row;
  std::map<int, std::size_t> columns;
  for (const auto& [chapter, title] : book.store.chapters)
    columns[chapter] = canvas_column(roster, book, chapter);
  const std::map<std::string, std::size_t> rows = rows_by_id(roster);
  for (const Grade& grade : book.grades) {
    const std::size_t column = columns[grade.chapter];
    if (rows.contains(grade.id))
      fill(roster, rows.at(grade.id), column, grade, roster.cell(points_row, column));
  }
  return to_csv(roster.table);
}

std::string export_moodle(const Gradebook& book) {
  Roster roster = exported_by(book, Roster::System::kMoodle, "Moodle's own grading worksheet");
  const std::size_t column = moodle_grade_column(roster);
  std::map<std::string, Grade> totals;
  for (const Grade& grade : book.grades) {
    const auto [entry, is_first] = totals.emplace(grade.id, grade);
    Grade& total = entry->second;
    if (is_first) continue;
    total.points += grade.points;
    total.score =
        total.score && grade.score ? std::optional(*total.score + *grade.score) : std::nullopt;
    if (grade.verdict != "missing") total.verdict = grade.verdict;
  }
  for (const auto& [id, row] : rows_by_id(roster)) {
    if (totals.contains(id)) fill(roster, row, column, totals[id], roster.cell(row, column + 1));
  }
  return to_csv(roster.table);
}

}  // namespace warpwise::classroom
