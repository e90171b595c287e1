/// @file
/// Reading and writing whole files, helpers for paths, and temporary folders. Every folder that
/// touches a file calls these.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace warpwise {

/// Short for `std::filesystem::path`.
using Path = std::filesystem::path;

/// The most that a file which a person writes may hold: an exercise, `chapter.json`, progress.
inline constexpr std::size_t kTextFileLimit = std::size_t{1} << 20;

/// The most that a file which the compiler writes may hold.
inline constexpr std::size_t kGeneratedFileLimit = std::size_t{256} << 20;

/// Reads a regular file of at most `limit` bytes. Throws UserError otherwise.
std::string read_bytes(const Path& file, std::size_t limit = kGeneratedFileLimit);

/// Reads a file that a person saved, through normalise_text().
std::string read_text(const Path& file, std::size_t limit = kTextFileLimit);

/// Replaces `file` in one step: a crash or a full disk leaves the old contents whole.
/// A device or a pipe, such as `/dev/stdout`, is written to directly.
void write_file(const Path& file, std::string_view contents);

/// Writes a new file that is of no use after a crash. Unlike write_file(), it does not wait for the
/// disk.
void write_scratch_file(const Path& file, std::string_view contents);

/// Flushes standard output. Throws UserError if anything that was printed there has been lost.
void require_output_written();

/// Removes the half-written files that write_file() leaves when its process is killed.
void remove_drafts_under(const Path& folder);

/// `file` as a person would type it: relative if it is under the current folder.
std::string display_path(const Path& file);

/// Whether `path` is `folder` or lies under it, by their names alone. Both must be absolute.
bool is_inside(const Path& path, const Path& folder);

/// `path` made absolute, with its links followed as far as it exists.
Path real_path(const Path& path);

/// The folder that holds the running program.
Path program_folder();

/// A new private folder, removed with its contents when this goes out of scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Where they are made: `TMPDIR`, or else `/tmp`.
  static Path parent();
  /// Removes those that killed processes have left there. One that is in use is never touched.
  static void remove_abandoned();
  /// Where it is.
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
  Descriptor lock_;
};

}  // namespace warpwise
