/// @file
/// What the simulator counted in a launch.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/result.hpp"

namespace warpwise {

/// Counters by name. `docs/simulator.md` defines them.
using Counters = std::map<std::string, std::uint64_t>;

/// One source line's share of a launch.
struct LineProfile {
  Location where{};     ///< The line.
  Counters counters{};  ///< Its counters.
};

/// One launch on the simulator.
struct LaunchProfile {
  std::string kernel{};              ///< As the source spells it, without parameters.
  std::array<unsigned, 3> grid{};    ///< `gridDim`
  std::array<unsigned, 3> block{};   ///< `blockDim`
  bool sampled = false;              ///< The counters are scaled up from some of its blocks.
  bool cut_short = false;            ///< It was stopped, and the counters are those up to then.
  std::uint64_t blocks_run = 0;      ///< How many blocks were executed.
  std::uint64_t work = 0;            ///< How many warp instructions they took.
  Counters counters{};               ///< For the whole launch.
  std::vector<LineProfile> lines{};  ///< By source line.
};

/// What `warpwise why` found.
struct ProgramReport {
  std::string file{};               ///< The program's source.
  std::string device{};             ///< The card that the simulator stands for.
  std::optional<int> exit_code{};   ///< The program's own; nothing if it did not get to its end.
  bool sampled = false;             ///< Whether any launch was, which spoils the results.
  std::vector<Finding> findings{};  ///< Errors first.
  std::vector<LaunchProfile> launches{};  ///< In order.
};

/// The report as a JSON document.
std::string to_json_text(const ProgramReport& report);

}  // namespace warpwise
