#include "sim/warp.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "sim/block.hpp"

namespace warpwise::sim {
namespace {

// A path gives way to others once it has read the same thing this often.
constexpr unsigned kPatience = 4;

ThreadPlace place_of(const Block& block, unsigned thread) {
  const Launch& launch = block.launch();
  return {launch.grid,
          launch.block,
          block.assignment().index,
          thread,
          launch.dynamic_shared,
          launch.cluster,
          launch.grid_workspace == nullptr ? 0 : launch.grid_workspace->address};
}

}  // namespace

Warp::Warp(Block& block, unsigned index)
    : block_(block),
      program_(block.launch().program),
      index_(index),
      registers_(program_.constant_bytes, program_.stored_bytes),
      local_(std::size_t{kLanes} * program_.local_bytes) {
  for (const auto& [slot, value] : program_.constants) registers_.fill(slot, value);
  for (const auto& [slot, special] : program_.specials) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      registers_.set(slot, lane,
                     special.read(place_of(block, index * kLanes + lane), special.axis));
    }
  }
  for (const Op& op : program_.prologue) op.run(op, *this, kAllLanes);
}

void Warp::start(const Warp& first) {
  observers_ = block_.observers();
  interest_ = block_.interest();
  listeners_to_all_ = 0;
  const std::uint64_t threads = volume(block_.launch().block) - std::uint64_t{index_} * kLanes;
  alive_ = threads >= kLanes ? kAllLanes : kLaneBit[threads] - 1;
  registers_.scrub();
  registers_.fill(program_.frame, 0);
  for (const auto& [slot, special] : program_.specials) {
    if (!special.follows_block) continue;
    registers_.fill(slot, &first == this ? special.read(place_of(block_, 0), special.axis)
                                         : first.registers_.get(slot, 0));
  }
  if (program_.may_recurse) saved_registers_ = {};
  std::fill(local_.begin(), local_.end(), std::byte{0xFF});
  reconvergences_.assign(1, {kNowhere, kNowhere, alive_, 0, 0});
  paths_.assign(1, {0, alive_, 0});
  if (program_.has_transfers) groups = {};
  recent_polls_ = {};
  next_poll_ = 0;
  access_count = 0;  // an observer may have ended the last block in the middle of an instruction
  trail = clock_steps = skipped_cycles = wait_start = 0;
  repeated_polls_ = 0;
  last_poll_ = nullptr;
}

bool Warp::run() {
  end_waits(false);
  for (;;) {
    const auto ready = std::find_if(paths_.rbegin(), paths_.rend(), [](const Path& path) {
      return path.state == Path::State::kReady;
    });
    if (ready != paths_.rend()) {
      const Path path = *ready;
      paths_.erase(std::next(ready).base());
      interest_ == Interest::kEverything ? run_path<true>(path) : run_path<false>(path);
      continue;
    }
    bool is_polling = false;
    for (Path& path : paths_) {
      if (path.state != Path::State::kPolling) continue;
      path.state = Path::State::kReady;
      is_polling = true;
    }
    const auto is_waiting = [](const Path& path) { return path.state == Path::State::kWaiting; };
    if (std::any_of(paths_.begin(), paths_.end(), is_waiting)) return is_polling;
    // Lanes that wait to reconverge may be the ones that the others need.
    if (!leave_any_reconvergence() || is_polling) return is_polling;
  }
}

bool Warp::end_waits(bool time_out) {
  bool has_ended_any = false;
  for (Path& path : paths_) {
    if (path.state != Path::State::kWaiting) continue;
    const Op& op = program_.ops[path.pc];
    const Mask lanes =
        op.guard ? path.lanes & (registers_.predicate(op.guard) ^ op.guard_flip) : path.lanes;
    if (time_out ? !op.wait->can_time_out : !op.wait->is_over(op, *this, lanes)) continue;
    path = {path.pc + 1, path.lanes, path.reconvergence};
    has_ended_any = true;
  }
  return has_ended_any;
}

bool Warp::stop_waiting() { return leave_any_reconvergence() || end_waits(true); }

void Warp::notify(unsigned listeners, const Op& op, std::uint32_t pc, Mask active, Mask executed) {
  const Event event{op, pc, *this, active, executed, {accesses.data(), access_count}};
  Observer* const* const observers = observers_.data();
  // With a call of its own for each observer, the processor can foresee where they go.
#pragma GCC unroll 16
  for (unsigned i = 0; i < Listeners::kMost; ++i) {
    if (listeners >> i == 0) break;
    if ((listeners >> i & 1) != 0) observers[i]->on_instruction(event);
  }
}

inline void Warp::count_steps(std::uint64_t steps, const Op& op) {
  clock_steps += steps;
  block_.add_work(steps, op);
}

