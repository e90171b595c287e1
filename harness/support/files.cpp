#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/descriptor.hpp"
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

ScratchFolder::ScratchFolder() {
  std::string pattern = (parent() / "warpwise-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr)
    fail("make a folder in", parent(), std::strerror(errno));
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpwise
