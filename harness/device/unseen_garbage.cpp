#include "device/unseen_garbage.hpp"

#include <algorithm>
#include <cstring>

namespace warpwise::device {
namespace {

sim::Ranges all_of(const sim::Use& use) { return {use.allocation->address, use.allocation->size}; }

// Where the bytes were not tracked, it may be any of them.
sim::Ranges or_all(const sim::Use& use, sim::Ranges bytes) {
  bytes.add(use.updated);
  return bytes.empty() ? all_of(use) : bytes;
}

bool reads_any(const sim::Footprint& footprint, const sim::Ranges& bytes) {
  return std::ranges::any_of(footprint.uses, [&](const sim::Use& use) {
    return use.is_read && or_all(use, use.read).overlaps(bytes);
  });
}

// The bytes that nothing has written. If they are too scattered to list, the rest is taken whole.
sim::Ranges unwritten_in(const sim::Allocation& array) {
  sim::Ranges bytes;
  const std::byte* marks = array.written(array.address);
  if (marks == nullptr) return bytes;
  const auto next = [&](int mark, std::uint64_t from) {
    const auto* found =
        static_cast<const std::byte*>(std::memchr(marks + from, mark, array.size - from));
    return found == nullptr ? array.size : static_cast<std::uint64_t>(found - marks);
  };
  for (std::uint64_t at = next(0, 0); at < array.size;) {
    const bool is_last = bytes.all().size() >= sim::ByteSet::kMostRanges;
    const std::uint64_t end = is_last ? array.size : next(1, at);
    bytes.append({array.address + at, array.address + end});
    at = next(0, end);
  }
  return bytes;
}

// An array that has been filled since may still have padding, which a launch most likely leaves be.
bool reads_unfilled(const sim::Footprint& footprint, const UnseenGarbage::Held& held) {
  return std::ranges::any_of(footprint.uses, [&](const sim::Use& use) {
    const bool has_bytes = !use.read.empty() || !use.updated.empty();
    return use.is_read && or_all(use, use.read).overlaps(held.unfilled) &&
           (has_bytes || !all_of(use).overlaps(held.filled));
  });
}

}  // namespace

bool UnseenGarbage::hold(const Finding& finding, const sim::Garbage& garbage,
                         const sim::Footprint& footprint, std::optional<Site> at,
                         const void* maker) {
  if (garbage.is_an_address) return false;
  // Garbage that decided a branch, or that was stored and loaded again, may have got anywhere.
  const bool may_have_spread = garbage.stored.empty() || reads_any(footprint, garbage.stored);
  sim::Ranges bytes = garbage.stored;
  for (const sim::Use& use : footprint.uses) {
    const sim::Ranges whole = all_of(use);
    const bool is_hit = whole.overlaps(garbage.stored);
    if (!use.is_written || !(is_hit || may_have_spread)) continue;
    if (use.allocation->is_on_host()) return false;
    if (!is_hit) bytes.add(whole);
  }
  if (bytes.empty()) return false;  // it kept the launch from storing anything
  const auto same = std::ranges::find_if(held_, [&](const Held& held) {
    return held.finding.where.line == finding.where.line &&
           held.finding.where.file == finding.where.file && held.at == at;
  });
  if (same == held_.end()) launches_since_news_ = 0;
  Held& held = same != held_.end() ? *same : held_.emplace_back(Held{finding, at, {}, maker});
  held.bytes.add(bytes);
  for (const sim::Use& use : footprint.uses) {
    if (!use.is_read || maker != nullptr) continue;
    // Looking through a large array is slow, and what was found before is still up to date.
    if (!all_of(use).overlaps(held.unfilled)) held.unfilled.add(unwritten_in(*use.allocation));
    held.filled.remove(all_of(use));
  }
  return true;
}

void UnseenGarbage::overwrite(Held& held, const sim::Ranges& bytes) {
  const sim::Ranges filled = held.unfilled.shared_with(bytes);
  if (filled.empty() && !held.bytes.overlaps(bytes)) return;
  launches_since_news_ = 0;
  held.bytes.remove(bytes);
  held.unfilled.remove(filled);
  held.filled.add(filled);
}

void UnseenGarbage::follow(const sim::Footprint& footprint, const Work& work) {
  if (wants_bytes(false)) ++launches_since_news_;
  for (Held& held : held_) {
    const bool spreads = reads_any(footprint, held.bytes);
    const bool may_make_more =
        !work.is_checked &&
        (held.maker != nullptr ? held.maker == work.kernel : reads_unfilled(footprint, held));
    for (const sim::Use& use : footprint.uses) {
      if (!use.is_written) continue;
      if (spreads) {
        held.bytes.add(or_all(use, use.written));
      } else if (!may_make_more) {
        overwrite(held, work.fills_arrays ? all_of(use) : use.written);
        if (!use.is_read && use.written.empty()) held.filled.add(all_of(use));
      }
    }
  }
}

void UnseenGarbage::follow_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  for (Held& held : held_) {
    const sim::Ranges copied = held.bytes.shared_with({from, from == 0 ? 0 : bytes});
    sim::Ranges moved;
    for (const auto [begin, end] : copied.all()) moved.append({begin - from + to, end - from + to});
    overwrite(held, {to, bytes});
    held.bytes.add(moved);
  }
  std::erase_if(held_, [](const Held& held) { return held.bytes.empty(); });
}

std::vector<UnseenGarbage::Held> UnseenGarbage::show(const sim::Ranges& bytes) {
  std::vector<Held> shown;
  std::erase_if(held_, [&](const Held& held) {
    const bool is_seen = held.bytes.overlaps(bytes);
    if (is_seen) shown.push_back(held);
    return is_seen;
  });
  return shown;
}

}  // namespace warpwise::device
