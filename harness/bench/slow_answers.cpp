// Checks that the corpus's slow answers are told which of their lines is to blame.
#include <fmt/format.h>

#include "bench/bench.hpp"
#include "bench/corpus.hpp"
#include "bench/side_by_side.hpp"
#include "grader/check.hpp"
#include "grader/judge/statistics.hpp"
#include "support/error.hpp"

namespace warpwise::bench {
namespace {

struct SlowAnswer {
  Chapter chapter;
  CorpusEntry entry;
  Result result{};
};

// Those that the model was not tuned on, and that `card` found over 15% too slow.
std::vector<SlowAnswer> slow_answers(const Course& course, const std::string& card) {
  const Json cards = read_json_file(recorded_times_file(course), 1).at("cards");
  if (!cards.contains(card)) throw UserError("time the corpus on this card first: STEPS=corpus");
  std::vector<SlowAnswer> answers;
  for (const CorpusChapter& corpus : load_corpus(course)) {
    const auto ms = [&](const CorpusEntry& entry) {
      return geometric_mean(cards[card].at(entry.name).get<std::vector<double>>());
    };
    for (const CorpusEntry& entry : corpus.entries) {
      if (entry.part != Part::kTuned &&
          ms(entry) * corpus.chapter.target_share > 1.15 * ms(corpus.entries.front()))
        answers.push_back({corpus.chapter, entry});
    }
  }
  return answers;
}

const Finding* first_at_a_line(const Result& result) {
  const auto found = std::ranges::find_if(result.findings, [&](const Finding& finding) {
    return finding.cost > 0 && finding.where.line > 0;
  });
  return found == result.findings.end() ? nullptr : &*found;
}

void show(const SlowAnswer& answer) {
  const Finding* finding = first_at_a_line(answer.result);
  fmt::print(stderr, "{}: {}, {}\n", answer.entry.name, to_string(answer.result.verdict),
             finding != nullptr
                 ? fmt::format("{} on line {}", to_string(finding->kind), finding->where.line)
                 : "NO LINE");
}

}  // namespace

Json measure_slow_answers(const Course& course, Json recorded) {
  const Toolchain tools = Toolchain::for_programs_in(program_folder());
  const std::optional<Device> gpu = gpu_at_hand();
  std::vector<SlowAnswer> answers = slow_answers(course, gpu ? gpu->name : tools.card.name);
  side_by_side(answers, [&](SlowAnswer& answer) {
    const Variant& variant = answer.entry.variant;
    answer.result =
        check(answer.chapter, tools,
              {.file = variant.file, .seed = 1, .experiment = {.defines = variant.defines}});
    show(answer);
  });

  const auto named = std::ranges::count_if(
      answers, [](const SlowAnswer& answer) { return first_at_a_line(answer.result) != nullptr; });
  recorded[gpu ? "an " + gpu->name : "the simulator"] = {named, answers.size()};
  return recorded;
}

}  // namespace warpwise::bench
