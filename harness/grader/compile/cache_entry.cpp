#include "grader/compile/cache_entry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

std::string output_of(const std::vector<std::string>& arguments) {
  return run({arguments, {}, {"LC_ALL=C"}}, Seconds{60}).output;
}

std::string size_and_date(const Path& file) {
  std::error_code gone;
  return fmt::format("{} {} {}\n", file.string(), fs::file_size(file, gone),
                     fs::last_write_time(file, gone).time_since_epoch().count());
}

// nvcc names the user's headers by way of Source::folders(). This is the rest of such a name.
Path within_its_folder(const Path& header) { return header.lexically_relative(*header.begin()); }

// The files that a header of that name may be. A new one may hide the one that was found last time.
std::vector<Path> namesakes(const std::string& header, const std::map<std::string, Path>& folders) {
  std::vector<Path> files;
  Path name = header;
  while (!name.empty() && *name.begin() == ".") name = name.string().substr(2);
  if (name.empty() || name.is_absolute() || !folders.contains(*name.begin())) return files;
  for (const auto& [link, folder] : folders) files.push_back(folder / within_its_folder(name));
  return files;
}

// A header that is new in one of these folders may change what an #include finds.
std::string headers_in(const std::set<Path>& folders) {
  const std::set<Path> endings = {".h", ".hh", ".hpp", ".cuh", ".inc", ".inl"};
  std::set<std::string> names;
  std::error_code ignored;
  for (const Path& folder : folders) {
    for (const Path& file : fs::directory_iterator(folder, ignored)) {
      if (endings.contains(file.extension())) names.insert(file.filename());
    }
  }
  return fmt::format("{}", fmt::join(names, "/"));
}

}  // namespace

// This is coreutils' program, which spares a learner's first build a library for cryptography.
std::string digest_of(const std::string& text) {
  const ScratchFolder folder;
  write_scratch_file(folder.path() / "text", text);
  const std::string line = run({{"sha256sum", "text"}, folder.path()}, Seconds{60}).output;
  if (line.find(' ') != 64) throw UserError("sha256sum failed: " + line);
  return line.substr(0, 64);
}

// A check needs this several times, and each answer takes two processes.
std::string compiler_versions(const Toolchain& tools) {
  static std::mutex mutex;
  static std::map<std::string, std::string> known;
  const std::lock_guard lock(mutex);
  std::string& versions = known[size_and_date(tools.nvcc) + size_and_date(tools.host_compiler)];
  if (versions.empty())
    versions = output_of({tools.nvcc, "--version"}) + output_of({tools.host_compiler, "--version"});
  return versions;
}

void copy_library(const Path& from, const Path& to, WriteFile write) {
  for (const char* suffix : kSimulatorFiles) {
    if (const Path file = from.string() + suffix; fs::exists(file))
      write(to.string() + suffix, read_bytes(file));
  }
  write(to, read_bytes(from));  // last, so that whoever finds it finds the rest
}

CacheEntry::CacheEntry(const Path& cache, const Toolchain& tools, const Source& source,
                       const CompileOptions& options)
    : folders_(source.folders()) {
  const std::vector<std::string> recipe = {
      compiler_versions(tools),
      fmt::format("{}", fmt::join(nvcc_arguments(tools, options), "\n")),
      fmt::format("{}", fmt::join(options.defines, "\n")),
      fmt::format("{}", fmt::join(kSimulatorFiles, " ")),
      source.text(),
      options.appendix};
  header_list_ =
      cache / (digest_of(fmt::format("{}", fmt::join(recipe, std::string(1, '\0')))) + ".headers");
}

Path CacheEntry::library_for(const std::vector<std::string>& headers) const {
  std::string all = header_list_.stem();
  std::set<Path> searched;
  for (const auto& [link, folder] : folders_) searched.insert(folder);
  for (const std::string& header : headers) {
    // Reading the hundreds of system headers would take a tenth of a check. Their dates will do.
    all += Path(header).is_absolute() ? size_and_date(header) : header;
    for (const Path& file : namesakes(header, folders_)) {
      const std::string text = fs::is_regular_file(file) ? '+' + read_bytes(file) : "";
      all += fmt::format(" {} {}", text.size(), text);
      searched.insert(file.parent_path());
    }
  }
  return header_list_.parent_path() / (digest_of(all + headers_in(searched)) + ".so");
}

std::optional<std::vector<std::string>> CacheEntry::fetch(const Path& library) const {
  if (std::error_code ignored; !fs::exists(header_list_, ignored)) return {};
  try {
    std::vector<std::string> headers = split(read_bytes(header_list_), '\n');
    copy_library(library_for(headers), library, write_scratch_file);
    return headers;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    return {};  // a header has changed, or the entry has been pruned
  }
}

void CacheEntry::keep(const Path& library, const std::vector<std::string>& headers) const {
  try {
    const Path kept = library_for(headers);
    for (const std::string& header : headers) {
      // That was found by way of the scratch folder, where no later check would look.
      if (Path(header).lexically_normal().string().starts_with("..") &&
          namesakes(header, folders_).empty())
        return;
      // A header that was saved while nvcc ran may not be the one that it read.
      for (const Path& file : namesakes(header, folders_)) {
        if (fs::exists(file) && fs::last_write_time(file) >= started_ &&
            fs::last_write_time(file) <= fs::file_time_type::clock::now())
          return;
      }
    }
    fs::create_directories(kept.parent_path());
    copy_library(library, kept);
    write_file(header_list_, fmt::format("{}", fmt::join(headers, "\n")));
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    return;
  }
}

void prune(const Path& cache, std::uintmax_t most_bytes) {
  std::error_code ignored;  // another check may be pruning too
  std::vector<std::pair<fs::file_time_type, Path>> files;
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(cache, ignored)) {
    const std::uintmax_t size = file.file_size(ignored);
    bytes += ignored ? 0 : size;
    files.emplace_back(file.last_write_time(ignored), file.path());
  }
  if (bytes <= most_bytes) return;
  std::ranges::sort(files);
  files.resize(files.size() / 2);
  for (const auto& [date, file] : files) fs::remove(file, ignored);
}

}  // namespace warpwise
