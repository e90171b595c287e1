#include "sim/deferred_atomics.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "sim/parallel_guard.hpp"

namespace warpwise::sim {
namespace {

constexpr std::size_t kMostEntries = 1 << 18;  // 6 MB
constexpr std::size_t kMostLeft = 1 << 10;

constexpr std::array kCommuting = {"add", "and", "or", "xor", "min", "max"};

// See Op::commutes_with. A sum of floats depends on its order.
std::uint8_t commuting_kind(const Op& op) {
  const auto* const found =
      std::ranges::find_if(kCommuting, [&](const char* name) { return op.origin->has(name); });
  if (op.type.is_float() || found == kCommuting.end()) return 0;
  return static_cast<std::uint8_t>(4 * (found - kCommuting.begin() + 1) +
                                   (op.type.bytes() == 8 ? 2 : 0) + (op.type.is_signed() ? 1 : 0));
}

// An addition needs no call.
std::uint64_t combine(const Op& op, std::uint64_t a, std::uint64_t b) {
  return adds_integers(op) ? a + b : op.scalar({a, b, 0, 1});
}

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
    if (op.is_deferrable) op.commutes_with = commuting_kind(op);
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

void Turns::end(std::uint32_t turn, std::function<void()> work) {
  std::unique_lock lock(mutex_);
  left_[turn] = std::move(work);
  for (turn = now_; const auto next = left_.extract(turn); ++turn) {
    lock.unlock();
    next.mapped()();
    lock.lock();
    if (std::uint32_t expected = turn; !now_.compare_exchange_strong(expected, turn + 1)) return;
    now_.notify_all();
  }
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

// `partials_` has the latest entry for some of the words, by their addresses. It joins the list
// when another takes its place, so that each word's atomics stay in order.
void DeferredAtomics::add(const Op& op, const PerLane<std::byte*>& places,
                          const PerLane<std::uint64_t>& terms, Mask lanes) {
  if (entries_.size() >= kMostEntries) catch_up();
  for_lanes(lanes, [&](unsigned lane) {
    // An atomic of 8 bytes may lie over two of 4, so it gives way to both.
    const auto pair = reinterpret_cast<std::uintptr_t>(places[lane]) / 8 * 2 % kPartials;
    const auto index =
        static_cast<std::uint32_t>(pair + reinterpret_cast<std::uintptr_t>(places[lane]) / 4 % 2);
    Entry& partial = partials_[index];
    if (partial.place == places[lane] && op.commutes_with != 0 &&
        partial.op->commutes_with == op.commutes_with) {
      partial.term = combine(op, partial.term, terms[lane]);
      return;
    }
    if (Entry& other = partials_[index ^ 1];
        other.place != nullptr && (op.type.bytes() == 8 || other.op->type.bytes() == 8)) {
      entries_.push_back(other);
      other.place = nullptr;
    }
    if (partial.op == nullptr) used_partials_.push_back(index);
    if (partial.place != nullptr) entries_.push_back(partial);
    partial = {&op, places[lane], terms[lane]};
  });
}

void DeferredAtomics::finish() {
  // A long list is not left lying, or a thread that is ahead of the others could fill the memory.
  if (entries_.size() > kMostLeft) catch_up();
  turns_->end(turn_,
              [entries = take_entries(), is_guarded = is_guarded_] { apply(entries, is_guarded); });
}

std::vector<DeferredAtomics::Entry> DeferredAtomics::take_entries() {
  for (const std::uint32_t index : used_partials_) {
    if (partials_[index].place != nullptr) entries_.push_back(partials_[index]);
    partials_[index] = {};
  }
  used_partials_.clear();
  return std::exchange(entries_, {});
}

void DeferredAtomics::catch_up() {
  const std::vector<Entry> entries = take_entries();
  if (turns_->wait_for(turn_)) apply(entries, is_guarded_);
}

void DeferredAtomics::apply(const std::vector<Entry>& entries, bool is_guarded) {
  for (const Entry& entry : entries) {
    entry.op->type.bytes() == 4 ? apply<std::uint32_t>(entry, is_guarded)
                                : apply<std::uint64_t>(entry, is_guarded);
  }
}

// Only one thread is ever here, so this is the part that more cores cannot speed up.
template <typename Word>
void DeferredAtomics::apply(const Entry& entry, bool is_guarded) {
  const Op& op = *entry.op;
  const std::atomic_ref word(*reinterpret_cast<Word*>(entry.place));
  const auto next =
      static_cast<Word>(combine(op, word.load(std::memory_order_relaxed), entry.term));
  word.store(next, std::memory_order_relaxed);
  using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
  if (is_guarded && op.type.is_float() && !std::isfinite(std::bit_cast<Float>(next)))
    throw Conflict();
}

}  // namespace warpwise::sim
