/// @file
/// What a runner observes and sends to the grader. Nothing here is a verdict.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/operand.hpp"
#include "report/profile.hpp"
#include "report/trace.hpp"

namespace warpwise {

/// The card that a runner found.
struct Device {
  std::string name{};             ///< As the driver gives it.
  int architecture = 0;           ///< Compute capability times ten: 90 for an H100.
  std::uint64_t free_bytes = 0;   ///< Free memory when the runner started.
  double peak_gflops = 0;         ///< FP32 peak, from its clock and cores.
  double peak_gb_per_s = 0;       ///< Memory peak, from its clock and bus width, or measured.
  double peak_tensor_gflops = 0;  ///< The tensor cores' peak in bfloat16, from its clock and kind.
};

/// How much the simulator may do in one launch, in warp instructions.
struct WorkLimits {
  std::uint64_t whole = 0;   ///< A launch that looks set to take more is sampled.
  std::uint64_t sample = 0;  ///< What its sample may take.
  std::uint64_t block = 0;   ///< A block that takes more is taken to be endless.
  bool goes_on = false;      ///< Whether the call goes on after such a block, with no error.
};

/// How the simulator goes about a call.
enum class Method {
  kWhole,   ///< It watches every block that the limits allow, and compares if that was all of them.
  kCount,   ///< The same for arrays of any size, but it compares nothing.
  kSample,  ///< It counts nothing, runs blocks of its own choice, and compares what they settle.
  kTime,    ///< It only traces a few blocks, and predicts the call's time.
  kExplain,  ///< As kCount and kTime together, and it looks for what makes the code slow.
};

/// Some device memory: its address, and its bytes.
using Stretch = std::array<std::uint64_t, 2>;

/// What the timing model has worked out, by a digest of what it was asked. The grader only hands it
/// from one call to another.
using Replays = std::map<std::uint64_t, std::vector<double>>;

/// One call of an exercise's function, or of the problem's rival.
struct CallRequest {
  std::string problem{};           ///< The problem's shared object.
  Instance instance{};             ///< The arguments.
  std::uint64_t seed = 0;          ///< Decides the inputs.
  std::string library{};           ///< The shared object to call into; empty for the rival.
  std::string symbol{};            ///< The function in it.
  WorkLimits limits{};             ///< For the simulator.
  Method method = Method::kWhole;  ///< For the simulator.
  std::vector<Stretch> wanted{};   ///< For Method::kSample: CallReport::wanted of the try before.
  double sustain_ms = 0;  ///< For a GPU: how long to go on calling. The first fifth is not timed.
  /// For a GPU: the code is the course's own, so a slow reference need check it only once.
  bool is_trusted = false;
  /// For the simulator: a cell to trace. Then it looks for nothing else, and `method` only says how
  /// the inputs are made.
  std::optional<TraceRequest> traced{};
  Replays replays{};     ///< For Method::kExplain: CallReport::replays. They only save time.
  unsigned threads = 0;  ///< For the simulator: the most that it may use, or 0 for one a core.
};

/// One kernel launch that the called function made.
struct Launch {
  std::array<unsigned, 3> grid{};   ///< Blocks along x, y and z.
  std::array<unsigned, 3> block{};  ///< Threads along x, y and z.
  std::uint64_t code_offset = 0;    ///< Where in the shared object the launch is; 0 if unknown.
  std::string error{};              ///< CUDA's reason if it refused the launch.
};

/// The finding for a launch that CUDA refused, without its place.
Finding explain_refused_launch(const Launch& launch);

/// A finding of the simulator's. Its files are named as the compiler saw them.
struct RunnerFinding {
  Finding finding{};  ///< With no file, if host code is to blame.
  std::vector<std::uint64_t>
      code_offsets{};  ///< For host code: the calls that led to it, innermost first.
  std::vector<std::uint64_t> related_offsets{};  ///< The same for another call that takes part.
};

/// The likeliest reason for wrong cells, judged from their pattern.
enum class Cause {
  kUnknown,       ///< No pattern stands out.
  kNeverWritten,  ///< They still hold what the output was filled with.
  kTransposed,    ///< The output is the transpose of the answer.
  kNotANumber,    ///< They are NaN.
  kRounding,      ///< They are close, but not within their bounds.
  kEdge,          ///< They fill the last rows, the last columns or both.
  kTerms,         ///< The one cell had to be exact, and is not.
  kShortSums,     ///< They are close, but not within one rounding to 16 bits.
  kNotCleared,    ///< They are integers that were added to what the output was filled with.
};

/// How an output differs from the reference.
struct Mismatch {
  std::string array{};            ///< The output's name. Of several, it is the first that is wrong.
  std::uint64_t wrong_cells = 0;  ///< 0 when the output is right.
  std::uint64_t unwritten_cells = 0;  ///< Those of them that were never written.
  std::array<int, 2> extent{};        ///< The output's rows and columns.
  std::array<int, 2> edge{};          ///< How many of the last rows and columns, for Cause::kEdge.
  std::array<int, 2> first{};         ///< Row and column of the first wrong cell.
  std::string got{};                  ///< Its value. Text, because JSON has no NaN.
  std::string expected{};             ///< The reference's value for it.
  Cause cause = Cause::kUnknown;      ///< The likeliest reason.
  std::vector<std::string> map{};     ///< A picture: `.` right, `X` wrong, `_` never written.
  std::array<int, 2> map_scale{};     ///< The rows and columns that one character stands for.
  bool is_of_sample = false;          ///< Whether it was found by Method::kSample.
  std::uint64_t compared_cells = 0;   ///< If so, how many values were compared.
};

/// A write to a place that the function must leave alone.
struct StrayWrite {
  std::string array{};     ///< The array's name in the function's signature.
  std::int64_t index = 0;  ///< The element; negative or at least `size` for a guard band.
  std::int64_t size = 0;   ///< The array's elements.
};

/// What a call leaves on the device, beside its output, for the next one to find.
enum class Leftovers {
  kNone,     ///< It has written no variable, and no memory that it keeps.
  kSound,    ///< What it has written is as a card would have left it.
  kSpoiled,  ///< Blocks that were left out may have had a part in it.
};

/// Everything observed about one call.
struct CallReport {
  double ms = 0;                           ///< Device time. The simulator predicts it, or gives 0.
  double launch_ms = 0;                    ///< The part of a predicted time that no size changes.
  std::uint64_t blocks = 0;                ///< Blocks in all of its launches.
  std::vector<Launch> launches{};          ///< The first few launches, and the first that failed.
  std::string api_error{};                 ///< An error that a CUDA call left behind.
  std::string device_fault{};              ///< An error that stopped a kernel.
  std::vector<StrayWrite> stray_writes{};  ///< At most one an array.
  Mismatch mismatch{};                     ///< The comparison with the reference.
  double clock_mhz = 0;                    ///< For a sustained call: a multiprocessor's mean clock.
  bool is_accounted_for =
      false;  ///< For Method::kSample: whether a cell left unwritten would show.
  /// For Method::kSample, if the output's first or last cell could not be settled: the memory whose
  /// writers must run for that. Empty unless that is more than was wanted before.
  std::vector<Stretch> wanted{};
  Leftovers leftovers = Leftovers::kSpoiled;  ///< For Method::kSample.
  std::optional<Trace> trace{};               ///< For CallRequest::traced.
  std::uint64_t leaked_bytes = 0;  ///< What a call with arrays on the host has not freed.
  std::vector<std::uint64_t>
      leak_offsets{};  ///< The code that allocated some of that, innermost first.
  Replays replays{};   ///< For Method::kTime.
};

}  // namespace warpwise