// The interpreter's inner loop. It returns when the path ends, splits or has to wait.
template <bool kIsWatched>
[[gnu::noinline]] void Warp::run_path(Path path) {
  const Op* const ops = program_.ops.data();
  const std::uint32_t reconvergence_pc = reconvergences_[path.reconvergence].pc;
  const Mask lanes = path.lanes;
  std::uint32_t pc = path.pc;
  const Listeners* const listeners = block_.listeners();
  const unsigned if_split = lanes == kAllLanes ? 0 : everybody();
  const auto tell = [&](const Op& op, Mask executed) {
    if constexpr (kIsWatched) {
      const unsigned asked =
          access_count == 0
              ? listeners[pc].always
              : listeners[pc].if_it_accesses ^ (listeners[pc].if_they_care & block_.ignoring());
      const unsigned all = asked | if_split | listeners_to_all_;
      if (all != 0) notify(all, op, pc, lanes, executed);
    } else if (access_count > 0) {
      notify(everybody(), op, pc, lanes, executed);
    }
    access_count = 0;
  };
  std::uint64_t steps = 0;
  while (pc != reconvergence_pc) {
    const Op& op = ops[pc];
    ++steps;
    if (op.flow == Flow::kNext && !op.guard) [[likely]] {
      op.run(op, *this, lanes);
      tell(op, lanes);
      ++pc;
      continue;
    }
    const Mask executed =
        op.guard ? lanes & (registers_.predicate(op.guard) ^ op.guard_flip) : lanes;
    if (op.flow == Flow::kNext && executed != 0) op.run(op, *this, executed);
    tell(op, executed);
    if (op.flow == Flow::kNext || executed == 0 ||
        (op.flow == Flow::kGather && executed == kAllLanes)) {
      ++pc;
    } else if (op.flow != Flow::kBranch || executed != lanes) {
      count_steps(std::exchange(steps, 0), op);
      if (op.flow != Flow::kWarpSync || lanes != kAllLanes || !sync_whole_warp(op))
        return leave_path(op, {pc, lanes, path.reconvergence}, executed);
      ++pc;
    } else if (std::exchange(pc, op.target) >= op.target) {  // round a loop
      count_steps(std::exchange(steps, 0), op);
      if (repeated_polls_ < kPatience) continue;
      repeated_polls_ = 0;
      return paths_.push_back({pc, lanes, path.reconvergence, Path::State::kPolling});
    }
  }
  count_steps(steps, ops[pc]);
  arrive(path.reconvergence, lanes);
}

void Warp::leave_path(const Op& op, Path path, Mask executed) {
  switch (op.flow) {
    case Flow::kBranch:
      return split(op, path,
                   std::array{std::pair{op.target, executed},
                              std::pair{path.pc + 1, path.lanes & ~executed}});
    case Flow::kSwitch: {
      const std::vector<std::uint32_t>& table = program_.jump_tables[op.target];
      std::map<std::uint32_t, Mask> ways;
      for_lanes(path.lanes, [&](unsigned lane) {
        ways[table[std::min<std::size_t>(registers_.get(op.sources[0], lane), table.size() - 1)]] |=
            kLaneBit[lane];
      });
      return split(op, path, std::vector<std::pair<std::uint32_t, Mask>>(ways.begin(), ways.end()));
    }
    case Flow::kCall:
      return call(op, path);
    case Flow::kReturn:
      return return_from_call(op, path);
    case Flow::kBarrier: {
      const bool waits = op.role != Role::kArriveOnly;
      paths_.push_back({path.pc + (waits ? 0 : 1), path.lanes, path.reconvergence,
                        waits ? Path::State::kAtBarrier : Path::State::kReady});
      return block_.arrive(*this, path.lanes, op);
    }
    case Flow::kWarpSync:
      check_masks(op, path.lanes);
      path.state = Path::State::kAtWarpSync;
      paths_.push_back(path);
      return complete_warp_syncs();
    case Flow::kGather:
      return gather(op, {path.pc, executed == path.lanes ? executed : 0, path.reconvergence});
    case Flow::kWait:
      return paths_.push_back({path.pc, path.lanes, path.reconvergence, Path::State::kWaiting});
    default:
      return end_lanes(path.lanes);
  }
}

void Warp::wake(Mask lanes) {
  for (Path& path : paths_) {
    if (path.state == Path::State::kAtBarrier && (path.lanes & lanes) != 0) {
      path = {path.pc + 1, path.lanes, path.reconvergence};
    }
  }
}

void Warp::note_poll(const Op& op, std::uint64_t digest) {
  digest += std::exchange(trail, 0) * 0x100000001B3;
  digest += static_cast<std::uint64_t>(&op - program_.ops.data() + 1) * 0x9E3779B97F4A7C15;
  if (std::find(recent_polls_.begin(), recent_polls_.end(), digest) != recent_polls_.end()) {
    ++repeated_polls_;
    last_poll_ = &op;
  } else {
    recent_polls_[next_poll_++ % recent_polls_.size()] = digest;
  }
}

std::string Warp::describe(unsigned lane) const {
  return block_.describe(index_ * kLanes + lane, block_.assignment().index);
}

std::string Warp::describe() const {
  return fmt::format("warp {} of block {}", index_,
                     describe_position(block_.launch().grid, block_.assignment().index));
}

std::vector<std::pair<const Op*, Mask>> Warp::places() const {
  std::vector<std::pair<const Op*, Mask>> places;
  places.reserve(paths_.size());
  for (const Path& path : paths_) places.emplace_back(&program_.ops[path.pc], path.lanes);
  return places;
}

}  // namespace warpwise::sim
