/// @file
/// The host's threads for one launch. `launch.cpp` gives them one batch of blocks after another.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace warpwise::sim {

/// Threads that stay between jobs, since starting one can take as long as running a block.
class Crew {
 public:
  /// Calls `job`, which must not throw, on up to `threads` threads at once, this one among them.
  /// Each call must go on until no work is left: a thread that wakes after that makes none.
  void run(std::size_t threads, const std::function<void()>& job);

 private:
  void help(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::condition_variable is_idle_;
  const std::function<void()>* job_ = nullptr;
  std::size_t wanted_ = 0;             // helpers that may still join in
  std::size_t busy_ = 0;               // helpers that are in the job
  std::vector<std::jthread> helpers_;  // last, so that they end first
};

}  // namespace warpwise::sim
