#include "runner/launch_log.hpp"

#include "runner/exercise_library.hpp"

namespace warpwise {
namespace {

constexpr std::size_t kLaunchesKept = 8;

CallReport* open_report = nullptr;
const char* next_site = nullptr;

}  // namespace

LaunchLog::LaunchLog(CallReport& report) {
  open_report = &report;
  next_site = nullptr;
}

LaunchLog::~LaunchLog() { open_report = nullptr; }

void LaunchLog::note_site(const void* return_address) {
  // `<<<...>>>` makes two calls. Only the first is on the learner's line.
  if (next_site == nullptr) next_site = static_cast<const char*>(return_address) - 1;
}

void LaunchLog::note(Launch launch) {
  const char* site = next_site;
  next_site = nullptr;
  if (open_report == nullptr) return;
  const bool failed = !launch.error.empty();
  if (!failed)
    open_report->blocks += std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  if (open_report->launches.size() < kLaunchesKept + (failed ? 1 : 0)) {
    launch.code_offset = offset_in_exercise(site);
    open_report->launches.push_back(std::move(launch));
  }
}

}  // namespace warpwise
