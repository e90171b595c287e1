#include "sim/parallel_guard.hpp"

#include <algorithm>
#include <cstring>

namespace warpwise::sim {
namespace {

// A word's state is 0 for unused, kManyReaders, or a thread's number, doubled, plus 1 if it wrote.
constexpr std::uint32_t kManyReaders = ~1U;
// Deferred atomics are done one at a time, so they count as the writes of one thread.
constexpr std::uint32_t kAllAtomics = ~3U;

void use(std::atomic<std::uint32_t>& word, std::uint32_t reader, bool is_write) {
  const std::uint32_t writer = reader | 1;
  for (std::uint32_t state = word.load(std::memory_order_relaxed);;) {
    if (state == writer || (!is_write && (state == kManyReaders || state == reader))) return;
    const bool is_mine = state == 0 || state == reader;
    if (!is_mine && (is_write || (state & 1) != 0)) throw Conflict();
    const std::uint32_t next = !is_mine ? kManyReaders : is_write ? writer : reader;
    if (word.compare_exchange_weak(state, next, std::memory_order_relaxed)) return;
  }
}

}  // namespace

void ParallelGuard::add(Allocation& allocation) {
  allocations_.try_emplace(&allocation, allocation);
}

ParallelGuard::Page* ParallelGuard::page_at(Allocation& allocation, const Mapping& table,
                                            std::uint64_t index) {
  const std::atomic_ref<Page*> entry(reinterpret_cast<Page**>(table.data())[index]);
  if (Page* page = entry.load(std::memory_order_acquire)) return page;
  const std::lock_guard lock(mutex_);
  if (Page* page = entry.load(std::memory_order_acquire)) return page;
  Page* page = pages_.emplace_back(std::make_unique<Page>()).get();
  page->allocation = &allocation;
  page->address = allocation.address + index * kPageBytes;
  entry.store(page, std::memory_order_release);
  return page;
}

void ParallelGuard::save(Page& page) {
  const Allocation& allocation = *page.allocation;
  const std::uint64_t bytes =
      std::min(kPageBytes, allocation.address + allocation.size - page.address);
  page.contents.assign(allocation.data(page.address), allocation.data(page.address) + bytes);
  if (const std::byte* written = allocation.written(page.address))
    page.written.assign(written, written + bytes);
}

void ParallelGuard::note(Allocation& allocation, const PerLane<std::uint64_t>& addresses,
                         Mask lanes, unsigned bytes, std::uint32_t first_thread,
                         Access::Kind kind) {
  const bool is_write = kind != Access::Kind::kLoad;
  Watched& watched = allocations_.at(&allocation);
  Use state = watched.use;
  if (state == Use::kUntouched) {
    watched.use.compare_exchange_strong(state, is_write ? Use::kWatched : Use::kOnlyRead);
    state = watched.use;
  }
  if (state != Use::kWatched) {
    if (!is_write) return;
    watched.use = Use::kMisjudged;
    throw Conflict();
  }

  const unsigned words = (bytes + 3) / 4;
  Page* page = nullptr;
  std::uint64_t page_index = ~0ULL;
  for_lanes(lanes, [&](unsigned lane) {
    const std::uint64_t word = (addresses[lane] - allocation.address) / 4;
    if (word / kPageWords != page_index) {  // an aligned access never crosses a page
      page_index = word / kPageWords;
      page = page_at(allocation, watched.table, page_index);
      if (is_write) std::call_once(page->saved, save, *page);
    }
    const std::uint32_t reader = kind == Access::Kind::kAtomic
                                     ? kAllAtomics
                                     : (((first_thread + lane) & 0x3FFFFFFF) + 1) << 1;
    for (unsigned i = 0; i < words; ++i) use(page->users[word % kPageWords + i], reader, is_write);
  });
}

bool ParallelGuard::undo() {
  for (const std::unique_ptr<Page>& page : pages_) {
    std::copy(page->contents.begin(), page->contents.end(), page->allocation->data(page->address));
    std::copy(page->written.begin(), page->written.end(), page->allocation->written(page->address));

    const std::uint64_t index = (page->address - page->allocation->address) / kPageBytes;
    reinterpret_cast<Page**>(allocations_.at(page->allocation).table.data())[index] = nullptr;
  }
  pages_.clear();
  bool was_misjudged = false;
  for (auto& [allocation, watched] : allocations_) {
    if (watched.use != Use::kMisjudged) continue;
    watched.use = Use::kWatched;
    was_misjudged = true;
  }
  return was_misjudged;
}

}  // namespace warpwise::sim
