#include "dataflow/cell_tracer.hpp"

#include <cstring>
#include <numeric>

#include "dataflow/names.hpp"
#include "dataflow/recorder.hpp"
#include "dataflow/steps.hpp"
#include "dataflow/story.hpp"
#include "problems/compare.hpp"

namespace warpwise::dataflow {
namespace {

constexpr std::uint64_t kMostTracedBlocks = 1 << 16;
constexpr std::size_t kLargestFollowedCopy = 1 << 20;  // bytes

// The simulator's own limit is for each block. This one is for all of them together.
struct WorkMeter final : sim::Observer {
  explicit WorkMeter(std::uint64_t limit) : left(limit) {}

  void on_instruction(const sim::Event& /*event*/) override {
    if (left == 0) throw sim::SeenEnough();
    --left;
  }

  std::uint64_t left;
};

// A Recorder for each block that is running, beside the observers of another factory.
class Recording final : public sim::ObserverFactory {
 public:
  Recording(Graph& graph, const std::vector<Visit>& chosen, sim::ObserverFactory& others)
      : graph_(graph),
        meanings_(meanings_of(graph.launches.back().program)),
        chosen_(chosen),
        others_(others),
        meter_(graph.launches.back().limits.whole) {}

  [[nodiscard]] bool is_out_of_work() const { return meter_.left == 0; }
  void restart(bool in_order) override { others_.restart(in_order); }
  std::vector<sim::Observer*> new_observers(unsigned rank) override {
    std::vector<sim::Observer*> observers = others_.new_observers(rank);
    observers.push_back(&recorders_.emplace_back(graph_, meanings_, chosen_));
    observers.push_back(&meter_);
    return observers;
  }

