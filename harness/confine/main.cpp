// warpwise-confine bubblewrap|landlock [--read P] [--write P] [--gpu] [--runner] -- COMMAND...
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>

#include "confine/sandbox.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::confine {
namespace {

constexpr rlim_t kLargestFile = 256 << 20;

// Of /etc, only what finds programs and libraries.
const std::vector<Path> kSystem = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};

void add_gpu(Sandbox& sandbox) {
  sandbox.readable.emplace_back("/sys");
  for (const auto& entry : std::filesystem::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    // The second is WSL's, and the last three are a Jetson's.
    for (const char* start : {"nvidia", "dxg", "nvhost", "nvgpu", "nvmap"}) {
      if (name.starts_with(start)) sandbox.devices.push_back(entry.path());
    }
  }
}

// Leaves out what an earlier folder holds, and adds where each link leads.
std::vector<Path> without_overlaps(const std::vector<Path>& paths) {
  std::vector<Path> kept;
  for (const Path& given : paths) {
    std::error_code missing;
    for (const Path& path :
         {std::filesystem::canonical(given, missing), given.lexically_normal()}) {
      const auto holds_it = [&](const Path& folder) { return is_inside(path, folder); };
      if (!missing && std::none_of(kept.begin(), kept.end(), holds_it)) kept.push_back(path);
    }
  }
  return kept;
}

Sandbox read_arguments(const std::vector<std::string>& arguments) {
  Sandbox sandbox{.readable = kSystem};
  auto word = arguments.begin() + 1;
  for (; word + 1 < arguments.end() && *word != "--"; ++word) {
    if (*word == "--read") {
      sandbox.readable.emplace_back(*++word);
    } else if (*word == "--write") {
      sandbox.writable.emplace_back(*++word);
    } else if (*word == "--gpu") {
      add_gpu(sandbox);
    } else if (*word == "--runner") {
      sandbox.is_runner = true;
    } else {
      throw UserError("unknown option " + *word);
    }
  }
  if (word + 1 >= arguments.end()) throw UserError("there is no command after --");
  sandbox.command.assign(word + 1, arguments.end());
  if (const char* libraries = std::getenv("LD_LIBRARY_PATH")) {
    for (const std::string& folder : split(libraries, ':')) {
      if (folder.starts_with('/')) sandbox.readable.emplace_back(folder);
    }
  }
  sandbox.readable = without_overlaps(sandbox.readable);
  return sandbox;
}

// An environment may hold passwords and tokens.
void clear_environment() {
  std::map<std::string, std::string> kept;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "TMPDIR", "LC_ALL", "CUDA_VISIBLE_DEVICES",
                           "WARPWISE_THREADS", "GLIBC_TUNABLES"}) {
    if (const char* value = std::getenv(name)) kept[name] = value;
  }
  ::clearenv();
  for (const auto& [name, value] : kept) ::setenv(name.c_str(), value.c_str(), 1);
}

[[noreturn]] void run_confined(const std::vector<std::string>& arguments) {
  if (arguments.empty() || (arguments[0] != "bubblewrap" && arguments[0] != "landlock"))
    throw UserError("the first argument must be bubblewrap or landlock");
  const Sandbox sandbox = read_arguments(arguments);
  clear_environment();
  const rlimit file_size{kLargestFile, kLargestFile};
  ::setrlimit(RLIMIT_FSIZE, &file_size);

  const pid_t child = ::fork();
  if (child < 0) throw UserError("cannot start a process");
  if (child > 0) supervise(child);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (arguments[0] == "landlock") enter_with_landlock(sandbox);
  enter_with_bubblewrap(sandbox);
}

}  // namespace
}  // namespace warpwise::confine

int main(int argc, char** argv) {
  try {
    warpwise::confine::run_confined({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpwise-confine: %s\n", error.what());
    return 125;
  }
}
