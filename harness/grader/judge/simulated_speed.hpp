/// @file
/// The part of a check on the simulator that predicts an exercise's time, and says what makes it
/// slow. simulated_check.cpp decides when.
#pragma once

#include "grader/judge/prediction.hpp"
#include "grader/judge/simulated_calls.hpp"

namespace warpwise {

/// One exercise's predicted times. Its calls throw Rejection if they show a mistake.
class SimulatedSpeed {
 public:
  /// Findings and the description of the main kernel go into `result`.
  SimulatedSpeed(const SimulatedExercise& exercise, SimulatedCalls& calls, Result& result)
      : exercise_(exercise), chapter_(exercise.chapter), calls_(calls), result_(result) {}

  /// Predicts the solution's and the baseline's times, if they are needed and not yet known.
  void predict_references();
  /// Lets predict()'s calls run beside whatever else is done, since each uses one core.
  void start_predicting();
  /// On a host with cores to spare, starts those and explain()'s, before they are known to be
  /// needed.
  void start_in_case_it_is_slow();
  /// Makes predict()'s calls one at a time, for as long as a card is finding the exercise slow.
  void predict_while_it_looks_slow();
  /// Predicts the time on each timed shape.
  void predict();
  /// The same for explain()'s calls.
  void start_explaining();
  /// Adds the findings that say why it is slow. Call predict() first.
  void explain();

  /// Its speed beside the chapter's target. There is none if a card or a budget decides.
  [[nodiscard]] const std::optional<Prediction>& predicted() const { return predicted_; }
  /// Whether only a tiny part of a timed shape could be timed.
  [[nodiscard]] bool is_hopeless() const { return is_hopeless_; }
  /// The warp instructions that each rung should take, going by the calls that were timed.
  [[nodiscard]] const std::map<Shape, double>& expected_work() const { return expected_work_; }

 private:
  [[nodiscard]] SimulatedCall first_call_for(std::size_t timed) const;
  [[nodiscard]] bool needs_references() const;
  [[nodiscard]] std::vector<std::size_t> shapes_to_explain() const;
  void describe(const CallCounts& counts);

  const SimulatedExercise& exercise_;
  const Chapter& chapter_;
  SimulatedCalls& calls_;
  Result& result_;
  std::vector<PredictedTime> times_;  // by timed shape
  std::vector<PredictedTime> solution_times_;
  std::vector<PredictedTime> baseline_times_;
  std::optional<Prediction> predicted_;
  std::map<Shape, double> expected_work_;
  bool is_hopeless_ = false;
};

}  // namespace warpwise
