#include "course/progress.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/json_file.hpp"

namespace warpwise {
namespace {

constexpr int kProgressFormat = 1;

Path progress_file(const Path& course_root) { return course_root / ".warpwise" / "progress.json"; }

bool is_valid_entry(const Json& entry) {
  if (!entry.is_object()) return false;
  const Json seen = entry.value("hints_seen", Json(0));
  return seen.is_number() && seen >= 0 && seen <= 1000;
}

Json load(const Path& file) {
  if (!std::filesystem::exists(file)) {
    return {{"format", kProgressFormat}, {"chapters", Json::object()}};
  }
  try {
    Json progress = read_json_file(file, kProgressFormat);
    const Json& chapters = progress["chapters"];
    if (chapters.is_object() && std::all_of(chapters.begin(), chapters.end(), is_valid_entry)) {
      return progress;
    }
    throw UserError(display_path(file) + R"(: "chapters" must look like {"3": {"hints_seen": 1}})");
  } catch (const UserError& error) {
    throw UserError(
        fmt::format("{}. The file is unchanged; move it away to start a new one", error.what()));
  }
}

}  // namespace

int hints_seen(const Path& course_root, int chapter) {
  const Json chapters = load(progress_file(course_root))["chapters"];
  return chapters.value(std::to_string(chapter), Json::object()).value("hints_seen", 0);
}

void set_hints_seen(const Path& course_root, int chapter, int count) {
  const Path file = progress_file(course_root);
  Json progress = load(file);
  progress["chapters"][std::to_string(chapter)]["hints_seen"] = count;
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(file.parent_path(), reported_by_the_write);
  write_json_file(file, progress);
}

}  // namespace warpwise
