/// @file
/// `warpwise-confine`: runs a compiler or a runner on a student's code, out of sight of the rest of
/// the machine. `docs/instructors.md` says what it does and does not stop.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/files.hpp"

namespace warpwise::confine {

/// What to run, and what it may reach.
struct Cell {
  std::vector<std::string> command{};  ///< The program and its arguments.
  std::vector<Path> readable{};        ///< Files and folders. Those that do not exist are skipped.
  std::vector<Path> writable{};        ///< Folders.
  std::vector<Path> devices{};         ///< The GPU's, if it is to have one.
  bool is_runner = false;              ///< A runner starts no programs, and changes no file.
};

/// Becomes the command, in namespaces that hold only what `cell` names. Throws UserError.
[[noreturn]] void enter_with_bubblewrap(const Cell& cell);

/// Becomes the command, with Landlock refusing all that `cell` does not name. Throws UserError.
[[noreturn]] void enter_with_landlock(const Cell& cell);

/// Refuses, from now on, the system calls that reach past the file system.
void apply_filter(const Cell& cell);

/// The same filter as a file, for bubblewrap to apply once it has done its own work.
int export_filter(const Cell& cell);

/// Waits for `child`, and ends as it did. Kills it if it and its children outgrow the limits.
[[noreturn]] void supervise(pid_t child);

}  // namespace warpwise::confine
