#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "render/terminal/styled_text.hpp"
#include "render/terminal/terminal_report.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

constexpr std::size_t kLaunchesShown = 5;
constexpr std::size_t kLinesShown = 5;

std::string short_count(std::uint64_t count) {
  if (count < 1'000'000) return count == 0 ? "-" : with_commas(count);
  auto value = static_cast<double>(count) / 1e6;
  const char* unit = "MGTP";
  for (; value >= 999.5 && unit[1] != '\0'; ++unit) value /= 1000;
  return rounded(value) + ' ' + *unit;
}

std::vector<std::string> row(const std::string& label, const Counters& counters) {
  const auto both = [&](const std::string& space, const std::string& what) {
    return counters.at(space + "_load_" + what) + counters.at(space + "_store_" + what);
  };
  const auto each = [](std::uint64_t total, std::uint64_t count) {
    return count == 0
               ? "-"
               : fmt::format("{:.1f}", static_cast<double>(total) / static_cast<double>(count));
  };
  return {label,
          short_count(counters.at("instructions")),
          each(counters.at("busy_lanes"), counters.at("instructions")),
          short_count(both("global", "requests")),
          each(both("global", "sectors"), both("global", "requests")),
          short_count(both("shared", "requests")),
          each(both("shared", "wavefronts"), both("shared", "requests"))};
}

// The costliest lines, in the order of the source.
std::vector<LineProfile> lines_worth_showing(std::vector<LineProfile> lines) {
  while (lines.size() > kLinesShown) {
    lines.erase(std::min_element(
        lines.begin(), lines.end(),
        [&](const LineProfile& a, const LineProfile& b) { return a.cost < b.cost; }));
  }
  return lines;
}

void add_launch(Page& page, const ProgramReport& report, const LaunchProfile& launch,
                std::size_t repeats) {
  page.line();
  page.line(Tone::kStrong,
            fmt::format("  {}<<<({}), ({})>>>{}", launch.kernel, fmt::join(launch.grid, ", "),
                        fmt::join(launch.block, ", "),
                        repeats > 1 ? fmt::format(", {} times alike", with_commas(repeats)) : ""));
  const bool has_time = !launch.predicted.card.empty() && !launch.cut_short;
  page.paragraph((has_time ? fmt::format("Predicted: {} ms. ", rounded(launch.predicted.ms)) : "") +
                 launch.note());
  if (launch.sampled || launch.is_finished) {
    page.paragraph(
        fmt::format("Estimated from {}.{}", counted(launch.blocks_run, "block"),
                    launch.is_finished ? " The others ran too, for their results." : ""));
  }
  if (launch.cut_short) page.paragraph("Counted up to where it was stopped.");
  std::vector<std::vector<std::string>> rows = {
      {"", "", "busy", "global", "sectors", "shared", "wavefronts"},
      {"line", "instructions", "lanes", "requests", "each", "requests", "each"}};
  for (const LineProfile& line : lines_worth_showing(launch.lines)) {
    const std::string file = line.where.file == report.file
                                 ? ""
                                 : line.where.file.substr(line.where.file.rfind('/') + 1) + ":";
    if (line.where.line > 0)
      rows.push_back(row(file + std::to_string(line.where.line), line.counters));
  }
  rows.push_back(row("all", launch.counters));
  page.table(rows, 2);
}

// Launches with the same counts are shown once. Those that take most of the time are chosen.
void add_launches(Page& page, const ProgramReport& report) {
  struct Alike {
    const LaunchProfile* launch;
    std::size_t count = 0;
    double ms = 0;
  };
  const std::vector<std::uint64_t> counts = report.launch_counts();
  std::vector<Alike> distinct;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const LaunchProfile& launch = report.launches[i];
    auto twin = std::ranges::find_if(distinct, [&](const Alike& seen) {
      return std::tie(launch.kernel, launch.grid, launch.block, launch.counters) ==
             std::tie(seen.launch->kernel, seen.launch->grid, seen.launch->block,
                      seen.launch->counters);
    });
    if (twin == distinct.end()) twin = distinct.insert(twin, {&launch});
    twin->count += counts[i];
    twin->ms = static_cast<double>(twin->count) * launch.predicted.ms;
  }
  std::ranges::stable_sort(distinct, std::greater(), &Alike::ms);
  std::size_t left_out = 0;
  for (; distinct.size() > kLaunchesShown; distinct.pop_back()) left_out += distinct.back().count;
  std::ranges::sort(distinct, {}, &Alike::launch);
  for (const Alike& alike : distinct) add_launch(page, report, *alike.launch, alike.count);
  if (left_out == 0) return;
  page.line();
  page.paragraph(
      fmt::format("And {} more; --json lists every launch and every line.", with_commas(left_out)));
}

