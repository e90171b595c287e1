/// @file
/// The first release, as a baseline for times that depend on the host.
#pragma once

#include "bench/bench.hpp"

namespace warpwise::bench {

/// Its commit.
inline constexpr const char* kRelease = "06c3d69";

/// Unpacks it into `folder`, with the tools that `course` has fetched. False if git does not have
/// it.
inline bool unpack_release(const Course& course, const Path& folder) {
  const Path archive = folder / "release.tar";
  if (!find_program("git") ||
      !run({{"git", "archive", "-o", archive, kRelease}, course.root()}, Seconds{60}).ok())
    return false;
  output_of({{"tar", "-xf", archive}, folder});
  if (std::filesystem::exists(course.root() / ".tools"))
    std::filesystem::create_directory_symlink(course.root() / ".tools", folder / ".tools");
  return true;
}

}  // namespace warpwise::bench
