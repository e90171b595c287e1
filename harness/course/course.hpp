/// @file
/// A folder that holds `chapters/`, `practice/` and `solutions/`.
#pragma once

#include <future>
#include <map>
#include <set>
#include <vector>

#include "course/chapter.hpp"

namespace warpwise {

/// The exercises in a course folder. There is no central list: each `chapters/NN-name/` counts, and
/// each `practice/NAME/`.
class Course {
 public:
  /// The course in `root`. Throws UserError if it has no exercises.
  explicit Course(const Path& root);

  /// The course that `start` is inside, or else the one in `fallback`.
  static Course locate(const Path& start, const Path& fallback);

  /// The course's folder.
  [[nodiscard]] const Path& root() const { return root_; }
  /// The exercises that can be used, with each practice problem after its chapter. Throws UserError
  /// if none can.
  [[nodiscard]] std::vector<ChapterId> ids() const;
  /// The numbers of the chapters among those.
  [[nodiscard]] std::vector<int> numbers() const;
  /// All exercises, with the skipped ones.
  [[nodiscard]] std::set<ChapterId> all_ids() const;
  /// What is wrong with each of those, such as a draft. It stops nothing but that exercise.
  [[nodiscard]] const std::map<ChapterId, std::string>& skipped() const {
    return survey_.get().skipped;
  }
  /// A sentence for each of our chapters that has given its number up to one of the course's own.
  [[nodiscard]] const std::vector<std::string>& left_out() const { return left_out_; }
  /// Loads one. Throws UserError unless just one has this id, and it is valid.
  [[nodiscard]] Chapter chapter(const ChapterId& id) const;
  /// The one that a person has typed. Throws a UserError that suggests one if it is none.
  [[nodiscard]] ChapterId id_meant_by(const std::string& typed) const;

 private:
  // What is known only once every exercise has been loaded, which a check does not wait for.
  struct Survey {
    std::map<ChapterId, int> places;  // in the course's order, for those that can be used
    std::map<ChapterId, std::string> skipped;
  };
  using Folders = std::map<ChapterId, std::vector<Path>>;

  static Survey survey(const Folders& all);

  Path root_;
  Folders folders_;
  std::shared_future<Survey> survey_;  // made when it is first needed
  std::vector<std::string> left_out_;
};

/// The folders of the exercises in `root`, by their ids.
std::map<ChapterId, std::vector<Path>> exercise_folders(const Path& root);

/// Says that the chapter in `ours` is left out, since the one in `theirs` has its number.
std::string note_on_left_out(const Path& ours, const Path& theirs);

}  // namespace warpwise
