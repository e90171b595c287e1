/// @file
/// The steps of `make bench`, which `main.cpp` calls: those that measure the course, and those that
/// turn the figures into the docs' tables and pictures. They run `warpwise` from outside, so they
/// measure what a learner gets.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "course/course.hpp"
#include "report/measurement.hpp"
#include "support/json_file.hpp"
#include "support/process.hpp"

namespace warpwise::bench {

/// The cores that the simulator's scaling is measured on.
inline constexpr int kManyCores = 16;

/// Runs `warpwise` in the course's folder.
class Warpwise {
 public:
  /// What one run gave.
  struct Run {
    Json json;         ///< What `--json` wrote, if it was asked for.
    std::string text;  ///< What it printed.
    double seconds;    ///< How long it took.
  };

  /// Uses the `warpwise` beside this program, with the extra `NAME=value`s in `environment`.
  explicit Warpwise(const Course& course, std::vector<std::string> environment = {})
      : root_(course.root()), environment_(std::move(environment)) {}
  /// Runs it. Throws UserError if it exits with 2.
  [[nodiscard]] Run run(std::vector<std::string> arguments, bool with_json = true) const;

 private:
  Path root_;
  std::vector<std::string> environment_;
};

/// The output of a command that has to succeed. Throws UserError if it does not.
std::string output_of(const Command& command);

/// Empties the cache of compiled answers, so that the next check takes as long as after an edit.
void forget_answers();

/// When, and on what processor and toolkit, a measurement is being taken.
Json describe_machine();

/// Which of the GPU's figures to measure. Its time is often dear, so they can be taken in parts.
struct GpuPlan {
  bool reports = false;         ///< One check of each starter and solution, by itself.
  bool repeats = false;         ///< Several of each, for their medians and ranges.
  bool experiments = false;     ///< The book's.
  std::vector<int> chapters{};  ///< Whose.
  int times = 10;               ///< How many repeats.
};

/// `recorded`, with the figures in `plan` measured again. Returns nothing if there is no GPU.
/// Throws UserError if that would mix the figures of two kinds of card.
std::optional<Json> measure_on_gpu(const Course& course, const GpuPlan& plan, Json recorded);

/// A table of the times of a chapter's baseline, stages and solution: measured, or else predicted.
Json time_steps(const Chapter& chapter, bool on_gpu);

/// `recorded`, with the answers that `expect.json` compares across shapes: measured five times, or
/// else predicted.
Json measure_across_shapes(const Course& course, Json recorded);

/// The GPU that a check would use, if there is one.
std::optional<Device> gpu_at_hand();

/// `recorded`, with whole programs timed on the GPU if there is one, and predicted for each card.
Json measure_programs(const Course& course, Json recorded);

/// `recorded`, with how many slow answers get a finding at a line on this machine's backend.
Json measure_slow_answers(const Course& course, Json recorded);

/// Measures the first build, and reads machine code.
Json measure_on_host(const Course& course);

/// Times the simulator's benchmark at three sizes, on one core.
Json measure_products(const Course& course);

/// Times that and Oclgrind on the same product. Returns nothing if Oclgrind is not installed.
std::optional<Json> measure_beside_oclgrind(const Course& course);

/// Times a launch with atomics on one core and on kManyCores. Returns nothing if there are fewer.
std::optional<Json> measure_scaling(const Course& course);

/// Measures the simulator's speed, and checks each starter and solution on it. Stages that have no
/// times in `gpu`, the card's figures, get predicted ones.
Json measure_simulator(const Course& course, const Json& gpu);

/// Grades a made-up class on the simulator, and publishes one ten times its size.
Json measure_class(const Course& course);

/// A goal, and how a measurement compares with it.
struct Target {
  std::string what;      ///< What is measured.
  std::string goal;      ///< What it should be.
  std::string measured;  ///< What it is.
  bool met;              ///< Whether that is good enough.
};

/// The targets for which `figures` has measurements.
std::vector<Target> targets(const Json& figures, const Course& course);

/// Pieces of Markdown by name.
using Blocks = std::map<std::string, std::string>;

/// Every table and report that the docs and the book show.
Blocks render_blocks(const Json& figures, const Course& course);

/// Every picture that is drawn from measurements or from the simulator, by its path in the course.
Blocks render_pictures(const Json& figures, const Course& course);
/// The sectors that a warp's `addresses` fall into, from a trace of the simulator.
std::string sectors_picture(const std::vector<std::int64_t>& addresses);
/// Which lane holds which element of `mma.sync`'s operands.
std::string fragments_picture();
/// A tile's banks, with and without a swizzle.
std::string swizzle_picture();
/// Who holds which of a `wgmma`'s sums.
std::string warpgroup_picture();

/// An SVG of a terminal that shows `output`, in the colours that a Palette painted it.
std::string terminal_picture(const std::string& output);
/// The README's picture: the report of a check of chapter 3's starter, on this machine.
std::string take_screenshot(const Course& course);

/// `page` with what lies between `<!-- ANCHOR: name -->` and `<!-- ANCHOR_END: name -->` replaced.
/// Throws UserError for a name that is not in `blocks`.
std::string fill_page(const std::string& page, const Blocks& blocks);

}  // namespace warpwise::bench
