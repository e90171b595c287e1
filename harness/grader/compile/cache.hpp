/// @file
/// Compiles the course's own code once, and keeps it: solutions, baselines and problems. Checks and
/// handouts get their shared objects here.
#pragma once

#include <optional>

#include "grader/compile/compile.hpp"
#include "problems/problem.hpp"

namespace warpwise {

/// One of the course's files, compiled.
class CachedCompilation {
 public:
  /// Starts nvcc, unless the cache has the result, or `file` is already compiled.
  CachedCompilation(const Toolchain& tools, const Path& file,
                    const std::vector<Path>& include_folders, const CompileOptions& options);

  /// A copy of the shared object that lasts as long as this, where an isolated runner can load it.
  /// Throws a UserError that names the line if the file does not compile.
  Path finish();
  /// Whether finish() has nvcc to wait for.
  [[nodiscard]] bool is_compiling() const { return compilation_.has_value(); }

 private:
  [[nodiscard]] Path copy() const { return folder_.path() / "course.so"; }

  ScratchFolder folder_;
  std::optional<CacheEntry> entry_;
  std::optional<Compilation> compilation_;
};

/// Where a handout has the simulator's copy of the compiled solution `library`.
inline Path simulators_copy(const Path& library, int architecture) {
  return Path(library).replace_extension(".sm_" + std::to_string(architecture) + ".so");
}

/// What a handout calls a problem's shared object, for the CPU or for a GPU.
const char* compiled_problem_name(bool is_for_cpu);

/// Starts compiling `problem`. For the CPU that is its reference, and for a GPU its rival too.
CachedCompilation compile_problem(const Toolchain& tools, const Problem& problem,
                                  CompileOptions options);

}  // namespace warpwise
