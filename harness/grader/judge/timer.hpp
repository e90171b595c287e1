/// @file
/// What judging speed needs from a card. Tests script one.
#pragma once

#include <atomic>

#include "problems/problem.hpp"
#include "report/measurement.hpp"

namespace warpwise {

/// Whose code is timed. Where a problem has no rival, the solution stands in for one.
enum class Contestant { kLearner, kSolution, kBaseline, kRival };

/// Times single calls.
class Timer {
 public:
  virtual ~Timer() = default;

  /// The card.
  [[nodiscard]] virtual Device device() const = 0;
  /// What the calls compute.
  [[nodiscard]] virtual const Problem& problem() const = 0;
  /// The milliseconds that one call takes, on a cold cache. The learner always gets new inputs.
  /// Throws Rejection if the learner's call was not right.
  virtual double time(Contestant who, const Shape& shape) = 0;
  /// The share of the card's time that other programs are taking.
  virtual double lost_share() = 0;

  /// The case that time() draws its inputs by. If it names none, the first is taken.
  std::string timed_case;
  /// judge_speed()'s guess at its verdict, from the first times. Other threads may plan by it.
  std::atomic<bool> looks_slow = false;
};

}  // namespace warpwise
