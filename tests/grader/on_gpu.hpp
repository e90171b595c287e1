// The base of tests that are skipped without a card.
#pragma once

#include "grader/checking.hpp"
#include "grader/gpu_turn.hpp"
#include "grader/runner_process.hpp"

namespace warpwise {

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    const GpuTurn turn(tools().cache, GpuTurn::Use::kStarting);
    const RunnerProcess runner(tools().gpu_runner, Seconds{5});
    if (!runner.device()) GTEST_SKIP() << runner.why_no_device();
  }

  static Result check_solution(int number) {
    return check_file(number, chapter_number(number).solution, BackendChoice::kGpu);
  }
};

}  // namespace warpwise
