// Tells the grader what a launch counted and found.
#include <algorithm>

#include "analysis/analysis.hpp"
#include "analysis/wrong/causes.hpp"
#include "device/card.hpp"
#include "ptx/source_lines.hpp"
#include "sim/model.hpp"

namespace warpwise::device {
namespace {

Location location(const Kernel& kernel, ptx::SourceLine line) {
  const std::map<int, std::string>& files = kernel.module->image->module().files;
  const auto file = files.find(line.file);
  return {file == files.end() ? "" : file->second, line.line};
}

void add_to(Counters& counters, const analysis::Tally& tally) {
  for (std::size_t i = 0; i < tally.size(); ++i)
    counters[std::string(analysis::kCounterNames[i])] += tally[i];
}

void add_lines(LaunchProfile& profile, const Kernel& kernel, const analysis::Evidence& evidence) {
  std::map<ptx::SourceLine, std::pair<analysis::Tally, double>> lines;
  for (const analysis::OpEvidence& seen : evidence.ops) {
    const double share = evidence.timing_of(seen).time;
    if (seen.tally[analysis::kInstructions] == 0 && share == 0) continue;
    auto& [tally, cost] = lines[seen.op.line];
    for (std::size_t i = 0; i < tally.size(); ++i) tally[i] += seen.tally[i];
    cost += evidence.timing ? share * evidence.timing->cycles : 0;
  }
  add_to(profile.counters, {});
  for (const auto& [line, totals] : lines) {
    add_to(profile.counters, totals.first);
    add_to(
        profile.lines.emplace_back(LineProfile{location(kernel, line), {}, totals.second}).counters,
        totals.first);
  }
}

LaunchProfile profile_of(const Kernel& kernel, const sim::Outcome& outcome,
                         const analysis::Evidence& evidence) {
  const sim::Launch& launch = evidence.launch;
  const auto threads = static_cast<int>(sim::volume(launch.block));
  const int resident_threads =
      blocks_on_one_sm(kernel, threads, launch.dynamic_shared) * ((threads + 31) / 32 * 32);
  LaunchProfile profile{
      .kernel = sim::source_name(kernel.name),
      .grid = launch.grid,
      .block = launch.block,
      .sampled = outcome.sampled,
      .is_finished = outcome.blocks_watched < outcome.blocks_run,
      .cut_short = outcome.stop != sim::Stop::kNone,
      .blocks_run = outcome.blocks_watched,
      .work = outcome.work,
      .registers = kernel.resources.registers,
      .spill_bytes = kernel.resources.spill_bytes,
      .shared_bytes = static_cast<int>(launch.program.shared_bytes + launch.dynamic_shared),
      .occupancy_percent = 100 * resident_threads / sim::model::card.threads_on_sm,
      .cost = evidence.duration()};
  if (const std::optional<analysis::Timing>& timing = evidence.timing) {
    const CardModel& card = sim::model::card;
    profile.predicted = {.card = card.short_name(),
                         .ms = card.ms(timing->cycles + card.first_launch),
                         .limit = timing->limit,
                         .limit_share = timing->limit_share,
                         .reached_occupancy = timing->reached_occupancy,
                         .block_work = timing->block_work};
  }
  add_lines(profile, kernel, evidence);
  return profile;
}

Finding finding_for(const Kernel& kernel, const sim::Fault& fault) {
  Finding finding{.kind = fault.kind,
                  .severity = fault.severity,
                  .where = location(kernel, fault.line),
                  .message = fault.message,
                  .advice = fault.advice,
                  .figure = {.parties = fault.parties},
                  .topic = fault.topic};
  for (const ptx::SourceLine line : fault.related)
    finding.related.push_back(location(kernel, line));
  const bool is_about_order = fault.kind == FindingKind::kRace ||
                              fault.kind == FindingKind::kDeadlock ||
                              fault.kind == FindingKind::kBarrierDivergence;
  if (is_about_order && kernel.program->has_transfers) finding.topic = Topic::kTransfers;
  return finding;
}

Finding finding_for(const Kernel& kernel, const analysis::SlowFinding& slow,
                    const analysis::Evidence& evidence) {
  Finding finding{.kind = slow.kind,
                  .message = slow.message,
                  .advice = slow.advice,
                  .gain = slow.gain,
                  .cost = std::max((1 - 1 / slow.gain) * evidence.timing->cycles, 1.)};
  if (slow.kind == FindingKind::kBankConflict && evidence.cycles.tensor > 0)
    finding.topic = Topic::kSwizzle;
  if (slow.at == nullptr) return finding;
  finding.where = location(kernel, slow.at->op.line);
  if (!slow.shows_addresses) return finding;

  const sim::Access& access = slow.at->stats.example;
  const std::uint64_t origin = slow.at->array == nullptr ? 0 : slow.at->array->address;
  finding.figure = {.bytes = static_cast<int>(access.bytes),
                    .is_shared = access.space == ptx::Space::kShared};
  for (unsigned lane = 0; lane < sim::kLanes; ++lane) {
    finding.figure.addresses.push_back(
        sim::has_lane(access.lanes, lane)
            ? static_cast<std::int64_t>(access.addresses[lane] - origin)
            : -1);
  }
  return finding;
}

// Of a block that was cut short for its length, all that is certain is what it did over and over.
// If it has little data, its loop is endless, and more blocks would not help.
bool holds_when_cut_short(const analysis::SlowFinding& slow, const analysis::Evidence& evidence) {
  const double for_every_multiprocessor = 1024. * sim::model::card.multiprocessors;
  const bool has_much_data =
      std::any_of(evidence.ops.begin(), evidence.ops.end(), [&](analysis::OpRef seen) {
        return seen.array != nullptr &&
               analysis::real(seen.array->size) >= for_every_multiprocessor;
      });
  return slow.kind == FindingKind::kRedundantWork ||
         (slow.kind == FindingKind::kLowParallelism && has_much_data);
}

// The grid and the loops of a library's kernel are not the user's to change. Only what a function
// of their own does in it is worth a warning.
bool is_up_to_a_library(const analysis::SlowFinding& slow, const sim::Program& program) {
  const auto first =
      std::ranges::find_if(program.ops, [](const sim::Op& op) { return op.line.file != 0; });
  if (first == program.ops.end() || first->line != ptx::kInLibrary) return false;
  return slow.at == nullptr || slow.at->op.line.line == 0 ||
         slow.kind == FindingKind::kLowParallelism || slow.kind == FindingKind::kLowOccupancy ||
         slow.kind == FindingKind::kPartialWarp || slow.kind == FindingKind::kExposedLatency;
}

}  // namespace

void Card::publish_faults(const Kernel& kernel, const sim::Outcome& outcome) {
  const bool is_doubtful = program_ && program_->reads_spoiled(outcome.footprint);
  for (const sim::Fault& fault : analysis::causes_first(outcome.faults)) {
    Finding finding = finding_for(kernel, fault);
    if (is_doubtful && finding.severity == Severity::kError) {
      finding.severity = Severity::kWarning;
      finding.message +=
          " But this launch has read the results of work that was left out, which may be the "
          "cause.";
    }
    const auto garbage = outcome.garbage.find(fault.line);
    const bool is_held = program_ && fault.kind == FindingKind::kUninitializedRead &&
                         garbage != outcome.garbage.end() && outcome.printed.empty() &&
                         program_->garbage.hold(finding, garbage->second, outcome.footprint, {},
                                                fault.is_from_global ? nullptr : &kernel);
    // A kernel's own variables are worth mending even if nobody ever looks at its results.
    if (is_held) finding.severity = Severity::kWarning;
    if (!is_held || !fault.is_from_global) report(finding);
  }
}

void Card::publish_sample(const Kernel& kernel, const sim::Launch& launch,
                          const sim::Outcome& outcome) {
  const bool is_cut_short =
      std::any_of(outcome.faults.begin(), outcome.faults.end(),
                  [](const sim::Fault& fault) { return fault.kind == FindingKind::kWorkLimit; });
  client.tell({.kind = Reply::Kind::kLaunched,
               .profile = {.kernel = sim::source_name(kernel.name),
                           .grid = launch.grid,
                           .block = launch.block,
                           .sampled = outcome.sampled,
                           .cut_short = is_cut_short,
                           .blocks_run = outcome.blocks_run,
                           .work = outcome.work}});
  publish_faults(kernel, outcome);
}

void Card::publish(const Kernel& kernel, const sim::Outcome& outcome,
                   const analysis::Evidence& evidence,
                   std::optional<timing::Predictor>& predictor) {
  client.tell({.kind = Reply::Kind::kLaunched, .profile = profile_of(kernel, outcome, evidence)});
  ++profiles_;
  if (program_) {
    program_->garbage.follow(
        outcome.footprint,
        {.kernel = &kernel, .is_checked = !outcome.sampled, .fills_arrays = outcome.sampled});
  }
  publish_faults(kernel, outcome);
  if (!predictor || method_ != Method::kExplain) return;
  const auto gain = [&](const analysis::SlowFinding& slow) { return predictor->gain(slow); };
  const LaunchProfile shape{.kernel = sim::source_name(kernel.name),
                            .grid = evidence.launch.grid,
                            .block = evidence.launch.block};
  for (const analysis::SlowFinding& slow : analysis::diagnose(evidence, gain)) {
    if (is_up_to_a_library(slow, evidence.launch.program)) continue;
    if (outcome.stop == sim::Stop::kNone || holds_when_cut_short(slow, evidence))
      report(finding_for(kernel, slow, evidence), {}, {}, shape);
  }
}

}  // namespace warpwise::device
