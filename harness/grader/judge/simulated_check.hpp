/// @file
/// Checks an exercise on the simulator: which shapes run whole, which are sampled, and the verdict.
/// `check` calls it, with a GPU or without.
#pragma once

#include <functional>

#include "course/chapter.hpp"
#include "grader/compile/compile.hpp"

namespace warpwise {

/// What a GPU beside the simulator is doing.
enum class CardState {
  kIdle,           ///< It has its verdict, or there is no GPU.
  kWorking,        ///< Its runner needs a core to itself, or its times would suffer.
  kFindingItSlow,  ///< The same, and so far the exercise misses its target.
};

/// An exercise that has been compiled and inspected.
struct SimulatedExercise {
  const Chapter& chapter;            ///< Whose it is.
  const Compilation& compiled;       ///< Its code.
  std::string symbol;                ///< The function to call.
  Path problem_library;              ///< The chapter's problem, compiled for the CPU.
  const Toolchain& tools;            ///< Where the runner is.
  Seconds call_limit;                ///< How long its host code may take in one call.
  bool is_known_to_be_slow = false;  ///< A GPU has said so, whatever is predicted.
  bool has_gpu = false;              ///< One has compared the large shapes, so no sample need be.
  bool needs_speed_verdict = true;   ///< False if one has given that too.
  /// If a GPU is checking it meanwhile, this waits for that, and then sets the three above.
  std::function<void(SimulatedExercise&)> wait_for_card{};
  /// How far that has got.
  std::function<CardState()> card_state = [] { return CardState::kIdle; };
};

/// Runs the chapter's shapes against the problem's reference and judges its speed, into `result`.
/// If that is of an experiment on one shape, it runs only that. `docs/grading.md` gives the method.
void check_on_simulator(const SimulatedExercise& exercise, Result& result);

/// Only the shapes that are quick to run whole. Throws Rejection if one of them shows a mistake.
void check_small_shapes(const SimulatedExercise& exercise);

}  // namespace warpwise
