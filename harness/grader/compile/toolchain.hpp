/// @file
/// The compilers and runners, and the ways in which a file can be compiled.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "report/card_model.hpp"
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
  /// The program that spares nvcc the declarations that a file does not use.
  [[nodiscard]] Path pruner() const { return sim_runner.parent_path() / "warpwise-prune"; }
  /// The part of the cache for compiled answers.
  [[nodiscard]] Path answers() const { return cache / "answers"; }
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
  /// Whether it is a learner's answer, which is kept in Toolchain::answers() in case it comes
  /// again.
  bool is_kept = false;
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

}  // namespace warpwise
