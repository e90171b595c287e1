#include "report/profile.hpp"

#include <fmt/format.h>

namespace warpwise {

std::string LaunchProfile::note() const {
  return fmt::format(
      "By its counts, {} limits it. It has {} registers a thread{} and {} bytes of shared memory a "
      "block: {}% occupancy on an H100.",
      memory_bound ? "memory" : "arithmetic", registers,
      spill_bytes > 0 ? fmt::format(" ({} bytes spilled)", spill_bytes) : "", shared_bytes,
      occupancy_percent);
}

std::vector<LineCost> line_costs(const std::vector<LaunchProfile>& launches,
                                 const std::string& file) {
  std::map<int, double> by_line;
  for (const LaunchProfile& launch : launches) {
    for (const LineProfile& line : launch.lines)
      by_line[line.where.file == file ? line.where.line : 0] += line.cost;
  }
  std::vector<LineCost> costs;
  costs.reserve(by_line.size());
  for (const auto& [line, cost] : by_line) costs.push_back({line, cost});
  return costs;
}

}  // namespace warpwise
