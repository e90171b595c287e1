// A launch: CUDA's checks, the simulator, and what the grader is told.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "analysis/analysis.hpp"
#include "device/card.hpp"
#include "device/corrections.hpp"
#include "device/overlap.hpp"
#include "sampling/endless_loop.hpp"
#include "sampling/sampled_launch.hpp"
#include "sampling/slice.hpp"
#include "sim/grid_barrier.hpp"
#include "sim/hoisting.hpp"
#include "sim/model.hpp"

namespace warpwise::device {
namespace {

// What a launch costs beyond its instructions, so that endless empty launches use up work too.
constexpr std::uint64_t kLaunchWork = 20'000;

cudaError_t error_for(sim::Stop stop) {
  switch (stop) {
    case sim::Stop::kNone:
      return cudaSuccess;
    case sim::Stop::kIllegalAddress:
      return cudaErrorIllegalAddress;
    case sim::Stop::kMisaligned:
      return cudaErrorMisalignedAddress;
    case sim::Stop::kIllegalInstruction:
      return cudaErrorIllegalInstruction;
    case sim::Stop::kAssertion:
      return cudaErrorAssert;
    default:
      return cudaErrorLaunchFailure;
  }
}

// Where a call goes on past a long block, that block is a mistake only if it is sure never to end.
void weigh_long_blocks(const sim::Launch& launch, sim::Outcome& outcome) {
  for (sim::Fault& fault : outcome.faults) {
    if (fault.kind != FindingKind::kWorkLimit) continue;
    fault.severity = Severity::kWarning;
    if (launch.grid_workspace != nullptr) continue;  // one block cannot be run on its own
    fault = sampling::find_endless_loop(launch, fault.block).value_or(fault);
  }
}

bool has_large_array(const sim::Footprint& footprint) {
  return std::ranges::any_of(footprint.uses,
                             [](const sim::Use& use) { return use.allocation->size >= 1 << 22; });
}

}  // namespace

sim::Image& Card::image_of(Module& module) {
  module.load(memory);
  if (!module.image) lacks("something in this file's PTX: " + module.error);
  return *module.image;
}

Kernel& Card::kernel(const void* handle) {
  const auto found = kernels.find(handle);
  if (found == kernels.end())
    throw ApiError{cudaErrorInvalidDeviceFunction, "that is not a `__global__` function"};
  Kernel& kernel = found->second;
  if (kernel.program) return kernel;
  const sim::Image& image = image_of(*kernel.module);
  const ptx::Function* function = image.function(kernel.name);
  if (function == nullptr)
    throw ApiError{cudaErrorInvalidDeviceFunction, "the kernel has no device code"};
  decode(kernel, image, *function);
  return kernel;
}

sim::Allocation& Card::grid_workspace() {
  if (!program_) lacks("cooperative launches in an exercise");
  if (grid_workspace_ == nullptr) {
    grid_workspace_ = &memory.allocate(sim::Allocation::Kind::kVariable, sim::kGridWorkspaceBytes);
    grid_workspace_->name = "the grid's barrier";
  }
  return *grid_workspace_;
}

void Card::launch(const void* handle, const cudaLaunchConfig_t& config, void** arguments) {
  const auto [grid, block, dynamic_shared] =
      std::tie(config.gridDim, config.blockDim, config.dynamicSmemBytes);
  Kernel& launched = kernel(handle);
  const sim::Program& program = *launched.program;
  sim::Launch launch{program,
                     memory,
                     {grid.x, grid.y, grid.z},
                     {block.x, block.y, block.z},
                     static_cast<std::uint32_t>(dynamic_shared),
                     std::vector<std::byte>(program.parameter_bytes),
                     {},
                     cluster_of(launched, config)};
  if (is_cooperative(config)) launch.grid_workspace = &grid_workspace();
  const cudaError_t refused = refusal(launched, launch, dynamic_shared);
  const Launch note{.grid = launch.grid,
                    .block = launch.block,
                    .error = refused == cudaSuccess ? "" : text_of(refused).description};
  client.on_launch(note, launch_site);
  if (refused != cudaSuccess) {
    report(explain_refusal(launched, note, refused, dynamic_shared));
    throw ApiError{refused};
  }
  for (const sim::Extent parameter : program.functions.front().parameters)
    std::memcpy(launch.parameters.data() + parameter.offset, *arguments++, parameter.size);
  queue(config.stream,
        [&launched, launch](Card& card, Stream& in) { card.run_launch(in, launched, launch); });
}

void Card::run_launch(Stream& stream, Kernel& kernel, sim::Launch launch) {
  if (pending_ != cudaSuccess) return;  // it is queued behind a kernel that will fail
  if (kernel.source_name.empty()) kernel.source_name = sim::source_name(kernel.name);
  client.on_simulating(kernel.source_name);
  if (program_) {
    const auto [handling, effect] = run_in_program(kernel, launch);
    Span span =
        start_work(stream, Span::Kind::kKernel, effect.demand, "`" + kernel.source_name + "`",
                   kernel.signals_outside ? nullptr : effect.footprint);
    span.handling = handling;
    span.launch = effect.launch;
    add_span(span);
  } else {
    // A call that has had ten launches' worth gets little for each later one.
    const bool is_only_counted = method_ >= Method::kTime || (host_call_ && !results_are_valid_);
    const std::uint64_t cut = work_ > 10 * limits_.sample && is_only_counted ? 100 : 1;
    launch.limits = {limits_.whole / cut, limits_.sample / cut, limits_.block, threads};
    launch.detail = method_ == Method::kTime ? sim::Detail::kValues : sim::Detail::kCheck;
    // A trace needs each atomic's true result, and the other two choose their own blocks' order.
    launch.may_defer_atomics = !tracer && method_ != Method::kTime && method_ != Method::kSample;
    launch.skips_wgmma_sums = method_ == Method::kTime;
    if (races_)
      launch.tracking = has_streams_ ? sim::Tracking::kAllBytes : sim::Tracking::kHostBytes;
    fit_sample_to_grid(kernel, launch);
    Demand demand;
    sim::Outcome outcome = tracer                       ? run_traced(kernel, launch)
                           : shadow                     ? run_sample(kernel, launch)
                           : method_ == Method::kSample ? run_for_results(kernel, launch)
                                                        : run_observed(kernel, launch, demand);
    take_consequences(outcome);
    add_span(start_work(stream, Span::Kind::kKernel, demand, "`" + kernel.source_name + "`",
                        std::make_shared<sim::Footprint>(std::move(outcome.footprint))));
  }
  client.on_simulating("");
}

sim::Outcome Card::run_observed(Kernel& kernel, const sim::Launch& launch, Demand& demand) {
  if (kernel.costs.empty()) kernel.costs = analysis::machine_costs(launch.program);
  if (!kernel.unset) kernel.unset.emplace(launch.program);
  analysis::Analysis analysis(launch.program, kernel.costs, *kernel.unset);
  // After a launch that left blocks out, the numbers are not the program's own.
  if (numbers && results_are_valid_) {
    numbers->begin_launch(launch.program, kernel.module->image->module());
    analysis.add(*numbers);
  }
  sim::Launch watched = launch;
  if (memsets_ && results_are_valid_ && memsets_->begin_launch(launch)) {
    analysis.add(*memsets_);
    watched.may_defer_atomics = false;  // it asks which atomic was the first to see the filling
  }
  std::optional<timing::Tracing> tracing;
  if (method_ >= Method::kTime) {
    if (machine_code_of(kernel) == nullptr) lacks("a way to read this toolkit's machine code");
    tracing.emplace(*machine_code_of(kernel), method_ == Method::kTime ? nullptr : &analysis);
  }
  sim::Outcome outcome = tracing ? sim::run(watched, *tracing) : sim::run(watched, analysis);
  // In a program, a long block that works through a large array is only slow.
  if (limits_.goes_on || (program_ && has_large_array(outcome.footprint)))
    weigh_long_blocks(launch, outcome);
  analysis::blame_wrapped_indices(launch, outcome);
  if (memsets_) memsets_->end_launch();
  has_news_for_host_ = true;

  const bool has_ended = outcome.stop == sim::Stop::kNone;
  analysis::Evidence evidence = analysis.evidence(launch, kernel.resources, has_ended);
  evidence.is_too_slow = !program_;
  std::optional<timing::Predictor> predictor;
  // The start of a launch has no time, but may show what is wrong with it.
  if (tracing &&
      (has_ended || (outcome.stop == sim::Stop::kEndless && method_ == Method::kExplain))) {
    const timing::Occupancy occupancy{
        std::max(blocks_on_one_sm(kernel, static_cast<int>(sim::volume(launch.block)),
                                  launch.dynamic_shared),
                 1),
        static_cast<int>(launch.program.shared_bytes + launch.dynamic_shared),
        kernel.resources.stack_bytes};
    timing::LaunchTrace trace = tracing->collect();
    if (has_ended) allow_for_uneven_work(kernel, launch, trace);
    predictor.emplace(sim::model::card, *machine_code_of(kernel), launch, std::move(trace),
                      occupancy, replays);
    if (program_ && threads > 2) predictor->start_gains();
    evidence.timing = predictor->predict();
    demand.duration = microseconds(evidence.timing->cycles);
    if (const double on_bus = time_on_bus(launch, outcome); on_bus > demand.duration) {
      demand.duration = on_bus;
      if (host_call_ && method_ == Method::kExplain) report(waits_for_the_bus(on_bus));
    }
    if (program_) demand.cached_gain = predictor->gain_in_cache();
    demand.share =
        std::min(analysis::real(sim::volume(launch.grid)) / sim::model::card.multiprocessors, 1.);
  }
  demand.gap = microseconds(sim::model::card.next_launch);
  ++queued_;
  predicted_cycles_ += has_ended && evidence.timing ? evidence.timing->cycles : INFINITY;
  publish(kernel, outcome, evidence, predictor);
  if (outcome.sampled || outcome.stop != sim::Stop::kNone) {
    memory.mark_all_written();
    results_are_valid_ = false;
  }
  return outcome;
}

// NOLINTBEGIN(*-unchecked-optional-access): a traced call has both, and a kernel has its image.
sim::Outcome Card::run_traced(const Kernel& kernel, const sim::Launch& launch) {
  const ptx::Module& module = kernel.module->image->module();
  numbers->begin_launch(launch.program, module);
  sim::Outcome outcome = tracer->run(launch, module, *numbers);
  publish_faults(kernel, outcome);
  return outcome;
}
// NOLINTEND(*-unchecked-optional-access)

sim::Outcome Card::run_sample(Kernel& kernel, sim::Launch& launch) {
  if (shadow->is_lost) return {};  // even its arguments may be wrong
  if (!kernel.slice) {
    std::optional<sim::Program> slice = sampling::slice_stores(launch.program);
    if (slice) sim::hoist_invariants(*slice);
    kernel.slice = std::move(slice);
  }
  launch.detail = sim::Detail::kValues;
  // Many launches share what one would have had for blocks that are not needed.
  launch.limits.sample /= 1 + work_ / (4 * limits_.sample);
  sim::Outcome outcome = sampling::run_sample(launch, *kernel.slice, *shadow, sample_seed_);
  weigh_long_blocks(launch, outcome);
  analysis::blame_wrapped_indices(launch, outcome);
  publish_sample(kernel, launch, outcome);
  if (outcome.stop != sim::Stop::kNone) results_are_valid_ = false;
  return outcome;
}

// No sample can be followed through the host's memory. So there all blocks run, unwatched.
sim::Outcome Card::run_for_results(const Kernel& kernel, sim::Launch& launch) {
  launch.detail = sim::Detail::kValues;
  launch.limits.whole -= std::min(work_, launch.limits.whole);
  sim::Outcome outcome = sim::run_unwatched(launch, {.work = launch.limits.whole});
  weigh_long_blocks(launch, outcome);
  publish_sample(kernel, launch, outcome);
  if (outcome.sampled || outcome.stop != sim::Stop::kNone) {
    memory.mark_all_written();
    results_are_valid_ = false;
  }
  return outcome;
}

void Card::take_consequences(const sim::Outcome& outcome) {
  printed_ += outcome.printed;
  work_ += outcome.work + kLaunchWork;
  const bool is_cut_short = outcome.stop == sim::Stop::kEndless;
  const bool is_doubtful = program_ && program_->reads_spoiled(outcome.footprint);
  const bool goes_on = limits_.goes_on || is_doubtful ||
                       (is_cut_short && outcome.faults.back().severity == Severity::kWarning);
  if (outcome.stop == sim::Stop::kUnsupported || (is_cut_short && !goes_on)) give_up();
  // The limit is ours and not the card's, so code that checks for errors must not see one.
  pending_ = is_cut_short || is_doubtful ? cudaSuccess : error_for(outcome.stop);
  if (is_cut_short) most_work_ = std::min(most_work_, work_ + 2 * limits_.block);
  if (!program_ && work_ > most_work_) {
    report({.kind = FindingKind::kWorkLimit,
            .severity = limits_.goes_on ? Severity::kWarning : Severity::kError,
            .message =
                "Your code was still launching kernels when the simulator's limit on work ran out.",
            .advice = "Look for a loop on the host that never ends, or do more in each launch."});
    give_up();
  }
}

}  // namespace warpwise::device
