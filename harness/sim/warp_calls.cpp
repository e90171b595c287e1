// Calls. Each function has registers of its own, and a frame in each lane's local memory.
#include <algorithm>
#include <cstring>

#include "sim/block.hpp"

namespace warpwise::sim {
namespace {

Extent shifted(Extent extent, std::uint32_t by) { return {extent.offset + by, extent.size}; }

void copy_in_frame(Warp& warp, unsigned lane, Extent from, Extent to) {
  std::memcpy(warp.in_frame(to, lane), warp.in_frame(from, lane), std::min(from.size, to.size));
}

}  // namespace

void Warp::call(const Op& op, const Path& path) {
  const CallSite& site = program_.calls[op.target];
  const FunctionCode& caller = program_.functions[site.caller];
  std::map<std::uint32_t, Mask> ways;
  for_lanes(path.lanes, [&](unsigned lane) {
    const auto found = program_.function_at.find(registers_.get(op.sources[0], lane));
    if (found == program_.function_at.end()) {
      throw Fault{FindingKind::kInvalidPointer, op.line,
                  "The pointer that " + describe(lane) + " calls is not a device function's.",
                  "An object with virtual functions must be constructed on the device.",
                  Stop::kIllegalAddress};
    }
    const FunctionCode& callee = program_.functions[found->second];
    const std::uint64_t frame = registers_.get(program_.frame, lane) + caller.frame_bytes;
    if (frame + callee.frame_bytes > program_.local_bytes) {
      throw Fault{FindingKind::kOutOfBounds, op.line,
                  "The stack of " + describe(lane) + " overflows.",
                  "A thread's stack is small. Make the recursion a loop.", Stop::kIllegalAddress};
    }
    for (std::size_t i = 0; i < std::min(site.arguments.size(), callee.parameters.size()); ++i) {
      copy_in_frame(*this, lane, site.arguments[i],
                    shifted(callee.parameters[i], caller.frame_bytes));
    }
    if (program_.may_recurse) {
      for (const Slot slot : caller.registers)
        saved_registers_[lane].push_back(registers_.get(slot, lane));
    }
    registers_.set(program_.frame, lane, frame);
    ways[callee.entry] |= kLaneBit[lane];
  });
  const std::uint32_t reconvergence =
      open_reconvergence({kNowhere, path.pc, path.lanes, 0, path.reconvergence});
  for (const auto& [entry, lanes] : ways) paths_.push_back({entry, lanes, reconvergence});
}

// A function has one way out, so its lanes have reconverged, and the call's entry is innermost.
void Warp::return_from_call(const Op& op, const Path& path) {
  const std::uint32_t reconvergence = path.reconvergence;
  const CallSite& site = program_.calls[program_.ops[reconvergences_[reconvergence].call].target];
  const FunctionCode& caller = program_.functions[site.caller];
  const FunctionCode& callee = program_.functions[op.target];
  for_lanes(path.lanes, [&](unsigned lane) {
    registers_.set(program_.frame, lane, registers_.get(program_.frame, lane) - caller.frame_bytes);
    for (std::size_t i = 0; i < std::min(site.results.size(), callee.results.size()); ++i) {
      copy_in_frame(*this, lane, shifted(callee.results[i], caller.frame_bytes), site.results[i]);
    }
    if (!program_.may_recurse) return;
    for (auto slot = caller.registers.rbegin(); slot != caller.registers.rend(); ++slot) {
      registers_.set(*slot, lane, saved_registers_[lane].back());
      saved_registers_[lane].pop_back();
    }
  });
  arrive(reconvergence, path.lanes);
}

}  // namespace warpwise::sim
