// What tests in several folders need.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/process.hpp"

namespace warpwise {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Path source_folder() { return WARPWISE_SOURCE_FOLDER; }
inline Path build_folder() { return WARPWISE_BUILD_FOLDER; }

inline Path write_in(const ScratchFolder& folder, const Path& name, std::string_view contents) {
  Path file = folder.path() / name;
  std::filesystem::create_directories(file.parent_path());
  write_file(file, contents);
  return file;
}

// The files under `folder` whose names end in `extension`, sorted.
inline std::vector<Path> files_under(const Path& folder, std::string_view extension) {
  std::vector<Path> files;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(source_folder() / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// The command for a Chromium with no window, which keeps its files in `folder`.
inline std::vector<std::string> headless_chromium(const ScratchFolder& folder,
                                                  const std::string& mode, const std::string& url) {
  return {"chromium",
          "--headless",
          "--no-sandbox",
          "--disable-gpu",
          "--allow-pre-commit-input",  // otherwise a key is lost while a long page is first drawn
          "--disable-background-networking",
          "--disable-component-update",
          "--user-data-dir=" + (folder.path() / "profile").string(),
          mode,
          url};
}

// A page after Chromium has read it and run its scripts; nothing if there is no Chromium.
// To press keys or to measure the layout, see browser.hpp.
inline std::optional<std::string> as_a_browser_leaves(const std::string& html) {
  if (!find_program("chromium")) return {};
  const ScratchFolder folder;
  const std::string url = "file://" + write_in(folder, "page.html", html).string();
  return run({headless_chromium(folder, "--dump-dom", url)}, Seconds{120}).output;
}

// The message of the UserError that `action` throws.
template <typename Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace warpwise
