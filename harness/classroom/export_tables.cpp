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
  static const std::regex any_chapter(R"(\b(chapter|chap|ch) ?\d)");
  if (all.size() == 1 && book.has_one_chapter && named == book.policy.columns.end() &&
      !std::regex_search(folded(all.begin()->second), any_chapter))
    return all.begin()->first;
  std::string choices;
  for (const auto& [column, header] : all)
    choices += fmt::format("{}\"{}\"", choices.empty() ? "" : ", ", header);
  throw UserError(fmt::format(
      R"(which column is chapter {0}'s? Put "chapters": {{"{0}": {{"column": "..."}}}} in course.json. The gradebook has: {1})",
      chapter, choices));
}

// It is in a row of its own, above the students, whose label Canvas translates.
std::string points_possible(const Roster& roster, std::size_t column) {
  for (std::size_t row = roster.header + 1; row < roster.students.front().row; ++row) {
    if (roster.cell(row, roster.column({"id"})).empty() && number_in(roster.cell(row, column)))
      return roster.cell(row, column);
  }
  return "";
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

// Fills in each student's cell in each chapter's column. Chapters that share a column are added up.
std::string filled_in(Roster roster, const Gradebook& book,
                      const std::map<int, std::size_t>& columns) {
  std::map<std::pair<std::string, std::size_t>, Grade> totals;
  for (const Grade& grade : book.grades) {
    if (!columns.contains(grade.chapter)) continue;
    const auto [entry, is_first] =
        totals.emplace(std::pair(grade.id, columns.at(grade.chapter)), grade);
    Grade& total = entry->second;
    if (is_first) continue;
    total.points += grade.points;
    total.score =
        total.score && grade.score ? std::optional(*total.score + *grade.score) : std::nullopt;
    if (grade.verdict != "missing") total.verdict = grade.verdict;
  }
  std::map<std::string, std::size_t> rows;
  for (const Enrolment& student : roster.students)
    rows[book.store.current_id(student.id)] = student.row;
  for (const auto& [place, total] : totals) {
    if (!rows.contains(place.first)) continue;
    const std::size_t row = rows[place.first];
    fill(roster, row, place.second, total,
         roster.system == Roster::System::kMoodle ? roster.cell(row, place.second + 1)
                                                  : points_possible(roster, place.second));
  }
  return to_csv(roster.table);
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
  const Roster roster = exported_by(book, Roster::System::kCanvas, "Canvas's own gradebook export");
  std::map<int, std::size_t> columns;
  for (const auto& [chapter, title] : book.store.chapters)
    columns[chapter] = canvas_column(roster, book, chapter);
  return filled_in(roster, book, columns);
}

// A worksheet is for one assignment.
std::string export_moodle(const Gradebook& book) {
  const Roster roster =
      exported_by(book, Roster::System::kMoodle, "Moodle's own grading worksheet");
  std::map<int, std::size_t> columns;
  for (const int chapter : book.store.roster_chapters)
    columns[chapter] = moodle_grade_column(roster);
  return filled_in(roster, book, columns);
}

}  // namespace warpwise::classroom
