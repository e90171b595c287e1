// Cards and drivers that are set up unlike ours, played by mock_card.cpp and mock_driver.cpp.
#include <atomic>
#include <future>

#include "grader/checking.hpp"
#include "grader/judge/gpu_calls.hpp"
#include "grader/run/gpu_session.hpp"

namespace warpwise {
namespace {

class OnMockCard : public testing::Test {
 protected:
  OnMockCard() {
    ::setenv("MOCK_CARD", write_in(folder, "card", "").c_str(), 1);
    mocked.gpu_runner = build_folder() / "mock-card";
    mocked.cache = folder.path() / "cache";
  }

  Result check_with_fault(const std::string& fault) const {
    write_in(folder, "card", fault);
    return check(chapter_number(1), mocked, {.file = chapter_number(1).solution, .seed = 1});
  }

  ScratchFolder folder;
  Toolchain mocked = tools();
};

TEST_F(OnMockCard, SessionsTakeAnExclusiveCardInTurn) {
  std::atomic<int> on_card = 0;
  const auto use_card = [&] {
    GpuSession session(mocked, Seconds{5});
    ASSERT_TRUE(session.runner().device()) << session.runner().why_no_device();
    EXPECT_EQ(++on_card, 1);
    pause_for(Seconds{0.1});  // a check compiles here
    session.wait_to_time();
    session.restart();  // as a sweep does after a crash
    EXPECT_TRUE(session.runner().device());
    --on_card;
  };
  std::vector<std::future<void>> checks(5);
  for (std::future<void>& each : checks) each = std::async(std::launch::async, use_card);
  for (std::future<void>& each : checks) each.get();
}

TEST_F(OnMockCard, AStrangerOnAnExclusiveCardIsNamedAndNotWaitedFor) {
  const RunnerProcess stranger(mocked.gpu_runner, Seconds{5});
  EXPECT_THAT(complaint([&] {
                check(chapter_number(1), mocked,
                      {.file = chapter_number(1).solution, .backend = BackendChoice::kGpu});
              }),
              HasSubstr("exclusive-process mode"));
}

TEST_F(OnMockCard, AWatchdogIsNotBlamedOnAnIndex) {
  const Result result = check_with_fault("the launch timed out and was terminated");
  EXPECT_EQ(result.verdict, Verdict::kTimedOut);
  EXPECT_THAT(result.findings.at(0).message, HasSubstr("watchdog"));
  EXPECT_THAT(result.findings.at(0).advice, HasSubstr("--backend sim"));
}

TEST_F(OnMockCard, OneShapeIsCheckedAndNotTimed) {
  mocked.cache = tools().cache;
  const Result result =
      check(chapter_number(1), mocked,
            {.file = chapter_number(1).solution, .experiment = {.shape = Shape{2, 3}}});
  EXPECT_EQ(result.backend, "gpu");
  EXPECT_EQ(result.verdict, Verdict::kPass);
  EXPECT_EQ(result.shapes_checked, 1);
  EXPECT_FALSE(result.speed);
}

TEST_F(OnMockCard, AReferenceGetsTheLearnersLastInputsAndNeverTheNext) {
  const Chapter chapter = chapter_number(1);
  Compilation learner(tools(), Source(chapter.solution, chapter.include_folders),
                      {.is_kept = true});
  learner.finish();
  GpuSession session(mocked, Seconds{5});
  GpuCalls calls(session.runner(), chapter, {}, 1);
  calls.set_learner(learner, "");
  using enum Contestant;
  for (const Contestant who :
       {kBaseline, kSolution, kLearner, kSolution, kRival, kLearner, kLearner, kRival})
    calls.time(who, {8, 8});

  std::vector<std::int64_t> seeds;
  for (const std::string& line : split(read_text(folder.path() / "card.calls"), '\n')) {
    const std::uint64_t seed = decode_request(line).value_or(Request{}).call.seed;
    seeds.push_back(static_cast<std::int64_t>(seed) - (std::int64_t{1} << 32));
  }
  EXPECT_THAT(seeds, testing::ElementsAre(-1, -1, 0, 0, 0, 1, 2, 2));
}

TEST(StrayWrites, IsNamedByItsElement) {
  const Chapter chapter = chapter_number(3);
  const CallContext call{chapter, {2, 3, 4}, [](std::uint64_t /*offset*/) { return Location{}; }};
  const auto message = [&](const StrayWrite& write) {
    const std::optional<Rejection> rejection = judge_call({.stray_writes = {write}}, call);
    return rejection ? rejection->findings.at(0).message : "";
  };
  EXPECT_THAT(message({"c", 7, 6}), HasSubstr("`c[2][1]`, of 2 x 3. That is past its end"));
  EXPECT_THAT(message({"c", -1, 6}), HasSubstr("`c[0][-1]`, of 2 x 3. That is before its start"));
  EXPECT_THAT(message({"b", 3, 12}), HasSubstr("`b[1][0]`, which is an input"));
}

TEST_F(OnMockCard, AFaultOfTheCardIsNobodysMistake) {
  for (const char* fault :
       {"the launch timed out and was terminated", "uncorrectable ECC error encountered"}) {
    write_in(folder, "card", fault);
    GpuSession session(mocked, Seconds{5});
    const Chapter chapter = chapter_number(1);
    try {
      GpuCalls(session.runner(), chapter, {}, 1).time(Contestant::kBaseline, {8, 8});
      ADD_FAILURE() << fault;
    } catch (const Rejection& rejection) {
      EXPECT_EQ(rejection.verdict, Verdict::kInconclusive) << fault;
    }
  }
}

TEST_F(OnMockCard, DoctorAsksTheDriverAndNotItsBanner) {
  const Path smi = write_in(folder, "nvidia-smi", "#!/bin/sh\necho 'NVIDIA B200, 610.43.02'\n");
  std::filesystem::permissions(smi, std::filesystem::perms::owner_all);
  const Finished doctor =
      run({{build_folder() / "warpwise", "doctor"},
           source_folder(),
           {"PATH=" + folder.path().string() + ":/usr/bin:/bin", "CUDA_VISIBLE_DEVICES=",
            "LD_LIBRARY_PATH=" + (build_folder() / "tests/mock-driver").string()}},
          Seconds{120});
  EXPECT_THAT(doctor.output, HasSubstr("It runs CUDA up to 13.3."));
}

}  // namespace
}  // namespace warpwise
