/// @file
/// CSV, as spreadsheets and course systems write it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpwise::classroom {

/// A row's cells.
using Row = std::vector<std::string>;

/// A file's rows, and how to write them back.
struct Table {
  std::vector<Row> rows{};  ///< Blank ones too, so that a message can give a row's number.
  char separator = ',';     ///< A comma, a semicolon or a tab.
  bool has_bom = false;     ///< Whether it began with a byte-order mark.
};

/// Reads UTF-8, UTF-16 or Windows-1252. Throws a UserError, starting with `name`, for a quote that
/// is never closed.
Table parse_table(std::string_view bytes, const std::string& name);

/// The file, in UTF-8. A cell that a spreadsheet would take for a formula gets a `'` in front.
std::string to_csv(const Table& table);

/// `bytes` if they are UTF-8, and otherwise what they mean in Windows-1252.
std::string as_utf8(const std::string& bytes);

/// Lower case, with single spaces in place of punctuation: what headers and names are compared by.
std::string folded(std::string_view text);

/// A number with a decimal point or a decimal comma, if the cell is nothing else.
std::optional<double> number_in(std::string_view cell);

}  // namespace warpwise::classroom
