#include "grader/compile.hpp"
#include "support/error.hpp"

namespace warpwise {

Toolchain Toolchain::in_build_folder(const Path& folder) {
  return {WARPWISE_NVCC, WARPWISE_HOST_COMPILER, folder / "warpwise-gpu-runner",
          folder / "warpwise-sim-runner", folder / "cache"};
}

Command Toolchain::confined(Command command, const Reach& reach) const {
  namespace fs = std::filesystem;
  if (isolation == "none") return command;
  std::vector<std::string> prefix = {sim_runner.parent_path() / "warpwise-confine", isolation};
  if (!fs::exists(prefix.front())) throw UserError("isolation is not built. Run `make`");
  std::vector<Path> readable = reach.readable;
  readable.emplace_back(WARPWISE_TOOLS "/env");
  for (const Path& program : {nvcc, host_compiler}) {
    for (const Path& name : {program, real_path(program)})
      readable.push_back(name.parent_path().parent_path());
  }
  for (const Path& path : readable) prefix.insert(prefix.end(), {"--read", path});
  for (const Path& path : reach.writable) prefix.insert(prefix.end(), {"--write", path});
  if (reach.is_runner) prefix.emplace_back("--runner");
  if (reach.has_gpu) prefix.emplace_back("--gpu");
  prefix.emplace_back("--");
  command.arguments.insert(command.arguments.begin(), prefix.begin(), prefix.end());
  return command;
}

// A runner starts before its exercise is compiled, so it is shown the folder that holds the scratch
// folders. `class grade` gives each check one of its own.
Command Toolchain::runner_command(const Path& runner) const {
  return confined({.arguments = {runner}, .with_channel = true},
                  {.readable = {runner, cache, ScratchFolder::parent()},
                   .is_runner = true,
                   .has_gpu = runner == gpu_runner});
}

}  // namespace warpwise
