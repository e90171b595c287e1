#include "grader/explain/slow_call.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace warpwise {
namespace {

constexpr double kWorthTelling = 1.25;  // a gain

double bytes_in(const Counters& counters, const char* name) {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : static_cast<double>(found->second);
}

std::optional<Finding> too_many_launches(const std::vector<LaunchProfile>& launches,
                                         const CallReport& report, const CallContext& call) {
  constexpr std::size_t kMany = 16;
  const double gain = report.ms / (report.ms - report.launch_ms);
  if (launches.size() < kMany || report.launches.empty() || !(gain >= kWorthTelling)) return {};
  return Finding{
      .kind = FindingKind::kTinyLaunches,
      .where = call.locate(report.launches.front().code_offset),
      .message = fmt::format("With {}, your code makes {} launches, and each launch and "
                             "each copy costs some microseconds, however little it does.",
                             call.sizes(), with_commas(launches.size())),
      .advice = "Do the same work in a few large launches and copies.",
      .gain = gain};
}

// Only a launch that waits for memory's bandwidth gains by moving less.
std::optional<Finding> too_many_passes(const std::vector<LaunchProfile>& launches,
                                       const CallReport& report, const CallContext& call) {
  const Workload needed = call.chapter.problem.workload(call.shape);
  std::vector<const LaunchProfile*> passes;
  double moved = 0;
  for (const LaunchProfile& launch : launches) {
    const double bytes = bytes_in(launch.counters, "global_bytes_loaded") +
                         bytes_in(launch.counters, "global_bytes_stored");
    if (bytes < needed.bytes / 4 || launch.predicted.ms < report.ms / 10) continue;
    passes.push_back(&launch);
    moved += std::min(bytes, needed.bytes);  // any more is most likely from a cache
  }
  const double times = moved / needed.bytes;
  if (passes.size() < 2 || times < kWorthTelling ||
      std::ranges::none_of(passes, [](const LaunchProfile* launch) {
        return launch->predicted.limit == Limit::kGlobalBandwidth;
      }))
    return {};
  const LineProfile& load = *std::ranges::max_element(
      passes[1]->lines, {},
      [](const LineProfile& line) { return bytes_in(line.counters, "global_bytes_loaded"); });
  return Finding{
      .kind = FindingKind::kNoReuse,
      .where = load.where,
      .message = fmt::format("With {}, {} launches each go through memory, and together "
                             "move at least {:.1f} times the bytes that the answer needs. "
                             "This line loads what an earlier one already had.",
                             call.sizes(), passes.size(), times),
      .advice = "Do their work in one launch, while the values are still in registers.",
      .gain = times,
      .topic = Topic::kFusion};
}

}  // namespace

std::vector<Finding> explain_slow_call(std::vector<Finding> findings,
                                       const std::vector<LaunchProfile>& launches,
                                       const CallReport& report, const CallContext& call,
                                       double clock_mhz) {
  // Until copies and kernels run side by side, nothing else about either is worth a learner's time.
  // Where streams are not allowed, that is not theirs to mend.
  const auto is_overlap = [](const Finding& one) { return one.kind == FindingKind::kNoOverlap; };
  const bool lacks_overlap =
      call.chapter.rules.streams && std::ranges::any_of(findings, is_overlap);
  std::erase_if(findings, [&](const Finding& one) { return is_overlap(one) != lacks_overlap; });
  if (lacks_overlap || launches.size() < 2 || report.ms == 0) return findings;

  // A finding's gain is its own launch's, which may be a small part of the call.
  const double cycles = report.ms * 1000 * clock_mhz;
  for (Finding& finding : findings) {
    // It is reported for the first launch of its kernel, and most likely holds for them all.
    const double saved = launches.size() < 8 ? finding.cost : cycles * (1 - 1 / finding.gain);
    finding.gain = std::min(finding.gain, cycles / std::max(cycles - saved, 1.));
  }
  for (const auto detect : {too_many_launches, too_many_passes}) {
    if (std::optional<Finding> found = detect(launches, report, call)) {
      found->cost = cycles * (1 - 1 / found->gain);
      findings.push_back(*found);
    }
  }
  return findings;
}

}  // namespace warpwise
