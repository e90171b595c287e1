#include "classroom/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iconv.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

std::optional<std::string> convert(std::string bytes, const char* encoding) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(::iconv_open("UTF-8", encoding),
                                                                iconv_close);
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  if (::iconv(converter.get(), &in, &in_left, &out, &out_left) == SIZE_MAX) return {};
  text.resize(text.size() - out_left);
  return text;
}

// Nothing, if a quote is never closed.
std::optional<std::vector<Row>> split_rows(std::string_view text, char separator) {
  std::vector<Row> rows = {{""}};
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    std::string& cell = rows.back().back();
    if (is_quoted && c == '"') {
      is_quoted = text.substr(at, 2) == "\"\"";
      if (is_quoted) cell += text[++at];
    } else if (!is_quoted && c == '"' && trim(cell).empty()) {
      is_quoted = true;
      cell.clear();
    } else if (!is_quoted && c == separator) {
      rows.back().emplace_back();
    } else if (!is_quoted && c == '\n') {
      rows.push_back({""});
    } else {
      cell += c;
    }
  }
  if (is_quoted) return {};
  if (rows.back() == Row{""}) rows.pop_back();
  return rows;
}

// The right separator gives the most rows of one width. Names with commas split only some rows.
std::pair<std::size_t, std::size_t> evenness(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> with_width;
  std::pair<std::size_t, std::size_t> best;
  for (const Row& row : rows) {
    if (row.size() > 1) best = std::max(best, {++with_width[row.size()], row.size()});
  }
  return best;
}

std::string as_cell(std::string text, char separator) {
  const std::string_view visible = trim(text);
  if (!visible.empty() && contains("=+-@", visible.substr(0, 1)) && !number_in(text))
    text.insert(0, "'");
  if (text.find_first_of(std::string("\",;\t\n\r") + separator) == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string as_utf8(const std::string& bytes) {
  for (const char* encoding : {"UTF-8", "WINDOWS-1252"}) {
    if (std::optional<std::string> text = convert(bytes, encoding)) return *text;
  }
  return printable(bytes);
}

Table parse_table(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw UserError(name + " is a spreadsheet. Save it as CSV");
  std::string text = as_utf8(normalise_text(bytes));
  std::string separators = ",;\t";
  if (text.starts_with("sep=") && text.find('\n') == 5) {  // Excel's way of saying which
    separators = text.substr(4, 1);
    text.erase(0, 5);
  }
  std::optional<Table> best;
  for (const char separator : separators) {
    const std::optional<std::vector<Row>> rows = split_rows(text, separator);
    if (!rows && separator == ',' && !contains(text, ";") && !contains(text, "\t")) break;
    if (rows && (!best || evenness(*rows) > evenness(best->rows)))
      best = {*rows, separator, bytes.starts_with("\xEF\xBB\xBF")};
  }
  if (!best) throw UserError(name + ": a quotation mark is never closed");
  return *best;
}

std::string to_csv(const Table& table) {
  std::string text = table.has_bom ? "\xEF\xBB\xBF" : "";
  for (const Row& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text.append(i > 0 ? 1 : 0, table.separator).append(as_cell(row[i], table.separator));
    text += '\n';
  }
  return text;
}

std::string folded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    const bool is_hard_space = text.substr(at, 2) == "\xC2\xA0";
    at += is_hard_space ? 1 : 0;
    const bool is_kept = !is_hard_space && (c >= 0x80 || std::isalnum(c) != 0);
    plain += is_kept ? static_cast<char>(std::tolower(c)) : ' ';
  }
  return fmt::format("{}", fmt::join(words(plain), " "));
}

std::optional<double> number_in(std::string_view cell) {
  std::string text(trim(cell));
  if (text.find_first_not_of("0123456789.,-+eE") != std::string::npos || text.starts_with('+'))
    return {};
  std::replace(text.begin(), text.end(), ',', '.');
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(number)) return {};
  return number;
}

}  // namespace warpwise::classroom
