#include "classroom/roster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

using Names = std::vector<std::string>;

// The likeliest first.
const Names kIdColumns = {"id",        "student id",      "studentid",    "user id",     "sid",
                          "id number", "student number",  "identifier",   "login",       "username",
                          "netid",     "github username", "sis login id", "sis user id", "email",
                          "e mail",    "email address"};
const Names kNameColumns = {"name", "full name", "student name", "student"};
constexpr std::size_t kLongestCell = 500;  // of those that are read, and not just carried along

// The 123 of "Participant 123", in any language.
std::string participant_number(const std::string& cell) {
  const std::size_t last = cell.find_last_not_of("0123456789");
  const bool has_word = last != std::string::npos && cell.find_first_of("0123456789") > last;
  return has_word ? cell.substr(last + 1) : "";
}

// Moodle translates its headers, so in other languages a worksheet is known by its first student:
// a long word with a number, and further on a maximum grade such as 100.00.
bool is_worksheet(const Roster& roster) {
  const std::vector<Row>& rows = roster.table.rows;
  std::size_t first = roster.header + 1;
  while (first < rows.size() && roster.cell(first, 0).empty()) ++first;
  const std::string label = roster.cell(first, 0);
  const std::string number = participant_number(label);
  if (number.empty() || roster.cell(roster.header, 2).empty()) return false;
  if (folded(label).starts_with("participant")) return true;
  static const std::regex maximum(R"(\d+[.,]\d\d)");
  bool has_maximum = false;
  for (std::size_t column = 4; column < rows[first].size(); ++column)
    has_maximum = has_maximum || std::regex_match(roster.cell(first, column), maximum);
  return has_maximum && label.size() >= number.size() + 8;
}

void find_header(Roster& roster, const std::string& name) {
  for (; roster.header < std::min<std::size_t>(roster.table.rows.size(), 50); ++roster.header) {
    if (roster.column({"student"}) && roster.column({"id"}) && roster.column({"section"})) {
      roster.system = Roster::System::kCanvas;
    } else if (is_worksheet(roster)) {
      roster.system = Roster::System::kMoodle;
    }
    if (roster.system != Roster::System::kPlain || roster.column(kIdColumns)) return;
  }
  throw UserError(name + " has no column of ids. Call one id, login, username or email");
}

std::string id_in(const Roster& roster, std::size_t row, const std::string& where) {
  if (roster.system == Roster::System::kMoodle) return participant_number(roster.cell(row, 0));
  const std::string id = roster.cell(row, roster.column(kIdColumns));
  static const std::regex rounded_number(R"(\d[.,]\d+E\+?\d+)", std::regex::icase);
  static const std::regex whole_number(R"((\d+)[.,]0+)");
  if (std::regex_match(id, rounded_number)) {
    throw UserError(fmt::format(
        "{}: a spreadsheet has rounded the id to {}. Export the roster again", where, id));
  }
  std::smatch parts;
  return std::regex_match(id, parts, whole_number) ? parts.str(1) : id;
}

std::string name_in(const Roster& roster, std::size_t row) {
  if (roster.system == Roster::System::kMoodle) return roster.cell(row, 1);
  if (roster.column(kNameColumns)) return roster.cell(row, roster.column(kNameColumns));
  return std::string(trim(roster.cell(row, roster.column({"first name", "given name"})) + " " +
                          roster.cell(row, roster.column({"last name", "surname"}))));
}

std::optional<double> lateness_in(const Roster& roster, std::size_t row, const std::string& where) {
  if (const std::string days = roster.cell(row, roster.column({"days late"})); !days.empty()) {
    if (number_in(days).value_or(-1) >= 0) return number_in(days);
    throw UserError(fmt::format("{}: \"{}\" is not a number of days", where, days));
  }
  // Moodle's "Submitted for grading - 2 days 3 hours late".
  static const std::regex late(R"(- (?:(\d{1,4}) days?)? ?(\d+ \w+ )*late)");
  const std::string status = roster.cell(row, roster.column({"status"}));
  std::smatch parts;
  if (!std::regex_search(status, parts, late)) return {};
  return leading_integer(parts.str(1)).value_or(0) + (parts[2].matched ? 1 : 0);
}

