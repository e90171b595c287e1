#include "bench/model_error.hpp"

#include <fmt/format.h>

#include "bench/side_by_side.hpp"
#include "course/cards.hpp"
#include "grader/compile/cache.hpp"
#include "grader/judge/prediction.hpp"
#include "grader/judge/statistics.hpp"

namespace warpwise::bench {
namespace {

double mean_of(const Replay& replay, double Comparison::*figure) {
  std::vector<double> ms(replay.shapes.size());
  std::ranges::transform(replay.shapes, ms.begin(), figure);
  return geometric_mean(ms);
}

// How many times the larger of a ratio's two sides is the smaller.
double apart(double ratio) { return std::max(ratio, 1 / ratio); }

void count(Score::Tally& tally, bool is_a_case, double measured, double predicted) {
  tally.of += is_a_case ? 1 : 0;
  tally.right += is_a_case && (measured >= 1) == (predicted >= 1) ? 1 : 0;
}

double four_digits(double value) { return std::stod(fmt::format("{:.4g}", value)); }

}  // namespace

std::vector<Replay> replay_chapter(const CorpusChapter& chapter, const Toolchain& tools,
                                   const Json& recorded) {
  const Json times = recorded.at("cards").value(tools.card.name, Json::object());
  CachedCompilation problem = compile_problem(tools, chapter.chapter.problem, {.is_for_cpu = true});
  std::vector<Replay> replays;
  for (const CorpusEntry& entry : chapter.entries) {
    if (!times.contains(entry.name)) continue;
    Replay& replay = replays.emplace_back(Replay{entry, {}, 0, 0});
    const CompileOptions options{.architecture = tools.card.architecture,
                                 .defines = entry.variant.defines};
    for (const PredictedTime& time :
         predict_reference(chapter.chapter, tools, problem.finish(), entry.variant.file, options)) {
      const std::size_t i = replay.shapes.size();
      replay.shapes.push_back({chapter.chapter.id.number(), entry.name,
                               chapter.chapter.timed_shapes[i], times[entry.name].at(i), time.ms});
    }
    const auto margin = [&](double Comparison::*figure) {
      return mean_of(replays.front(), figure) / mean_of(replay, figure) /
             chapter.chapter.target_share;
    };
    replay.measured_margin = margin(&Comparison::measured_ms);
    replay.predicted_margin = margin(&Comparison::predicted_ms);
  }
  return replays;
}

Score score(const std::vector<Replay>& replays, Part part) {
  Score result;
  std::vector<Comparison> times;
  for (const Replay& one : replays) {
    if (one.entry.part != part) continue;
    ++result.answers;
    times.insert(times.end(), one.shapes.begin(), one.shapes.end());
    count(result.beyond_15, apart(one.measured_margin) > 1.15, one.measured_margin,
          one.predicted_margin);
    count(result.beyond_30, apart(one.measured_margin) > 1.3, one.measured_margin,
          one.predicted_margin);
    for (const Replay& other : std::span(replays.data(), &one)) {
      const double measured = one.measured_margin / other.measured_margin;
      const bool is_a_pair =
          other.entry.part == part && other.shapes.front().chapter == one.shapes.front().chapter;
      count(result.pairs, is_a_pair && apart(measured) > 1.1, measured,
            one.predicted_margin / other.predicted_margin);
    }
  }
  result.error_percent = mean_error_percent(times);
  return result;
}

Json measure_model(const Course& course) {
  const Json recorded = read_json_file(recorded_times_file(course), 1);
  Toolchain tools = Toolchain::for_programs_in(program_folder());
  Json figures = Json::object();
  for (const auto& [name, file] : card_files(course.root())) {
    tools.card = load_card(file);
    if (!recorded.at("cards").contains(tools.card.name)) continue;
    std::vector<std::pair<CorpusChapter, std::vector<Replay>>> chapters;
    for (const CorpusChapter& chapter : load_corpus(course)) chapters.push_back({chapter, {}});
    side_by_side(chapters,
                 [&](auto& one) { one.second = replay_chapter(one.first, tools, recorded); });
    std::vector<Replay> replays;
    for (auto& [chapter, its] : chapters) std::ranges::move(its, std::back_inserter(replays));
    for (const Part part : {Part::kTuned, Part::kSetAside, Part::kStudents}) {
      const char* key = kCorpusParts.at(static_cast<std::size_t>(part)).first;
      const Score found = score(replays, part);
      Json points = Json::array();
      for (const Replay& replay : replays) {
        for (const Comparison& one :
             replay.entry.part == part ? replay.shapes : std::vector<Comparison>())
          points.push_back(Json::array({one.measured_ms, four_digits(one.predicted_ms)}));
      }
      const auto both = [](Score::Tally tally) { return Json::array({tally.right, tally.of}); };
      figures[tools.card.name][key] = {
          {"answers", found.answers},           {"error_percent", four_digits(found.error_percent)},
          {"beyond_15", both(found.beyond_15)}, {"beyond_30", both(found.beyond_30)},
          {"pairs", both(found.pairs)},         {"ms", points}};
    }
    tools.card.error_percent = std::round(10 * score(replays, Part::kSetAside).error_percent) / 10;
    write_file(file, to_json_text(tools.card));
  }
  return figures;
}

void print_replays(const Course& course, const std::vector<int>& chapters) {
  const Json recorded = read_json_file(recorded_times_file(course), 1);
  const Toolchain tools = Toolchain::for_programs_in(program_folder());
  for (const CorpusChapter& chapter : load_corpus(course)) {
    if (std::ranges::count(chapters, chapter.chapter.id.number()) == 0) continue;
    std::vector<Comparison> times;
    for (const Replay& replay : replay_chapter(chapter, tools, recorded)) {
      fmt::print("{}:", replay.entry.name);
      for (const Comparison& one : replay.shapes) {
        fmt::print("  {:.3g} ms ({:+.0f}%)", one.measured_ms,
                   100 * (one.predicted_ms / one.measured_ms - 1));
        times.push_back(one);
      }
      fmt::print("  {:.2f} of the target's speed, predicted {:.2f}\n", replay.measured_margin,
                 replay.predicted_margin);
    }
    fmt::print("Mean error: {:.1f}%\n", mean_error_percent(times));
  }
}

}  // namespace warpwise::bench
