#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bench/bench.hpp"
#include "bench/model_error.hpp"
#include "bench/recorded.hpp"
#include "grader/judge/statistics.hpp"
#include "report/shape.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

using Row = std::vector<std::string>;

// The first row is the header. The first `text_columns` are aligned left, and the rest right.
std::string table(const std::vector<Row>& rows, std::size_t text_columns = 1) {
  Row rule(rows.front().size(), "--:");
  std::fill_n(rule.begin(), text_columns, "---");
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("| {} |\n", fmt::join(row, " | "));
    if (&row == &rows.front()) text += fmt::format("|{}|\n", fmt::join(rule, "|"));
  }
  return text;
}

std::string caption(std::string_view what, const Json& gpu) {
  return fmt::format("\n*{}, on an {}.*\n", what, gpu["device"].get<std::string>());
}

std::string fenced(const Json& text) {
  return fmt::format("```text\n{}\n```\n", trim(text.get<std::string>()));
}

std::string median_text(const Json& checked, const char* figure, std::string_view unit) {
  const std::vector<double> values = from_each_run(checked, figure);
  if (!values.empty()) return rounded(median(values)).append(unit);
  return from_each_run(checked, "ms").empty() ? "wrong" : "no rival";
}

std::string ladder(const Json& gpu) {
  std::vector<Row> rows = {{"Chapter", "Rival", "Starter, of it", "Solution, of it", "Solution, ms",
                            "Speedup", "Target"}};
  bool has_estimate = false;
  std::set<std::size_t> counts;
  for (const Json& chapter : gpu["chapters"]) {
    const Json& solution = chapter["solution"];
    counts.insert(solution["runs"].size());
    const Json& speed = solution["first"]["speed"];
    const bool is_estimate = !speed.is_null() && speed["shapes"][0]["baseline_is_estimate"];
    const char* times = is_estimate ? "x (est.)" : "x";
    has_estimate = has_estimate || is_estimate;
    rows.push_back(
        {fmt::format("{}. {}", chapter["chapter"].dump(), chapter["title"].get<std::string>()),
         from_each_run(solution, "percent_of_cublas").empty() ? "none" : rival_of(chapter),
         median_text(chapter["starter"], "percent_of_cublas", "%"),
         median_text(solution, "percent_of_cublas", "%"), median_text(solution, "ms", ""),
         median_text(solution, "speedup", times), median_text(solution, "target_speedup", times)});
  }
  return table(rows, 2) +
         caption(fmt::format("Medians of {} checks", fmt::join(counts, " or ")), gpu) +
         (has_estimate ? "*(est.): the baseline is too slow to run at full size, so its time is "
                         "scaled up.*\n"
                       : "");
}

std::string sweep_rows(const Json& sweep, const Row& last_row = {}) {
  std::vector<Row> rows = {sweep["macros"].get<Row>()};
  const Row cases = sweep.value("cases", Row(sweep["shapes"].size()));
  for (std::size_t i = 0; i < cases.size(); ++i)
    rows.back().push_back(to_string(sweep["shapes"][i].get<Shape>(), cases[i]));
  for (const Json& variant : sweep["rows"]) {
    rows.push_back(variant["values"].get<Row>());
    for (std::size_t i = 0; i < variant["cells"].size(); ++i) {
      const Json& ms = variant["cells"][i]["ms"];
      const bool is_best =
          std::none_of(sweep["rows"].begin(), sweep["rows"].end(), [&](const Json& other) {
            return other["cells"][i]["ms"].is_number() && other["cells"][i]["ms"] < ms;
          });
      rows.back().push_back(ms.is_null() ? variant["cells"][i]["failure"].get<std::string>()
                            : is_best    ? "**" + rounded(ms) + "**"
                                         : rounded(ms));
    }
  }
  if (has_rival(sweep)) {
    rows.emplace_back(sweep["macros"].size()).front() = sweep.value("rival", "cuBLAS");
    for (const Json& ms : sweep["cublas_ms"]) rows.back().push_back(rounded(ms));
  }
  if (!last_row.empty()) rows.push_back(last_row);
  return table(rows, sweep["macros"].size());
}

std::string sweep_table(const Json& sweep, const Json& gpu, const Row& last_row = {}) {
  return sweep_rows(sweep, last_row) + caption("Milliseconds, with the best in bold", gpu);
}

std::string steps_table(const Json& chapter, Json steps, const Json& gpu) {
  if (steps.value("rival", "") == "the solution") steps.erase("cublas_ms");  // it is a step already
  Row pytorch;
  for (const Json& ms : chapter.value("pytorch_ms", Json())) pytorch.push_back(rounded(ms));
  if (!pytorch.empty()) pytorch.insert(pytorch.begin(), "PyTorch");
  return sweep_table(steps, gpu, pytorch);
}

