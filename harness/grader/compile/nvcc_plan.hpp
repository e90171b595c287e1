/// @file
/// The commands that nvcc would run for one file. Compilation runs them itself where it can, since
/// nvcc runs one after another, and has each of them read the toolkit's headers again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace warpwise {

/// What the names start with of prepared headers that lack a quarter of the whole: the special
/// functions of `<cmath>`, and the rest of the standard library that only those bring in. They
/// are for code that never names that library.
inline constexpr std::string_view kLeanHeaders = "lean-";

/// Each member is some lines for a shell, as `nvcc --dryrun` prints them.
struct NvccPlan {
  std::string environment{};        ///< Sets the variables that the others need.
  std::string preprocess_device{};  ///< Makes `exercise.cpp1.ii`.
  std::string preprocess_host{};    ///< Makes `exercise.cpp4.ii`.
  std::string compile_device{};     ///< From the first of those to the fat binary.
  std::string extract_host{};       ///< From the second to plain C++, in `exercise.cudafe1.cpp`.
  std::string compile_host{};       ///< Compiles that, with the fat binary in it, and links.
  bool has_macros = false;          ///< Whether the command defines any.

  /// Asks `nvcc`, a command that compiles kCompiledName. Nothing if its plan has another shape, as
  /// it has for several architectures.
  static std::optional<NvccPlan> of(Command nvcc);

  /// A script for the folder that `nvcc` had, which makes the same files. It takes the toolkit's
  /// headers from the folder `headers`, less what `pruner` leaves out, and runs the device's steps
  /// beside the host's. If that fails it does it all again with nothing left out, so every error is
  /// one that nvcc would give.
  [[nodiscard]] std::string script(const Path& headers, const Path& pruner) const;
  /// For after script(): a line that writes `launching.ii`, the code that nvcc has added to the
  /// host's to launch kernels with.
  [[nodiscard]] std::string preprocess_launching() const;
};

/// `step`, a preprocessor's, with `options` in place of the header that nvcc puts before each file.
std::string in_place_of_runtime_header(std::string step, const std::string& options);

/// The files that were included in some preprocessed text.
std::vector<std::string> included_in(std::string_view preprocessed);

}  // namespace warpwise
