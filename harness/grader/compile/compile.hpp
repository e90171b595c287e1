/// @file
/// Compiles a `.cu` file to a shared object with nvcc. Every command that runs code starts here.
#pragma once

#include <string>
#include <vector>

#include "grader/compile/cache_entry.hpp"
#include "report/measurement.hpp"

namespace warpwise {

/// One run of nvcc, on a copy of the source in a scratch folder. Several can run side by side.
class Compilation {
 public:
  /// Starts nvcc, unless the cache has the result.
  Compilation(const Toolchain& tools, Source source, const CompileOptions& options);

  /// Waits for nvcc and returns its warnings. Throws Rejection if the code does not
  /// compile, and UserError if the machine is at fault.
  std::vector<Finding> finish();
  /// Whether finish() would have to wait.
  [[nodiscard]] bool is_running() {
    return nvcc_ && nvcc_->wait(Seconds{0.02}) == Child::Event::kTimeout;
  }

  /// What is being compiled.
  [[nodiscard]] const Source& source() const { return source_; }
  /// What it is compiled for.
  [[nodiscard]] int architecture() const { return architecture_; }
  /// The shared object.
  [[nodiscard]] Path library() const { return folder_.path() / "exercise.so"; }
  /// The device code's PTX.
  [[nodiscard]] std::string ptx() const { return read_bytes(ptx_file()); }
  /// What nvcc has embedded for the device; nothing if the simulator's files were not made.
  [[nodiscard]] std::optional<std::string> fat_binary() const;
  /// Whether a path that the compiler has noted leads through its scratch folder.
  [[nodiscard]] bool has_noted(std::string_view path) const;
  /// The device code's machine code.
  [[nodiscard]] Path cubin() const { return by_product(".cubin"); }
  /// Every file that was included, as the compiler names it. A ProgramPart has none.
  [[nodiscard]] const std::vector<std::string>& headers() const { return headers_; }
  /// The host code, as objdump lists it; empty if there is no objdump.
  [[nodiscard]] std::string disassembly() const;
  /// The line that an offset in the shared object was compiled from; line 0 if unknown.
  [[nodiscard]] Location locate(std::uint64_t code_offset) const;
  /// The place that the PTX means by a file and a line.
  [[nodiscard]] Location from_ptx(const Location& where) const;
  /// A finding of the simulator's, with its places as the user knows them.
  [[nodiscard]] Finding place(const RunnerFinding& found) const;

 private:
  [[nodiscard]] std::optional<Path> find_by_product(std::string_view extension) const;
  [[nodiscard]] Path by_product(std::string_view extension) const;
  [[nodiscard]] Path ptx_file() const;
  [[nodiscard]] std::vector<std::string> find_headers() const;
  bool fetch();

  Source source_;
  Toolchain tools_;
  int architecture_;
  bool has_kernels_;
  bool is_part_;
  ScratchFolder folder_;
  std::string noted_folder_;  // the name of the one that it was compiled in, and a slash
  std::vector<std::string> headers_;
  std::optional<CacheEntry> entry_;
  std::optional<Child> nvcc_;
};

}  // namespace warpwise
