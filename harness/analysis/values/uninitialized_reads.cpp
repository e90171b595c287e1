#include "analysis/values/uninitialized_reads.hpp"

#include <fmt/format.h>

#include <set>

#include "ptx/source_lines.hpp"
#include "sim/block.hpp"
#include "sim/fragments.hpp"
#include "sim/instructions/shuffle.hpp"

namespace warpwise::analysis {
namespace {

using sim::Mask;
using Kind = sim::Access::Kind;

constexpr std::uint32_t kNeverWritten = ~0U;

// Added to a Taint::origin where the Op has read an unset register, or unset local memory.
constexpr std::uint32_t kOwnVariable = 1U << 30;

// The lanes in which the source at `index` can affect the result.
Mask lanes_that_matter(const sim::Event& event, std::size_t index) {
  const sim::Op& op = event.op;
  const sim::Registers& registers = event.warp.registers();
  if (op.role == sim::Role::kSelect && index < 2)
    return registers.predicate(op.sources[2]) ^ (index == 0 ? 0 : sim::kAllLanes);
  if ((op.role == sim::Role::kAnd || op.role == sim::Role::kOr) &&
      op.results[0].width == sim::Slot::Width::kPredicate && index < 2) {
    return registers.predicate(op.sources[1 - index]) ^
           (op.role == sim::Role::kAnd ? 0 : sim::kAllLanes);
  }
  return sim::kAllLanes;
}

// The lanes that a shuffle or a warp's reduction gives a value from one of `senders`.
Mask receivers(const sim::Event& event, Mask senders) {
  const sim::Op& op = event.op;
  const sim::Registers& registers = event.warp.registers();
  Mask lanes = 0;
  sim::for_lanes(senders == 0 ? 0 : event.executed, [&](unsigned lane) {
    Mask from = 0;  // the bits of a vote are too often masked off afterwards
    if (op.origin->opcode == "shfl")
      from = sim::kLaneBit[sim::shuffle_source(op, registers, lane).value_or(lane)];
    if (op.origin->opcode == "redux") from = static_cast<Mask>(registers.get(op.sources[1], lane));
    if ((from & senders) != 0) lanes |= sim::kLaneBit[lane];
  });
  return lanes;
}

std::string describe_absence(const sim::Op& op, const sim::Warp& warp, Mask readers) {
  const unsigned lane = sim::first_lane(readers);
  const unsigned from = sim::shuffle_source(op, warp.registers(), lane).value_or(lane);
  const auto mask = static_cast<Mask>(warp.registers().get(op.sources[1], lane));
  const bool exists = warp.index() * sim::kLanes + from < sim::volume(warp.block().launch().block);
  return fmt::format("Here lane {} of {} reads lane {}, which {}.", lane, warp.describe(), from,
                     !exists ? "the block is too small to have"
                     : sim::has_lane(mask, from)
                         ? "has ended"
                         : fmt::format("the mask {:#010x} leaves out", mask));
}

}  // namespace

sim::Need UninitializedReadCheck::need_for(const sim::Op& op, std::uint32_t pc) const {
  // Until something is tainted, there are no values to follow.
  const bool may_taint = unset_.uses[pc] != UnsetRegisters::Use::kNone ||
                         op.flow == sim::Flow::kCall || op.flow == sim::Flow::kReturn;
  return may_taint ? sim::Need::kAlways : sim::Need::kIfItAccesses;
}

void UninitializedReadCheck::on_block(sim::Block& block) {
  block_ = &block;
  if (!shared_)
    shared_ =
        std::make_unique<sim::Mapping>(sim::kDynamicShared + block.launch().dynamic_shared + 4);
  marked_words_ = 0;
  for (const sim::SharedVariable& variable : block.shared_variables()) {
    if (variable.is_reserved) continue;
    marked_words_ +=
        (variable.extent.offset + variable.extent.size + 3) / 4 - variable.extent.offset / 4;
    std::fill(shared_word(variable.extent.offset),
              shared_word(variable.extent.offset + variable.extent.size + 3), kNeverWritten);
  }
  block.ignore_shared_loads(this, marked_words_ == 0);
  absences_.clear();
  warps_.clear();
  warps_.resize(block.warps().size());
  if (unset_.slots.empty()) return;
  for (WarpState& warp : warps_) {
    warp.unset.resize(count_registers(block.launch().program));
    for (const sim::Slot slot : unset_.slots) warp.unset[number_of(slot)] = sim::kAllLanes;
  }
}

std::uint32_t* UninitializedReadCheck::shared_word(std::uint64_t address) const {
  return reinterpret_cast<std::uint32_t*>(shared_->data()) + address / 4;
}

std::uint32_t& UninitializedReadCheck::local_byte(WarpState& warp, std::uint64_t address,
                                                  unsigned lane) {
  if (const std::size_t size = (address + 1) * sim::kLanes; warp.local.size() < size)
    warp.local.resize(size, kNeverWritten);
  return warp.local[address * sim::kLanes + lane];
}

UninitializedReadCheck::Taint UninitializedReadCheck::taint_of(const WarpState& warp,
                                                               sim::Slot slot) {
  return warp.has_taint && slot.offset > 0
             ? warp.slots[static_cast<std::size_t>(slot.offset / sim::kSlotBytes)]
             : Taint{};
}

const sim::Op& UninitializedReadCheck::origin_of(const Taint& taint) const {
  return block_->launch().program.ops[taint.origin % kOwnVariable];
}

void UninitializedReadCheck::set_taint(WarpState& warp, sim::Slot slot, const Taint& taint,
                                       Mask lanes) const {
  if (!slot || (!warp.has_taint && taint.lanes == 0)) return;
  warp.has_taint = true;
  block_->warps()[static_cast<std::size_t>(&warp - warps_.data())].watch_closely();
  warp.slots.resize(
      static_cast<std::size_t>(block_->launch().program.register_bytes / sim::kSlotBytes));
  Taint& stored = warp.slots[static_cast<std::size_t>(slot.offset / sim::kSlotBytes)];
  stored.lanes &= ~lanes;
  stored.add(taint, lanes);
}

void UninitializedReadCheck::on_instruction(const sim::Event& event) {
  WarpState& warp = warps_[event.warp.index()];
  if (warp.has_taint && event.pc == warp.steered_until) warp.steered.lanes &= ~event.active;
  const UnsetRegisters::Use use = unset_.uses[event.pc];
  if (use == UnsetRegisters::Use::kPlain) follow_unset(event, warp);
  if (event.op.flow == sim::Flow::kCall || event.op.flow == sim::Flow::kReturn)
    follow_call(event, warp);
  for (const sim::Access& access : event.accesses) {
    const bool is_clean = access.space == ptx::Space::kShared
                              ? marked_words_ == 0
                              : access.space != ptx::Space::kLocal && access.unwritten == 0;
    if (warp.has_taint || !is_clean) follow_access(event, warp, access);
  }
  if (warp.has_taint && event.accesses.empty()) follow_values(event, warp);
  if (use == UnsetRegisters::Use::kFoldedNan)
    set_taint(warp, event.op.results[0], {event.executed, event.pc + kOwnVariable}, event.executed);
}

// An unset register is tainted only when it is used, so that until then nothing else is followed.
void UninitializedReadCheck::follow_unset(const sim::Event& event, WarpState& warp) {
  const sim::Op& op = event.op;
  const auto unset_in = [&](sim::Slot slot) {
    return is_register(slot) ? warp.unset[number_of(slot)] : 0;
  };
  const auto use = [&](sim::Slot slot, Mask lanes) {
    lanes &= unset_in(slot);
    if (lanes != 0) set_taint(warp, slot, {lanes, event.pc + kOwnVariable}, lanes);
  };
  use(op.guard, event.active);
  Mask copied = 0;
  if (std::ranges::any_of(op.sources, unset_in)) {
    if (is_plain_move(op)) copied = unset_in(op.sources[0]) & event.executed;
    // nvcc starts from an unset register when it packs small values into one.
    const bool packs = is_any_of(op, {"mov", "prmt", "bfi"});
    for (std::size_t i = 0; i < op.sources.size() && !packs; ++i)
      use(op.sources[i], event.executed & lanes_that_matter(event, i));
  }
  op.each_result([&](sim::Slot slot) {
    warp.unset[number_of(slot)] = (unset_in(slot) & ~event.executed) | copied;
  });
}

void UninitializedReadCheck::follow_call(const sim::Event& event, WarpState& warp) {
  if (!warp.calls) warp.calls = std::make_unique<CallCopies>();
  for (const auto& [lane, to, from] : warp.calls->follow(event)) {
    for (std::uint32_t i = 0; i < to.size; ++i) {
      const std::uint32_t state = from ? local_byte(warp, *from + i, lane) : kNeverWritten;
      local_byte(warp, to.offset + i, lane) = state;
    }
  }
}

void UninitializedReadCheck::on_shuffle(const sim::Op& op, const sim::Warp& warp, Mask /*lanes*/,
                                        Mask without_source) {
  if (without_source == 0) return;
  const auto pc = static_cast<std::uint32_t>(&op - block_->launch().program.ops.data());
  set_taint(warps_[warp.index()], op.results[0], {without_source, pc}, without_source);
  if (!absences_.contains(pc)) absences_[pc] = describe_absence(op, warp, without_source);
}

void UninitializedReadCheck::on_transfer(const sim::Transfer& transfer) {
  if (!transfer.writes || marked_words_ == 0) return;
  for (const std::uint32_t address : transfer.chunks) mark_shared(address, sim::kChunkBytes, 0);
}

UninitializedReadCheck::Taint UninitializedReadCheck::loaded_taint(const sim::Event& event,
                                                                   WarpState& warp,
                                                                   const sim::Access& access,
                                                                   unsigned element) const {
  Taint taint{access.unwritten, event.pc};
  const unsigned offset = element * event.op.type.bytes();
  if (access.space == ptx::Space::kLocal) {
    sim::for_lanes(access.lanes, [&](unsigned lane) {
      // One good byte will do: a struct's padding is often copied along with it.
      std::uint32_t state = kNeverWritten;
      for (unsigned i = 0; i < event.op.type.bytes() && state != 0; ++i)
        state = std::min(state, local_byte(warp, access.addresses[lane] + offset + i, lane));
      if (state != 0)
        taint.add(
            {sim::kLaneBit[lane], state == kNeverWritten ? event.pc + kOwnVariable : state - 1},
            sim::kAllLanes);
    });
  }
  if (access.space != ptx::Space::kShared || marked_words_ == 0) return taint;
  std::uint32_t any = 0;
  for (const std::uint64_t address : access.addresses) any |= *shared_word(address + offset);
  if (any == 0) return taint;
  sim::for_lanes(access.lanes, [&](unsigned lane) {
    const std::uint32_t state = *shared_word(access.addresses[lane] + offset);
    if (state != 0)
      taint.add({sim::kLaneBit[lane], state == kNeverWritten ? event.pc : state - 1},
                sim::kAllLanes);
  });
  return taint;
}

void UninitializedReadCheck::follow_access(const sim::Event& event, WarpState& warp,
                                           const sim::Access& access) {
  const sim::Op& op = event.op;
  if (const Taint address = taint_of(warp, op.sources[0]); (address.lanes & access.lanes) != 0) {
    block_->footprint().note_garbage_address(origin_of(address).line);
    report(event, address, "goes into an address");
  }
  if (op.role == sim::Role::kMoveSquares) {
    for (const sim::Slot result : op.results) set_taint(warp, result, {}, sim::kAllLanes);
    if (access.kind == Kind::kLoad || access.space != ptx::Space::kShared) return;
    return sim::for_lanes(
        access.lanes, [&](unsigned lane) { mark_shared(access.addresses[lane], access.bytes, 0); });
  }

  for (unsigned element = 0; element < op.count; ++element) {
    Taint taint;
    taint.add(warp.steered, access.lanes);
    taint.add(taint_of(warp, op.guard), access.lanes);
    if (access.kind != Kind::kLoad)
      taint.add(taint_of(warp, op.sources[element + 1]), access.lanes);
    const bool overwrites =
        access.kind == Kind::kStore || (access.kind == Kind::kAtomic && op.origin->has("exch"));
    if (!overwrites) taint.add(loaded_taint(event, warp, access, element), access.lanes);
    set_taint(warp, op.results[element], taint, access.lanes);
    if (access.kind == Kind::kLoad) continue;

    if (access.space == ptx::Space::kGlobal && taint.lanes != 0 &&
        !is_padding(event, warp, taint)) {
      block_->footprint().note_garbage(origin_of(taint).line, access, taint.lanes & access.lanes);
      report(event, taint, "goes into what is stored");
    }
    const unsigned bytes = op.type.bytes();
    sim::for_lanes(access.space == ptx::Space::kLocal ? access.lanes : 0, [&](unsigned lane) {
      for (unsigned i = 0; i < bytes; ++i) {
        local_byte(warp, access.addresses[lane] + element * bytes + i, lane) =
            sim::has_lane(taint.lanes, lane) ? taint.origin + 1 : 0;
      }
    });
    if (access.space != ptx::Space::kShared || (marked_words_ == 0 && taint.lanes == 0)) continue;
    sim::for_lanes(access.lanes, [&](unsigned lane) {
      // A part of a word counts for all of it, and so can only ever clear it.
      const std::uint32_t state =
          bytes >= 4 && sim::has_lane(taint.lanes, lane) ? taint.origin + 1 : 0;
      mark_shared(access.addresses[lane] + element * bytes, bytes, state);
    });
  }
}

// A struct is stored as one vector, with the members that it was never given.
bool UninitializedReadCheck::is_padding(const sim::Event& event, const WarpState& warp,
                                        const Taint& taint) const {
  const sim::Op& origin = origin_of(taint);
  const bool is_copied = origin.count > 1 && taint.origin >= kOwnVariable;
  const auto values = std::span(event.op.sources).subspan(1, event.op.count);
  return is_copied && event.op.count > 1 && std::ranges::any_of(values, [&](sim::Slot slot) {
           return (taint_of(warp, slot).lanes & taint.lanes) == 0;
         });
}

void UninitializedReadCheck::mark_shared(std::uint64_t address, unsigned bytes,
                                         std::uint32_t state) {
  const bool was_clean = marked_words_ == 0;
  for (std::uint32_t& word : std::span(shared_word(address), (bytes + 3) / 4)) {
    marked_words_ = marked_words_ + (state != 0 ? 1 : 0) - (word != 0 ? 1 : 0);
    word = state;
  }
  if (was_clean != (marked_words_ == 0)) block_->ignore_shared_loads(this, !was_clean);
}

// In `if (s[other] > s[me]) s[me] = s[other]`, garbage decides the result even when nothing is
// stored. Only stores that no further test guards are certain to have been skipped for it.
void UninitializedReadCheck::follow_skipped_stores(const sim::Event& event, const Taint& taint) {
  const sim::Launch& launch = block_->launch();
  std::set<std::int32_t> stale_slots;
  for (std::uint32_t pc = event.pc + 1; pc < event.op.target; ++pc) {
    const sim::Op& op = launch.program.ops[pc];
    if (op.flow != sim::Flow::kNext) return;
    for (const sim::Slot result : op.results) {
      if (result) stale_slots.insert(result.offset);
    }
    if (!op.is("st") || op.guard) continue;
    if (op.space == ptx::Space::kGlobal) {
      block_->footprint().note_garbage(origin_of(taint).line, {}, 0);
      report(event, taint, "decides whether a result is stored");
    }
    const unsigned bytes = op.type.bytes() * op.count;
    if (op.space != ptx::Space::kShared || bytes < 4 || stale_slots.contains(op.sources[0].offset))
      continue;
    sim::for_lanes(taint.lanes, [&](unsigned lane) {
      const std::uint64_t address = static_cast<std::uint32_t>(
          event.warp.registers().get(op.sources[0], lane) + static_cast<std::uint64_t>(op.offset));
      if (address + bytes <= sim::kDynamicShared + launch.dynamic_shared)
        mark_shared(address, bytes, taint.origin + 1);
    });
  }
}

void UninitializedReadCheck::follow_values(const sim::Event& event, WarpState& warp) {
  const sim::Op& op = event.op;
  Taint taint;
  taint.add(taint_of(warp, op.guard), event.active);
  if (op.flow == sim::Flow::kBranch && taint.lanes != 0) {
    if (warp.steered.lanes == 0) warp.steered_until = op.reconvergence;
    warp.steered.add(taint, event.active);
    if (const Mask jumping = taint.lanes & event.executed; jumping != 0)
      follow_skipped_stores(event, {jumping, taint.origin});
  }
  if (op.flow == sim::Flow::kWarpSync && op.results[0]) {
    const Taint sent = taint_of(warp, op.sources[0]);
    set_taint(warp, op.results[0], {receivers(event, sent.lanes), sent.origin}, event.executed);
    return set_taint(warp, op.results[1], {}, event.executed);
  }
  if (op.flow == sim::Flow::kNext) {
    taint.add(warp.steered, event.executed);
    for (std::size_t i = 0; i < op.sources.size(); ++i)
      taint.add(taint_of(warp, op.sources[i]), lanes_that_matter(event, i));
  }
  for (const sim::Slot result : op.results) set_taint(warp, result, taint, event.executed);
  if (!op.fragments) return;
  for (const sim::Slot result : op.fragments->results) set_taint(warp, result, {}, event.executed);
}

void UninitializedReadCheck::report(const sim::Event& event, const Taint& taint, const char* use) {
  const std::uint32_t pc = taint.origin % kOwnVariable;
  const sim::Op& origin = block_->launch().program.ops[pc];
  const bool is_variable = taint.origin >= kOwnVariable;
  const bool is_shuffle = !is_variable && origin.flow == sim::Flow::kWarpSync;
  // A library's kernel fills the end of a tile with garbage on purpose, and drops what comes of it.
  // Only the arrays that it is given are the user's to fill.
  const bool is_given = !is_variable && !is_shuffle && origin.space != ptx::Space::kShared &&
                        origin.space != ptx::Space::kLocal;
  if (origin.line == ptx::kInLibrary && !is_given) return;
  sim::Fault fault{
      .kind = is_shuffle ? FindingKind::kInactiveLane : FindingKind::kUninitializedRead,
      .related = {event.op.line}};
  if (!block_->is_unreported(origin, fault.kind)) return;
  if (is_shuffle) {
    fault.message = absences_[pc] + " What it gets is undefined.";
    fault.advice =
        "Let all 32 lanes take part, with a value that changes nothing where there is no data: 0 "
        "for a sum. Or use what a shuffle gives only if its source lane is there.";
  } else if (is_variable) {
    fault.message = unset_.uses[pc] == UnsetRegisters::Use::kFoldedNan
                        ? "The compiler has put a constant NaN here, as it does for arithmetic on "
                          "a local variable or array that nothing has set."
                        : "This reads a local variable or array that nothing has set.";
    fault.advice =
        "A thread's own variables start as garbage. Give each a first value: float sum = 0, or "
        "float sums[4] = {}.";
    fault.topic = Topic::kUnsetVariable;
  } else if (origin.space == ptx::Space::kShared) {
    fault.message = "This reads shared memory that nothing has written.";
    fault.advice =
        "Shared memory starts as garbage. Either this reads the wrong element, or the store that "
        "should fill it misses it, by its index or by a condition. Where there is no data, store "
        "a zero.";
  } else {
    fault.message = "This reads memory that nothing has written.";
    fault.advice =
        "Memory from cudaMalloc starts as garbage, and so does an output. Fill it first, with "
        "cudaMemcpy, cudaMemset or a kernel.";
    fault.is_from_global = true;
    if (origin.ordering == sim::Ordering::kAtomic) fault.topic = Topic::kUnsetTotal;
  }
  fault.message += fmt::format(
      " In {}, the value {} {}.", event.warp.describe(sim::first_lane(taint.lanes)), use,
      event.op.line == origin.line ? "here" : fmt::format("on line {}", event.op.line.line));
  block_->report(origin, std::move(fault));
}

}  // namespace warpwise::analysis
