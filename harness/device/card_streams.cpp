// Queueing work, waiting for it, and graphs.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "device/card.hpp"
#include "sim/model.hpp"
#include "timing/host_costs.hpp"

namespace warpwise::device {

Stream& Card::stream(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (handle == nullptr && has_thread_stream)) {
    thread_local Stream& own = add_stream(true);
    return own;
  }
  if (handle == nullptr || handle == cudaStreamLegacy) return schedule.default_stream();
  if (Stream* found = schedule.find(handle)) return *found;
  throw ApiError{cudaErrorInvalidResourceHandle,
                 "the stream was never created, or has been destroyed"};
}

Stream& Card::add_stream(bool is_blocking) {
  has_streams_ = true;
  return schedule.add_stream(is_blocking);
}

// Nothing can wait for work that is only being captured. With no stream, the wait is for them all.
void Card::forbid_during_capture(const Stream* stream) {
  for (Capture& capture : captures_) {
    const bool is_implicit = stream != nullptr && stream->number == 0;
    if (stream != nullptr && !(is_implicit && capture.origin().is_blocking)) continue;
    capture.is_spoiled = true;
    throw ApiError{is_implicit ? cudaErrorStreamCaptureImplicit : cudaErrorStreamCaptureUnsupported,
                   "a stream is being captured into a graph"};
  }
}

void Card::queue(cudaStream_t handle, Task task) {
  Stream& target = stream(handle);
  if (target.capture != nullptr) {
    if (target.capture->is_spoiled) throw ApiError{cudaErrorStreamCaptureInvalidated};
    return target.capture->add(target, std::move(task), site());
  }
  forbid_during_capture(&target);
  lift_guard();
  task(*this, target);
}

Span Card::start_work(Stream& stream, Span::Kind kind, Demand demand, std::string name,
                      std::shared_ptr<const sim::Footprint> footprint) {
  if (call_.is_in_graph) {
    demand.gap = std::min(demand.gap, timing::kGraphGap);
  } else {
    schedule.spend(kind <= Span::Kind::kLibrary ? timing::kLaunching : timing::kQueueing);
  }
  if (program_ && footprint) {
    if (program_->cached.hold(*footprint)) demand.duration /= demand.cached_gain;
    program_->cached.note(*footprint, kind <= Span::Kind::kLibrary);
  }
  const Mark before = schedule.end_of(stream);
  Span span{.kind = kind, .stream = stream.number, .start = schedule.add(stream, demand)};
  span.end = stream.end.time;
  if (!races_) return span;

  span.site = site();
  const std::uint64_t count = stream.end.count(stream.number);
  if (program_) {
    program_->latest_work = span;
    program_->latest_count = count;
  }
  if (!footprint) return span;
  const std::optional<Race> race = races_->hazards.add(
      {std::move(name), span.site, stream.number, count, std::move(footprint)}, before);
  if (race) report(race->finding, span.site, race->earlier);
  return span;
}

void Card::add_span(Span span) {
  if (!program_ && !host_call_) return;
  span.site = site();
  span.is_in_graph = call_.is_in_graph;
  span.called = std::exchange(call_.start, schedule.now());
  span.returned = schedule.now();
  if (host_call_) host_call_->spans.push_back(span);
  if (!program_) return;
  program_->clock_reads_left = ProgramWatch::kClockReadsInARow;
  program_->allowance.charge_call();
  client.on_span(sites_, span);
  if (!program_->allowance.is_used_up()) return;
  report({.kind = FindingKind::kWorkLimit,
          .severity = Severity::kWarning,
          .message = "The program was still calling CUDA here when the simulator's limit on work "
                     "ran out. This report is of the run so far.",
          .advice = fmt::format(
              "Give it fewer steps or less data, or allow ten times the work with --work {}.",
              10 * program_->allowance.scale())});
  give_up();
}

Mark Card::record(Stream& stream) {
  forbid_during_capture(&stream);
  schedule.spend(timing::kSmallCall);
  const CardModel& model = sim::model::card;
  Mark& end = schedule.end_of(stream);
  end.time = std::max(end.time, schedule.now() + timing::kHandOver) +
             microseconds(std::max(model.first_launch - model.next_launch, 1.));
  add_span({.kind = Span::Kind::kEvent, .stream = stream.number});
  return end;
}

// What kernels leave in memory that the host can reach is an output, with no copy.
void Card::show_shared_arrays() {
  if (!std::exchange(has_news_for_host_, false)) return;
  for (const sim::Allocation* array : memory.live()) {
    if (array->is_on_host()) show_to_host(array->address, array->size);
  }
}

