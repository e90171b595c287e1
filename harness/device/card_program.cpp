// A whole program's launches and library calls: which are watched, only run, replayed or left out.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "device/card.hpp"
#include "sim/model.hpp"

namespace warpwise::device {
namespace {

template <typename... Values>
std::string bytes_of(const Values&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

std::uint64_t share_of(std::uint64_t work, std::uint64_t blocks, std::uint64_t of_blocks) {
  constexpr double kMost = 1e18;
  const double share =
      analysis::real(blocks) / analysis::real(std::max<std::uint64_t>(of_blocks, 1));
  return static_cast<std::uint64_t>(std::min(analysis::real(work) * share, kMost));
}

// An operand of which only a part is unwritten may be padded, with results that nobody looks at.
bool reads_only_garbage(const sim::Use& use) {
  return use.is_read && std::ranges::all_of(use.read.all(), [&](sim::Range range) {
           const std::byte* marks = use.allocation->written(range.begin);
           return marks != nullptr &&
                  std::all_of(marks, marks + (range.end - range.begin),
                              [](std::byte mark) { return mark == std::byte{0}; });
         });
}

// The arrays that a launch's arguments point into.
std::vector<sim::Allocation*> arrays_given_to(const sim::Launch& launch) {
  std::vector<sim::Allocation*> arrays;
  for (std::size_t at = 0; at + 8 <= launch.parameters.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &launch.parameters[at], sizeof word);
    if (sim::Allocation* array = launch.memory.find(word, 1)) arrays.push_back(array);
  }
  return arrays;
}

// Its bytes may not be those of the launch that stands for it, but its arrays most likely are.
std::shared_ptr<sim::Footprint> guess_footprint(const sim::Launch& launch,
                                                const sim::Footprint& earlier, bool is_new) {
  auto guess = std::make_shared<sim::Footprint>();
  for (const sim::Use& use : earlier.uses)
    guess->uses.push_back({use.allocation, use.is_read, use.is_written});
  if (!is_new) return guess;
  for (sim::Allocation* array : arrays_given_to(launch)) guess->of(*array).is_written = true;
  return guess;
}

bool changes_an_input(const sim::Footprint& footprint) {
  return std::ranges::any_of(footprint.uses,
                             [](const sim::Use& use) { return use.is_read && use.is_written; });
}

}  // namespace

// NOLINTBEGIN(*-unchecked-optional-access): these are called only for a program.
std::pair<Handling, Effect> Card::run_in_program(Kernel& kernel, sim::Launch& launch) {
  ProgramWatch& program = *program_;
  std::string key =
      bytes_of(reinterpret_cast<std::uintptr_t>(&kernel), launch.grid, launch.block, launch.cluster,
               launch.dynamic_shared, launch.grid_workspace != nullptr);
  Series& series = program.series[key];
  Spending& spending = series.spending;
  launch.may_defer_atomics = true;
  if (spending.calls == 0) spending.uses_one_core = launch.needs_order() || launch.clusters() == 1;
  const bool wants_bytes = has_streams_ || program.garbage.wants_bytes(spending.calls == 0);
  launch.tracking = wants_bytes ? sim::Tracking::kAllBytes : sim::Tracking::kHostBytes;
  key += bytes_of(has_streams_);
  key.append(reinterpret_cast<const char*>(launch.parameters.data()), launch.parameters.size());

  Likeness likeness = program.take_turn(key);
  const Effect* last_time = program.repeats.find(key);
  const bool is_new = last_time == nullptr;
  Effect effect = is_new ? series.watched : *last_time;
  // A program that sets its arrays up again after a timing loop is about to check a result.
  if (!is_new && !effect.is_whole && changes_an_input(*effect.footprint) &&
      !program.reads_spoiled(*effect.footprint))
    likeness = Likeness::kOldArguments;
  // Some mistakes show only over many launches, such as a sum that has stopped growing.
  constexpr std::uint64_t kSmallLaunches = 32;
  const bool is_cheap =
      spending.calls < kSmallLaunches && series.watched.work < Allowance::kSmallLaunch;
  // Only by running it again can we learn which bytes of some garbage it overwrites.
  const bool lacks_bytes = wants_bytes && !effect.has_bytes;
  const bool must_run =
      is_cheap || (lacks_bytes && program.allowance.affords(spending, effect.work, likeness));
  if (!must_run && program.repeats.replay(key) != nullptr) {
    printed_ += effect.printed;
    program.garbage.follow(*effect.footprint,
                           {.kernel = &kernel, .is_checked = false, .fills_arrays = lacks_bytes});
    settle(effect);
    return {Handling::kRepeated, effect};
  }

  // What could not be run whole last time would only be sampled again. And what has spoiled inputs
  // can only spoil more.
  const bool is_in_vain =
      !is_new && (effect.is_too_long || (effect.work > Allowance::kSmallLaunch &&
                                         program.reads_spoiled(*effect.footprint)));
  const Handling handling = is_cheap ? Handling::kWatched
                            : is_in_vain
                                ? Handling::kSkipped
                                : program.allowance.choose(spending, effect.work, likeness);
  if (handling == Handling::kSkipped) {
    // With more work, a launch that only repeats the last would have got that one's results.
    if (likeness != Likeness::kSameAgain || !effect.is_too_long ||
        changes_an_input(*effect.footprint))
      program.allowance.note_left_out(spending, effect.work);
    effect.footprint = guess_footprint(launch, *effect.footprint, is_new);
    effect.is_whole = false;
  } else {
    launch.limits = program.allowance.limits(spending, effect.work, likeness);
    run_and_charge(kernel, launch, handling, series, effect);
  }
  ++spending.calls;
  if (handling == Handling::kWatched) {
    if (is_new && spending.looks++ > 0 &&
        std::abs(effect.demand.duration - series.watched.demand.duration) >
            0.05 * effect.demand.duration)
      spending.has_varied = true;
    series.watched = effect;
  } else {  // publish() has followed one that was watched
    program.garbage.follow(
        *effect.footprint,
        {.kernel = &kernel, .is_checked = false, .fills_arrays = !effect.is_whole});
  }
  program.repeats.remember(key, effect);
  settle(effect);
  return {handling, effect};
}

// `effect` comes in as that of an earlier launch, and goes out as this one's.
void Card::run_and_charge(Kernel& kernel, sim::Launch& launch, Handling handling, Series& series,
                          Effect& effect) {
  Allowance& allowance = program_->allowance;
  const bool watches = handling == Handling::kWatched;
  launch.limits.threads = threads;
  if (watches) effect.launch = profiles_;
  if (!watches)
    launch.limits.whole = std::max({launch.limits.whole, launch.limits.finish, 4 * effect.work});
  sim::Outcome outcome = watches ? run_observed(kernel, launch, effect.demand)
                                 : sim::run_unwatched(launch, {effect.work, effect.needs_order});
  if (!watches) publish_faults(kernel, outcome);
  effect.work = share_of(outcome.work, sim::volume(launch.grid), outcome.blocks_run);
  effect.is_whole = !outcome.sampled && outcome.stop == sim::Stop::kNone;
  effect.is_too_long = !effect.is_whole;
  effect.needs_order = effect.needs_order || outcome.needs_order;
  effect.has_bytes = launch.tracking == sim::Tracking::kAllBytes;

  series.spending.uses_one_core = effect.needs_order || launch.clusters() == 1;
  allowance.charge(
      series.spending, outcome.work,
      watches ? share_of(outcome.work, outcome.blocks_watched, outcome.blocks_run) : 0);
  // Among so many instructions, there can hardly have been stores of more than this.
  constexpr std::uint64_t kBytesStoredByAnInstruction = 16;
  for (const sim::Use& use : outcome.footprint.uses) {
    if (use.is_written)
      allowance.charge_pages(*use.allocation, kBytesStoredByAnInstruction * outcome.work);
  }
  if (outcome.sampled) {
    allowance.note_left_out(series.spending, effect.work - std::min(outcome.work, effect.work));
    // The blocks that did not run may have written an array that the others never touched.
    for (sim::Allocation* array : arrays_given_to(launch)) {
      if (sim::Use& use = outcome.footprint.of(*array); !use.is_read) use.is_written = true;
    }
  }
  take_consequences(outcome);
  effect.printed = std::move(outcome.printed);
  effect.footprint = std::make_shared<sim::Footprint>(std::move(outcome.footprint));
}

void Card::call_library(Stream& stream, const LibraryCall& call) {
  if (!program_) lacks("libraries in an exercise");
  if (pending_ != cudaSuccess) return;
  ProgramWatch& program = *program_;
  const std::string name = sites_[site()].function;
  const std::string key = name + call.sizes + call.arguments;
  Effect effect{
      .footprint = std::make_shared<sim::Footprint>(call.footprint),
      .demand = {.duration = call.microseconds, .gap = microseconds(sim::model::card.next_launch)},
      .work = call.work};
  const bool reads_garbage = std::ranges::any_of(call.footprint.uses, reads_only_garbage);
  Handling handling = Handling::kRepeated;
  const Likeness likeness = program.take_turn(key);
  if (program.repeats.replay(key) == nullptr) {
    Spending& spending = program.series[name + call.sizes].spending;
    effect.is_whole = program.allowance.affords(spending, call.work, likeness);
    ++spending.calls;
    handling = effect.is_whole ? Handling::kWatched : Handling::kSkipped;
    if (effect.is_whole) {
      client.on_simulating(name);
      call.compute();
      client.on_simulating("");
      program.allowance.charge(spending, call.work, 0);
    } else if (likeness != Likeness::kSameAgain || changes_an_input(call.footprint)) {
      program.allowance.note_left_out(spending, call.work);
    }
    for (const sim::Use& use : call.footprint.uses) {
      for (const auto [begin, end] : use.written.all()) {
        use.allocation->mark_written(begin, end - begin);
        if (effect.is_whole) program.allowance.charge_pages(*use.allocation, end - begin);
        if (numbers) numbers->note_copy(begin, 0, end - begin);
      }
    }
    program.repeats.remember(key, effect);
  }
  program.garbage.follow(call.footprint, {});
  if (reads_garbage) {
    const Finding finding{
        .kind = FindingKind::kUninitializedRead,
        .message = "This call to " + name + " reads an array that nothing has written.",
        .advice =
            "Memory from cudaMalloc starts as garbage. Fill each input first. A result's old "
            "values are an input too, unless beta is 0."};
    sim::Garbage garbage;
    for (const sim::Use& use : call.footprint.uses) garbage.stored.add(use.written);
    if (!program.garbage.hold(finding, garbage, call.footprint, site())) report(finding);
  }
  // A call that writes no array, such as a dot product, gives its result straight to the host.
  if (std::ranges::none_of(call.footprint.uses, &sim::Use::is_written) &&
      (!effect.is_whole || program.reads_spoiled(call.footprint)))
    show_spoiled();
  settle(effect);
  Span span = start_work(stream, Span::Kind::kLibrary, effect.demand, name, effect.footprint);
  span.handling = handling;
  add_span(span);
}

void Card::settle(const Effect& effect) {
  ProgramWatch& program = *program_;
  has_news_for_host_ = true;
  program.allowance.charge_bytes(program.repeats.take_bytes_handled());
  tell_enough_work();
  if (!effect.is_whole) {
    memory.mark_all_written();
    results_are_valid_ = false;
  }
  const bool spoils = !effect.is_whole || program.reads_spoiled(*effect.footprint);
  if (spoils && !effect.printed.empty()) show_spoiled();
  for (const sim::Use& use : effect.footprint->uses) {
    const sim::Allocation& array = *use.allocation;
    if (spoils && use.is_written) program.spoiled.insert(&array);
    if (!spoils && use.written.all() == sim::Ranges(array.address, array.size).all())
      program.spoiled.erase(&array);
  }
}

void Card::show_spoiled() {
  if (!std::exchange(program_->has_shown_spoiled, true))
    client.tell({.kind = Reply::Kind::kSpoiltResult});
}

void Card::tell_enough_work() {
  const std::uint64_t scale = program_->allowance.enough_scale();
  if (std::exchange(program_->scale_told, scale) != scale)
    client.tell({.kind = Reply::Kind::kShortOfWork, .work_scale = scale});
}
// NOLINTEND(*-unchecked-optional-access)

}  // namespace warpwise::device