std::string stage_table(const Json& stages, const Json& gpu) {
  std::vector<Row> rows = {{"Shape", "Stage", "ms", "Of cuBLAS", "Range", "Gain", "Clock, MHz"}};
  const Json* before = nullptr;
  for (const Json& row : stages["rows"]) {
    const bool is_first = before == nullptr || (*before)["shape"] != row["shape"];
    const double percent = number_in(row, "percent_of_cublas");
    std::string share;
    std::string range;
    std::string gain;
    if (row["name"] != "cuBLAS" && percent > 0) {
      share = fmt::format("{:.1f}%", percent);
      range = fmt::format("{:.1f} to {:.1f}", number_in(row, "least_percent"),
                          number_in(row, "most_percent"));
      if (!is_first)
        gain = fmt::format("{:.2f}x", percent / number_in(*before, "percent_of_cublas"));
    }
    rows.push_back({is_first ? to_string(row["shape"].get<Shape>()) : "", row["name"],
                    rounded(row["ms"]), share, range, gain, rounded(row["clock_mhz"])});
    before = &row;
  }
  return table(rows, 2) +
         caption("Sustained: medians of 3 rounds, with the worst and the best round", gpu);
}

std::string break_even(const Json& gpu) {
  std::vector<Row> rows = {
      {"Elements", "One CPU core", "GPU, data already there", "GPU, with copies"}};
  for (const Json& row : gpu["break_even"]["rows"]) {
    rows.push_back({rounded(row[0]), rounded(row[1]), rounded(row[2]), rounded(row[3])});
  }
  return table(rows, 0) + caption("Microseconds", gpu) +
         fmt::format("*The program's first CUDA call took another {} microseconds.*\n",
                     rounded(gpu["break_even"]["first_call_us"]));
}

std::string machine(const Json& part) {
  return fmt::format("CUDA {}, host processor {}, measured on {}.\n",
                     part["toolkit"].get<std::string>(), part["processor"].get<std::string>(),
                     part["date"].get<std::string>());
}

// The book's roofline reads these. A report has each rate, and its share of the peak.
std::string peaks(const Json& gpu) {
  std::map<bool, double> peak;  // by whether it is memory's
  for (const Json& chapter : gpu["chapters"]) {
    const Json& speed = chapter["solution"]["first"]["speed"];
    if (speed.is_null()) continue;
    const Json& timing = speed["shapes"][0];
    const bool is_memory = timing["memory_bound"];
    peak.emplace(is_memory, 100 * timing[is_memory ? "gb_per_s" : "gflops"].get<double>() /
                                timing["percent_of_roofline"].get<double>());
  }
  return fmt::format(
      R"(<span id="peaks" data-device="{0}" data-gflops="{1:.0f}" data-gb-per-s="{2:.0f}">The peaks of an {0}, from its clocks, are {3} GFLOP/s in FP32 and {4} GB/s.</span>)"
      "\n",
      gpu["device"].get<std::string>(), peak[false], peak[true], rounded(peak[false]),
      rounded(peak[true]));
}

void add_gpu_blocks(const Json& gpu, Blocks& blocks) {
  blocks["gpu_machine"] = gpu["device"].get<std::string>() + ", " + machine(gpu);
  blocks["ladder"] = ladder(gpu);
  blocks["peaks"] = peaks(gpu);
  blocks["break_even"] = break_even(gpu);
  const Json all_stages = gpu.value("stages", Json::object());
  for (const auto& stages : all_stages.items())
    blocks["stages_" + stages.key()] = stage_table(stages.value(), gpu);
  for (const auto& sweep : gpu["sweeps"].items())
    blocks[sweep.key()] = sweep_table(sweep.value(), gpu);
  for (const Json& chapter : gpu["chapters"]) {
    const std::string number = chapter["chapter"].dump();
    if (gpu.contains("steps") && gpu["steps"].contains(number))
      blocks["steps_" + number] = steps_table(chapter, gpu["steps"][number], gpu);
    for (const char* which : {"starter", "solution"}) {
      blocks[fmt::format("{}_{}", which, chapter["chapter"].dump())] =
          fenced(chapter[which]["first"]["report"]);
    }
  }
}

std::string model_table(const Json& model) {
  std::vector<Row> rows = {{"Card", "Answers", "How many", "Mean error", "Verdicts beyond 15%",
                            "Verdicts beyond 30%", "Pairs in order"}};
  const auto of = [](const Json& tally) {
    return fmt::format("{} of {}", tally[0].dump(), tally[1].dump());
  };
  for (const auto& [card, parts] : model.items()) {
    for (const auto& [key, name] : kCorpusParts) {
      const Json& part = parts[key];
      rows.push_back({CardModel{card}.short_name(), name, part["answers"].dump(),
                      fmt::format("{:.1f}%", part["error_percent"].get<double>()),
                      of(part["beyond_15"]), of(part["beyond_30"]), of(part["pairs"])});
    }
  }
  return table(rows, 2);
}

