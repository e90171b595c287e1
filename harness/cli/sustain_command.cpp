#include <fmt/format.h>

#include "cli/commands.hpp"
#include "grader/sustain.hpp"
#include "render/terminal/terminal_report.hpp"
#include "report/rejection.hpp"
#include "support/error.hpp"

namespace warpwise::cli {

Status run_sustain(const Course& course, const SustainArguments& arguments) {
  constexpr std::size_t kMostFiles = 16;
  if (arguments.files.size() > kMostFiles)
    throw UserError(fmt::format("`sustain` takes at most {} files", kMostFiles));
  const Chapter chapter = course.chapter(arguments.chapter);
  std::vector<Path> files(arguments.files.begin(), arguments.files.end());
  if (files.empty()) files.push_back(Subject{}.file_in(chapter));
  for (const Path& file : files) {
    if (arguments.json) require_safe_output(*arguments.json, file);
  }
  const Palette palette = Palette::for_standard_output();
  try {
    const SustainedTable table =
        sustain(chapter, Toolchain::for_programs_in(program_folder()), files);
    fmt::print("{}", render_sustained(table, palette));
    if (arguments.json) write_file(*arguments.json, to_json_text(table));
    return kPassed;
  } catch (const Rejection& rejection) {
    fmt::print("{}", render_findings(rejection.findings, palette));
    return rejection.verdict == Verdict::kInconclusive ? kInconclusive : kNotPassed;
  }
}

}  // namespace warpwise::cli
