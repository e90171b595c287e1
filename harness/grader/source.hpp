/// @file
/// A source file, read once, so that a save in the middle of a check changes nothing.
#pragma once

#include <string>
#include <string_view>

#include "report/result.hpp"
#include "support/files.hpp"

namespace warpwise {

/// The name under which nvcc sees every source file.
inline constexpr std::string_view kCompiledName = "exercise.cu";

/// The name under which nvcc sees the folder that the source file is in.
inline constexpr std::string_view kCompiledFolder = "beside";

/// A `.cu` file's text and where it came from.
class Source {
 public:
  /// Reads `file`. Throws UserError if it cannot be read as text.
  explicit Source(const Path& file);

  /// Where it came from.
  [[nodiscard]] const Path& file() const { return file_; }
  /// Its normalised text.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// A place in it; line 0 means the whole file.
  [[nodiscard]] Location at(int line) const { return {display_path(file_), line}; }
  /// The text of a line, counted from 1; empty if there is no such line.
  [[nodiscard]] std::string line(int number) const;
  /// The first line that has `word` outside a `//` comment. This only ever picks a line to show.
  [[nodiscard]] Location first_mention(std::string_view word) const;
  /// The place that the compiler means by `compiled_file` and `line`.
  [[nodiscard]] Location from_compiler(std::string_view compiled_file, int line) const;

 private:
  Path file_;
  std::string text_;
};

}  // namespace warpwise
