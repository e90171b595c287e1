/// @file
/// An instruction, decoded once so that running it needs no text. The Decoder makes it, a Warp runs
/// it, and observers read it.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "ptx/module.hpp"
#include "sim/lanes.hpp"

namespace warpwise::sim {

/// Where an operand's 32 values are in a warp's registers. Constants have a place there too.
struct Slot {
  /// What each lane holds. 8-bit and 16-bit values use the low bits of 32, and the rest is garbage.
  enum class Width : std::uint8_t { kNone, kPredicate, k32, k64 };
  std::int32_t offset = 0;  ///< Its own, in bytes: below 0 for what never changes during a block.
  Width width = Width::kNone;   ///< What each lane holds.
  std::int32_t place = offset;  ///< Where its values are kept: see place_registers().

  /// Whether it is in use.
  explicit operator bool() const { return width != Width::kNone; }
};

/// The bytes of one 32-bit slot. Every offset is a multiple of this.
inline constexpr std::int32_t kSlotBytes = kLanes * sizeof(std::uint32_t);

/// The bytes of a slot of `width`.
constexpr std::int32_t bytes_of(Slot::Width width) {
  return width == Slot::Width::k64 ? 2 * kSlotBytes : kSlotBytes;
}

/// One lane's source values, each widened to 64 bits.
struct Values {
  std::uint64_t a;  ///< The first.
  std::uint64_t b;  ///< The second.
  std::uint64_t c;  ///< The third.
  std::uint64_t d;  ///< The fourth.
};

/// An operation on one lane. Slower than a loop over a warp, and enough for rare instructions.
using Scalar = std::function<std::uint64_t(const Values&)>;

/// What an operation does to the warp's place in the program.
enum class Flow : std::uint8_t {
  kNext,      ///< Op::run, and on to the next.
  kBranch,    ///< The lanes whose guard holds go to Op::target.
  kSwitch,    ///< Each lane goes to the entry of jump table Op::target that its first source picks.
  kCall,      ///< Op::target indexes Program::calls.
  kReturn,    ///< Op::target indexes Program::functions.
  kExit,      ///< The lanes end.
  kBarrier,   ///< The sources are its number, its thread count and a predicate to reduce.
  kWarpSync,  ///< Waits for the lanes in its second source, trades the first, and then Op::run.
  kGather,    ///< Waits until all the lanes of the warp are here, and joins them.
  kWait,      ///< Gives way to other warps, and goes on when Op::wait is over.
};

/// How a memory operation takes part in synchronisation.
enum class Ordering : std::uint8_t { kPlain, kVolatile, kAtomic, kReleasing };

/// The threads for which a fence, an atomic or a flag holds.
enum class Scope : std::uint8_t { kBlock, kCluster, kDevice };

/// What an observer needs to know about an operation, beyond its Flow.
enum class Role : std::uint8_t {
  kOther,
  kSelect,
  kAnd,
  kOr,
  kFence,
  kSyncWarp,
  kArriveOnly,
  kCopyFrom,        ///< The first half of a `cp.async`.
  kCopyTo,          ///< Its second half.
  kCommitCopies,    ///< Closes a group of them.
  kWaitForCopies,   ///< Waits for all but the newest Op::target groups.
  kHandOverCopies,  ///< Leaves the waiting for all of them to an `mbarrier`.
  kMoveSquares,     ///< `ldmatrix` or `stmatrix`: a lane's data is not what its address points to.
  kMultiplyAsync,   ///< `wgmma`: its results are not there until they are waited for.
  kProxyFence,      ///< Shows ordinary stores to bulk copies and `wgmma`.
};

class Warp;
struct Op;

/// Why some lanes cannot go on, for a report of a deadlock.
struct Stall {
  /// How likely it is that the mistake is here, and that others only wait because of it.
  enum Suspicion : std::uint8_t { kUnlikely, kUnknown, kPossible, kLikely, kCertain };

