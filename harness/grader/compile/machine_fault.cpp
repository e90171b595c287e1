#include "grader/compile/machine_fault.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "grader/compile/source.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

// About what nvcc writes for the smallest exercise.
constexpr off_t kRoomToCompile = 4 << 20;
constexpr std::size_t kLongestLineRead = 1000;

// warpwise-confine says the first. The second is its limit too, unless the machine has one of its
// own.
bool reached_a_limit_of_isolation(std::string_view output) {
  rlimit file_size{};
  ::getrlimit(RLIMIT_FSIZE, &file_size);
  return contains(output, "stopped at the limit of") ||
         (contains(output, "File size limit exceeded") && file_size.rlim_cur == RLIM_INFINITY);
}

// Writing finds a quota too, which the disk's count of free blocks would not.
std::string why_no_room(const Path& folder) {
  const Path file = folder / "room";
  const Descriptor probe(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const int error = probe.is_open() ? ::posix_fallocate(probe.get(), 0, kRoomToCompile) : errno;
  return error == 0 ? "" : std::strerror(error);
}

// Code that does not compile makes one of nvcc's programs say one of these.
bool complains_about_code(const std::string& line) {
  if (contains(line, "collect2: error: ld returned")) return false;  // whatever the linker met with
  const auto complaints = {": error: ",
                           ": error #",
                           ": Error: ",
                           "; error ",
                           "; fatal ",
                           "ptxas error",
                           "Unresolved extern function",
                           "undefined reference",
                           "multiple definition",
                           "relocation "};
  const bool lacks_header = contains(line, ": fatal error: ") && !contains(line, "execvp") &&
                            line.ends_with("No such file or directory");
  return lacks_header || contains(line, "#error") ||
         std::ranges::any_of(complaints, [&](const char* text) { return contains(line, text); });
}

bool complains_about_exercise(const std::string& line) {
  const std::string file = line.substr(0, line.find_first_of(":("));
  return file == kCompiledName && complains_about_code(line);
}

// What nvcc's programs say when they are killed, or are short of disk, memory, processes or files.
bool blames_machine(const std::string& line) {
  static const std::vector<std::string> signs = split(
      "no space left|quota exceeded|file too large|file size limit|input/output error|"
      "read-only file system|stale file handle|could not write|empty input|"
      "out of memory|memory exhausted|cannot allocate|allocation failure|bad_alloc|failed to map|"
      "too many open files|cannot fork|temporarily unavailable|"
      "died due to signal|signal terminated|terminated with signal|\nkilled|\nterminated",
      '|');
  const bool is_quoted =
      line.starts_with(' ') || contains(line, "warning") || contains(line, "note: ");
  if (is_quoted || line.size() >= kLongestLineRead) return false;
  const std::string said = '\n' + lower_case(line);
  return std::ranges::any_of(signs, [&](const std::string& sign) { return contains(said, sign); });
}

}  // namespace

Blame blame_for_compilation(ExitStatus status, std::string_view output, const Path& folder) {
  if (reached_a_limit_of_isolation(output)) return {Blame::On::kCode};
  const std::vector<std::string> lines = split(output, '\n');
  if (std::any_of(lines.begin(), lines.end(), complains_about_exercise)) return {Blame::On::kCode};

  // One of nvcc's own files that was cut short can look like a syntax error to the next step.
  if (const std::string why = why_no_room(folder); !why.empty()) {
    return {Blame::On::kMachine,
            fmt::format("the compiler cannot write in {}: {}. Make room there, or set TMPDIR",
                        folder.parent_path().string(), why)};
  }
  // Elsewhere than in the exercise, it may also be about a toolkit that is not set up right.
  if (std::any_of(lines.begin(), lines.end(), complains_about_code)) return {};

  // nvcc runs its programs through a shell, which passes a signal on as 128 more than its number.
  if (const int signal = status.code > 128 ? status.code - 128 : status.signal;
      signal > 0 && signal <= SIGSYS)
    return {Blame::On::kMachine, fmt::format("the compiler was stopped: {}", ::strsignal(signal))};
  const auto sign = std::find_if(lines.begin(), lines.end(), blames_machine);
  if (sign == lines.end()) return {};
  return {Blame::On::kMachine, "the compiler said: " + sign->substr(0, 300)};
}

bool was_killed_from_outside(ExitStatus status, std::string_view output) {
  // An exercise may call nothing that sends one of these.
  const auto from_outside = {SIGKILL, SIGTERM, SIGINT,  SIGHUP, SIGQUIT,
                             SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
  return std::count(from_outside.begin(), from_outside.end(), status.signal) > 0 &&
         !reached_a_limit_of_isolation(output);
}

void throw_machine_fault(std::string_view reason) {
  throw UserError(fmt::format("a fault of this machine stopped the check: {}", reason));
}

}  // namespace warpwise
