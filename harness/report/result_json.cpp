// The JSON that `--json` writes. Programs read it, so a field is never removed or renamed.
// That is why each figure of the rival's also stands under a name with "cublas" in it.
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "report/profile.hpp"
#include "report/sustained_table.hpp"
#include "report/sweep_table.hpp"
#include "report/trace.hpp"

namespace warpwise {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

Json describe(const Finding& finding) {
  Json related = Json::array();
  for (const Location& place : finding.related) {
    related.push_back({{"file", place.file}, {"line", place.line}});
  }
  return {{"kind", to_string(finding.kind)},
          {"severity", finding.severity == Severity::kError ? "error" : "warning"},
          {"file", finding.where.file},
          {"line", finding.where.line},
          {"message", finding.message},
          {"advice", finding.advice},
          {"reading", finding.reading()},
          {"cost_share", finding.gain > 0 ? 1 - 1 / finding.gain : 0},
          {"gain", finding.gain},
          {"picture", finding.picture},
          {"related", related},
          {"addresses", finding.figure.addresses}};
}

Json describe(const ShapeTiming& timing) {
  return {{"shape", timing.shape},
          {"case", timing.input_case},
          {"ms", timing.ms},
          {"spread_percent", timing.spread_percent},
          {"samples", timing.samples},
          {"solution_ms", timing.solution_ms},
          {"rival_ms", timing.rival_ms},
          {"cublas_ms", timing.rival_ms},
          {"baseline_ms", timing.baseline_ms},
          {"baseline_is_estimate", timing.baseline_is_estimate},
          {"gflops", timing.gflops},
          {"gb_per_s", timing.gb_per_s},
          {"memory_bound", timing.memory_bound},
          {"percent_of_roofline", timing.percent_of_roofline},
          {"samples_ms", timing.samples_ms},
          {"solution_samples_ms", timing.solution_samples_ms},
          {"rival_samples_ms", timing.rival_samples_ms},
          {"cublas_samples_ms", timing.rival_samples_ms}};
}

Json describe(const PredictedShape& times) {
  return {{"shape", times.shape},
          {"case", times.input_case},
          {"ms", times.ms},
          {"solution_ms", times.solution_ms},
          {"baseline_ms", times.baseline_ms},
          {"is_estimate", times.is_estimate},
          {"baseline_is_estimate", times.baseline_is_estimate}};
}

Json describe(const SweepCell& cell) {
  return {{"ms", cell.ms ? Json(*cell.ms) : Json()}, {"failure", cell.failure}};
}

Json describe(const SustainedRow& row) {
  return {{"name", row.name},
          {"shape", row.shape},
          {"ms", row.ms},
          {"percent_of_rival", row.percent_of_rival},
          {"percent_of_cublas", row.percent_of_rival},
          {"least_percent", row.least_percent},
          {"most_percent", row.most_percent},
          {"clock_mhz", row.clock_mhz}};
}

Json describe(const BudgetResult& budget) {
  return {{"name", budget.name},
          {"shape", budget.shape},
          {"value", budget.value},
          {"limit", budget.limit},
          {"is_minimum", budget.is_minimum},
          {"sampled", budget.sampled},
          {"cut_short", budget.cut_short},
          {"met", budget.is_met()}};
}

Json describe(const StageReached& stage) {
  return {{"number", stage.number}, {"of", stage.of}, {"name", stage.name}, {"next", stage.next}};
}

Json describe(const Compared& compared) {
  return {{"shape", compared.shape},
          {"whole", compared.is_whole()},
          {"cells", compared.cells},
          {"of_cells", compared.of_cells},
          {"all_written", compared.is_accounted_for}};
}

Json describe(const Experiment& experiment) {
  return {{"shape", experiment.shape ? Json(*experiment.shape) : Json()},
          {"defines", experiment.defines}};
}

Json describe(const LineProfile& line) {
  return {{"file", line.where.file}, {"line", line.where.line}, {"counters", line.counters}};
}

template <typename Item>
Json describe_all(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe(const Speed& speed) {
  return {{"ms", speed.ms},
          {"speedup", speed.speedup},
          {"target_speedup", speed.target_speedup},
          {"rival", speed.rival},
          {"percent_of_rival", speed.percent_of_rival},
          {"percent_of_cublas", speed.percent_of_rival},
          {"percent_of_solution", speed.percent_of_solution},
          {"percent_of_roofline", speed.percent_of_roofline},
          {"stopped_early", speed.stopped_early},
          {"shrunk", speed.shrunk},
          {"shapes", describe_all(speed.shapes)}};
}

Json describe(const Prediction& predicted) {
  return {{"card", predicted.card},
          {"ms", predicted.ms},
          {"speedup", predicted.speedup},
          {"target_speedup", predicted.target_speedup},
          {"percent_of_solution", predicted.percent_of_solution},
          {"error_percent", predicted.error_percent},
          {"near_target", predicted.is_near_target()},
          {"shapes", describe_all(predicted.shapes)}};
}

std::string document(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string compact(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json describe(const LaunchProfile& launch, Handling handling, bool has_lines) {
  constexpr std::array kHandlings = {"watched", "unwatched", "repeated", "skipped"};
  const LaunchPrediction& predicted = launch.predicted;
  const auto if_timed = [&](const Json& value) {
    return predicted.card.empty() || launch.cut_short ? Json() : value;
  };
  return {{"kernel", launch.kernel},
          {"grid", launch.grid},
          {"block", launch.block},
          {"handling", kHandlings.at(static_cast<std::size_t>(handling))},
          {"sampled", launch.sampled || handling == Handling::kSkipped},
          {"estimated", launch.sampled || launch.is_finished},
          {"cut_short", launch.cut_short},
          {"registers", launch.registers},
          {"spill_bytes", launch.spill_bytes},
          {"shared_bytes", launch.shared_bytes},
          {"occupancy_percent", launch.occupancy_percent},
          {"bound", is_memory(predicted.limit) ? "memory" : "arithmetic"},
          {"predicted_ms", if_timed(predicted.ms)},
          {"waits_for", if_timed(names_of(predicted.limit).key)},
          {"reached_occupancy_percent", if_timed(100 * predicted.reached_occupancy)},
          {"counters", launch.counters},
          {"lines", has_lines ? describe_all(launch.lines) : Json::array()}};
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames = {"pass",    "too-slow",  "wrong",       "build-error",
                                 "crashed", "timed-out", "rule-broken", "inconclusive"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string to_json_text(const Result& result) {
  return document(
      {{"format", kFormat},
       {"chapter", result.chapter},
       {"file", result.file},
       {"backend", result.backend},
       {"device", result.device},
       {"seed", result.seed},
       {"verdict", to_string(result.verdict)},
       {"experiment", result.experiment ? describe(result.experiment) : Json()},
       {"shapes_checked", result.shapes_checked},
       {"compared", describe_all(result.compared)},
       {"findings", describe_all(result.findings)},
       {"speed", result.speed ? describe(*result.speed) : Json()},
       {"predicted", result.predicted ? describe(*result.predicted) : Json()},
       {"stage", result.stage ? describe(*result.stage) : Json()},
       {"budgets", describe_all(result.budgets)},
       {"counted_cost", result.counted_cost > 0 ? Json(result.counted_cost) : Json()},
       {"output", result.output},
       {"output_shape", result.output_shape.empty() ? Json() : Json(result.output_shape)},
       {"output_lines", result.output_lines},
       {"output_cut", result.is_output_cut}});
}

std::string to_json_text(const ProgramReport& report) {
  // A loop may have a hundred thousand launches that are alike, so each sort is written out once.
  constexpr std::size_t kLaunchesWithLines = 1000;
  std::map<std::tuple<std::uint32_t, Handling, bool>, std::string> texts;
  std::string launches;
  std::size_t count = 0;
  const auto add_launch = [&](std::uint32_t number, Handling handling) {
    const bool has_lines = count++ < kLaunchesWithLines;
    std::string& text = texts[{number, handling, has_lines}];
    if (text.empty()) text = compact(describe(report.launches.at(number), handling, has_lines));
    launches += (count == 1 ? "\n    " : ",\n    ") + text;
  };
  std::uint32_t watched = 0;
  for (const Span& span : report.timeline.spans) {
    if (span.kind != Span::Kind::kKernel) continue;
    add_launch(span.launch, span.handling);
    watched = std::max(watched, span.launch + 1);
  }
  // The one that the program was stopped in is not on the timeline.
  for (; watched < report.launches.size(); ++watched) add_launch(watched, Handling::kWatched);

  Json parts = Json::array();
  Json library_calls = Json::array();
  for (const TimeShare& share : report.time_shares()) {
    const Json part = {{"name", share.what},
                       {"kind", name_of(share.kind)},
                       {"calls", share.calls},
                       {"predicted_ms", share.microseconds / 1000}};
    parts.push_back(part);
    if (share.kind == Span::Kind::kLibrary) library_calls.push_back(part);
  }
  std::string text =
      document({{"format", kFormat},
                {"file", report.file},
                {"device", report.device},
                {"exit_code", report.exit_code ? Json(*report.exit_code) : Json()},
                {"sampled", report.sampled},
                {"results_spoilt", report.results_are_spoilt},
                {"enough_work", report.enough_work > 0 ? Json(report.enough_work) : Json()},
                {"interrupted", report.is_interrupted},
                {"predicted_ms", report.timeline.end() / 1000},
                {"time", parts},
                {"library_calls", library_calls},
                {"findings", describe_all(report.findings)},
                {"launches", Json::array()}});
  return text.insert(text.rfind(']'), launches);
}

std::string to_chrome_trace(const ProgramReport& report) {
  // Each row is a thread to the viewer. The host is the first, and the streams follow.
  std::string events;
  std::set<std::uint32_t> rows;
  const auto add = [&](const Json& event) {
    events += (events.empty() ? "\n" : ",\n") + compact(event);
  };
  const auto add_bar = [&](const Span& span, const std::string& name, std::uint32_t row,
                           double start, double end) {
    if (rows.insert(row).second) {
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", 1},
           {"tid", row},
           {"args", {{"name", row == 0 ? "host" : name_of_stream(row - 1)}}}});
    }
    const Location& where = report.timeline.calls.at(span.site).where;
    Json details = {{"file", where.file}, {"line", where.line}};
    if (span.bytes > 0) details["bytes"] = span.bytes;
    add({{"ph", "X"},
         {"name", name},
         {"cat", name_of(span.kind)},
         {"pid", 1},
         {"tid", row},
         {"ts", start},
         {"dur", end - start},
         {"args", details}});
  };
  add({{"ph", "M"},
       {"name", "process_name"},
       {"pid", 1},
       {"args", {{"name", report.file + ", predicted by the " + report.device}}}});
  for (const Span& span : report.timeline.spans) {
    if (span.returned > span.called) {
      add_bar(span,
              span.is_in_graph ? "cudaGraphLaunch" : report.timeline.calls.at(span.site).function,
              0, span.called, span.returned);
    }
    if (span.is_on_card())
      add_bar(span, report.name_of(span), span.stream + 1, span.start, span.end);
  }
  return "{\"displayTimeUnit\": \"ms\", \"traceEvents\": [" + events + "\n]}\n";
}

std::string to_json_text(const TraceReport& report) {
  const Trace trace = report.trace.value_or(Trace());
  const auto names = [&](const std::vector<ElementAt>& elements) {
    Json all = Json::array();
    for (const auto& [array, index] : elements)
      all.push_back(element_name(report.arrays.at(array), index));
    return all;
  };
  // JSON has no NaN, and a cell may have no value at all.
  const auto number = [](const std::string& text) {
    const Json parsed = Json::parse(text, nullptr, false);
    return parsed.is_number()                      ? parsed
           : text.empty() || text == kNeverWritten ? Json()
                                                   : Json(text);
  };
  Json stores = Json::array();
  for (const CellStore& store : trace.stores)
    stores.push_back(
        {{"block", store.block}, {"thread", store.thread}, {"line", store.where.line}});
  const Operand& output = report.arrays.at(report.cell.array);
  return document({{"format", kFormat},
                   {"chapter", report.chapter},
                   {"file", report.file},
                   {"shape", report.shape},
                   {"array", output.name},
                   {"cell", indices_of(output, report.cell.index)},
                   {"expected", number(trace.expected)},
                   {"got", number(trace.got)},
                   {"right", trace.is_right},
                   {"followed", report.trace && trace.lost_in.empty()},
                   {"stores", stores},
                   {"missing", names(trace.missing)},
                   {"extra", names(trace.extra)},
                   {"repeated", names(trace.repeated)},
                   {"line", trace.where.line},
                   {"story", trace.story},
                   {"advice", trace.advice},
                   {"findings", describe_all(report.findings)}});
}

std::string to_json_text(const SustainedTable& table) {
  return document({{"format", kFormat},
                   {"chapter", table.chapter},
                   {"device", table.device},
                   {"rival", table.rival},
                   {"rows", describe_all(table.rows)}});
}

std::string to_json_text(const SweepTable& table) {
  Json rows = Json::array();
  for (const SweepRow& row : table.rows) {
    rows.push_back({{"values", row.values}, {"cells", describe_all(row.cells)}});
  }
  return document({{"format", kFormat},
                   {"chapter", table.chapter},
                   {"device", table.device},
                   {"predicted", table.is_predicted},
                   {"macros", table.macros},
                   {"shapes", table.shapes},
                   {"cases", table.cases},
                   {"rival", table.rival},
                   {"rival_ms", table.rival_ms},
                   {"cublas_ms", table.rival_ms},
                   {"rows", rows}});
}

}  // namespace warpwise
