/// @file
/// Where a cache keeps what one source file compiles to. Compilation and CachedCompilation use it.
#pragma once

#include <optional>

#include "grader/compile/source.hpp"
#include "grader/compile/toolchain.hpp"

namespace warpwise {

/// Its key is a SHA-256 digest of all that affects the result: the source, every header that it
/// includes, the options and the compilers' versions.
///
/// Only a compilation can tell which headers a source includes. So they are listed under the digest
/// of everything else, and the shared object is named by that and by what they hold now.
class CacheEntry {
 public:
  /// The entry in `cache` for `source`.
  CacheEntry(const Path& cache, const Toolchain& tools, const Source& source,
             const CompileOptions& options);

  /// If it is there, copies it to `library` with its kSimulatorFiles, and returns its headers.
  [[nodiscard]] std::optional<std::vector<std::string>> fetch(const Path& library) const;
  /// Keeps a copy of `library`, which has just been compiled with `headers`. A cache that cannot be
  /// written only costs time, so this never fails.
  void keep(const Path& library, const std::vector<std::string>& headers) const;

 private:
  [[nodiscard]] Path library_for(const std::vector<std::string>& headers) const;

  std::map<std::string, Path> folders_;
  Path header_list_;
  std::filesystem::file_time_type started_ = std::filesystem::file_time_type::clock::now();
};

/// Deletes the older half of the files in `cache`, if they take more than `most_bytes`.
void prune(const Path& cache, std::uintmax_t most_bytes);

/// The SHA-256 digest of `text`, in hexadecimal.
std::string digest_of(const std::string& text);

/// What both compilers say of their versions.
std::string compiler_versions(const Toolchain& tools);

/// write_file() or write_scratch_file().
using WriteFile = void (*)(const Path& file, std::string_view contents);

/// Copies a shared object, with those of kSimulatorFiles that it has.
void copy_library(const Path& from, const Path& to, WriteFile write = write_file);

}  // namespace warpwise
