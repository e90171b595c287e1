/// @file
/// Times an exercise against its solution, its baseline and the problem's rival, and judges the
/// target. A check on a GPU calls it.
#pragma once

#include <vector>

#include "grader/judge/timer.hpp"
#include "report/result.hpp"

namespace warpwise {

/// The figures, and what they mean.
struct SpeedOutcome {
  Speed speed;                  ///< The figures.
  Verdict verdict;              ///< A pass, too slow, or inconclusive.
  std::vector<Finding> doubts;  ///< Why it is inconclusive.
};

/// The shape that stands for `timed_shape` on this card, and the solution's time on it.
struct FittedShape {
  Shape shape;         ///< `timed_shape`, or a smaller one.
  double solution_ms;  ///< From one call.

  /// Code that would take longer on it is far from any target.
  [[nodiscard]] double limit_ms() const;
};

/// Shrinks `timed_shape` until it fits the card's memory and the solution is quick on it.
FittedShape fit_to_card(Timer& timer, const Shape& timed_shape);

/// What can be timed on one shape before the learner's code is there.
struct Groundwork {
  FittedShape fitted;                 ///< See there.
  double baseline_ms = 0;             ///< On that shape.
  bool baseline_is_estimate = false;  ///< Whether that is scaled up from a smaller one.
};

/// Does that for `timed_shape`, and loads the rival's kernels.
Groundwork lay_groundwork(Timer& timer, const Shape& timed_shape, const std::string& timed_case);

/// Whether the learner reaches `target_share` of the solution's speed on `timed_shapes`.
/// `docs/grading.md` gives the method.
/// `done` has the groundwork for none of the shapes, or for the first few.
SpeedOutcome judge_speed(Timer& timer, const std::vector<Shape>& timed_shapes, double target_share,
                         const std::vector<std::string>& timed_cases = {},
                         const std::vector<Groundwork>& done = {});

}  // namespace warpwise
