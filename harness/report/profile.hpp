/// @file
/// Each simulated launch's counters, and the report of `why`. The grader and `render/` read them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/limit.hpp"
#include "report/timeline.hpp"

namespace warpwise {

/// Counters by name. `docs/simulator.md` defines them.
using Counters = std::map<std::string, std::uint64_t>;

/// One source line's share of a launch.
struct LineProfile {
  Location where{};     ///< The line.
  Counters counters{};  ///< Its counters.
  double cost = 0;      ///< Its part of the predicted time, in cycles.
};

/// What the timing model made of a launch.
struct LaunchPrediction {
  std::string card{};  ///< The card's short name; empty if the launch was not timed.
  double ms = 0;       ///< Were it the only one between two events.
  Limit limit{};       ///< What its warps mostly wait for.
  double limit_share =
      0;  ///< How busy that is, or else the share of the warps' time that it takes.
  double reached_occupancy = 0;  ///< The share of the card's warps that it fills, on average.
  double block_work = 0;         ///< The warp instructions of its average block.
};

/// One launch on the simulator.
struct LaunchProfile {
  std::string kernel{};              ///< As the source spells it, without parameters.
  std::array<unsigned, 3> grid{};    ///< `gridDim`
  std::array<unsigned, 3> block{};   ///< `blockDim`
  bool sampled = false;              ///< The counters are scaled up from some of its blocks.
  bool is_finished = false;          ///< The blocks outside that sample ran too, unwatched.
  bool cut_short = false;            ///< It was stopped, and the counters are those up to then.
  std::uint64_t blocks_run = 0;      ///< How many blocks were executed and counted.
  std::uint64_t work = 0;            ///< How many warp instructions they took.
  Counters counters{};               ///< For the whole launch.
  std::vector<LineProfile> lines{};  ///< By source line.
  int registers = 0;                 ///< For each thread, from ptxas.
  int spill_bytes = 0;               ///< For each thread, from ptxas.
  int shared_bytes = 0;              ///< For each block.
  int occupancy_percent = 0;         ///< The share of a multiprocessor's warps that it can fill.
  double cost = 0;  ///< Counted cycles for each multiprocessor that has a block. It is no time.
  LaunchPrediction predicted{};  ///< See there.

  /// How many blocks its grid has.
  [[nodiscard]] double blocks() const { return 1.0 * grid[0] * grid[1] * grid[2]; }
  /// A sentence on what limits it.
  [[nodiscard]] std::string note() const;
};

/// The cost of each line of `file` in some launches.
std::vector<LineCost> line_costs(const std::vector<LaunchProfile>& launches,
                                 const std::string& file);

/// What `warpwise why` found.
struct ProgramReport {
  std::string file{};               ///< The program's first source file, or else its command.
  std::string device{};             ///< The card that the simulator stands for.
  std::optional<int> exit_code{};   ///< The program's own; nothing if it did not get to its end.
  bool sampled = false;             ///< Whether work was left out.
  bool is_built_elsewhere = false;  ///< Whether it was run with `--run`.
  bool is_interrupted = false;      ///< Whether Ctrl-C stopped it.
  std::vector<Finding> findings{};  ///< Errors first.
  std::vector<LaunchProfile> launches{};  ///< Those that were watched, in order.
  Timeline timeline{};                    ///< Every launch, copy and allocation.
  /// The text of each of the user's files that has a kernel or a finding, for `--html`.
  std::map<std::string, std::string> sources{};
  bool results_are_spoilt =
      false;                      ///< Whether the host got any that needed work that was left out.
  std::uint64_t enough_work = 0;  ///< The `--work` with which none would have been; 0 if unknown.

  /// A span's kernel or library function, or else what sort of thing it is.
  [[nodiscard]] std::string name_of(const Span& span) const;
  /// For each of `launches`: how many it stands for, itself included.
  [[nodiscard]] std::vector<std::uint64_t> launch_counts() const;
  /// Where the time goes, the largest part first. What overlaps is counted in each part.
  [[nodiscard]] std::vector<TimeShare> time_shares() const;
};

/// The report as a JSON document.
std::string to_json_text(const ProgramReport& report);

/// Its timeline in Chrome's trace event format, which Perfetto opens.
std::string to_chrome_trace(const ProgramReport& report);

}  // namespace warpwise
