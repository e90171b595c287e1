#include "course/course.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>
#include <ranges>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

bool gives_way(const Path& folder) {
  try {
    return load_chapter(folder).gives_way;
  } catch (const UserError&) {
    return false;  // a draft of somebody's own
  }
}

Chapter load_the_only(const ChapterId& id, const std::vector<Path>& folders) {
  if (folders.size() > 1) {
    throw UserError(fmt::format("{} and {} are both chapter {}. Move one out of chapters/",
                                display_path(folders[0]), display_path(folders[1]), id));
  }
  return load_chapter(folders.front());
}

}  // namespace

std::map<ChapterId, std::vector<Path>> exercise_folders(const Path& root) {
  std::map<ChapterId, std::vector<Path>> folders;
  std::error_code ignored;
  for (const char* kind : {"chapters", "practice"}) {
    for (const Path& folder : fs::directory_iterator(root / kind, ignored)) {
      const std::optional<ChapterId> id = id_of_folder(folder);
      if (id && fs::exists(folder / "chapter.json", ignored)) folders[*id].push_back(folder);
    }
  }
  return folders;
}

std::string note_on_left_out(const Path& ours, const Path& theirs) {
  return fmt::format("Warpwise's chapter {} is left out, since your {} keeps that number",
                     ours.filename().string(), theirs.filename().string());
}

Course::Survey Course::survey(const Folders& all) {
  Survey found;
  for (const auto& [id, folders] : all) {
    try {
      const Chapter chapter = load_the_only(id, folders);
      read_text(chapter.starter);
      found.places[id] = !id.is_practice()   ? id.number()
                         : chapter.after > 0 ? chapter.after
                                             : INT_MAX;
    } catch (const UserError& error) {
      found.skipped[id] = error.what();
    }
  }
  return found;
}

Course::Course(const Path& root) : root_(fs::absolute(root)), folders_(exercise_folders(root_)) {
  for (auto& [id, folders] : folders_) {
    if (folders.size() != 2 || gives_way(folders[0]) == gives_way(folders[1])) continue;
    if (gives_way(folders[0])) std::swap(folders[0], folders[1]);
    left_out_.push_back(note_on_left_out(folders[1], folders[0]));
    folders.pop_back();
  }
  survey_ = std::async(std::launch::deferred, survey, folders_);
  if (folders_.empty()) {
    throw UserError(fmt::format("there are no chapters in {}. Run this inside the course's folder",
                                root_.string()));
  }
}

Course Course::locate(const Path& start, const Path& fallback) {
  for (Path folder = fs::absolute(start); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (!exercise_folders(folder).empty()) return Course(folder);
  }
  return Course(fallback);
}

std::vector<ChapterId> Course::ids() const {
  const std::map<ChapterId, int>& places = survey_.get().places;
  if (places.empty()) throw UserError(skipped().begin()->second);
  const auto keys = std::views::keys(places);
  std::vector<ChapterId> ids(keys.begin(), keys.end());
  std::ranges::stable_sort(ids, {}, [&](const ChapterId& id) { return places.at(id); });
  return ids;
}

std::vector<int> Course::numbers() const {
  std::vector<int> numbers;
  for (const ChapterId& id : ids()) {
    if (!id.is_practice()) numbers.push_back(id.number());
  }
  return numbers;
}

std::set<ChapterId> Course::all_ids() const {
  const auto keys = std::views::keys(folders_);
  return {keys.begin(), keys.end()};
}

ChapterId Course::id_meant_by(const std::string& typed) const {
  if (const auto id = ChapterId::parse(typed); id && folders_.contains(*id)) return *id;
  std::vector<std::string> names;
  for (const auto& [id, folders] : folders_) {
    if (id.is_practice()) names.push_back(id.text());
  }
  const std::size_t first_digit = std::min(typed.find_first_of("0123456789"), typed.size());
  int guess = leading_integer(typed.substr(first_digit)).value_or(0);
  const bool is_number =
      !typed.empty() && typed.find_first_not_of("0123456789") == std::string::npos;
  if (is_number && folders_.contains(guess)) return guess;

  // Folders are named after their chapters' titles.
  const std::vector<std::string> spelt =
      words("one two three four five six seven eight nine ten eleven twelve thirteen");
  std::map<std::string, int> chapter_with;
  for (const auto& [id, folders] : folders_) {
    const int number = id.number();
    if (id.is_practice()) continue;
    for (const std::string& word : split(folders.front().filename().string(), '-'))
      chapter_with.emplace(word, number);
    if (number > 0 && number <= std::ssize(spelt))
      chapter_with[spelt[static_cast<std::size_t>(number - 1)]] = number;
  }
  std::vector<std::string> choices;
  choices.reserve(chapter_with.size());
  for (const auto& [word, number] : chapter_with) choices.push_back(word);
  if (const auto word = is_number || guess != 0 ? std::nullopt : nearest_word(typed, choices))
    guess = chapter_with[*word];
  if (is_number && guess > 9 && guess % 11 == 0) guess /= 11;  // a key that was held too long

  const std::string complaint = is_number ? "there is no chapter " + typed
                                          : fmt::format("\"{}\" is not a whole number", typed);
  if (const auto name =
          is_number || chapter_with.contains(typed) ? std::nullopt : nearest_word(typed, names))
    throw UserError(fmt::format("there is no practice problem {}. Did you mean {}?", typed, *name));
  if (!folders_.contains(guess))
    throw UserError(fmt::format("{}. The chapters are {}", complaint, fmt::join(numbers(), ", ")));
  throw UserError(fmt::format("{}. Did you mean {} ({})?", complaint, guess, chapter(guess).title));
}

Chapter Course::chapter(const ChapterId& id) const {
  const auto found = folders_.find(id);
  if (found == folders_.end() && id.is_practice())
    throw UserError(fmt::format("there is no practice problem {}. `warpwise list` names them", id));
  if (found == folders_.end()) {
    throw UserError(
        fmt::format("there is no chapter {}. The chapters are {}", id, fmt::join(numbers(), ", ")));
  }
  return load_the_only(id, found->second);
}

}  // namespace warpwise
