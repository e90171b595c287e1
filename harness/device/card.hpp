/// @file
/// The simulated card: its memory, kernels, streams and errors. The C functions in `shims/` and the
/// runner of exercises all work through it. Each group of its functions has a `card_*.cpp`.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <mutex>

#include "analysis/values/memset_values.hpp"
#include "analysis/values/number_watch.hpp"
#include "dataflow/cell_tracer.hpp"
#include "device/client.hpp"
#include "device/errors.hpp"
#include "device/graph.hpp"
#include "device/kernels.hpp"
#include "device/program_watch.hpp"
#include "device/race_watch.hpp"
#include "sampling/shadow_memory.hpp"
#include "support/capacity.hpp"
#include "timing/predictor.hpp"

namespace warpwise::device {

/// Some rows of bytes to copy. A plain copy has one row.
struct Copy {
  void* to = nullptr;                       ///< The first row's destination.
  const void* from = nullptr;               ///< Its source.
  std::size_t width = 0;                    ///< The bytes of a row.
  cudaMemcpyKind kind = cudaMemcpyDefault;  ///< What the program says of the two ends.
  std::size_t rows = 1;                     ///< How many.
  std::size_t to_pitch = width;             ///< From one row to the next.
  std::size_t from_pitch = width;           ///< The same.
};

/// Some rows of bytes to set.
struct Fill {
  void* to = nullptr;           ///< The first.
  int value = 0;                ///< Only its lowest `value_bytes` count.
  std::size_t width = 0;        ///< The bytes of a row.
  std::size_t rows = 1;         ///< How many.
  std::size_t pitch = width;    ///< From one row to the next.
  std::size_t value_bytes = 1;  ///< The driver API can repeat 2 or 4.
};

/// A call of a library such as cuBLAS, whose result is computed on the host.
struct LibraryCall {
  std::string sizes;              ///< The same for calls that take the same work.
  std::string arguments;          ///< All the rest, as bytes: addresses, and the values of factors.
  sim::Footprint footprint;       ///< What it reads and writes.
  double microseconds = 0;        ///< Its predicted time on the card.
  std::uint64_t work = 0;         ///< How long `compute` takes, in unwatched warp instructions.
  std::function<void()> compute;  ///< Does it, through sim::Allocation::data().
};

/// The one simulated card.
class Card {
 public:
  /// It is never destroyed, since a program's own destructors may still use it.
  static Card& get();

  /// @name Calls and errors
  /// All other functions are to be called inside one of the first two, which lock the card.
  /// @{

  /// Runs the body of the API function `name`, with CUDA's rules for errors.
  static cudaError_t api(const char* name, const std::function<void(Card&)>& body);
  /// The same, for a function that only asks about the device, and so outlives a kernel's error.
  static cudaError_t query(const char* name, const std::function<void(Card&)>& body);
  /// The calling thread's last error, which `take` resets. A sticky one is back after the next
  /// call.
  static cudaError_t last_error(bool take);
  /// Forgets all errors.
  void clear_errors();
  /// Where the present call comes from.
  Site site();
  /// Tells the grader of a finding, once, or again as its cost adds up. One with no place is blamed
  /// on the host code at `at`, or else on that which is calling. `launch` is the one that it is
  /// about.
  void report(const Finding& finding, std::optional<Site> at = {}, std::optional<Site> related = {},
              const LaunchProfile& launch = {});
  /// Reports that the simulator lacks `what`, and ends the process.
  [[noreturn]] void lacks(const std::string& what);
  /// @}

  /// @name Calls of an exercise
  /// @{

  /// Starts one.
  void begin(const WorkLimits& new_limits, Method method);
  /// Makes it a call by Method::kSample. See CallRequest for the arguments.
  sampling::ShadowMemory& begin_sample(const std::vector<Stretch>& wanted, std::uint64_t seed);
  /// Sets the predicted time of all that has been queued since, if all of it was timed to its end.
  void add_time_to(CallReport& report) const;
  /// Makes it a call that does its own copying, so that its streams and its host code are watched.
  void begin_host_call();
  /// Ends such a call, which was given the pinned `arrays`, and sets its time in `report`.
  void end_host_call(const std::vector<sim::Allocation*>& arrays, double host_bytes,
                     CallReport& report);
  /// Whether memory is as a card would have left it, but for what `shadow` calls unknown.
  [[nodiscard]] bool results_are_valid() const { return results_are_valid_; }
  /// @}

  /// @name Memory
  /// @{

  /// Allocates. `in_order` is the stream of `cudaMallocAsync`.
  sim::Allocation& allocate(sim::Allocation::Kind kind, std::uint64_t bytes, bool in_order = false);
  /// The code that made an exercise's allocation, as Client::offsets_of() gives it.
  std::vector<std::uint64_t> origin_of(const sim::Allocation& allocation);
  /// Pins some of the program's own memory. Null if a part of it is pinned already.
  sim::Allocation* pin(void* start, std::uint64_t bytes);
  /// Frees an allocation, once the card is idle or else in the order of `stream`.
  void release(sim::Allocation& allocation, std::optional<cudaStream_t> stream = {});
  /// Copies in `stream`. With none, it is a synchronous copy in the default stream.
  void copy(const Copy& copy, std::optional<cudaStream_t> stream = {});
  /// Sets bytes in `stream`.
  void fill(const Fill& fill, cudaStream_t stream);
  /// Some memory is now an output: reports garbage, a NaN, or a memset that cannot have been meant.
  void show_to_host(std::uint64_t address, std::uint64_t bytes);
  /// @}

  /// @name Streams
  /// @{

  /// The stream that a handle stands for. Throws ApiError.
  Stream& stream(cudaStream_t handle);
  /// A new one.
  Stream& add_stream(bool is_blocking);
  /// Does `task` at once, or adds it to the graph that the stream is captured into.
  void queue(cudaStream_t handle, Task task);
  /// Puts a timestamp at the end of a stream.
  Mark record(Stream& stream);
  /// The host waits for `mark`. That is where printed text and a kernel's error show.
  void wait_for(const Mark& mark);
  /// The same for all streams.
  void synchronize();
  /// Whether `mark` has been reached by now. If so, this counts as waiting for it.
  bool poll(const Mark& mark);
  /// Runs some host code as a stream's work.
  void call_back(Stream& stream, const std::function<void()>& function);
  /// Starts capturing `stream`.
  void begin_capture(Stream& stream);
  /// Ends that. Throws ApiError.
  Graph end_capture(Stream& stream);
  /// Does a graph's work in `stream`. `branches` are the streams that it keeps for its other work.
  void launch_graph(const Graph& graph, Stream& stream, std::vector<Stream*>& branches);
  /// The host has read its clock.
  void note_clock_read();
  /// The microseconds of all the long stretches of the host's own code so far.
  [[nodiscard]] double host_pauses() const { return host_pauses_; }
  /// @}

  /// @name Launches
  /// @{

  /// A module's variables and functions. It is loaded if it has not been.
  sim::Image& image_of(Module& module);
  /// The kernel that the host function `handle` stands for, decoded. Throws ApiError.
  Kernel& kernel(const void* handle);
  /// Queues a kernel. Throws ApiError if CUDA would refuse.
  void launch(const void* handle, const cudaLaunchConfig_t& config, void** arguments);
  /// Does a library's work, as a Task of `stream`.
  void call_library(Stream& stream, const LibraryCall& call);
  /// @}

  /// During a `<<<...>>>` of the calling thread, an address just after it in the host code.
  static inline thread_local const void* launch_site = nullptr;
  /// Whether the present call means the calling thread's own stream by the default one.
  static inline thread_local bool has_thread_stream = false;

  Client& client;                                ///< See there.
  sim::Memory memory;                            ///< Its memory.
  Schedule schedule;                             ///< Its streams.
  std::optional<sampling::ShadowMemory> shadow;  ///< During a call by Method::kSample.
  std::optional<dataflow::CellTracer> tracer;    ///< During a call that traces a cell.
  std::optional<analysis::NumberWatch>
      numbers;                            ///< During a program, or a call that traces a cell.
  Replays replays;                        ///< See timing::replay_once().
  unsigned threads = host_threads();      ///< The most that a launch may use of the host's.
  std::deque<Module> modules;             ///< All that have been registered.
  std::map<const void*, Kernel> kernels;  ///< By their host functions.
  std::map<const void*, std::pair<Module*, std::string>>
      symbols;  ///< Variables, by their host twins.

 private:
  // One kind of finding at one place, over all launches.
  struct Told {
    Finding costliest;
    LaunchProfile launch;  // that it is about
    double total_cost = 0;
    double cost_told = 0;
  };
  // The API function that is running.
  struct Call {
    const char* name = "";
    std::optional<Site> site{};
    double start = 0;
    double host_time_before = 0;
    bool is_in_graph = false;
  };

  Card();
  [[noreturn]] void give_up();
  void show_printed_text();
  void show_errors();
  void show_shared_arrays();

  void copy_row(void* to, const void* from, std::size_t bytes);
  void run_copy(Stream& stream, const Copy& copy, bool waits);
  void run_fill(Stream& stream, const Fill& fill);
  void note_overwrite(sim::Allocation& array, std::uint64_t bytes, const sim::Allocation* source);
  void note_allocation(Span::Kind kind, const sim::Allocation& allocation, bool in_order);

  void forbid_during_capture(const Stream* stream = nullptr);
  Span start_work(Stream& stream, Span::Kind kind, Demand demand, std::string name,
                  std::shared_ptr<const sim::Footprint> footprint);
  void add_span(Span span);
  void watch_races();
  void lift_guard();
  void renew_guard();
  bool on_host_touch(std::uint64_t address, bool writes);

  sim::Allocation& grid_workspace();
  void run_launch(Stream& stream, Kernel& kernel, sim::Launch launch);
  std::pair<Handling, Effect> run_in_program(Kernel& kernel, sim::Launch& launch);
  void run_and_charge(Kernel& kernel, sim::Launch& launch, Handling handling, Series& series,
                      Effect& effect);
  void settle(const Effect& effect);
  void show_spoiled();
  void tell_enough_work();
  sim::Outcome run_observed(Kernel& kernel, const sim::Launch& launch, Demand& demand);
  sim::Outcome run_traced(const Kernel& kernel, const sim::Launch& launch);
  sim::Outcome run_sample(Kernel& kernel, sim::Launch& launch);
  sim::Outcome run_for_results(const Kernel& kernel, sim::Launch& launch);
  void take_consequences(const sim::Outcome& outcome);

  void publish(const Kernel& kernel, const sim::Outcome& outcome,
               const analysis::Evidence& evidence, std::optional<timing::Predictor>& predictor);
  void publish_sample(const Kernel& kernel, const sim::Launch& launch, const sim::Outcome& outcome);
  void publish_faults(const Kernel& kernel, const sim::Outcome& outcome);

  std::recursive_mutex mutex_;
  int depth_ = 0;  // of API functions that call each other
  Call call_;
  Sites sites_;
  std::map<std::uint64_t, Site> allocated_at_;  // by address. A program has its timeline instead
  std::optional<ProgramWatch> program_;
  std::optional<RaceWatch> races_;
  std::optional<Timeline> host_call_;  // of an exercise that does its own copying
  bool has_streams_ = false;           // whether there is more than the default one
  std::list<Capture> captures_;
  sim::Allocation* grid_workspace_ = nullptr;  // of cooperative launches, once there is one
  cudaError_t pending_ = cudaSuccess;          // a kernel's error, which nothing has waited for yet
  cudaError_t sticky_ = cudaSuccess;
  std::string printed_;
  WorkLimits limits_;
  Method method_ = Method::kWhole;
  double predicted_cycles_ = 0;  // infinite once a launch could not be timed
  int queued_ = 0;               // launches, copies and memsets
  double host_pauses_ = 0;
  int vain_polls_ = 0;
  bool results_are_valid_ = true;
  std::uint32_t profiles_ = 0;  // that the grader has been sent
  std::uint64_t work_ = 0;
  std::uint64_t most_work_ = 0;  // for a call of an exercise
  std::uint64_t sample_seed_ = 0;
  std::map<std::string, Told> reported_;
  std::optional<analysis::MemsetWatch> memsets_;
  bool has_news_for_host_ = false;  // whether a kernel has run since the host last waited
};

/// Card::lacks(), for a function that has not locked the card.
[[noreturn]] void lacks(const std::string& what);
/// Throws std::runtime_error if the simulator was built for a newer processor than this one.
void require_processor();
/// Cycles of the simulated card, in microseconds.
double microseconds(double cycles);
}  // namespace warpwise::device
