// How a warp's lanes part and meet again.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/block.hpp"

namespace warpwise::sim {

void Warp::split(const Op& op, const Path& path,
                 std::span<const std::pair<std::uint32_t, Mask>> ways) {
  // Lanes that leave a loop on different trips all wait to reconverge at one place.
  const bool is_same = reconvergences_[path.reconvergence].pc == op.reconvergence;
  const std::uint32_t reconvergence =
      is_same ? path.reconvergence
              : open_reconvergence({op.reconvergence, kNowhere, path.lanes, 0, path.reconvergence});
  for (const auto& [pc, lanes] : ways) paths_.push_back({pc, lanes, reconvergence});
  // Lanes that only have to end do so at once, so that nothing waits for them.
  for (std::size_t i = paths_.size() - ways.size(); i + 1 < paths_.size(); ++i) {
    if (program_.ops[paths_[i].pc].flow == Flow::kExit) std::swap(paths_[i], paths_.back());
  }
}

std::uint32_t Warp::open_reconvergence(const Reconvergence& reconvergence) {
  std::uint32_t index = 1;
  while (index < reconvergences_.size() && reconvergences_[index].expected != 0) ++index;
  if (index == reconvergences_.size()) reconvergences_.emplace_back();
  reconvergences_[index] = reconvergence;
  return index;
}

void Warp::arrive(std::uint32_t reconvergence, Mask lanes) {
  reconvergences_[reconvergence].arrived |= lanes;
  if (reconvergences_[reconvergence].arrived == reconvergences_[reconvergence].expected)
    leave_reconvergence(reconvergences_[reconvergence]);
}

void Warp::leave_reconvergence(Reconvergence& reconvergence) {
  paths_.push_back({reconvergence.pc == kNowhere ? reconvergence.call + 1 : reconvergence.pc,
                    reconvergence.arrived, reconvergence.outer});
  reconvergence.expected &= ~std::exchange(reconvergence.arrived, 0);
}

bool Warp::leave_any_reconvergence() {
  const auto found = std::find_if(reconvergences_.rbegin(), reconvergences_.rend(),
                                  [](const Reconvergence& m) { return m.arrived != 0; });
  if (found == reconvergences_.rend()) return false;
  leave_reconvergence(*found);
  return true;
}

void Warp::end_lanes(Mask lanes) {
  alive_ &= ~lanes;
  for (Reconvergence& reconvergence : reconvergences_) {
    reconvergence.expected &= ~lanes;
    if (reconvergence.arrived != 0 && reconvergence.arrived == reconvergence.expected)
      leave_reconvergence(reconvergence);
  }
  if (alive_ != 0) complete_warp_syncs();
  block_.lanes_ended();
}

// A path with no lanes stands for one whose guard holds in only some of them.
void Warp::gather(const Op& op, Path path) {
  if (alive_ != kAllLanes || path.lanes == 0) {
    throw Fault{
        FindingKind::kBarrierDivergence, op.line,
        "Only some lanes of " + describe() + " get to this instruction, which needs all 32.",
        "Threads beyond the edge must take part too: give them zeros, and guard only the stores.",
        Stop::kIllegalInstruction};
  }
  std::erase_if(paths_, [&](const Path& other) {
    const bool is_here = other.state == Path::State::kGathering && other.pc == path.pc &&
                         other.reconvergence == path.reconvergence;
    path.lanes |= is_here ? other.lanes : 0;
    return is_here;
  });
  path.state = path.lanes == kAllLanes ? Path::State::kReady : Path::State::kGathering;
  paths_.push_back(path);
}

// The lanes that a path at a Flow::kWarpSync is waiting for. Each tile names its own.
Mask Warp::members(const Path& path) const {
  const auto* masks = registers_.row<Mask>(program_.ops[path.pc].sources[1]);
  Mask wanted = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    wanted |= has_lane(path.lanes, lane) ? masks[lane] : 0;
  return wanted & alive_;
}

void Warp::check_masks(const Op& op, Mask lanes) const {
  const auto* masks = registers_.row<Mask>(op.sources[1]);
  Mask included = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) included |= masks[lane] & kLaneBit[lane];
  if ((lanes & ~included) == 0 || !block_.is_unreported(op, FindingKind::kInactiveLane)) return;
  const unsigned lane = first_lane(lanes & ~included);
  block_.report(op, {.kind = FindingKind::kInactiveLane,
                     .message = fmt::format("Here {} is lane {} of its warp, and passes the mask "
                                            "{:#010x}, which leaves that lane out. CUDA does not "
                                            "say what happens then.",
                                            describe(lane), lane, masks[lane]),
                     .advice = "The mask names every lane that makes the call: 0xffffffff for a "
                               "whole warp. Widen it, or let only the lanes in it get here."});
}

// The usual case, in which nobody has to wait. False if some mask leaves a lane out.
bool Warp::sync_whole_warp(const Op& op) {
  Mask in_all = kAllLanes;
  for (const Mask mask : std::span(registers_.row<Mask>(op.sources[1]), kLanes)) in_all &= mask;
  if (in_all != kAllLanes) return false;
  traded = registers_.get_all(op.sources[0]);
  traders = kAllLanes;
  op.run(op, *this, kAllLanes);
  return true;
}

// Paths at different instructions of one kind meet each other, as they do since Volta.
void Warp::complete_warp_syncs() {
  for (const Path& seed : paths_) {
    if (seed.state != Path::State::kAtWarpSync) continue;
    const Op& seed_op = program_.ops[seed.pc];
    Mask wanted = seed.lanes;
    Mask here = 0;
    for (Mask before = ~here; before != here;) {
      before = here;
      for (const Path& path : paths_) {
        const Op& op = program_.ops[path.pc];
        if (path.state != Path::State::kAtWarpSync || op.run != seed_op.run ||
            op.target != seed_op.target || (path.lanes & wanted & ~here) == 0) {
          continue;
        }
        here |= path.lanes;
        wanted |= members(path);
        if (path.lanes == kAllLanes) {
          traded = registers_.get_all(op.sources[0]);
          continue;
        }
        for_lanes(path.lanes,
                  [&](unsigned lane) { traded[lane] = registers_.get(op.sources[0], lane); });
      }
    }
    if ((wanted & ~here) != 0) continue;

    traders = here;
    for (Path& path : paths_) {
      if ((path.lanes & here) == 0) continue;
      const Op& op = program_.ops[path.pc];
      op.run(op, *this, path.lanes);
      path = {path.pc + 1, path.lanes, path.reconvergence};
    }
  }
}

}  // namespace warpwise::sim