 private:
  Graph& graph_;
  std::vector<Meaning> meanings_;
  const std::vector<Visit>& chosen_;
  sim::ObserverFactory& others_;
  WorkMeter meter_;
  std::deque<Recorder> recorders_;
};

std::vector<Array> arrays_of(const Instance& instance, Buffers addresses) {
  std::vector<Array> arrays;
  arrays.reserve(addresses.size());
  for (std::size_t i = 0; i < addresses.size(); ++i)
    arrays.push_back({instance.arrays[i], reinterpret_cast<std::uintptr_t>(addresses[i])});
  return arrays;
}

std::vector<ElementAt> first_of(std::vector<ElementAt> elements) {
  elements.resize(std::min(elements.size(), kMostInTrace));
  return elements;
}

std::string cell_text(const Operand& array, Elements values, std::int64_t index) {
  return array.is_output && values.holds(index, kUnwrittenBits) ? std::string(kNeverWritten)
                                                                : text_of(values, index);
}

}  // namespace

CellTracer::CellTracer(const TraceRequest& request, const CompiledProblem& problem,
                       const Instance& instance, Buffers addresses, Buffers storage)
    : request_(request),
      instance_(instance),
      storage_(storage),
      reference_(problem, instance, storage),
      needs_(find_needs(reference_, instance, storage, request.cell)),
      graph_(arrays_of(instance, addresses), request.cell) {
  if (!needs_) graph_.give_up("so much work");
}

sim::Outcome CellTracer::run(const sim::Launch& launch, const ptx::Module& module,
                             sim::ObserverFactory& others) {
  sim::Launch& kept = graph_.launches.emplace_back(launch);
  graph_.modules.push_back(&module);
  kept.limits.sample = 0;
  if (request_.is_unwritten && !request_.follows_every_block) return {};

  std::vector<Visit> writers;
  if (!request_.follows_every_block) writers = rehearsals_.writers().value_or(writers);
  std::set<std::uint64_t> chosen;
  for (const Visit& writer : writers) chosen.insert(launch.cluster_of(writer.thread.block));
  // A launch that does not store the cell may make what a later one needs.
  for (std::uint64_t i = 0; writers.empty() && i < std::min(launch.clusters(), kMostTracedBlocks);
       ++i)
    chosen.insert(i);

  const std::size_t stores_before = graph_.stores.size();
  sim::Outcome outcome;
  bool is_too_long = false;
  if (!is_cut_short_ && (graph_.lost_in.empty() || request_.follows_every_block)) {
    Recording factory(graph_, writers, others);
    outcome = sim::run_chosen(kept, factory, {{chosen.begin(), chosen.end()}, chosen.size(), true});
    is_too_long =
        factory.is_out_of_work() ||
        std::ranges::count(outcome.faults, FindingKind::kWorkLimit, &sim::Fault::kind) > 0;
  }
  const std::uint64_t needed = writers.empty() ? launch.clusters() : chosen.size();
  if (is_too_long || outcome.stop != sim::Stop::kNone ||
      outcome.blocks_run < needed * sim::volume(launch.cluster)) {
    is_cut_short_ = true;
    graph_.give_up(outcome.stop != sim::Stop::kNone ? "a kernel that is stopped" : "so much work");
    graph_.stores.resize(stores_before);
    graph_.stores.insert(graph_.stores.end(), writers.begin(), writers.end());
  }
  return outcome;
}

void CellTracer::note_copy(const sim::Allocation* target, std::uint64_t to,
                           const sim::Allocation* source, std::uint64_t from, std::uint64_t size) {
  if (source == nullptr) return note_fill(to, size);
  if (target == nullptr || target->is_on_host()) return graph_.give_up("the host's memory");
  if (size > kLargestFollowedCopy) return graph_.give_up("so much work");
  graph_.steps.push_back({.first_node = static_cast<Id>(graph_.nodes.size())});
  const auto bytes = static_cast<unsigned>(std::gcd(to | from | size, 8U));
  for (std::size_t at = 0; at < size; at += bytes) {
    Node node{.address = from + at, .kind = Node::Kind::kCopy, .space = ptx::Space::kGlobal};
    std::memcpy(&node.bits, target->data(to + at), bytes);
    node.parents[0] = graph_.load(graph_.global, node, bytes);
    node.address = to + at;
    graph_.store(graph_.global, node, bytes);
  }
}

Trace CellTracer::finish() {
  const auto [array, index] = request_.cell;
  const Operand& output = instance_.arrays[array];
  const Elements got{storage_[array], output.element};
  Trace trace;
  if (!is_cut_short_) trace.got = cell_text(output, got, index);
  double expected = 0;
  if (needs_ || request_.wants_details) {
    const RightValues right = reference_.of(output, index, 1);
    trace.expected = text_of(right.values, index);
    trace.is_right = !is_cut_short_ && right.admit(got, index, index);
    expected = right.values.value(index);
  }
  for (const Visit& store : graph_.stores) {
    const sim::Launch& launch = graph_.launches[store.thread.launch];
    if (trace.stores.size() == kMostInTrace) break;
    trace.stores.push_back({sim::position_in(launch.grid, store.thread.block),
                            sim::position_in(launch.block, store.thread.index),
                            location_of(graph_, store)});
  }

  Story story(graph_, request_, rehearsals_, trace);
  const bool is_unwritten = trace.got == kNeverWritten && graph_.stores.empty();
  is_unwritten ? story.tell_unwritten() : story.tell_stores();
  if (needs_ && graph_.lost_in.empty()) {
    const Trail trail(graph_, *needs_);
    if (graph_.lost_in.empty()) {
      trace.missing = first_of(trail.missing);
      trace.extra = first_of(trail.extra);
      trace.repeated = first_of(trail.repeated);
      if (!is_unwritten && !graph_.launches.empty()) story.tell_trail(trail, *needs_, expected);
    }
    if (request_.wants_details && !graph_.stores.empty()) {
      trace.thread = name_of(graph_, graph_.stores.back().thread);
      trace.steps = steps_of(graph_, trail, graph_.stores.back().thread);
    }
  }
  trace.lost_in = graph_.lost_in;
  if (request_.wants_details) add_details(trace);
  return trace;
}

void CellTracer::add_details(Trace& trace) const {
  if (needs_) trace.needed = first_of(needs_->required);
  for (std::size_t i = 0; i < instance_.arrays.size(); ++i) {
    const Operand& array = instance_.arrays[i];
    std::vector<std::string>& texts = trace.values.emplace_back();
    for (std::int64_t index = 0; index < std::min(array.size(), kLargestShown); ++index)
      texts.push_back(cell_text(array, {storage_[i], array.element}, index));
  }
}

}  // namespace warpwise::dataflow
