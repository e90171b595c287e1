#include <nlohmann/json.hpp>
#include <random>

#include "helpers.hpp"
#include "report/protocol.hpp"
#include "report/result.hpp"

namespace warpwise {
namespace {

using nlohmann::json;

// Programs depend on these names and values. Fields may be added; none may go or change.
TEST(ResultJson, KeepsTheFieldsOfFormat1) {
  const Result result{
      .chapter = 3,
      .backend = "gpu",
      .verdict = Verdict::kTooSlow,
      .findings = {{.kind = FindingKind::kRace,
                    .where = {"a.cu", 4},
                    .message = "m",
                    .related = {{"a.cu", 2}}}},
      .speed = Speed{.ms = 2, .speedup = 3, .target_speedup = 4, .percent_of_rival = 5}};
  const json promised = json::parse(R"({"format": 1, "chapter": 3, "backend": "gpu",
    "verdict": "too-slow",
    "findings": [{"kind": "race", "severity": "error", "file": "a.cu", "line": 4, "message": "m",
                  "related": [{"file": "a.cu", "line": 2}]}],
    "speed": {"ms": 2, "speedup": 3, "target_speedup": 4, "percent_of_cublas": 5}})")
                            .flatten();
  const json written = json::parse(to_json_text(result)).flatten();
  for (const auto& field : promised.items()) EXPECT_EQ(written.at(field.key()), field.value());
}

TEST(RefusedLaunch, GetsAdviceForTheSizeThatIsWrong) {
  const auto advice = [](std::array<unsigned, 3> grid, std::array<unsigned, 3> block) {
    return explain_refused_launch({.grid = grid, .block = block}).advice;
  };
  EXPECT_THAT(advice({1, ~0U, 1}, {32, 1, 1}), HasSubstr("negative"));
  EXPECT_THAT(advice({1, 70000, 1}, {32, 1, 1}), HasSubstr("at most 65,535"));
  EXPECT_THAT(advice({0, 1, 1}, {32, 1, 1}), HasSubstr("rounds up"));
  EXPECT_THAT(advice({1, 1, 1}, {32, 0, 1}), Not(HasSubstr("round")));
}

TEST(ResultJson, NamesEveryVerdict) {
  std::vector<std::string_view> names;
  for (int i = 0; i <= static_cast<int>(Verdict::kInconclusive); ++i) {
    names.push_back(to_string(static_cast<Verdict>(i)));
  }
  EXPECT_THAT(names, ElementsAre("pass", "too-slow", "wrong", "build-error", "crashed", "timed-out",
                                 "rule-broken", "inconclusive"));
}

TEST(ResultJson, HasNullSpeedAndSurvivesBrokenText) {
  const json written = json::parse(to_json_text({.output = "\xFF\"\n"}));
  EXPECT_TRUE(written.at("speed").is_null());
  EXPECT_EQ(written.at("output"), "\uFFFD\"\n");
}

TEST(Protocol, RefusesAKindThatIsNotInTheTable) {
  Reply reply;
  reply.found.finding.kind = static_cast<FindingKind>(kFindingKinds.size() - 1);
  EXPECT_TRUE(decode_reply(encode(reply)));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is what is tested.
  reply.found.finding.kind = static_cast<FindingKind>(kFindingKinds.size());
  EXPECT_FALSE(decode_reply(encode(reply)));
}

TEST(Protocol, RoundTripsAndNeverThrowsOnDamage) {
  const Reply reply{.kind = Reply::Kind::kCalled,
                    .message = "two\nlines",
                    .report = {.ms = 0.1, .blocks = ~0ULL, .mismatch = {.map = {"X_"}}}};
  const std::string line = encode(reply);
  EXPECT_THAT(line, Not(HasSubstr("\n")));
  EXPECT_EQ(encode(decode_reply(line).value()), line);

  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    std::string damaged = line;
    damaged[random() % line.size()] = static_cast<char>(random());
    EXPECT_NO_THROW(decode_reply(damaged));
    EXPECT_FALSE(decode_reply(line.substr(0, random() % line.size())));
  }
}

}  // namespace
}  // namespace warpwise