std::string shapes_table(const Json& across) {
  const Json& first = across["runs"][0];
  const bool is_measured = across["is_measured"];
  std::vector<Row> rows = {{"m x n x k"}};
  for (const Json& row : first["rows"]) rows[0].push_back(row["values"][0]);
  for (std::size_t shape = 0; shape < first["shapes"].size(); ++shape) {
    rows.push_back({to_string(first["shapes"][shape].get<Shape>())});
    for (std::size_t row = 0; row < first["rows"].size(); ++row) {
      rows.back().push_back(is_measured
                                ? rounded(worst_percent(across, row, shape)) + "%"
                                : rounded(number_in(first["rows"][row]["cells"][shape], "ms")));
    }
  }
  return table(rows) + caption(is_measured ? "Of cuBLAS's speed, in the worst of five runs"
                                           : "Predicted milliseconds, not measured ones",
                               first);
}

std::string programs_table(const Json& cards) {
  std::vector<Row> rows = {{"Card", "Program", "Measured, ms", "Predicted, ms", "Error"}};
  for (const auto& [card, programs] : cards.items()) {
    for (const auto& [name, times] : programs.items()) {
      const double measured = times["measured_ms"];
      const double predicted = times["predicted_ms"];
      rows.push_back({CardModel{card}.short_name(), name, rounded(measured), rounded(predicted),
                      fmt::format("{:+.0f}%", 100 * (predicted / measured - 1))});
    }
  }
  return table(rows, 2);
}

void add_host_blocks(const Json& host, Blocks& blocks) {
  blocks["host_machine"] = machine(host);
  for (const auto& loops : host["loops"].items())
    blocks[loops.key() + "_loops"] = fenced(loops.value());
}

// Where the card has no figures, a prediction stands in, and says so.
void add_simulator_blocks(const Json& sim, Blocks& blocks) {
  blocks["sim_machine"] = machine(sim);
  for (const Json& chapter : sim["chapters"]) {
    for (const char* which : {"starter", "solution"}) {
      const std::string name = fmt::format("{}_{}", which, chapter["chapter"].dump());
      blocks["sim_" + name] = fenced(chapter[which]["report"]);
      blocks.emplace(name,
                     blocks["sim_" + name] +
                         "\n*This is the simulator's report, so its times are predictions.*\n");
    }
    if (!chapter.contains("steps")) continue;
    Json steps = chapter["steps"];
    steps.erase("cublas_ms");  // a prediction's rival is the solution, which is a row already
    blocks.emplace("steps_" + chapter["chapter"].dump(),
                   sweep_rows(steps) + caption("Predicted milliseconds, not measured ones", steps));
  }
}

}  // namespace

Blocks render_blocks(const Json& figures, const Course& course) {
  Blocks blocks;
  if (figures.contains("gpu")) add_gpu_blocks(figures["gpu"], blocks);
  if (figures.contains("sim")) add_simulator_blocks(figures["sim"], blocks);
  if (figures.contains("model")) blocks["model_error"] = model_table(figures["model"]);
  blocks["programs"] = figures.value("programs", Json()).empty()
                           ? "No card's times are recorded yet.\n"
                           : programs_table(figures["programs"]);
  const Json shapes = figures.value("shapes", Json::object());
  for (const auto& across : shapes.items())
    blocks["shapes_" + across.key()] = shapes_table(across.value());
  if (figures.contains("host")) add_host_blocks(figures["host"], blocks);
  std::vector<Row> rows = {{"What", "Target", "Measured", "Met"}};
  for (const Target& target : targets(figures, course)) {
    rows.push_back({target.what, target.goal, target.measured, target.met ? "yes" : "**no**"});
  }
  blocks["targets"] = table(rows);
  return blocks;
}

std::string fill_page(const std::string& page, const Blocks& blocks) {
  std::string filled;
  std::string open_anchor;
  for (const std::string& line : split(page, '\n')) {
    if (line == fmt::format("<!-- ANCHOR_END: {} -->", open_anchor)) open_anchor.clear();
    if (!open_anchor.empty()) continue;
    filled += line + '\n';
    if (!line.starts_with("<!-- ANCHOR: ")) continue;
    open_anchor = words(line).at(2);
    const auto block = blocks.find(open_anchor);
    if (block == blocks.end()) throw UserError("there are no figures called " + open_anchor);
    filled += '\n' + block->second + '\n';
  }
  if (!open_anchor.empty()) throw UserError("the anchor " + open_anchor + " is never closed");
  return filled;
}

}  // namespace warpwise::bench
