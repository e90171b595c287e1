// Cards' files, and what choosing one changes.
#include "course/cards.hpp"
#include "grader/calibrate.hpp"
#include "grader/checking.hpp"
#include "grader/why.hpp"
#include "support/json_file.hpp"

namespace warpwise {
namespace {

CardModel shipped(const std::string& name) { return choose_card(source_folder(), name); }

std::string complaint_about(std::string_view from, std::string_view to) {
  const ScratchFolder folder;
  const Path file =
      write_in(folder, "card.json", replaced(to_json_text(shipped("h100")), from, to));
  return complaint([&] { return load_card(file); });
}

TEST(Card, IsChosenByNameOrByFileHoweverThatWasSaved) {
  EXPECT_EQ(shipped("H200").short_name(), "H200");
  EXPECT_EQ(shipped("h100").short_name(), "H100");
  EXPECT_EQ(CardModel{"NVIDIA GeForce RTX 4090"}.short_name(), "RTX 4090");
  const ScratchFolder folder;
  const std::string text = to_json_text(shipped("h200"));
  EXPECT_EQ(to_json_text(shipped(
                write_in(folder, "my card.json", "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n")))),
            text);
  EXPECT_EQ(to_json_text(card_from_json_text(text)), text);
  EXPECT_THAT(complaint([] { return shipped("h300"); }), HasSubstr("h100, h200"));
}

TEST(Card, AMistakeInItsFileIsNamed) {
  EXPECT_THAT(complaint_about("\"l2_latency\": ", "\"l2_latency\": -"),
              HasSubstr("l2_latency must be above 0"));
  EXPECT_THAT(complaint_about("l1_bytes", "l1_byte"), HasSubstr("unknown key"));
  EXPECT_THAT(complaint_about("\"multiprocessors\": ", "\"multiprocessors\": 99"),
              HasSubstr("multiprocessors must be at most"));
  EXPECT_THAT(complaint_about("\"format\": 1", "\"format\": 2"), HasSubstr("format"));
}

TEST(Calibration, ReadsWhatTheMicrobenchmarksPrint) {
  CardModel card;
  read_measurements(
      "multiprocessors 46\nl2_bytes 4.1e+07\nload_latency 2 800\nload_latency 9 900\nload_latency "
      "8.9 2000\n",
      card);
  EXPECT_EQ(card.multiprocessors, 46);
  EXPECT_EQ(card.l2_bytes, 4.1e7);
  EXPECT_EQ(card.load_latency, (LatencyCurve{{2, 800}, {9, 900}}));
  EXPECT_THAT(complaint([&] { read_measurements("l2_bytes nan\n", card); }),
              HasSubstr("l2_bytes nan"));
}

TEST(Calibration, MeasuresEveryPropertyOfACard) {
  std::string source;
  for (const Path& file :
       std::filesystem::directory_iterator(source_folder() / "cards/microbenchmarks"))
    source += read_text(file);
  for (const auto& [key, member] : card_measurements())
    EXPECT_THAT(source, HasSubstr('"' + std::string(key) + '"'));
}

TEST(Card, TheSimulatedDeviceHasItsPropertiesAndItsSpeed) {
  const ScratchFolder folder;
  const Path file = write_in(folder, "program.cu", R"(
    __global__ void twice(float4* x) { x[blockIdx.x * 256 + threadIdx.x].x *= 2; }
    int main() {
      float4* x;
      cudaMalloc(&x, 16 << 20);
      cudaMemset(x, 0, 16 << 20);
      twice<<<4096, 256>>>(x);
      cudaDeviceProp card;
      cudaGetDeviceProperties(&card, 0);
      return card.multiProcessorCount + card.minor;
    })");
  Toolchain other = tools();
  const ProgramReport usual = why(other, {{{file}}});
  other.card.architecture = 86;
  other.card.multiprocessors = 20;
  const ProgramReport small = why(other, {{{file}}});
  EXPECT_EQ(usual.exit_code, 132);
  EXPECT_EQ(small.exit_code, 26);
  EXPECT_EQ(usual.launches.at(0).predicted.limit, Limit::kGlobalBandwidth);
  EXPECT_GT(small.launches.at(0).predicted.ms, 2 * usual.launches.at(0).predicted.ms);
}

// Two of these blocks fit on a multiprocessor, so an odd number leaves the last wave half empty.
TEST(Prediction, TheLastOfManyWavesHardlyChangesTheShares) {
  const ScratchFolder folder;
  const Path file = write_in(folder, "program.cu", R"(
    __global__ void spin(float* x) {
      float sum = x[threadIdx.x];
      for (int i = 0; i < 8000; ++i) sum = sum * 0.5F + 1;
      x[1024 + blockIdx.x * 1024 + threadIdx.x] = sum;
    }
    int main() {
      float* x;
      cudaMalloc(&x, 64 << 20);
      cudaMemset(x, 0, 64 << 20);
      for (int each : {3, 40, 41, 120, 121}) spin<<<132 * each, 1024>>>(x);
      cudaDeviceSynchronize();
    })");
  const ProgramReport report = why(tools(), {{{file}}});
  ASSERT_EQ(report.launches.size(), 5U);
  const auto predicted = [&](std::size_t launch) { return report.launches[launch].predicted; };
  EXPECT_LT(predicted(0).reached_occupancy, 0.9 * predicted(1).reached_occupancy);
  for (const std::size_t even : {1U, 3U}) {
    EXPECT_NEAR(predicted(even + 1).reached_occupancy, predicted(even).reached_occupancy, 0.02);
    EXPECT_NEAR(predicted(even + 1).limit_share, predicted(even).limit_share, 0.02);
    EXPECT_GT(predicted(even + 1).ms, predicted(even).ms);
  }
}

TEST(Prediction, IsTheSameOnAnyNumberOfThreads) {
  const ScratchFolder folder;
  std::set<std::string> predictions;
  for (const char* threads : {"WARPWISE_THREADS=1", "WARPWISE_THREADS=5"}) {
    const Path json = folder.path() / "result.json";
    run({{build_folder() / "warpwise", "check", "7", "--starter", "--card", "h200", "--json", json},
         source_folder(),
         {threads}},
        Seconds{200});
    const Json result = read_json_file(json, 1);
    EXPECT_EQ(result.at("predicted").at("card"), "NVIDIA H200");
    predictions.insert(result.at("predicted").dump() + result.at("findings").dump());
  }
  EXPECT_EQ(predictions.size(), 1U);
}

}  // namespace
}  // namespace warpwise