void Card::wait_for(const Mark& mark) {
  vain_polls_ = 0;
  schedule.wait_for(mark);
  lift_guard();
  if (races_) races_->hazards.forget(schedule.host());
  if (program_) show_shared_arrays();
  add_span({.kind = Span::Kind::kWait});
  show_errors();
}

void Card::synchronize() {
  forbid_during_capture();
  wait_for(schedule.end_of_all());
}

bool Card::poll(const Mark& mark) {
  // A host that has been busy for long enough finds the work done, though its own time is not on
  // the timeline. One that keeps asking waits twice as long each time, so that its loop is short.
  if (program_ && mark.time > schedule.now() + std::min(host_pauses_, call_.host_time_before)) {
    const double patience =
        timing::kSmallCall * static_cast<double>(1U << std::min(vain_polls_++, 30));
    schedule.spend(std::min(patience, mark.time - schedule.now() + timing::kSmallCall));
    return false;
  }
  wait_for(mark);
  return true;
}

// The function may tell the host's other threads that the stream has got this far, in ways that
// cannot be seen from here. So it is taken to have done so.
void Card::call_back(Stream& stream, const std::function<void()>& function) {
  schedule.hear_of(schedule.end_of(stream));
  if (races_) races_->hazards.forget(schedule.host());
  function();
}

void Card::begin_capture(Stream& stream) {
  if (stream.number == 0)
    throw ApiError{cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured"};
  if (stream.capture != nullptr)
    throw ApiError{cudaErrorIllegalState, "the stream is being captured already"};
  captures_.emplace_back(stream);
}

Graph Card::end_capture(Stream& stream) {
  const auto capture =
      std::ranges::find_if(captures_, [&](const Capture& open) { return &open == stream.capture; });
  if (capture == captures_.end())
    throw ApiError{cudaErrorIllegalState, "the stream is not being captured"};
  if (&capture->origin() != &stream)
    throw ApiError{cudaErrorStreamCaptureUnmatched, "the capture began in another stream"};
  const bool is_spoiled = capture->is_spoiled;
  const bool is_joined = capture->is_joined();
  Graph graph = std::move(capture->graph);
  captures_.erase(capture);
  if (is_spoiled) throw ApiError{cudaErrorStreamCaptureInvalidated};
  if (!is_joined) {
    throw ApiError{cudaErrorStreamCaptureUnjoined,
                   "another stream has taken part, and this one has not waited for it"};
  }
  return graph;
}

void Card::launch_graph(const Graph& graph, Stream& stream, std::vector<Stream*>& branches) {
  if (!call_.is_in_graph) schedule.spend(timing::kQueueing);
  const Call outer = call_;
  call_.is_in_graph = true;
  const Mark start = schedule.end_of(stream);
  std::vector<Mark> ends;
  for (const Graph::Node& node : graph.nodes) {
    while (branches.size() < node.branch) branches.push_back(&add_stream(false));
    Stream& branch = node.branch == 0 ? stream : *branches[node.branch - 1];
    branch.end.join(start);
    for (const std::size_t earlier : node.after) branch.end.join(ends[earlier]);
    call_.site = node.site;
    node.task(*this, branch);
    ends.push_back(branch.end);
  }
  for (const Mark& end : ends) stream.end.join(end);
  call_ = outer;
}

void Card::note_clock_read() {
  if (!program_ || program_->clock_reads_left == 0) return;
  const int left = program_->clock_reads_left - 1;
  Span span{.kind = Span::Kind::kClock};
  const std::optional<Span> work = std::exchange(program_->latest_work, std::nullopt);
  if (work && schedule.host().count(work->stream) < program_->latest_count) {
    span.related = work->site;
    span.end = work->end - (call_.host_time_before >= 1000 ? call_.host_time_before : 0);
  }
  add_span(span);
  program_->clock_reads_left = left;
}

void Card::watch_races() {
  if (!races_)
    races_.emplace(RaceWatch{HostGuard(mutex_, std::bind_front(&Card::on_host_touch, this))});
}

void Card::lift_guard() {
  if (!races_) return;
  races_->guard.lift();
  races_->is_guard_stale = true;
}

void Card::renew_guard() {
  if (races_ && std::exchange(races_->is_guard_stale, false))
    races_->guard.protect(races_->hazards.on_host());
}

bool Card::on_host_touch(std::uint64_t address, bool writes) {
  const std::optional<Race> race =
      races_ ? races_->hazards.touch_from_host(address, writes) : std::nullopt;
  if (!race) return false;
  lift_guard();
  report(race->finding, sites_.here("", nullptr, client.script_line()), race->earlier);
  if (depth_ == 0) renew_guard();
  return true;
}

}  // namespace warpwise::device
