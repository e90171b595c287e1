#include "grader/compile/toolchain.hpp"

#include <cstdlib>

#include "course/cards.hpp"
#include "grader/compile/compiler_files.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

// An installed Warpwise may have been moved to a machine with its toolkit somewhere else.
void find_compilers(Toolchain& tools) {
  const Path own = user_toolkit_folder() / "bin";
  const char* cuda_home = std::getenv("CUDA_HOME");
  std::optional<Path> nvcc = fs::exists(own / "nvcc") ? own / "nvcc" : find_program("nvcc");
  for (const Path& other : {Path(cuda_home != nullptr ? cuda_home : "/") / "bin/nvcc", tools.nvcc,
                            Path("/usr/local/cuda/bin/nvcc"), Path("/opt/cuda/bin/nvcc")}) {
    if (!nvcc && fs::exists(other)) nvcc = other;
  }
  if (nvcc == tools.nvcc && fs::exists(tools.host_compiler)) return;
  tools.nvcc = nvcc.value_or("nvcc");
  tools.host_compiler = find_program("g++", {own, tools.nvcc.parent_path()}).value_or("g++");
  const Path toolkit = real_path(tools.nvcc).parent_path().parent_path();
  for (const char* folder : {"lib64", "lib"}) {
    if (fs::exists(toolkit / folder / "libcublas.so")) tools.cuda_libraries = toolkit / folder;
  }
}

}  // namespace

Toolchain Toolchain::for_programs_in(const Path& folder) {
  Toolchain tools{WARPWISE_NVCC, WARPWISE_HOST_COMPILER, folder / "warpwise-gpu-runner",
                  folder / "warpwise-sim-runner", folder / "cache"};
  tools.card = choose_card(own_course(folder), kDefaultCard);
  if (installed_course(folder)) {
    find_compilers(tools);
    tools.cache = user_cache_folder();
  }
  return tools;
}

Command Toolchain::confined(Command command, const Reach& reach) const {
  if (isolation == "none") return command;
  std::vector<std::string> prefix = {sim_runner.parent_path() / "warpwise-confine", isolation};
  if (!fs::exists(prefix.front())) throw UserError("isolation is not built. Run `make`");
  std::vector<Path> readable = compiler_files(nvcc, host_compiler);
  readable.insert(readable.end(), reach.readable.begin(), reach.readable.end());
  // Where a runner's own libraries are.
  const bool is_installed = installed_course(sim_runner.parent_path()).has_value();
  readable.push_back(is_installed ? sim_runner.parent_path() : WARPWISE_TOOLS "/env/lib");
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
  Command command{.arguments = {runner, to_json_text(card)}, .with_channel = true};
  if (runner == sim_runner) command.environment = {kLargePages};
  if (runner == gpu_runner && !cuda_libraries.empty()) {
    const char* others = std::getenv("LD_LIBRARY_PATH");
    command.environment = {"LD_LIBRARY_PATH=" + cuda_libraries.string() +
                           (others != nullptr && *others != '\0' ? std::string(":") + others : "")};
  }
  return confined(command, {.readable = {runner, ScratchFolder::parent()},
                            .is_runner = true,
                            .has_gpu = runner == gpu_runner});
}

}  // namespace warpwise
