#include <fmt/format.h>

#include <random>

#include "cli/commands.hpp"
#include "grader/check.hpp"
#include "render/html_report.hpp"
#include "render/terminal_report.hpp"

namespace warpwise::cli {

Status run_check(const Course& course, const CheckArguments& arguments) {
  const Chapter chapter = course.chapter(arguments.subject.chapter);
  const CheckOptions options{.file = arguments.subject.file_in(chapter),
                             .backend = arguments.backend == "gpu"   ? BackendChoice::kGpu
                                        : arguments.backend == "sim" ? BackendChoice::kSim
                                                                     : BackendChoice::kAuto,
                             .seed = arguments.seed.value_or(std::random_device()())};
  if (arguments.json) require_safe_output(*arguments.json, options.file);
  if (arguments.html) require_safe_output(*arguments.html, options.file);

  Toolchain tools = Toolchain::in_build_folder(program_folder());
  tools.isolation = arguments.isolation;
  const Result result = check(chapter, tools, options);
  fmt::print("{}", render_result(result, Palette::for_standard_output()));
  if (arguments.json) write_file(*arguments.json, to_json_text(result));
  if (arguments.html) write_file(*arguments.html, render_html(result));
  if (result.verdict == Verdict::kInconclusive) return kInconclusive;
  return result.verdict == Verdict::kPass ? kPassed : kNotPassed;
}

}  // namespace warpwise::cli
