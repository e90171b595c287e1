/// @file
/// The lines that the grader and a runner exchange, on a socket apart from standard output.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report/measurement.hpp"

namespace warpwise {

/// The descriptor on which a runner finds the socket.
inline constexpr int kRunnerChannel = 3;

/// The message of a runner that finds no device only because another process has it.
inline constexpr const char* kCardIsTaken =
    "the GPU is in exclusive-process mode, and another program has it";

/// A request from the grader.
struct Request {
  /// What is asked.
  enum class Kind {
    kCall,        ///< Make `call`.
    kContention,  ///< How much of the GPU's time others are taking.
  };
  Kind kind = Kind::kCall;  ///< What is asked.
  CallRequest call{};       ///< Its subject.
};

/// The variable that tells a whole program's simulator of its folder. That has kSettingsFile, and
/// gets a log of Reply lines and a file of Span records from each process.
inline constexpr const char* kProgramFolderVariable = "WARPWISE_PROGRAM_FOLDER";

/// The file with the ProgramSettings.
inline constexpr const char* kSettingsFile = "settings.json";

/// What the simulator in a whole program has to know.
struct ProgramSettings {
  std::string card{};            ///< The text of a card's file.
  std::uint64_t work_scale = 1;  ///< Multiplies every limit on work.
  std::string ptxas{};           ///< The assembler, for code that the grader has not compiled.
};

/// A place in a file of machine code.
struct Frame {
  std::string file{};        ///< The program, or one of its libraries.
  std::uint64_t offset = 0;  ///< The place's address there.
};

/// A line from the runner. Each kind fills in only its own fields.
struct Reply {
  /// What it says.
  enum class Kind {
    kReady,        ///< The first line: `device`.
    kNoDevice,     ///< The first line: `message` says why there is no usable GPU.
    kOutOfMemory,  ///< The runner could not get memory.
    kFailed,       ///< The runner itself failed: `message`.
    kBadProblem,   ///< The problem's reference failed: `message`.
    kEntering,     ///< Code from the shared object is about to run.
    kLeft,         ///< It has returned, and its kernels have ended.
    kCrashing,     ///< It got a fatal signal, at `code_offset`.
    kCalled,       ///< `report`.
    kContention,   ///< `lost_share`.
    kLaunched,     ///< The simulator has run a kernel: `profile`.
    kFound,        ///< The simulator has found `found`. If a launch is slow, `profile` names it.
    kGivingUp,     ///< The simulator is about to end the program, for the last thing that it found.
    /// A whole program's next Site: it calls `message`, from `frames` or from a script's line at
    /// `found`. In such a program, the one code offset of a finding or a crash is a Site.
    kSite,
    kShortOfWork,   ///< A whole program's work was left out, and `work_scale` would have done it.
    kSpoiltResult,  ///< Its host code has got something that needed such work.
  };
  Kind kind = Kind::kFailed;      ///< What it says.
  std::string message{};          ///< See Kind.
  Device device{};                ///< See Kind.
  CallReport report{};            ///< See Kind.
  std::uint64_t code_offset = 0;  ///< See Kind.
  double lost_share = 0;          ///< See Kind.
  LaunchProfile profile{};        ///< See Kind.
  RunnerFinding found{};          ///< See Kind.
  std::vector<Frame> frames{};    ///< See Kind. The innermost is first.
  std::uint64_t work_scale = 0;   ///< See Kind.
};

/// `request` as one line.
std::string encode(const Request& request);
/// `reply` as one line.
std::string encode(const Reply& reply);
/// `settings` as one line.
std::string encode(const ProgramSettings& settings);
/// The settings in `line`, or nothing if it holds none.
std::optional<ProgramSettings> decode_settings(std::string_view line);
/// The name, in a whole program's folder, of the files that were made from some device code.
std::string name_for_device_code(std::string_view code);
/// How to build a program so that the simulator can run it, for this compute capability times ten.
std::string flags_to_add(int architecture);
/// The request in `line`, or nothing if it holds none.
std::optional<Request> decode_request(std::string_view line);
/// The reply in `line`, or nothing if it holds none.
std::optional<Reply> decode_reply(std::string_view line);

}  // namespace warpwise
