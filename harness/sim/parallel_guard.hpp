/// @file
/// Detects threads that share a written word of global memory. run() uses it to run blocks in
/// parallel, and to start again in order if they conflict.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "sim/lanes.hpp"
#include "sim/memory.hpp"
#include "sim/observer.hpp"

namespace warpwise::sim {

/// Thrown when two threads use one word of global memory and one of them writes it, unless
/// both do so with deferred atomics.
struct Conflict {};

/// In most kernels no two threads share a word that is written, and then any order of blocks gives
/// the same result. This checks that as they run, and can undo the launch if it turns out false.
class ParallelGuard {
 public:
  /// Notes an access, before it is made, by the thread `first_thread + lane` for each lane.
  /// Any number of the host's threads may call this at once. Throws Conflict.
  void note(Allocation& allocation, const PerLane<std::uint64_t>& addresses, Mask lanes,
            unsigned bytes, std::uint32_t first_thread, Access::Kind kind);
  /// Puts back everything that was written, and forgets all accesses. Returns true if it is worth
  /// trying again: the only trouble was a write to an allocation that had looked read-only.
  bool undo();
  /// Prepares to watch `allocation`. Nothing may be running.
  void add(Allocation& allocation);

 private:
  static constexpr std::uint64_t kPageWords = 256;
  static constexpr std::uint64_t kPageBytes = kPageWords * 4;

  struct Page {
    std::array<std::atomic<std::uint32_t>, kPageWords> users{};
    std::once_flag saved;
    std::vector<std::byte> contents;
    std::vector<std::byte> written;
    Allocation* allocation = nullptr;
    std::uint64_t address = 0;
  };

  // Reads of an input need no record, and most reads are of inputs. So an allocation whose first
  // access is a read is taken to be one, until a write proves otherwise.
  enum class Use { kUntouched, kOnlyRead, kWatched, kMisjudged };

  struct Watched {
    explicit Watched(const Allocation& allocation)
        : table((allocation.size / kPageBytes + 1) * sizeof(void*)) {}
    std::atomic<Use> use = Use::kUntouched;
    Mapping table;  // a pointer for each page
  };

  Page* page_at(Allocation& allocation, const Mapping& table, std::uint64_t index);
  static void save(Page& page);

  std::map<const Allocation*, Watched> allocations_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace warpwise::sim