  std::string what{};              ///< What they wait for.
  std::string advice{};            ///< What to do, if the mistake is here.
  Suspicion suspicion = kUnknown;  ///< See Suspicion.
  ptx::SourceLine cause{};         ///< The line to blame, if it is not the wait's.
};

/// What a Flow::kWait waits for.
struct Wait {
  bool (*is_over)(const Op& op, const Warp& warp, Mask mask);       ///< Whether it has happened.
  Stall (*explain)(const Op& op, const Warp& warp, unsigned lane);  ///< Why not.
  bool can_time_out = false;  ///< Whether it ends anyway once nothing else can move.
};

/// The operands of an Op that has too many for its own slots.
struct Fragments {
  std::vector<Slot> results{};  ///< What it writes.
  std::vector<Slot> sources{};  ///< What it reads.
  unsigned products = 0;        ///< The multiply-adds that the tensor cores do for one warp.
};

/// One step of a warp. An instruction becomes one of these, perhaps with helpers before it.
struct Op {
  /// Does the work for the lanes in `mask`, which is never empty.
  using Run = void (*)(const Op& op, Warp& warp, Mask mask);

  Run run = nullptr;                ///< See Flow.
  Flow flow = Flow::kNext;          ///< See Flow.
  Role role = Role::kOther;         ///< See Role.
  bool is_helper = true;            ///< False for the one Op that stands for its instruction.
  Mask guard_flip = 0;              ///< All ones for `@!p`.
  Slot guard{};                     ///< The predicate, if there is one.
  std::array<Slot, 4> results{};    ///< What it writes.
  std::array<Slot, 5> sources{};    ///< What it reads. For memory, the address comes first.
  std::uint32_t target = 0;         ///< See Flow. Otherwise, a setting for Op::run.
  std::uint32_t reconvergence = 0;  ///< Where lanes that this splits meet again.
  std::int64_t offset = 0;          ///< For memory: added to the address.
  ptx::Type type{};                 ///< For memory: the type of an element.
  unsigned count = 1;               ///< For memory: the elements in a vector.
  ptx::Space space{};               ///< For memory: the state space.
  Ordering ordering{};              ///< For memory: see Ordering.
  Scope scope = Scope::kDevice;     ///< For memory and fences: see Scope.
  bool loads = false;               ///< For memory: whether its results come from there.
  bool stores = false;              ///< For memory: whether it writes there.
  bool is_deferrable = false;       ///< For an atomic: see DeferredAtomics.
  std::uint8_t commutes_with = 0;   ///< For an atomic: if not 0, those with this number commute.
  bool is_known_parameter = false;  ///< For a load: whether it reads one parameter, at Op::offset.
  Scalar scalar{};                  ///< For operations that work a lane at a time.
  const Wait* wait{};               ///< See Flow.
  std::shared_ptr<const Fragments> fragments{};  ///< See Fragments; mostly null.
  const ptx::Instruction* origin{};              ///< The instruction that it came from.
  ptx::SourceLine line{};                        ///< The user's line.

  /// Whether it stands for an instruction with this opcode.
  [[nodiscard]] bool is(std::string_view opcode) const {
    return !is_helper && origin != nullptr && origin->opcode == opcode;
  }
  /// Whether `slot` is among Op::results.
  [[nodiscard]] bool writes(Slot slot) const {
    return std::ranges::any_of(results, [&](Slot own) { return own && own.offset == slot.offset; });
  }
  /// Calls `visit(slot)` for each slot that it writes.
  template <typename Visit>
  void each_result(Visit visit) const {
    for (const Slot slot : results) {
      if (slot) visit(slot);
    }
    if (!fragments) return;
    for (const Slot slot : fragments->results) visit(slot);
  }
  /// Calls `visit(slot)` for each slot that it reads.
  template <typename Visit>
  void each_source(Visit visit) const {
    for (const Slot slot : sources) {
      if (slot) visit(slot);
    }
    if (!fragments) return;
    for (const Slot slot : fragments->sources) visit(slot);
  }
};

/// Calls `visit(slot)` for each of the slots of `op`, in use or not, so that it may change them.
template <typename Visit>
void change_slots(Op& op, Visit visit) {
  visit(op.guard);
  std::ranges::for_each(op.sources, visit);
  std::ranges::for_each(op.results, visit);
  if (!op.fragments) return;
  Fragments fragments = *op.fragments;
  std::ranges::for_each(fragments.sources, visit);
  std::ranges::for_each(fragments.results, visit);
  op.fragments = std::make_shared<Fragments>(std::move(fragments));
}

}  // namespace warpwise::sim