// Ids that differ in case or in leading zeros are one id, and so are names in another order.
std::string key_of(const std::string& label) {
  Names parts = words(folded(label));
  std::sort(parts.begin(), parts.end());
  const std::string key = fmt::format("{}", fmt::join(parts, " "));
  return key.substr(std::min(key.find_first_not_of('0'), key.size()));
}

}  // namespace

std::optional<std::size_t> Roster::column(const std::vector<std::string>& names) const {
  const Row& row = table.rows.at(header);
  Names headers(row.size());
  std::transform(row.begin(), row.end(), headers.begin(), folded);
  for (const std::string& name : names) {
    const auto found = std::find(headers.begin(), headers.end(), name);
    if (found != headers.end()) return found - headers.begin();
  }
  return {};
}

std::string Roster::cell(std::size_t row, std::optional<std::size_t> column) const {
  if (!column || row >= table.rows.size() || *column >= table.rows[row].size()) return "";
  std::string text = table.rows[row][*column].substr(0, kLongestCell);
  for (std::size_t at = 0; (at = text.find("\xC2\xA0", at)) != std::string::npos;)
    text.replace(at, 2, " ");
  return std::string(trim(text));
}

Roster read_roster(const Path& file) {
  const std::string name = display_path(file);
  Roster roster{.table = parse_table(read_bytes(file, kRosterLimit), name)};
  find_header(roster, name);
  std::vector<std::size_t> alias_columns;
  for (const std::string& header : kIdColumns) {
    if (const auto column = roster.column({header})) alias_columns.push_back(*column);
  }
  std::map<std::string, std::size_t> rows_by_id;
  for (std::size_t row = roster.header + 1; row < roster.table.rows.size(); ++row) {
    if (roster.table.rows[row] == roster.table.rows[roster.header]) continue;
    const std::string where = fmt::format("{}, row {}", name, row + 1);
    Enrolment student{
        id_in(roster, row, where), name_in(roster, row), {}, lateness_in(roster, row, where), row};
    const std::string who = folded(student.name);
    if (roster.system == Roster::System::kCanvas &&
        (who == "points possible" || who == "student test" || who == "test student"))
      continue;
    if (who.empty() && folded(student.id) == "total") continue;
    if (folded(student.id).empty()) {
      if (!who.empty())
        roster.notes.push_back(fmt::format("{} has no id: {}", where, student.name));
      continue;
    }
    if (const auto [first, is_new] = rows_by_id.emplace(student.id, row); !is_new) {
      if (name_in(roster, first->second) == student.name) continue;  // once for each section
      throw UserError(fmt::format("{}: the id {} is in row {} too, with another name", where,
                                  student.id, first->second + 1));
    }
    for (const std::size_t column : alias_columns) {
      const std::string alias = roster.cell(row, column);
      student.aliases.insert(student.aliases.end(), {alias, alias.substr(0, alias.find('@'))});
    }
    roster.students.push_back(student);
  }
  if (roster.students.empty()) throw UserError(name + " has no students");
  return roster;
}

Directory::Directory(const Roster& roster) {
  for (const Enrolment& student : roster.students) {
    by_id_[student.id] = &student;
    Names labels = student.aliases;
    labels.insert(labels.end(), {student.id, student.name});
    for (const std::string& label : labels) {
      const auto [entry, is_new] = by_alias_.emplace(key_of(label), &student);
      if (entry->first.empty() || entry->second != &student) entry->second = nullptr;
    }
  }
}

const Enrolment* Directory::find(const std::string& label) const {
  if (const auto exact = by_id_.find(label); exact != by_id_.end()) return exact->second;
  const auto found = by_alias_.find(key_of(label));
  return found == by_alias_.end() ? nullptr : found->second;
}

}  // namespace warpwise::classroom
