#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const Path& file, std::string_view reason) {
  throw UserError(fmt::format("cannot {} {}: {}", action, display_path(file), reason));
}

bool write_all(const Descriptor& file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool is_stream(const Path& file) {
  std::error_code ignored;
  // /dev/stdout may lead to a regular file that the shell has open. Replacing it would lose output.
  return fs::is_other(file, ignored) || file.parent_path() == "/dev" ||
         file.parent_path() == "/dev/fd";
}

// Nodes of a cluster may share a folder without seeing each other's locks, so each has its own
// names.
std::string scratch_prefix() {
  std::string host(HOST_NAME_MAX + 1, '\0');
  ::gethostname(host.data(), HOST_NAME_MAX);
  return fmt::format("warpwise-scratch-{:04x}-", std::hash<std::string>()(host) % 0x10000);
}

Descriptor open_folder(const Path& folder) {
  return Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

std::string read_bytes(const Path& file, std::size_t limit) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) fail("read", file, error.message());
  if (fs::is_directory(status)) fail("read", file, "it is a folder");
  if (!fs::is_regular_file(status)) fail("read", file, "it is not a regular file");
  const std::uintmax_t size = fs::file_size(file);
  if (size > limit) fail("read", file, fmt::format("it is over the limit of {} MiB", limit >> 20));

  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail("read", file, std::strerror(errno));
  std::string contents(size, '\0');
  stream.read(contents.data(), static_cast<std::streamsize>(size));
  if (stream.bad()) fail("read", file, std::strerror(errno));
  contents.resize(static_cast<std::size_t>(stream.gcount()));
  return contents;
}

std::string read_text(const Path& file, std::size_t limit) {
  std::string text = normalise_text(read_bytes(file, limit));
  if (text.find('\0') != std::string::npos) {
    fail("read", file, "it holds zero bytes, so it is not text. Save it as UTF-8");
  }
  return text;
}

void write_scratch_file(const Path& file, std::string_view contents) {
  const Descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!out.is_open() || !write_all(out, contents)) fail("write", file, std::strerror(errno));
}

void write_file(const Path& file, std::string_view contents) {
  if (is_stream(file)) {
    const Descriptor stream(::open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream.is_open() || !write_all(stream, contents))
      fail("write", file, std::strerror(errno));
    return;
  }
  std::error_code ignored;
  const Path target = fs::is_symlink(file, ignored) ? fs::weakly_canonical(file) : file;
  const Path draft = fmt::format("{}.{}.draft", target.string(), ::getpid());
  const Descriptor out(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!out.is_open() || !write_all(out, contents) || ::fsync(out.get()) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    fs::remove(draft, ignored);
    fail("write", file, reason);
  }
}

void require_output_written() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw UserError("cannot write to standard output. It is closed, or its disk is full");
}

void remove_drafts_under(const Path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, ignored)) {
    const std::string process = entry.path().stem().extension();
    if (entry.path().extension() == ".draft" && !process.empty() &&
        leading_integer(process.substr(1)))
      fs::remove(entry, ignored);
  }
}

std::string display_path(const Path& file) {
  const Path relative = file.lexically_normal().lexically_relative(fs::current_path());
  return (relative.empty() || *relative.begin() == ".." ? file : relative).string();
}

bool is_inside(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

Path real_path(const Path& path) { return fs::weakly_canonical(fs::absolute(path)); }

Path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

Path ScratchFolder::parent() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? fs::absolute(chosen) : "/tmp";
}

// The kernel drops a lock when its holder dies, however it dies. So a folder with no lock is
// abandoned.
void ScratchFolder::remove_abandoned() {
  const std::string prefix = scratch_prefix();
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent(), ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const Descriptor folder = open_folder(entry);
    struct stat status {};
    if (::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid() &&
        ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(entry, ignored);
  }
}

ScratchFolder::ScratchFolder() {
  // Until it is locked, another process may take the new folder for an abandoned one.
  while (path_.empty() || !fs::exists(path_)) {
    std::string pattern = (parent() / (scratch_prefix() + "XXXXXX")).string();
    if (::mkdtemp(pattern.data()) == nullptr)
      fail("make a folder in", parent(), std::strerror(errno));
    path_ = pattern;
    lock_ = open_folder(path_);
    ::flock(lock_.get(), LOCK_SH);
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpwise
