#include "grader/why.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "grader/explain/explain.hpp"
#include "grader/program/host_findings.hpp"
#include "grader/program/program_log.hpp"
#include "grader/program/program_run.hpp"
#include "grader/program/python.hpp"
#include "report/rejection.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

// The simulator has noted where the host code crashed, but only a parent learns of what.
void note_ending(const ExitStatus& status, ProgramReport& report) {
  report.exit_code = status.signal == 0 ? status.code : 128 + status.signal;
  const auto is_bare = [](const Finding& finding) { return finding.message.empty(); };
  if (status.signal != 0 && std::ranges::none_of(report.findings, is_bare))
    report.findings.push_back({.kind = FindingKind::kCrash});
  for (Finding& crash : report.findings) {
    if (!is_bare(crash)) continue;
    // A shell gives its child's signal as an exit code.
    const int signal = status.signal != 0  ? status.signal
                       : status.code > 128 ? status.code - 128
                                           : SIGSEGV;
    crash.message = fmt::format("The host code crashed: {}.", ::strsignal(signal));
    crash.advice = advice_for_signal(signal);
    if (!report.sampled) continue;
    crash.severity = Severity::kWarning;
    crash.advice = "It may only have met the results of the work that was left out.";
  }
}

void add_sources(ProgramReport& report) {
  const auto add = [&](const std::string& file) {
    if (file.empty() || report.sources.contains(file)) return;
    try {
      report.sources[file] = read_text(file);
    } catch (const UserError&) {  // the program may have been built on another machine
      return;
    }
  };
  for (const LaunchProfile& launch : report.launches) {
    for (const LineProfile& line : launch.lines) add(line.where.file);
  }
  for (Finding& finding : report.findings) {
    if (finding.where.line > 0) add(finding.where.file);
    if (finding.where.file.empty()) finding.where.file = report.file;
    const auto source = report.sources.find(finding.where.file);
    if (source == report.sources.end()) continue;
    const std::vector<std::string> lines = split(source->second, '\n');
    const auto index = static_cast<std::size_t>(finding.where.line - 1);
    if (index < lines.size()) finding.source_line = lines[index];
  }
}

// These two name no mistake, and the note on each kernel already says what its warps wait for. So
// they are worth a warning only if the whole program would notice the cure.
void drop_idle_advice(ProgramReport& report, const CardModel& card) {
  constexpr double kLeastShare = 0.05;
  const double least_cycles = kLeastShare * report.timeline.running_time() * card.clock_mhz;
  const std::vector<std::uint64_t> launches = report.launch_counts();
  // A finding's cost is that of the launches that were watched, and each may stand for many.
  const double repeats = launches.empty() ? 1 : static_cast<double>(std::ranges::max(launches));
  std::erase_if(report.findings, [&](const Finding& finding) {
    return (finding.kind == FindingKind::kLowOccupancy ||
            finding.kind == FindingKind::kExposedLatency) &&
           finding.cost * repeats < least_cycles;
  });
}

void run_program(const Toolchain& tools, const WhyOptions& options, ProgramReport& report) {
  const ScratchFolder folder;
  ProgramBuild build;
  std::vector<std::string> command = options.arguments;
  if (options.sources.files.empty()) {
    prepare_built_program(tools, command.front(), folder.path());
  } else {
    command.insert(command.begin(), build.build(tools, options.sources, folder.path()));
  }
  const std::optional<ExitStatus> status =
      run_on_simulator(tools, command, options.work_scale, folder.path());
  const InterruptHeldBack held_back;
  report.is_interrupted = !status;
  const bool has_given_up = read_program_logs(tools, build, folder.path(), report);
  report.sampled =
      report.timeline.count(Handling::kSkipped) > 0 ||
      std::ranges::any_of(report.launches, &LaunchProfile::sampled) ||
      (!has_given_up && std::ranges::any_of(report.findings, [](const Finding& finding) {
        return finding.kind == FindingKind::kWorkLimit;
      }));
  // A launch that a fault has stopped spoils results too, but then no work was left out.
  report.results_are_spoilt = report.results_are_spoilt && report.sampled;
  if (status && !has_given_up) note_ending(*status, report);
  std::erase_if(report.findings, [](const Finding& finding) { return finding.message.empty(); });
  drop_idle_advice(report, tools.card);
  std::ranges::copy(find_slow_host_code(report, tools.card), std::back_inserter(report.findings));
  std::ranges::copy(build.warnings(), std::back_inserter(report.findings));
}

}  // namespace

ProgramReport why(const Toolchain& tools, const WhyOptions& options) {
  const std::vector<Path>& files = options.sources.files;
  ProgramReport report{.device = "Warpwise simulated " + tools.card.short_name()};
  if (files.empty()) {
    report.is_built_elsewhere = true;
    // An interpreter says less than its script.
    const auto script = std::ranges::find_if(
        options.arguments, [](const std::string& word) { return word.ends_with(".py"); });
    report.file = script == options.arguments.end() ? options.arguments.at(0) : *script;
  } else {
    report.file = display_path(std::filesystem::absolute(files.front()));
    if (files.front().extension() != ".o") report.sources[report.file] = read_text(files.front());
  }
  try {
    run_program(tools, options, report);
  } catch (const Rejection& rejection) {
    report.findings = rejection.findings;
    report.device.clear();
  }
  add_sources(report);
  put_in_numbas_terms(report.findings);
  put_in_order(report.findings);
  return report;
}

}  // namespace warpwise
