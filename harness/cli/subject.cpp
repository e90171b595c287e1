// What several commands share: choosing the file to work on, and vetting what was typed.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "course/cards.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::cli {

Toolchain Where::tools(const Path& root) const {
  Toolchain chosen = Toolchain::for_programs_in(program_folder());
  if (card) chosen.card = choose_card(root, *card);
  return chosen;
}

Path Subject::file_in(const Chapter& loaded) const {
  if (file) return *file;
  if (starter) return loaded.starter;
  if (solution && loaded.solution.extension() != ".cu")
    throw UserError("this copy of the course has no solutions' source");
  if (solution) return loaded.solution;
  if (!std::filesystem::exists(loaded.exercise)) {
    throw UserError(fmt::format("{} is missing. To start afresh: make reset-{}",
                                display_path(loaded.exercise), loaded.id.target()));
  }
  return loaded.exercise;
}

void note_skipped_chapters(const Course& course) {
  for (const auto& [id, why] : course.skipped())
    fmt::print(stderr, "warpwise: {} is skipped: {}\n", id.in_words(), printable(why));
  for (const std::string& note : course.left_out())
    fmt::print(stderr, "warpwise: {}\n", printable(note));
}

void require_macro(const std::string& define) {
  const std::string name = define.substr(0, define.find_first_of("=("));
  const auto is_in_a_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || leading_integer(name.substr(0, 1)) ||
      !std::ranges::all_of(name, is_in_a_name) || contains(define, "\n"))
    throw UserError(fmt::format("-D takes NAME or NAME=value on one line, and not \"{}\"", define));
}

void require_safe_output(const Path& file, const Path& checked_file) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const Path target = fs::weakly_canonical(file, ignored);
  const std::set<Path> source_code = {".cu", ".cuh", ".c",   ".cc",  ".cpp", ".cxx",
                                      ".h",  ".hh",  ".hpp", ".inc", ".inl", ".py"};
  if (source_code.contains(target.extension()) || target.filename() == "chapter.json" ||
      target.filename() == "problem.json" || fs::equivalent(file, checked_file, ignored)) {
    throw UserError(fmt::format("a report would overwrite {}. Give it a name such as result.json",
                                file.string()));
  }
  if (file.empty() || fs::is_directory(file) ||
      !fs::is_directory(fs::absolute(file).parent_path())) {
    throw UserError(
        fmt::format("cannot write \"{}\": name a file in a folder that exists", file.string()));
  }
}

}  // namespace warpwise::cli
