/// @file
/// Compiles a `.cu` file to a shared object with nvcc. Every command that runs code starts here.
#pragma once

#include <string>
#include <vector>

#include "grader/compile/source.hpp"
#include "report/card_model.hpp"
#include "report/measurement.hpp"
#include "support/process.hpp"

namespace warpwise {

/// What an isolated program may reach, beyond the system's folders and the toolkit.
struct Reach {
  std::vector<Path> readable{};  ///< Files and folders.
  std::vector<Path> writable{};  ///< Folders.
  bool is_runner = false;        ///< It may start no other program.
  bool has_gpu = false;          ///< It may use the cards.
};

/// The programs and folders that a check uses.
struct Toolchain {
  Path nvcc{};                     ///< The CUDA compiler.
  Path host_compiler{};            ///< The C++ compiler that nvcc hands host code to.
  Path gpu_runner{};               ///< The program that runs exercises on a card.
  Path sim_runner{};               ///< The program that runs them on the simulator.
  Path cache{};                    ///< Where the course's own code is kept, once compiled.
  std::string isolation = "none";  ///< Or `bubblewrap` or `landlock`, for other people's code.
  Path
      cuda_libraries{};  ///< Where cuBLAS is, if the toolkit is not the one that it was built with.
  CardModel card{};      ///< What the simulator stands for.

  /// For the programs in `folder`. In a build folder, it has the compilers that they were built
  /// with. Once they are installed, it has those that the machine has.
  static Toolchain for_programs_in(const Path& folder);
  /// `command`, under this toolchain's isolation.
  [[nodiscard]] Command confined(Command command, const Reach& reach) const;
  /// The library that a whole program gets in place of CUDA's.
  [[nodiscard]] Path cuda_shim() const { return sim_runner.parent_path() / "libwarpwise-cuda.so"; }
  /// The command that starts `runner`, one of the two above, for an exercise.
  [[nodiscard]] Command runner_command(const Path& runner) const;
};

/// How to compile one file of a whole program, to an object file.
struct ProgramPart {
  std::string language = "cu";       ///< Or `c++`, or `c`.
  std::vector<std::string> flags{};  ///< For nvcc. They must be safe in a shell.
  bool is_relocatable = false;       ///< Whether its device code may use other files'.
};

/// What to compile for.
struct CompileOptions {
  int architecture = 90;               ///< Compute capability times ten.
  std::vector<std::string> defines{};  ///< Each `NAME` or `NAME=value`.
  bool is_program = false;             ///< A whole program, whose host code is worth optimising.
  bool is_for_every_card =
      false;                ///< For `architecture` and all later ones, with PTX for those to come.
  bool is_for_cpu = false;  ///< As plain C++, with no kernels.
  std::string appendix{};   ///< Code to put after the source's last line.
  std::optional<ProgramPart> part{};  ///< If so, Compilation::library() is an object file.
};

/// What the simulator looks for beside a shared object, after its name: the PTX, the machine code,
/// the arrays' declared extents, and what ptxas said.
inline constexpr std::array kSimulatorFiles = {".device-code", ".cubin", ".extents", ".resources"};

/// For the environment of a compiler or the simulator. They take much memory in small pieces, and
/// are about a tenth quicker if malloc gets that from the kernel in large pages. An older C library
/// ignores this.
inline constexpr const char* kLargePages =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432";

/// The command that compiles kCompiledName, without its macros and include folders.
std::vector<std::string> nvcc_arguments(const Toolchain& tools, const CompileOptions& options);

/// One run of nvcc, on a copy of the source in a scratch folder. Several can run side by side.
class Compilation {
 public:
  /// Starts nvcc.
  Compilation(const Toolchain& tools, Source source, const CompileOptions& options);

  /// Waits for nvcc and returns its warnings. Throws Rejection if the code does not
  /// compile, and UserError if the machine is at fault.
  std::vector<Finding> finish();

  /// What is being compiled.
  [[nodiscard]] const Source& source() const { return source_; }
  /// What it is compiled for.
  [[nodiscard]] int architecture() const { return architecture_; }
  /// The shared object.
  [[nodiscard]] Path library() const { return folder_.path() / "exercise.so"; }
  /// The device code's PTX.
  [[nodiscard]] std::string ptx() const { return read_bytes(by_product(".ptx")); }
  /// What nvcc has embedded for the device; nothing if the simulator's files were not made.
  [[nodiscard]] std::optional<std::string> fat_binary() const;
  /// Whether a path that the compiler has noted leads through its scratch folder.
  [[nodiscard]] bool has_noted(std::string_view path) const;
  /// The device code's machine code.
  [[nodiscard]] Path cubin() const { return by_product(".cubin"); }
  /// Every file that was included, as the compiler names it.
  [[nodiscard]] std::vector<std::string> headers() const;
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

  Source source_;
  Toolchain tools_;
  int architecture_;
  bool has_kernels_;
  ScratchFolder folder_;
  Child nvcc_;
};

}  // namespace warpwise
