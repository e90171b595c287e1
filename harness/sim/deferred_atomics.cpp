#include "sim/deferred_atomics.hpp"

#include <cmath>
#include <set>
#include <span>

#include "sim/parallel_guard.hpp"

namespace warpwise::sim {
namespace {

constexpr std::size_t kMostEntries = 8192;  // about 4 MB

}  // namespace

void find_deferrable_atomics(Program& program) {
  std::set<std::int32_t> read;
  for (const Op& op : program.ops) {
    op.each_source([&](Slot slot) { read.insert(slot.offset); });
    if (op.guard) read.insert(op.guard.offset);
  }
  for (Op& op : program.ops) {
    if (op.ordering == Ordering::kPlain ||
        (op.space != ptx::Space::kGlobal && op.space != ptx::Space::kGeneric))
      continue;
    // One with a narrower scope may be a race, and a sum of halves may stop growing. Observers can
    // tell those only if the blocks run in order.
    op.is_deferrable = op.loads && op.stores && op.scope == Scope::kDevice && op.count == 1 &&
                       !op.type.is_half() && op.type.bytes() >= 4 && !op.sources[2] &&
                       (!op.results[0] || !read.contains(op.results[0].offset));
    program.needs_order = program.needs_order || !op.is_deferrable;
  }
}

bool Turns::wait_for(std::uint32_t turn) const {
  for (std::uint32_t now = now_; now != turn; now = now_) {
    if (now == kAbandoned) return false;
    now_.wait(now);
  }
  return true;
}

void Turns::end(std::uint32_t turn) {
  now_.compare_exchange_strong(turn, turn + 1);
  now_.notify_all();
}

void Turns::abandon() {
  now_ = kAbandoned;
  now_.notify_all();
}

void DeferredAtomics::begin(Turns& turns, std::uint32_t turn, bool is_guarded) {
  turns_ = &turns;
  turn_ = turn;
  is_guarded_ = is_guarded;
  added_to_.clear();
}

void DeferredAtomics::note_unguarded(const Allocation& allocation, bool is_atomic) {
  const bool is_known = std::ranges::count(added_to_, &allocation) > 0;
  if (is_atomic && !is_known) added_to_.push_back(&allocation);
  if (!is_atomic && is_known) catch_up();
}

void DeferredAtomics::add(const Op& op, const PerLane<std::byte*>& places,
                          const PerLane<std::uint64_t>& terms, Mask lanes) {
  if (entries_.size() == kMostEntries) catch_up();
  entries_.push_back({&op, lanes, places, terms});
}

void DeferredAtomics::finish() {
  if (catch_up()) turns_->end(turn_);
}

bool DeferredAtomics::catch_up() {
  const bool is_my_turn = turns_->wait_for(turn_);
  for (const Entry& entry : std::span(entries_).first(is_my_turn ? entries_.size() : 0))
    entry.op->type.bytes() == 4 ? apply<std::uint32_t>(entry) : apply<std::uint64_t>(entry);
  entries_.clear();
  return is_my_turn;
}

// Only one thread is ever here, so this is the part that more cores cannot speed up.
template <typename Word>
void DeferredAtomics::apply(const Entry& entry) const {
  const Op& op = *entry.op;
  const bool is_float = op.type.is_float();
  const bool is_plain_sum = !is_float && op.origin->has("add");
  for_lanes(entry.lanes, [&](unsigned lane) {
    const std::atomic_ref word(*reinterpret_cast<Word*>(entry.places[lane]));
    const std::uint64_t old = word.load(std::memory_order_relaxed);
    const auto next = static_cast<Word>(is_plain_sum ? old + entry.terms[lane]
                                                     : op.scalar({old, entry.terms[lane], 0, 1}));
    word.store(next, std::memory_order_relaxed);
    using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
    if (is_float && is_guarded_ && !std::isfinite(std::bit_cast<Float>(next))) throw Conflict();
  });
}

}  // namespace warpwise::sim
