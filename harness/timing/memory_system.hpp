/// @file
/// One multiprocessor's way to memory: its load/store unit, its L1 cache, and its share of the L2
/// cache and of device memory. replay() asks it when each access will be done.
#pragma once

#include <algorithm>

#include "timing/l2_model.hpp"

namespace warpwise::timing {

/// Something that does one job at a time, in the order of their coming.
struct Server {
  double free = 0;  ///< When it has done all that it has been given.
  double busy = 0;  ///< The cycles of all its jobs.

  /// Returns when the job ends. Where a server stands for a share of something larger, time that it
  /// left unused, up to `credit`, was lent to other multiprocessors and can be had back.
  double serve(double now, double cycles, double credit = 0) {
    busy += cycles;
    free = std::max(free, now - credit) + cycles;
    return std::max(free, now);
  }
};

/// What the multiprocessor knows of one line of one resident block.
struct CachedLine {
  double ready = 0;          ///< When its latest sectors arrive.
  float asked = 0;           ///< When device memory was last asked for it.
  float last_use = 0;        ///< The bytes that had passed through L2 by its last use there.
  std::uint32_t age = 0;     ///< How many lines had entered L1 when it did.
  std::uint8_t present = 0;  ///< A bit for each sector that is there, unless it has been evicted.
  std::uint8_t fetched = 0;  ///< A bit for each that this block has had brought to L2.
  std::uint8_t repeats = 0;  ///< The copies that asked for it again while it was on its way.
  std::uint8_t written = 0;  ///< The same for stores.
};

/// One request.
struct Request {
  std::span<const Touch> touches;         ///< Its lines.
  std::vector<CachedLine>& cached;        ///< All of its block's.
  std::span<const Line> lines;            ///< The same in its trace.
  std::span<const ArrayUse* const> uses;  ///< For each of them.
  unsigned bytes = 0;                     ///< What its lanes move.
  bool skips_l1 = false;                  ///< See Site.
  bool is_copy = false;                   ///< Whether it is a `cp.async`.
  double phase = 0;                       ///< Differs from block to block.
};

/// The servers, and the state of L1. Each function takes the time at which a request leaves the
/// load/store unit, and returns that at which it is done.
class MemorySystem {
 public:
  /// `sharers` multiprocessors do as this one does, and each has `l1_bytes` of cache.
  MemorySystem(const CardModel& card, const MemoryUse& use, double sharers, double l1_bytes);

  /// A global load.
  double load(double now, const Request& request);
  /// A global store.
  double store(double now, const Request& request);
  /// A global atomic.
  double atomic(double now, const Request& request);
  /// An access to local memory, of which the multiprocessor's threads have `footprint` bytes.
  double local(double now, bool is_store, unsigned lines, unsigned sectors_each, double footprint);

  /// When all that has been started is done.
  [[nodiscard]] double drained() const;

  Server unit;      ///< The load/store unit, with the banks of L1 and shared memory.
  Server port_in;   ///< From L2.
  Server port_out;  ///< To L2.
  Server l2;        ///< Its share of the cache's bandwidth.
  Server memory;    ///< Its share of device memory's.
  Server hot_line;  ///< Its share of the line that gets the most atomics.

 private:
  double from_l2(double now, unsigned sectors, double share = 1);
  bool use_in_l2(CachedLine& line, double share);
  double from_memory(double now, double sectors);
  double to_l2(double now, double packets, double memory_sectors);
  double use_memory(double now, double sectors);
  double random();

  const CardModel& card_;
  double sharers_;
  double sector_interval_;
  double mixture_;    // from 0 for loads alone, to 1 for as many stores
  double scattered_;  // how much more a sector costs when it comes alone, as an evicted one does
  double l1_bytes_;
  double spread_;
  std::uint32_t l1_lines_;
  std::uint32_t entered_;
  double through_l2_ = 0;  // bytes, for the whole card
  double load_ = 0;        // on device memory of late, from 0 to 1
  double load_time_ = 0;
  std::uint64_t seed_ = 1;
};

}  // namespace warpwise::timing