void add_time_shares(Page& page, const ProgramReport& report) {
  constexpr std::size_t kPartsShown = 10;
  constexpr std::size_t kLongestName = 40;
  std::vector<TimeShare> shares = report.time_shares();
  if (shares.empty()) return;
  const double total = report.timeline.end();
  double sum = 0;
  for (const TimeShare& share : shares) sum += share.microseconds;
  for (; shares.size() > kPartsShown; shares.pop_back()) {
    TimeShare& rest = shares[shares.size() - 2];
    rest = {"the rest", Span::Kind::kWait, rest.calls + shares.back().calls,
            rest.microseconds + shares.back().microseconds,
            std::min(rest.covered + shares.back().covered, total)};
  }
  std::vector<std::vector<std::string>> rows = {{"", "calls", "ms", "share"}};
  for (const TimeShare& share : shares) {
    std::string name = share.what.size() > kLongestName
                           ? share.what.substr(0, kLongestName - 3) + "..."
                           : share.what;
    if (share.kind == Span::Kind::kLibrary) name += " (library)";
    rows.push_back({name, with_commas(share.calls),
                    share.microseconds < 0.1 ? "< 0.0001" : rounded(share.microseconds / 1000),
                    fmt::format("{:.0f}%", 100 * share.covered / total)});
  }
  const bool is_cut_short = std::ranges::any_of(report.launches, &LaunchProfile::cut_short);
  page.line();
  page.line(Tone::kStrong, fmt::format("  Where the time goes: {} {} ms in all",
                                       is_cut_short ? "a prediction of over" : "a predicted",
                                       rounded(total / 1000)));
  page.table(rows);
  page.paragraph(fmt::format(
      "{}The host's own code is left out, and so is the start of CUDA, which takes some tenths of "
      "a second once. Copies and allocations vary from one host to the next.",
      sum > 1.02 * total ? "Streams overlap, so the parts add up to more than the whole. A share "
                           "is of the time in which any of its calls was running. "
                         : ""));
}

std::string advice_on_work(std::uint64_t enough) {
  constexpr std::uint64_t kMostWork = 1'000'000;
  if (enough == 0) return "--work N allows N times the usual work.";
  if (enough > kMostWork) return "No --work is enough for all of it, so give it less data.";
  return fmt::format("--work {} would have been enough for these calls.", enough);
}

// What was not simulated in full, and what that means for the program's results.
void add_shortcuts(Page& page, const ProgramReport& report) {
  const auto calls = [&](Handling handling) {
    return counted(report.timeline.count(handling), "call");
  };
  if (report.timeline.count(Handling::kRepeated) > 0) {
    page.labelled(Tone::kFaint, "repeated",
                  calls(Handling::kRepeated) +
                      " had the arguments and inputs of an earlier one, and got its results.");
  }
  if (report.timeline.count(Handling::kUnwatched) > 0) {
    page.labelled(Tone::kFaint, "unwatched",
                  calls(Handling::kUnwatched) +
                      " ran for the results only, with the counts and the time of an earlier one.");
  }
  if (!report.sampled) return;
  const bool has_skipped = report.timeline.count(Handling::kSkipped) > 0;
  const std::string what =
      has_skipped ? "There was too much work, and " + calls(Handling::kSkipped) + " did not run"
                  : "Only some blocks were run";
  const std::string outcome =
      report.results_are_spoilt
          ? fmt::format(", so the program's own results are not valid{}.",
                        report.exit_code == 0 ? "" : ", and its own check may fail for that")
          : ". Nothing that the host got back depends on what was left out.";
  page.labelled(Tone::kUnsure, "sampled",
                what + outcome + ' ' + advice_on_work(report.enough_work));
}

// A card lets most errors pass, so an exit status of 0 says nothing about them.
std::string ending_of(const ProgramReport& report, bool has_errors) {
  if (report.is_interrupted) return "it was interrupted, and this is the run so far";
  if (!report.exit_code) return "the program did not run to its end";
  return fmt::format("the program exited with {}{}", *report.exit_code,
                     has_errors && report.exit_code == 0 ? " all the same" : "");
}

}  // namespace

std::string render_launches(const ProgramReport& report, Palette palette) {
  Page page(palette);
  page.line();
  page.heading(report.file, report.device);
  const auto errors =
      std::count_if(report.findings.begin(), report.findings.end(),
                    [](const Finding& f) { return f.severity == Severity::kError; });
  const bool has_computed =
      !report.launches.empty() ||
      report.timeline.count(Handling::kWatched) + report.timeline.count(Handling::kSkipped) > 0;
  if (errors > 0) {
    page.labelled(Tone::kBad, counted(static_cast<std::uint64_t>(errors), "error"),
                  "see the findings below");
  } else if (report.exit_code.value_or(0) != 0) {
    page.labelled(Tone::kUnsure, "failed",
                  report.sampled
                      ? "the program says so itself, but work was left out"
                      : "the program says so itself, and the simulator has not found why");
  } else if (!has_computed) {
    page.labelled(Tone::kUnsure, "nothing ran",
                  "no kernel was launched, so there was none to check");
  } else {
    page.labelled(report.exit_code && !report.sampled ? Tone::kGood : Tone::kUnsure,
                  "no error seen", "in the code that ran");
  }
  page.labelled(Tone::kFaint, "ending", ending_of(report, errors > 0));
  add_shortcuts(page, report);
  if (has_computed) {
    page.labelled(Tone::kFaint, "predicted",
                  "No card ran this. Its times here, and those that it got from events and clocks, "
                  "are predictions.");
  }
  const auto has_no_lines = [](const LaunchProfile& launch) {
    return std::ranges::all_of(launch.lines,
                               [](const LineProfile& line) { return line.where.line == 0; });
  };
  const auto is_lost = [](const Finding& finding) { return finding.where.line == 0; };
  if (report.is_built_elsewhere &&
      ((!report.launches.empty() && std::ranges::all_of(report.launches, has_no_lines)) ||
       std::ranges::any_of(report.findings, is_lost)))
    page.labelled(Tone::kUnsure, "no lines",
                  "For findings at their lines, give nvcc -lineinfo -g.");
  add_time_shares(page, report);
  add_launches(page, report);
  return page.text();
}

std::string render_program_report(const ProgramReport& report, Palette palette) {
  return render_launches(report, palette) + render_findings(report.findings, palette);
}

}  // namespace warpwise
