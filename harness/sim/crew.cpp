#include "sim/crew.hpp"

namespace warpwise::sim {

void Crew::run(std::size_t threads, const std::function<void()>& job) {
  if (threads <= 1) return job();
  std::unique_lock lock(mutex_);
  job_ = &job;
  wanted_ = threads - 1;
  lock.unlock();
  has_job_.notify_all();
  try {
    while (helpers_.size() + 1 < threads)
      helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
  } catch (const std::exception&) {  // with no room for more threads, fewer will do
  }
  job();
  lock.lock();
  wanted_ = 0;
  is_idle_.wait(lock, [&] { return busy_ == 0; });
}

void Crew::help(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_job_.wait(lock, stop, [&] { return wanted_ > 0; })) {
    --wanted_;
    ++busy_;
    lock.unlock();
    (*job_)();
    lock.lock();
    if (--busy_ == 0) is_idle_.notify_one();
  }
}

}  // namespace warpwise::sim
