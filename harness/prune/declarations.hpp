/// @file
/// Splits preprocessed headers into their declarations, and finds what each is called. prune()
/// calls it. It is no parser: whatever it is unsure of gets no name, and so is never left out.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

namespace warpwise::prune {

/// Some text at namespace scope: mostly one declaration, with the blank lines before it.
struct Declaration {
  std::string_view text;  ///< All of it.
  /// Code that has none of these words cannot use it. Empty if any code might.
  std::vector<std::string_view> names{};
};

/// Whether `c` can be a part of a name.
constexpr bool is_name_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// Splits the stretches of one file, in order.
class Splitter {
 public:
  /// Appends the parts of `text` to `found`. Together they are all of it.
  void split(std::string_view text, std::vector<Declaration>& found);

 private:
  std::unordered_set<std::string_view> classes_;  // so far
};

}  // namespace warpwise::prune
