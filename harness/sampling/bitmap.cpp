#include "sampling/bitmap.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace warpwise::sampling {
namespace {

using Word = std::uint64_t;

constexpr std::uint64_t kBytesForABit = 2;
constexpr std::uint64_t kWordBits = 64;
constexpr std::size_t kPageWords = 512;

std::uint64_t first_bit(ByteRange run) { return run.start / kBytesForABit; }
std::uint64_t end_bit(ByteRange run) {
  return run.bytes == 0 ? first_bit(run) : (run.start + run.bytes - 1) / kBytesForABit + 1;
}
std::size_t words_for(std::uint64_t bytes) { return end_bit({0, bytes}) / kWordBits + 1; }

// Calls `visit(index, mask)` for each word with bits of `run`.
template <typename Visit>
void each_word(ByteRange run, Visit visit) {
  const std::uint64_t end = end_bit(run);
  for (std::uint64_t bit = first_bit(run); bit < end;) {
    const std::uint64_t count = std::min(kWordBits - bit % kWordBits, end - bit);
    visit(bit / kWordBits, ~Word{0} >> (kWordBits - count) << bit % kWordBits);
    bit += count;
  }
}

}  // namespace

Bitmap::Bitmap(std::uint64_t bytes)
    : storage_(words_for(bytes) * sizeof(Word)),
      words_(reinterpret_cast<Word*>(storage_.data()), words_for(bytes)),
      is_page_used_(words_.size() / kPageWords + 1) {}

bool Bitmap::may_have_marks(std::size_t word) const { return is_page_used_[word / kPageWords]; }

// A page that is read before it is written faults twice. So this starts with a write.
void Bitmap::use_page_of(std::size_t word) {
  if (may_have_marks(word)) return;
  std::atomic_ref(words_[word]) |= 0;
  is_page_used_[word / kPageWords] = true;
}

template <typename Visit>
void Bitmap::each_marked_word(Visit visit) const {
  for (std::size_t first = 0; first < words_.size(); first += kPageWords) {
    if (!may_have_marks(first)) continue;
    for (std::size_t i = first; i < std::min(first + kPageWords, words_.size()); ++i) {
      if (words_[i] != 0) visit(i, words_[i]);
    }
  }
}

bool Bitmap::add(ByteRange run) {
  Word before = 0;
  each_word(run, [&](std::size_t index, Word mask) {
    use_page_of(index);
    const std::atomic_ref word(words_[index]);
    Word old = word.load(std::memory_order_relaxed);
    while ((old & mask) != mask && !word.compare_exchange_weak(old, old | mask)) continue;
    before |= old & mask;
  });
  return before != 0;
}

void Bitmap::remove(ByteRange run) {
  each_word(run, [&](std::size_t index, Word mask) {
    if (may_have_marks(index)) words_[index] &= ~mask;
  });
}

// The first bit from `bit` on that is as `wanted`, or else `end`.
std::uint64_t Bitmap::next(std::uint64_t bit, std::uint64_t end, bool wanted) const {
  const Word flip = wanted ? 0 : ~Word{0};
  const std::size_t last_word = (end + kWordBits - 1) / kWordBits;
  while (bit < end) {
    std::size_t word = bit / kWordBits;
    const std::size_t stop = std::min((word / kPageWords + 1) * kPageWords, last_word);
    const bool is_used = may_have_marks(word);
    if (!is_used && !wanted) return bit;
    for (Word mask = ~Word{0} << bit % kWordBits; is_used && word < stop; ++word, mask = ~Word{0}) {
      const Word found =
          (std::atomic_ref(words_[word]).load(std::memory_order_relaxed) ^ flip) & mask;
      if (found != 0)
        return std::min(word * kWordBits + static_cast<Word>(std::countr_zero(found)), end);
    }
    bit = stop * kWordBits;
  }
  return end;
}

bool Bitmap::overlaps(ByteRange run) const {
  return next(first_bit(run), end_bit(run), true) < end_bit(run);
}

void Bitmap::add(const Bitmap& other) {
  other.each_marked_word([&](std::size_t index, Word marks) {
    use_page_of(index);
    words_[index] |= marks;
  });
}

void Bitmap::remove(const Bitmap& other) {
  other.each_marked_word([&](std::size_t index, Word marks) {
    if (may_have_marks(index)) words_[index] &= ~marks;
  });
}

void Bitmap::each_run(ByteRange within, bool is_marked,
                      const std::function<void(ByteRange)>& visit) const {
  const std::uint64_t end = end_bit(within);
  for (std::uint64_t bit = next(first_bit(within), end, is_marked); bit < end;) {
    const std::uint64_t after = next(bit, end, !is_marked);
    const std::uint64_t start = std::max(bit * kBytesForABit, within.start);
    visit({start, std::min(after * kBytesForABit, within.start + within.bytes) - start});
    bit = next(after, end, is_marked);
  }
}

}  // namespace warpwise::sampling
