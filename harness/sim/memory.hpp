/// @file
/// The simulated card's allocations. The runtime makes them, and `usual_access.hpp` finds them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/array_layout.hpp"
#include "sim/heap.hpp"
#include "sim/mapping.hpp"
#include "sim/texture.hpp"

namespace warpwise::sim {

/// Where each state space appears among generic addresses. Host memory is never in these ranges.
inline constexpr std::uint64_t kSharedWindow = 0x0020'0001'0000'0000;
inline constexpr std::uint64_t kLocalWindow = 0x0020'0003'0000'0000;     ///< See kSharedWindow.
inline constexpr std::uint64_t kParamWindow = 0x0020'0005'0000'0000;     ///< See kSharedWindow.
inline constexpr std::uint64_t kFunctionWindow = 0x0020'0007'0000'0000;  ///< See kSharedWindow.

/// Device memory starts here, and ends before twice this. Host memory is never in that range.
inline constexpr std::uint64_t kDeviceWindow = 0x0040'0000'0000'0000;

/// An access this close to an allocation would most likely go unnoticed on a card.
inline constexpr std::uint64_t kNearMiss = 1 << 20;

/// One allocation, or one `__device__` or `__constant__` variable.
class Allocation {
 public:
  /// How it was made.
  enum class Kind { kDevice, kManaged, kPinned, kRegistered, kVariable, kConstant };

  /// Makes it. Managed and pinned memory has an address of the host's, in place of
  /// `device_address`. Registered memory is the program's own, at that address.
  Allocation(Kind made_as, std::uint64_t bytes, std::uint64_t device_address, std::size_t spare);

  /// Whether host code may follow pointers into it.
  [[nodiscard]] bool is_on_host() const { return kind == Kind::kManaged || is_page_locked(); }
  /// Whether it is the host's memory, which the card can copy while the host goes on.
  [[nodiscard]] bool is_page_locked() const {
    return kind == Kind::kPinned || kind == Kind::kRegistered;
  }
  /// Whether `bytes` at `start` are all inside it.
  [[nodiscard]] bool holds(std::uint64_t start, std::uint64_t bytes) const {
    return bytes <= size && start - address <= size - bytes;
  }
  /// The simulator's own pointer to the byte at `at`.
  [[nodiscard]] std::byte* data(std::uint64_t at) const { return start_ + (at - address); }
  /// A byte for each of its bytes, not 0 once that has been written. Null when they all have been.
  [[nodiscard]] std::byte* written(std::uint64_t at) const {
    return written_ ? written_->data() + (at - address) : nullptr;
  }
  /// While one memset is all that it has had, 32 bytes like any of its own; otherwise null.
  /// Reading these saves touching the pages of a huge input.
  [[nodiscard]] std::byte* uniform() {
    return is_uniform_.load(std::memory_order_relaxed) ? pattern_.data() : nullptr;
  }
  /// While it only repeats a tile, the same bytes as data() in the tile's first copy; otherwise
  /// data(). Reading those keeps to a few pages.
  [[nodiscard]] std::byte* data_to_read(std::uint64_t at) const {
    const std::uint64_t tile = tile_bytes_.load(std::memory_order_relaxed);
    return tile == 0 ? data(at) : start_ + (at - address) % tile;
  }
  /// Notes that a kernel is about to write to it.
  void lose_uniformity() {
    if (uniform() != nullptr) is_uniform_ = false;
    if (tile_bytes_.load(std::memory_order_relaxed) != 0) tile_bytes_ = 0;
  }
  /// Notes that a range has been written.
  void mark_written(std::uint64_t at, std::uint64_t bytes);
  /// Sets a range to `value`, and marks it as written.
  void fill(std::uint64_t at, std::uint64_t bytes, std::byte value);
  /// See Mapping::repeat(). This does not count as writing.
  void repeat(const Tile& tile) {
    contents_.repeat(tile);
    tile_bytes_ = tile.size();
  }
  /// Frees its memory. The record stays, to recognise a stale pointer by.
  void release();

  Kind kind;              ///< How it was made.
  std::uint64_t size;     ///< In bytes.
  std::uint64_t address;  ///< As the program sees it.
  std::string name;       ///< What to call it; may be empty.
  ArrayLayout layout;     ///< Its form, if that is known.
  bool is_freed = false;  ///< Whether release() has been called.

 private:
  std::atomic<bool> is_uniform_ = false;
  std::array<std::byte, 32> pattern_{};
  std::atomic<std::uint64_t> tile_bytes_ = 0;
  Mapping contents_;
  std::byte* start_;
  std::unique_ptr<Mapping> written_;
};

/// All allocations. Device addresses are far apart, never used twice, and crash host code that
/// follows them, as real ones do.
class Memory {
 public:
  /// Allocates. The simulator's own copy has `spare` bytes on each side, which no kernel can reach.
  Allocation& allocate(Allocation::Kind kind, std::uint64_t size, std::size_t spare = 0);
  /// Lets kernels reach some of the program's own memory. Null if they can reach a part already.
  Allocation* adopt(void* start, std::uint64_t size);
  /// The allocation, freed or not, that a pointer to `address` was most likely derived from.
  [[nodiscard]] Allocation* nearest(std::uint64_t address) const {
    Allocation* likely = by_region_[region_of(address)];
    return likely != nullptr && address - likely->address < likely->size ? likely : search(address);
  }
  /// The live allocation that holds all of a range, or null.
  [[nodiscard]] Allocation* find(std::uint64_t address, std::uint64_t bytes) const;
  /// Frees an allocation.
  void release(Allocation& allocation);
  /// Counts everything as written. After a sampled launch, what was not written means nothing.
  void mark_all_written();
  /// The allocations that have not been freed.
  [[nodiscard]] std::vector<Allocation*> live() const { return live_; }
  /// The bytes of all live allocations.
  [[nodiscard]] std::uint64_t used_bytes() const { return used_bytes_; }

  std::map<std::uint64_t, Texture> textures;  ///< Texture and surface objects, by their handles.
  std::optional<Heap> heap;                   ///< Only a whole program has one.

 private:
  static constexpr std::size_t kRegions = 256;

  // Device allocations are so far apart that each has a region of its own, until these go round.
  static std::size_t region_of(std::uint64_t address) { return (address >> 34) % kRegions; }

  Allocation& add(std::unique_ptr<Allocation> allocation);
  [[nodiscard]] Allocation* search(std::uint64_t address) const;

  std::map<std::uint64_t, std::unique_ptr<Allocation>> by_address_;
  std::vector<std::unique_ptr<Allocation>> given_back_;  // registered memory is used again
  std::vector<Allocation*> live_;                        // in the order of their addresses
  std::array<Allocation*, kRegions> by_region_{};        // the latest live one that starts there
  std::uint64_t next_address_ = kDeviceWindow + 0x8'0000'0000;
  std::uint64_t used_bytes_ = 0;
};

}  // namespace warpwise::sim
