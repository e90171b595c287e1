#include "sim/block.hpp"

#include <fmt/format.h>

#include <cstring>

namespace warpwise::sim {
namespace {

constexpr std::size_t kPrintLimit = std::size_t{32} << 20;

}  // namespace

Block::Block(Cluster& cluster, unsigned rank, const Launch& launch,
             std::vector<Observer*> observers, ParallelGuard* conflicts)
    : cluster_(cluster),
      rank_(rank),
      launch_(launch),
      observers_(std::move(observers)),
      conflicts_(conflicts),
      footprint_(launch.tracking),
      variables_(launch.program.shared),
      shared_(kDynamicShared + launch.dynamic_shared) {
  for (const Observer* observer : observers_) interest_ = std::max(interest_, observer->interest());
  variables_.push_back({"", {launch.program.dynamic_start, launch.dynamic_shared}});
  for (unsigned index = 0; index * kLanes < volume(launch.block); ++index)
    warps_.emplace_back(*this, index);
}

void Block::start(Assignment assignment) {
  assignment_ = assignment;
  work_before_ = total_work_;
  // Where nothing is stored, shared memory stays as the first block found it.
  const bool is_untouched =
      launch_.detail == Detail::kAddresses && total_work_ > 0 && !launch_.program.has_transfers;
  for (const SharedVariable& variable :
       std::span(variables_).first(is_untouched ? 0 : variables_.size())) {
    const int byte = variable.is_reserved ? 0 : 0xFF;  // NaN
    std::memset(shared_.data() + variable.extent.offset, byte, variable.extent.size);
  }
  for (Barrier& barrier : used_barriers()) {
    if (!barrier.arrivals.empty()) barrier = {};
  }
  mbarriers.clear();
  for (Warp& warp : warps_) warp.start(warps_.front());
  for (Observer* observer : observers()) observer->on_block(*this);
  if (listeners_.empty() && !observers().empty()) find_listeners();
}

void Block::find_listeners() {
  if (observers_.size() > Listeners::kMost) throw std::logic_error("too many observers");
  for (const Op& op : launch_.program.ops) {
    const auto pc = static_cast<std::uint32_t>(listeners_.size());
    Listeners& listeners = listeners_.emplace_back();
    for (std::uint16_t bit = 1; const Observer* observer : observers_) {
      const Need need = observer->need_for(op, pc);
      if (need == Need::kAlways) listeners.always |= bit;
      if (need != Need::kNever) listeners.if_it_accesses |= bit;
      if (need == Need::kIfItAccesses && op.space == ptx::Space::kShared && op.loads && !op.stores)
        listeners.if_they_care |= bit;
      bit *= 2;
    }
  }
}

void Block::ignore_shared_loads(const Observer* observer, bool ignores) {
  const unsigned bit = 1U << (std::ranges::find(observers_, observer) - observers_.begin());
  ignoring_ = ignores ? ignoring_ | bit : ignoring_ & ~bit;
}

bool Block::run_warps() {
  bool is_polling = false;
  for (Warp& warp : warps_) is_polling = warp.run() || is_polling;
  return is_polling;
}

bool Block::stop_waiting() {
  bool can_move = false;
  for (Warp& warp : warps_) can_move = warp.stop_waiting() || can_move;
  return can_move;
}

bool Block::has_ended() const {
  return std::all_of(warps_.begin(), warps_.end(),
                     [](const Warp& warp) { return warp.alive() == 0; });
}

std::uint64_t Block::skipped_cycles() const {
  return std::ranges::max_element(warps_, {}, &Warp::skipped_cycles)->skipped_cycles;
}

void Block::announce(const Transfer& transfer) const {
  for (Observer* observer : observers()) observer->on_transfer(transfer);
}

void Block::arrive(Warp& warp, Mask lanes, const Op& op) {
  const Registers& registers = warp.registers();
  const std::size_t number = registers.get(op.sources[0], first_lane(lanes)) % barriers_.size();
  barriers_used_ = std::max(barriers_used_, number + 1);
  Barrier& barrier = barriers_[number];
  barrier.arrivals.push_back({warp.index(), lanes, &op});
  barrier.lanes_of_warp[warp.index()] |= lanes;
  barrier.threads_wanted = static_cast<unsigned>(registers.get(op.sources[1], first_lane(lanes)));
  if (op.sources[2]) barrier.true_votes += count_lanes(registers.predicate(op.sources[2]) & lanes);
  release_if_complete(barrier);
}

void Block::lanes_ended() {
  for (Barrier& barrier : used_barriers()) {
    if (!barrier.arrivals.empty()) release_if_complete(barrier);
  }
}

// As on a card, a barrier counts whole warps, and does not wait for threads that have ended.
void Block::release_if_complete(Barrier& barrier) {
  unsigned threads_here = 0;
  for (auto warp = warps_.rbegin(); warp != warps_.rend(); ++warp) {
    const Mask here = barrier.lanes_of_warp[warp->index()];
    const bool is_complete = (warp->alive() & ~here) == 0;
    if (!is_complete && barrier.threads_wanted == 0) return;
    if (is_complete && here != 0) threads_here += kLanes;
  }
  if (threads_here < barrier.threads_wanted) return;

  for (Observer* observer : observers()) observer->on_barrier(barrier.arrivals);
  Values votes{barrier.true_votes, 0, 0, 0};
  std::uint64_t skipped = 0;  // they all wait for the one that has slept longest
  std::uint64_t steps = 0;    // and for the one that has had most to do
  for (const Arrival& arrival : barrier.arrivals) {
    votes.b += count_lanes(arrival.lanes);
    skipped = std::max(skipped, warps_[arrival.warp].skipped_cycles);
    steps = std::max(steps, warps_[arrival.warp].clock_steps);
  }
  for (const auto& [index, lanes, op] : barrier.arrivals) {
    warps_[index].skipped_cycles = skipped;
    warps_[index].clock_steps = steps;
    if (op->scalar) warps_[index].registers().fill(op->results[0], op->scalar(votes), lanes);
    if (op->role != Role::kArriveOnly) warps_[index].wake(lanes);
  }
  barrier.arrivals.clear();
  barrier.lanes_of_warp = {};
  barrier.true_votes = 0;
}

void Block::give_up_waiting() const {
  ptx::SourceLine line;
  for (const Warp& warp : warps_) {
    if (const Op* poll = warp.last_poll()) line = poll->line;
  }
  throw Fault{
      .kind = FindingKind::kDeadlock,
      .line = line,
      .message = fmt::format("Block {} keeps reading a value that no thread changes.",
                             describe_position(launch_.grid, assignment_.index)),
      .advice = "Blocks do not all run at once: one that waits may keep the other from starting.",
      .stop = Stop::kEndless};
}

void Block::give_up_working(const Op& op) const {
  throw Fault{.kind = FindingKind::kWorkLimit,
              .line = op.line,
              .message = fmt::format(
                  "Block {} was still in this loop after {:g} million warp instructions.",
                  describe_position(launch_.grid, assignment_.index),
                  static_cast<double>(launch_.limits.block) / 1e6),
              .advice =
                  "Look at what should end the loop: an index that never advances, one whose type "
                  "cannot reach the bound, or a test that always holds. If the loop does end, each "
                  "thread has too much of the work.",
              .stop = Stop::kEndless};
}

std::string Block::describe(unsigned thread, std::uint64_t block) const {
  return fmt::format("thread {} of block {}", describe_position(launch_.block, thread),
                     describe_position(launch_.grid, block));
}

bool Block::is_unreported(const Op& op, FindingKind kind) const {
  const auto kinds = reported_.find(&op);
  return kinds == reported_.end() || !kinds->second.contains(kind);
}

void Block::report(const Op& op, Fault fault) {
  if (!reported_[&op].insert(fault.kind).second) return;
  fault.line = op.line;
  fault.block = assignment_.index;
  faults_.push_back(std::move(fault));
}

void Block::print(std::string_view text) {
  printed_bytes_ += text.size();
  if (printed_bytes_ <= kPrintLimit) {
    printed_[assignment_.index] += text;
  } else if (conflicts() != nullptr) {
    throw Conflict();  // what is dropped must not depend on how the blocks were shared out
  }
}

}  // namespace warpwise::sim
