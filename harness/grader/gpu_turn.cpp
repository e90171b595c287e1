#include "grader/gpu_turn.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

#include "support/interrupt.hpp"

namespace warpwise {

GpuTurn::GpuTurn(const Path& folder, Use use) {
  const char* cards = std::getenv("CUDA_VISIBLE_DEVICES");
  const Path file = folder / fmt::format("gpu-{:x}.lock",
                                         std::hash<std::string>()(cards == nullptr ? "0" : cards));
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  lock_ = Descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  const int mode = use == Use::kTiming ? LOCK_EX : LOCK_SH;
  while (::flock(lock_.get(), mode | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace warpwise
