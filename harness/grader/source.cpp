#include "grader/source.hpp"

#include "support/text.hpp"

namespace warpwise {

Source::Source(const Path& file) : file_(std::filesystem::absolute(file)), text_(read_text(file)) {}

std::string Source::line(int number) const {
  const std::vector<std::string> lines = split(text_, '\n');
  const auto index = static_cast<std::size_t>(number - 1);
  return index < lines.size() ? lines[index] : "";
}

Location Source::first_mention(std::string_view word) const {
  int number = 0;
  for (const std::string& line : split(text_, '\n')) {
    ++number;
    if (contains(line.substr(0, line.find("//")), word)) return at(number);
  }
  return at(0);
}

Location Source::from_compiler(std::string_view compiled_file, int line) const {
  const Path file = Path(compiled_file).lexically_normal();
  if (file == kCompiledName) return at(line);
  if (file.empty() || *file.begin() != kCompiledFolder) return {file.string(), line};
  return {display_path(file_.parent_path() / file.lexically_relative(kCompiledFolder)), line};
}

}  // namespace warpwise
