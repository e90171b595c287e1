/// @file
/// run() executes a kernel's grid on the simulator. The simulated card and `sampling/` call it.
#pragma once

#include "sim/fault.hpp"
#include "sim/footprint.hpp"
#include "sim/observer.hpp"
#include "sim/program.hpp"

namespace warpwise::sim {

/// How much work a launch gets, in warp instructions.
struct Limits {
  std::uint64_t whole = 0;   ///< A launch that looks set to take more is sampled.
  std::uint64_t sample = 0;  ///< What its sample may take.
  std::uint64_t block = 0;   ///< A block that takes more is taken to be endless.
  unsigned threads = 1;      ///< How many of the host's threads to use. No result depends on it.
  /// If a sampled launch looks set to take no more than this, the blocks outside its sample run
  /// too, with no observer. Then its results are right.
  std::uint64_t finish = 0;
  /// Unless it is 0, the one cluster that a sample has besides the first: one of average length.
  std::uint64_t typical = 0;
  /// Whether an instruction that is slow to simulate counts as several, in Outcome::work and
  /// against every limit but `block`. Then work follows the host's time.
  bool weighs_work = false;
};

/// What a launch is run for. The less that is, the sooner it ends.
enum class Detail : std::uint8_t {
  kEveryBit,   ///< All that a card would do, down to the tensor cores' rounding.
  kCheck,      ///< The same, but that the tensor cores' sums are rounded as ordinary ones are.
  kValues,     ///< Nor is it noted which memory has been written.
  kAddresses,  ///< Nor is anything stored. Observers are still told of each store.
};

/// Which of a grid's clusters to run, by their numbers.
struct Choice {
  /// In order of importance. The first three always run.
  std::vector<std::uint64_t> clusters{};
  /// So many of them run if Limits::whole allows them all. Later ones run until Limits::sample.
  std::size_t needed = 0;
  /// Whether the result could depend on which of them runs first.
  bool needs_order = false;
};

/// One launch. Its sizes must be valid.
struct Launch {
  const Program& program;               ///< What to run.
  Memory& memory;                       ///< What it runs on.
  Dim3 grid{1, 1, 1};                   ///< `gridDim`
  Dim3 block{1, 1, 1};                  ///< `blockDim`
  std::uint32_t dynamic_shared = 0;     ///< In bytes.
  std::vector<std::byte> parameters{};  ///< Laid out as the kernel's FunctionCode::parameters.
  Limits limits{};                      ///< How much work it gets.
  Dim3 cluster{1, 1, 1};                ///< The blocks of a cluster. Each side divides the grid's.
  Detail detail = Detail::kEveryBit;    ///< What it is run for.
  bool skips_wgmma_sums = false;  ///< For a trace that is only timed: those sums stay as they are.
  Tracking tracking = Tracking::kNone;  ///< For Outcome::footprint and Outcome::garbage.
  /// Whether observers can do without the exact value that an atomic returns, if the kernel does.
  bool may_defer_atomics = false;
  /// For a cooperative launch, whose blocks all run at once: see `sim/grid_barrier.hpp`.
  Allocation* grid_workspace = nullptr;

  /// The same launch of another program.
  [[nodiscard]] Launch with_program(const Program& other) const {
    return {other, memory, grid, block, dynamic_shared, parameters, limits, cluster, detail};
  }
  /// Whether it is known beforehand that its blocks must run one after another.
  [[nodiscard]] bool needs_order() const {
    return may_defer_atomics ? program.needs_order : program.blocks_communicate;
  }
  /// How many clusters its grid has.
  [[nodiscard]] std::uint64_t clusters() const { return volume(grid) / volume(cluster); }
  /// The number of the cluster that has the block with this number.
  [[nodiscard]] std::uint64_t cluster_of(std::uint64_t number) const;
};

/// What a launch did, beyond its effect on memory.
struct Outcome {
  std::vector<Fault> faults{};       ///< One for each kind and line, in the order of their blocks.
  Stop stop = Stop::kNone;           ///< Why it was cut short.
  bool sampled = false;              ///< Whether blocks were left out, which spoils its results.
  std::uint64_t blocks_run = 0;      ///< How many were not.
  std::uint64_t work = 0;            ///< The warp instructions that were executed.
  std::string printed{};             ///< By device `printf`, in the order of the blocks.
  std::uint64_t blocks_watched = 0;  ///< Those of `blocks_run` that the observers saw.
  bool needs_order = false;          ///< Whether its blocks had to run one after another.
  Footprint footprint{};             ///< Of the blocks that ran.
  std::map<ptx::SourceLine, Garbage> garbage{};  ///< By the line of an `uninitialized-read`.
};

/// Runs a launch. The outcome, the memory and what the observers see are as if the blocks had run
/// one after another, however many threads are used.
Outcome run(const Launch& launch, ObserverFactory& factory);

/// What is known from a launch like the next one.
struct Precedent {
  std::uint64_t work = 0;    ///< What all of it takes.
  bool needs_order = false;  ///< See Outcome.
};

/// Runs a launch with no observer, for its results and the faults that any run finds. Its blocks
/// are trusted to keep out of each other's way if those of its precedent did.
Outcome run_unwatched(const Launch& launch, Precedent like);

/// An observer may throw this to leave a cluster unfinished.
struct SeenEnough {};

/// Runs a part of a launch, whose blocks are trusted to keep out of each other's way unless
/// `choice` says otherwise. A cluster that goes on for too long gets its fault, but does not stop
/// the others. Observers are not told of the end of a cluster that is left unfinished.
Outcome run_chosen(const Launch& launch, ObserverFactory& factory, const Choice& choice);

}  // namespace warpwise::sim
