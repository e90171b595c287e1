#include "sim/crew.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <random>
#include <utility>

namespace warpwise::sim {
namespace {

TEST(Crew, FinishesEachJobBeforeItReturnsOnNoMoreThreadsThanAsked) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same jobs each time
  Crew crew;
  for (int round = 0; round < 2000; ++round) {
    const std::size_t threads = 1 + random() % 8;
    std::vector<int> times_done(random() % 50);
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> calls = 0;
    crew.run(threads, [&] {
      ++calls;
      for (std::size_t i = next++; i < times_done.size(); i = next++) {
        std::this_thread::yield();
        ++times_done[i];
      }
    });
    ASSERT_LE(calls, threads);
    ASSERT_EQ(std::ranges::count(times_done, 1), std::ssize(times_done));
  }
}

TEST(Crew, UsesTheSameThreadsAgain) {
  constexpr int kThreads = 4;
  Crew crew;
  std::atomic<int> newcomers = 0;
  for (int round = 0; round < 3; ++round) {
    std::latch all_here(kThreads);
    crew.run(kThreads, [&] {
      thread_local bool has_been_here = false;
      if (!std::exchange(has_been_here, true)) ++newcomers;
      all_here.arrive_and_wait();
    });
  }
  EXPECT_EQ(newcomers, kThreads);
}

}  // namespace
}  // namespace warpwise::sim
