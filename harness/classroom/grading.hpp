/// @file
/// The whole of `warpwise class grade`.
#pragma once

#include "classroom/grades.hpp"
#include "classroom/worker.hpp"

namespace warpwise::classroom {

/// What to grade, and how.
struct GradingOptions {
  Path submissions{};                  ///< A download, or a folder.
  Path out{};                          ///< The class's folder.
  std::optional<int> chapter{};        ///< Only this one.
  std::optional<Path> roster{};        ///< Otherwise the last one that was given, if any.
  Venue venue{"auto", "auto"};         ///< Where to run.
  bool on_slurm = false;               ///< Whether to run as a job array.
  std::vector<std::string> regrade{};  ///< The ids of those to check again, changed or not.
};

/// Takes the submissions into the class's folder, without running them. Returns notes on what
/// belongs to no student.
std::vector<std::string> take_in(const Course& course, const GradingOptions& options, Store& store);

/// Takes them in, and checks all that have no result yet. Returns take_in()'s notes.
std::vector<std::string> grade_class(const Course& course, const GradingOptions& options);

/// The tally of verdicts, and every student who needs a look, as text.
std::string summarise(const Gradebook& book, const std::vector<std::string>& notes);

}  // namespace warpwise::classroom
