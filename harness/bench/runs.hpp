/// @file
/// Reads the repeated checks in `docs/performance.json`.
#pragma once

#include <vector>

#include "support/json_file.hpp"

namespace warpwise::bench {

/// One figure from each run of a starter or a solution that has it.
inline std::vector<double> column(const Json& checked, const char* figure) {
  std::vector<double> values;
  for (const Json& run : checked.at("runs")) {
    if (run.contains(figure)) values.push_back(run.at(figure));
  }
  return values;
}

}  // namespace warpwise::bench
