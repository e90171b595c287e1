#include "timing/tracer.hpp"

#include "analysis/counters/access_cost.hpp"
#include "sim/block.hpp"
#include "sim/grid_barrier.hpp"

namespace warpwise::timing {
namespace {

constexpr std::size_t kBlocksKept = 4;
constexpr std::uint64_t kEnoughWork = 400'000;  // blocks this long differ little from each other
constexpr std::size_t kManyTouches = 1 << 17;
constexpr std::size_t kMostTouches = 24 << 20;
// How often a block polls at `grid.sync()` depends here on the order in which blocks run. On a card
// they arrive at about the same time, and this many trips to L2 are taken to cover the difference.
constexpr unsigned kGridPolls = 3;
// A multiprocessor has four texture units, each of which serves one lane a cycle.
constexpr std::uint16_t kTexturePasses = sim::kLanes / 4;

std::uint64_t key_of(sim::Channel channel) {
  return std::uint64_t{static_cast<std::uint8_t>(channel.kind)} << 32 | channel.id;
}

std::uint64_t key_of_copies(unsigned warp) { return 1ULL << 40 | warp; }

// The most lanes whose addresses are the same in `bits`.
unsigned most_lanes_alike(const sim::Access& access, std::uint64_t bits) {
  if (access.spread == 0) return sim::count_lanes(access.lanes);
  return std::ranges::max(analysis::places_in_queue(access.addresses, access.lanes, bits));
}

// Its bit among the four of its line.
unsigned sector_of(std::uint64_t address) { return 1U << address / 32 % 4; }

// Whether all lanes have moved on by the same distance, and none has left its sector. Such a load
// costs what the one before did.
bool is_a_step_on(const sim::Access& before, const sim::Access& now) {
  if (before.lanes != now.lanes || before.bytes != now.bytes ||
      before.addresses[0] / 32 != now.addresses[0] / 32)
    return false;
  const std::uint64_t distance = now.addresses[0] - before.addresses[0];
  std::uint64_t differences = 0;
  for (unsigned lane = 0; lane < sim::kLanes; ++lane) {
    differences |= (now.addresses[lane] - before.addresses[lane] - distance) |
                   (now.addresses[lane] ^ before.addresses[lane]) / 32;
  }
  return differences == 0;
}

// `match.any` takes a turn for each different value.
std::size_t distinct_values(const sim::Event& event) {
  std::set<std::uint64_t> values;
  sim::for_lanes(event.executed, [&](unsigned lane) {
    values.insert(event.warp.registers().get(event.op.sources[0], lane));
  });
  return values.size();
}

// Shared memory takes an atomic's lanes in turn even if they have the same address.
unsigned passes_of(const sim::Access& access, unsigned bytes, bool is_combined) {
  // The lanes' local arrays are interleaved, so lanes with different indices use different lines.
  if (access.space == ptx::Space::kConst || access.space == ptx::Space::kLocal)
    return analysis::distinct_addresses(access.addresses, access.lanes);
  if (access.kind == sim::Access::Kind::kAtomic && access.space == ptx::Space::kShared &&
      !is_combined)
    return most_lanes_alike(access, 124);
  return analysis::wavefronts(
      access, bytes,
      access.kind == sim::Access::Kind::kLoad && access.space == ptx::Space::kShared);
}

// What only one block of many does, such as the last to finish, holds up no others.
std::optional<Handover> usual_handover(const std::vector<BlockTrace>& blocks) {
  std::vector<Handover> all;
  for (const BlockTrace& block : blocks) {
    if (block.handover) all.push_back(*block.handover);
  }
  if (all.empty() || 2 * all.size() < blocks.size()) return {};
  return std::ranges::max(all, {}, &Handover::window);
}

}  // namespace

void BestRanks::add(std::uint64_t rank) {
  const std::lock_guard lock(mutex_);
  ranks_.insert(rank);
  if (ranks_.size() > kBlocksKept) ranks_.erase(std::prev(ranks_.end()));
  if (ranks_.size() == kBlocksKept) worst_ = *ranks_.rbegin();
}

sim::Need Tracer::need_for(const sim::Op& op, std::uint32_t pc) const {
  const bool is_traced = pc == 0 || code_.site_of_op[pc] != kNone ||
                         op.role == sim::Role::kCommitCopies || !code_.program.polls.empty();
  return is_traced ? sim::Need::kAlways : sim::Need::kNever;
}

void Tracer::on_block(sim::Block& block) {
  block_ = &block;
  // A block that stands for more of the grid is likelier to be kept.
  const auto [index, weight] = block.assignment();
  const std::uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15;
  const std::uint64_t rank = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 / weight;
  is_recording_ = index == 0 || best_.admits(rank);
  // In a cooperative launch each block has a tracer of its own, and most of those would go unused.
  if (block.launch().grid_workspace != nullptr)
    is_recording_ = index % (sim::volume(block.launch().grid) / kBlocksKept + 1) == 0;
  // A typical block is to come, so the first would only mislead.
  if (block.launch().limits.typical > 0) {
    is_recording_ = index > 0;
    has_seen_enough_ = is_alone_ && index == 0;
  }
  if (!is_recording_) return;
  trace_ = {.rank = rank};
  trace_.warps.assign(block.warps().size(), {.means = std::vector<MeanPasses>(code_.sites.size())});
  warps_.assign(block.warps().size(), {});
  lines_.clear();
  recent_lines_.fill({});
  last_touches_.clear();
  scattered_.fill({});
  tickets_.clear();
  last_signalled_.reset();
  step_ = {};
}

void Tracer::on_block_end() {
  finished_.push_back(block_->assignment());
  weighted_work_ += block_->work() * block_->assignment().weight;
  weight_ += block_->assignment().weight;
  const auto sleep = static_cast<double>(block_->skipped_cycles());
  weighted_sleep_ += sleep * static_cast<double>(block_->assignment().weight);
  longest_sleep_ = std::max(longest_sleep_, sleep);
  if (!std::exchange(is_recording_, false)) return;
  trace_.work = block_->work();
  trace_.handover = handovers_.take();
  if (block_->assignment().index == 0) {
    const bool may_have_a_queue = code_.program.blocks_communicate;
    has_seen_enough_ = is_alone_ && trace_.work > kEnoughWork && !may_have_a_queue;
    if (may_have_a_queue) first_ = trace_;
  }
  best_.add(trace_.rank);
  kept_.insert(std::ranges::upper_bound(kept_, trace_.rank, {}, &BlockTrace::rank),
               std::move(trace_));
  if (kept_.size() > kBlocksKept) kept_.pop_back();
}

void Tracer::on_instruction(const sim::Event& event) {
  if (has_seen_enough_) throw sim::SeenEnough();
  if (!is_recording_ || event.executed == 0) return;
  handovers_.on_instruction(event);
  if (event.op.role == sim::Role::kCommitCopies) ++warps_[event.warp.index()].copy_groups;
  const std::uint32_t site = code_.site_of_op[event.pc];
  if (site == kNone) return;
  if (!event.accesses.empty() && sim::is_at_grid_barrier(event.accesses[0], block_->launch())) {
    grid_polls_ = event.op.stores ? 0 : grid_polls_ + 1;
    if (grid_polls_ > kGridPolls) return;
  }
  code_.sites[site].is_landmark ? add_step(event, site) : add_to_mean(event, site);
}

void Tracer::add_to_mean(const sim::Event& event, std::uint32_t site) {
  MeanPasses& mean = trace_.warps[event.warp.index()].means[site];
  ++mean.executions;
  if (mean.executions > 16 && mean.executions % 17 != 0) return;
  if (event.op.is("match")) {
    mean.passes += static_cast<float>(event.op.origin->has("any") ? distinct_values(event) : 1);
    ++mean.least;
    ++mean.samples;
  }
  if (event.accesses.empty()) return;
  const sim::Access& access = event.accesses.front();
  const bool is_as_written = event.op.role == sim::Role::kMoveSquares ||
                             event.op.role == sim::Role::kCopyTo ||
                             access.kind == sim::Access::Kind::kAtomic;
  const unsigned bytes = is_as_written ? access.bytes : code_.sites[site].bytes;
  const unsigned passes = passes_of(access, bytes, code_.sites[site].is_combined);
  mean.passes += static_cast<float>(passes);
  mean.least += static_cast<float>(
      std::min(passes, (sim::count_lanes(access.lanes) * std::max(bytes, 4U) + 127) / 128));
  ++mean.samples;
}

void Tracer::add_step(const sim::Event& event, std::uint32_t site) {
  const unsigned index = event.warp.index();
  WarpState& warp = warps_[index];
  std::vector<Step>& steps = trace_.warps[index].steps;
  step_.site = site;
  step_.has_new_lanes =
      (event.active & ~std::exchange(warp.lanes, event.active)) != 0 && !steps.empty();
  if (event.op.flow == sim::Flow::kBarrier) warp.at_barrier = steps.size();
  if (event.op.role == sim::Role::kCopyFrom)
    step_.signal = signal({key_of_copies(index), warp.copy_groups + 1});
  if (event.op.role == sim::Role::kWaitForCopies && warp.copy_groups > event.op.target)
    step_.wait = latest_up_to({key_of_copies(index), warp.copy_groups - event.op.target});

  for (const sim::Access& access :
       code_.sites[site].unit >= Unit::kLoad ? event.accesses : std::span<const sim::Access>()) {
    if (access.space == ptx::Space::kGlobal) {
      add_global(access, code_.sites[site]);
    } else {
      step_.passes += static_cast<std::uint16_t>(passes_of(access, access.bytes, false));
    }
  }
  if (event.op.is("tex")) step_.passes = std::max(step_.passes, kTexturePasses);
  steps.push_back(std::exchange(step_, {}));
}

void Tracer::add_global(const sim::Access& access, const Site& site) {
  step_.amount += static_cast<std::uint16_t>(sim::count_lanes(access.lanes) * access.bytes);
  const bool is_scattered_load = access.kind == sim::Access::Kind::kLoad && access.bytes >= 4 &&
                                 !access.is_one_run && access.spread > 128 && step_.touches == 0;
  if (is_scattered_load) {
    const auto same = std::ranges::find_if(
        scattered_, [&](const ScatteredLoad& load) { return is_a_step_on(load.access, access); });
    if (same != scattered_.end()) {
      step_.passes += same->passes;
      std::tie(step_.first_touch, step_.touches) = std::tie(same->first_touch, same->touches);
      return;
    }
  }
  const auto passes = static_cast<std::uint16_t>(passes_of(access, access.bytes, false));
  step_.passes += passes;
  touch_lines(access);
  if (is_scattered_load) {
    scattered_[scattered_loads_++ % scattered_.size()] = {access, step_.first_touch, step_.touches,
                                                          passes};
  }
  if (access.kind != sim::Access::Kind::kAtomic || site.is_combined) return;
  const sim::PerLane<unsigned> places = analysis::places_in_queue(access.addresses, access.lanes);
  for (Touch& one : std::span(trace_.touches).last(step_.touches)) {
    const std::uint64_t line = trace_.lines[one.line].number;
    unsigned most = 0;
    for (unsigned lane = 0; lane < sim::kLanes; ++lane)
      most = std::max(most, access.addresses[lane] / 128 == line ? places[lane] : 0);
    one.repeats = static_cast<std::uint8_t>(most);
  }
}

// Neighbouring lanes mostly use one line, and its sectors are noted together.
void Tracer::touch_lines(const sim::Access& access) {
  const bool is_store = access.kind != sim::Access::Kind::kLoad;
  std::uint64_t first = access.addresses[0];
  unsigned sectors = sector_of(first);
  // A run has no gaps, so one lane of each sector will do, and the last.
  const unsigned step = access.spread == 0  ? sim::kLanes
                        : access.is_one_run ? 32U >> std::countr_zero(access.bytes)
                                            : 1;
  for (unsigned lane = step; lane < sim::kLanes + step; lane += step) {
    const std::uint64_t address = access.addresses[std::min(lane, sim::kLanes - 1)];
    if (address / 128 != first / 128)
      touch(std::exchange(first, address), std::exchange(sectors, 0), is_store);
    sectors |= sector_of(address);
  }
  touch(first, sectors, is_store);
}

Tracer::Neighbours& Tracer::neighbours_of(std::uint64_t line) {
  const std::uint64_t key = line / std::tuple_size_v<Neighbours>;
  auto& recent = recent_lines_[key * 0x9E3779B97F4A7C15 >> 55];
  if (recent.second == nullptr || recent.first != key) {
    const auto [entry, is_new] = lines_.try_emplace(key);
    if (is_new) entry->second.fill(kNone);
    recent = {key, &entry->second};
  }
  return *recent.second;
}

void Tracer::touch(std::uint64_t address, unsigned sectors, bool is_store) {
  if (trace_.touches.size() >= kMostTouches) return;
  if (step_.touches == 0) step_.first_touch = static_cast<std::uint32_t>(trace_.touches.size());
  // A bulk copy's addresses only rise, so no more than a warp's worth need be looked at.
  const std::span<Touch> recent =
      std::span(trace_.touches).last(std::min(step_.touches, sim::kLanes));
  const std::uint64_t number = address / 128;
  Neighbours& neighbours = neighbours_of(number);
  std::uint32_t& entry = neighbours[number % neighbours.size()];
  const bool is_new = entry == kNone;
  if (is_new) {
    entry = static_cast<std::uint32_t>(trace_.lines.size());
    const std::uint32_t twin = neighbours[(number ^ 1) % neighbours.size()];
    trace_.lines.push_back({number, block_->launch().memory.nearest(address), twin});
    if (twin != kNone) trace_.lines[twin].twin = entry;
  }
  const auto used = static_cast<std::uint8_t>(sectors);
  (is_store ? trace_.lines[entry].stored : trace_.lines[entry].loaded) |= used;
  if (is_new) last_touches_.emplace_back();
  if (!is_new && last_touches_[entry] + recent.size() >= trace_.touches.size()) {
    trace_.touches[last_touches_[entry]].sectors |= used;
    return;
  }
  last_touches_[entry] = trace_.touches.size();
  // Doubling would copy a long trace again and again. Pages that are never used cost nothing.
  if (trace_.touches.size() == kManyTouches) trace_.touches.reserve(kMostTouches);
  trace_.touches.push_back({entry, used, 1});
  ++step_.touches;
}

std::uint32_t Tracer::signal(TicketKey key) {
  if (!last_signalled_ || last_signalled_->first != key) {
    const auto [entry, is_new] = tickets_.try_emplace(key, trace_.tickets.size());
    if (is_new) trace_.tickets.push_back(0);
    last_signalled_ = *entry;
  }
  const std::uint32_t ticket = last_signalled_->second;
  if (step_.signal != ticket) ++trace_.tickets[ticket];
  return ticket;
}

// Groups end in order, so waiting for the last that has anything in it is waiting for them all.
std::uint32_t Tracer::latest_up_to(TicketKey key) const {
  const auto after = tickets_.upper_bound(key);
  if (after == tickets_.begin()) return kNone;
  const auto& [found, ticket] = *std::prev(after);
  return found.first == key.first ? ticket : kNone;
}

void Tracer::on_barrier(std::span<const sim::Arrival> arrivals) {
  if (!is_recording_) return;
  handovers_.on_barrier();
  const auto ticket = static_cast<std::uint32_t>(trace_.tickets.size());
  trace_.tickets.push_back(0);
  for (const sim::Arrival& arrival : arrivals) {
    Step& step = trace_.warps[arrival.warp].steps[warps_[arrival.warp].at_barrier];
    if (std::exchange(step.signal, ticket) != ticket) ++trace_.tickets.back();
    if (arrival.op->role != sim::Role::kArriveOnly) step.wait = ticket;
  }
}

// Only a cluster's first block is traced. The others are taken to keep in step with it, so what
// they send it, and what it sends them, is left out.
void Tracer::on_transfer(const sim::Transfer& transfer) {
  if (!is_recording_ || &transfer.warp.block() != block_) return;
  if (step_.signal == kNone)
    step_.signal = signal({key_of(transfer.ticket.channel), transfer.ticket.number});
  step_.passes = static_cast<std::uint16_t>(transfer.chunks.size() / 8);
  step_.is_store = !transfer.writes;
  if (transfer.op.role == sim::Role::kMultiplyAsync)
    step_.amount = static_cast<std::uint16_t>(transfer.op.fragments->products / (16 * 8 * 16));
  for (const std::uint64_t address : transfer.global_chunks)
    touch(address, sector_of(address), step_.is_store);
}

void Tracer::on_signal(const sim::Op& /*op*/, const sim::Warp& /*warp*/, sim::Ticket ticket) {
  if (is_recording_ && ticket.channel.rank == 0 && step_.signal == kNone)
    step_.signal = signal({key_of(ticket.channel), ticket.number});
}

void Tracer::on_seen(const sim::Op& /*op*/, const sim::Warp& /*warp*/, sim::Ticket ticket) {
  if (is_recording_) step_.wait = latest_up_to({key_of(ticket.channel), ticket.number});
}

void Tracing::restart(bool in_order) {
  tracers_.clear();
  best_ = std::make_unique<BestRanks>();
  if (others_ != nullptr) others_->restart(in_order);
}

std::vector<sim::Observer*> Tracing::new_observers(unsigned rank) {
  std::vector<sim::Observer*> all =
      others_ == nullptr ? std::vector<sim::Observer*>() : others_->new_observers(rank);
  if (rank == 0) all.push_back(&tracers_.emplace_back(code_, *best_, others_ == nullptr));
  return all;
}

LaunchTrace Tracing::collect() {
  LaunchTrace launch;
  std::uint64_t work = 0;
  std::uint64_t weight = 0;
  for (Tracer& tracer : tracers_) {
    std::ranges::move(tracer.kept_, std::back_inserter(launch.blocks));
    std::ranges::copy(tracer.finished_, std::back_inserter(launch.sample));
    work += tracer.weighted_work_;
    weight += tracer.weight_;
    launch.mean_sleep += tracer.weighted_sleep_;
    launch.longest_sleep = std::max(launch.longest_sleep, tracer.longest_sleep_);
  }
  std::ranges::sort(launch.sample, {}, &sim::Assignment::index);
  launch.mean_sleep /= static_cast<double>(std::max<std::uint64_t>(weight, 1));
  if (launch.blocks.empty()) {
    launch.blocks.push_back(std::move(tracers_.front().trace_));
    launch.blocks.back().work = 1;
  }
  launch.mean_work = weight == 0 ? 1 : static_cast<double>(work) / static_cast<double>(weight);
  // Here blocks run one after another, so the first empties a queue that on a card all would share.
  for (Tracer& tracer : tracers_) {
    if (static_cast<double>(tracer.first_.work) < 8 * launch.mean_work) continue;
    launch.blocks = {std::move(tracer.first_)};
    launch.shares_a_queue = true;
  }
  launch.handover = usual_handover(launch.blocks);
  std::ranges::sort(launch.blocks, {}, &BlockTrace::rank);
  launch.blocks.resize(std::min(launch.blocks.size(), kBlocksKept));
  if (std::ranges::any_of(launch.blocks,
                          [](const BlockTrace& block) { return block.work > kEnoughWork; })) {
    std::swap(launch.blocks.front(),
              *std::ranges::max_element(launch.blocks, {}, &BlockTrace::work));
    launch.blocks.resize(1);
  }
  for (BlockTrace& block : launch.blocks) find_paths(code_, block);
  return launch;
}

}  // namespace warpwise::timing
