#include "course/course.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

std::vector<Path> chapter_folders(const Path& root) {
  std::vector<Path> folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(root / "chapters", ignored)) {
    if (leading_integer(entry.path().filename().string()) &&
        fs::exists(entry.path() / "chapter.json", ignored)) {
      folders.push_back(entry.path());
    }
  }
  return folders;
}

}  // namespace

Course::Course(const Path& root) : root_(fs::absolute(root)) {
  for (const Path& folder : chapter_folders(root_)) {
    const int number = leading_integer(folder.filename().string()).value_or(0);
    if (const auto [other, is_new] = folders_.emplace(number, folder); !is_new) {
      throw UserError(fmt::format("{} and {} are both chapter {}. Move one out of chapters/",
                                  display_path(other->second), display_path(folder), number));
    }
  }
  if (folders_.empty()) {
    throw UserError(fmt::format("there are no chapters in {}. Run this inside the course's folder",
                                root_.string()));
  }
}

Course Course::locate(const Path& start, const Path& fallback) {
  for (Path folder = fs::absolute(start); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (!chapter_folders(folder).empty()) return Course(folder);
  }
  return Course(fallback);
}

std::vector<int> Course::numbers() const {
  std::vector<int> numbers;
  numbers.reserve(folders_.size());
  for (const auto& [number, folder] : folders_) numbers.push_back(number);
  return numbers;
}

Chapter Course::chapter(int number) const {
  const auto found = folders_.find(number);
  if (found == folders_.end()) {
    throw UserError(fmt::format("there is no chapter {}. The chapters are {}", number,
                                fmt::join(numbers(), ", ")));
  }
  return load_chapter(found->second);
}

}  // namespace warpwise
