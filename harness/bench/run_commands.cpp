// Runs `warpwise` and other programs for the measurements, and says what machine they ran on.
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <fstream>

#include "bench/bench.hpp"
#include "grader/compile/compile.hpp"
#include "support/activity.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

constexpr Seconds kTimeout{3600};
constexpr std::size_t kLargestResult = 64 << 20;  // a program's has its whole timeline

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

std::string toolkit_version() {
  const std::string text =
      output_of({{Toolchain::for_programs_in(program_folder()).nvcc, "--version"}});
  const std::size_t start = text.find("release ") + std::string_view("release ").size();
  return text.substr(start, text.find(',', start) - start);
}

}  // namespace

std::string output_of(const Command& command) {
  const Activity activity("measuring");
  const Finished finished = run(command, kTimeout);
  if (finished.ok()) return finished.output;
  throw UserError(fmt::format("{} failed:\n{}", command.arguments.front(), finished.output));
}

void forget_answers() {
  std::filesystem::remove_all(Toolchain::for_programs_in(program_folder()).answers());
}

Warpwise::Run Warpwise::run(std::vector<std::string> arguments, bool with_json) const {
  const ScratchFolder folder;
  const Path json_file = folder.path() / "result.json";
  const Activity activity("measuring");
  arguments.insert(arguments.begin(), program_folder() / "warpwise");
  if (with_json)
    arguments.insert(std::find(arguments.begin(), arguments.end(), "--"), {"--json", json_file});

  const Stopwatch stopwatch;
  const Finished finished = warpwise::run(
      {.arguments = arguments, .folder = root_, .environment = environment_}, kTimeout);
  const double seconds = stopwatch.elapsed().count();
  if (finished.event != Child::Event::kEnded || finished.status.code == 2)
    throw UserError(finished.output);
  return {with_json ? read_json_file(json_file, 1, kLargestResult) : Json(), finished.output,
          seconds};
}

Json describe_machine() {
  const std::time_t now = std::time(nullptr);
  std::string date(sizeof "2000-01-01", '\0');
  date.resize(std::strftime(date.data(), date.size(), "%F", std::gmtime(&now)));
  return {{"date", date}, {"processor", processor_name()}, {"toolkit", toolkit_version()}};
}

}  // namespace warpwise::bench
