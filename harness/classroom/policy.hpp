/// @file
/// `course.json`: what results are worth.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace warpwise::classroom {

/// What the instructor has settled for one student.
struct Arrangement {
  double extension_days = 0;          ///< Lateness that is forgiven, in each chapter.
  std::map<int, double> days_late{};  ///< By chapter, in place of what the download said.
  bool opts_out = false;              ///< They are left off the leaderboard.
  std::string nickname{};             ///< Shown there in place of their pseudonym.
};

/// The course file.
struct Policy {
  double points = 10;                             ///< For a chapter.
  std::map<int, double> chapter_points{};         ///< For those that differ.
  std::map<int, std::string> columns{};           ///< The gradebook's column for a chapter.
  double credit_for_correct = 0;                  ///< The share that right but slow code starts at.
  double penalty_a_day = 0.1;                     ///< The share lost for each day late.
  double most_penalty = 1;                        ///< The most that lateness can cost.
  std::map<std::string, Arrangement> students{};  ///< By id.
  std::vector<std::string> sbatch_options{};      ///< Such as `--partition=gpu`.

  /// What a chapter is worth.
  [[nodiscard]] double points_for(int chapter) const;
  /// A student's arrangement, or the usual one.
  [[nodiscard]] Arrangement arrangement(const std::string& id) const;
};

/// Reads `course.json` in a class's folder, and first writes the usual one if there is none.
Policy read_policy(const Path& class_folder);

}  // namespace warpwise::classroom
