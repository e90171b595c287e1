#include "grader/compile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grader/diagnostics.hpp"
#include "grader/rejection.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kCompileLimit{120};

std::vector<std::string> nvcc_arguments(const Toolchain& tools, const CompileOptions& options) {
  std::vector<std::string> arguments = {
      tools.nvcc, "-ccbin", tools.host_compiler, "-std=c++20", "-O1", "-lineinfo",
      "-Wno-deprecated-gpu-targets",
      fmt::format("-gencode=arch=compute_{0},code=sm_{0}", options.architecture),
      // No runtime is linked in: the runner that loads the object provides one.
      "-cudart=none", "-cudadevrt=none", "-shared",
      // An exercise and its solution use the same names, and must not share them once loaded.
      "-Xcompiler=-fPIC,-fno-gnu-unique", "-Xlinker=-Bsymbolic",
      // These let a crash or a launch be traced to its line.
      "-Xcompiler=-g1,-fno-optimize-sibling-calls",
      // These leave the PTX, the machine code and the list of headers in the folder.
      "--keep", "-MD", "-MF", "exercise.d", fmt::format("-I{}", kCompiledFolder),
      std::string(kCompiledName), "-o", "exercise.so"};
  for (const std::string& define : options.defines) arguments.push_back("-D" + define);
  return arguments;
}

// nvcc passes file names through a shell, so it only ever sees names of our own choosing.
Command prepare(const Toolchain& tools, const Source& source, const CompileOptions& options,
                const Path& folder) {
  write_file(folder / kCompiledName, source.text() + '\n');
  fs::create_directory_symlink(source.file().parent_path(), folder / kCompiledFolder);
  return {.arguments = nvcc_arguments(tools, options),
          .folder = folder,
          .environment = {"TMPDIR=.", "LC_ALL=C", "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}};
}

}  // namespace

Toolchain Toolchain::in_build_folder(const Path& folder) {
  return {WARPWISE_NVCC, WARPWISE_HOST_COMPILER, folder / "warpwise-gpu-runner", folder / "cache"};
}

Compilation::Compilation(const Toolchain& tools, Source source, const CompileOptions& options)
    : source_(std::move(source)), host_tools_(tools.host_compiler.parent_path()), nvcc_(prepare(tools, source_, options, folder_.path())) {}

std::vector<Finding> Compilation::finish() {
  const Child::Event event = nvcc_.wait(kCompileLimit);
  if (event == Child::Event::kTimeout) {
    throw Rejection(Verdict::kBuildError,
                    Finding{.kind = "compile-error",
                            .where = source_.at(0),
                            .message = fmt::format("nvcc was still compiling after {} s.",
                                                   kCompileLimit.count()),
                            .advice = "Look for a huge unrolled loop or a runaway template."});
  }
  const std::string output = nvcc_.take_output();
  if (event == Child::Event::kEnded && nvcc_.status().ok()) return read_warnings(output, source_);
  throw Rejection(Verdict::kBuildError, read_errors(output, source_));
}

Path Compilation::by_product(std::string_view extension) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_.path())) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("exercise.") && name.ends_with(extension)) return entry.path();
  }
  throw UserError(fmt::format("nvcc left no {} file. Warpwise needs CUDA 12 or 13", extension));
}

std::vector<std::string> Compilation::headers() const {
  // A make rule with one file a line, in which spaces are escaped.
  std::vector<std::string> headers;
  for (std::string line : split(read_bytes(by_product(".d")), '\n')) {
    std::erase(line, '\\');
    headers.emplace_back(trim(line));
  }
  if (!headers.empty()) headers.erase(headers.begin());
  return headers;
}

Location Compilation::locate(std::uint64_t code_offset) const {
  const std::optional<Path> addr2line = find_program("addr2line", {host_tools_});
  if (code_offset == 0 || !addr2line) return source_.at(0);
  const Finished frames = run(
      {{*addr2line, "-i", "-s", "-e", library(), fmt::format("{:#x}", code_offset)}}, Seconds{10});
  const std::string prefix = fmt::format("{}:", kCompiledName);
  for (const std::string& frame : split(frames.output, '\n')) {
    if (frame.starts_with(prefix)) {
      return source_.at(leading_integer(frame.substr(prefix.size())).value_or(0));
    }
  }
  return source_.at(0);
}

CachedCompilation::CachedCompilation(const Toolchain& tools, const Path& file,
                                     const CompileOptions& options) {
  Source source(file);
  std::error_code ignored;
  const std::string recipe =
      fmt::format("{}\n{}\n{}", fmt::join(nvcc_arguments(tools, options), "\n"),
                  fs::file_size(tools.nvcc, ignored), source.text());
  library_ = tools.cache / fmt::format("{:016x}.so", std::hash<std::string>()(recipe));
  if (!fs::exists(library_, ignored)) compilation_.emplace(tools, std::move(source), options);
}

Path CachedCompilation::finish() {
  if (!compilation_) return library_;
  try {
    compilation_->finish();
  } catch (const Rejection& rejection) {
    throw UserError(fmt::format("the course's own {} does not compile: {}",
                                compilation_->source().at(0).file, rejection.what()));
  }
  try {
    fs::create_directories(library_.parent_path());
    write_file(library_, read_bytes(compilation_->library()));
  } catch (const std::runtime_error&) {
    // A read-only installation only costs time: the copy in the scratch folder serves this check.
  }
  return compilation_->library();
}

}  // namespace warpwise
