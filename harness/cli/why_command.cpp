#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "cli/commands.hpp"
#include "grader/why.hpp"
#include "render/pages/html_report.hpp"
#include "render/terminal/terminal_report.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace warpwise::cli {
namespace {

// A file that is being linked is there already. So this waits for the lock that build.sh holds.
bool is_built(const Path& file) {
  const Descriptor lock(::open((program_folder() / "lock").c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_SH);
  return std::filesystem::exists(file);
}

// `make check-chapterN` builds only what a check needs.
void build_the_rest() {
  fmt::print(stderr, "warpwise: building what `why` needs. This takes half a minute, once.\n");
  const Finished built = run({.arguments = {own_course() / "scripts/build.sh", "warpwise-cuda"},
                              .environment = {"WARPWISE_BUILD=" + program_folder().string()}},
                             Seconds{1800});
  if (!built.ok())
    throw UserError(fmt::format("that failed. Run `make`. It said: {}", trim(built.output)));
}

}  // namespace

Status run_why(const WhyArguments& arguments) {
  const bool has_files = !arguments.files.empty();
  if (arguments.is_built ? has_files || arguments.program_arguments.empty() : !has_files) {
    throw UserError(
        arguments.is_built
            ? "--run takes its command after two dashes: warpwise why --run -- ./program"
            : "name the program's files, as in: warpwise why main.cu. For one that is "
              "built, use: warpwise why --run -- ./program");
  }
  for (const std::optional<std::string>& output :
       {arguments.json, arguments.html, arguments.trace}) {
    for (const std::string& input : has_files ? arguments.files : arguments.program_arguments) {
      if (output) require_safe_output(*output, input);
    }
  }
  ProgramSources sources{{arguments.files.begin(), arguments.files.end()},
                         arguments.defines,
                         {arguments.include_folders.begin(), arguments.include_folders.end()},
                         arguments.flags};
  for (const std::string& folder : arguments.flags.include_folders)
    sources.include_folders.emplace_back(folder);
  const Toolchain tools = arguments.where.tools(".");
  if (!installed_course() && !is_built(tools.cuda_shim())) {
    for (const Path& file : sources.files) read_bytes(file);  // a wrong name need not wait for that
    build_the_rest();
  }
  const ProgramReport report =
      why(tools, {sources, arguments.program_arguments, arguments.work_scale});
  fmt::print("{}", render_program_report(report, Palette::for_standard_output()));
  if (arguments.json) write_file(*arguments.json, to_json_text(report));
  if (arguments.html) write_file(*arguments.html, render_html(report));
  if (arguments.trace) write_file(*arguments.trace, to_chrome_trace(report));
  throw_if_interrupted();

  if (!report.findings.empty() && report.findings.front().severity == Severity::kError)
    return kNotPassed;
  return report.sampled || !report.exit_code ? kInconclusive : kPassed;
}

}  // namespace warpwise::cli
