/// @file
/// An anonymous `mmap`, which costs nothing until touched, for allocations and observers' tables.
#pragma once

#include <cstddef>
#include <span>

#include "support/descriptor.hpp"

namespace warpwise::sim {

/// Some whole pages, in a file in memory, that a Mapping can show over and over.
class Tile {
 public:
  /// Keeps a copy of `bytes`, unless a limit on files forbids it.
  explicit Tile(std::span<const std::byte> bytes);

  /// In bytes.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Whether the copy was made.
  [[nodiscard]] bool is_kept() const { return file_.is_open(); }
  /// Puts its first `bytes` in place of the pages at `where`. False if that fails.
  bool show_at(std::byte* where, std::size_t bytes) const;

 private:
  warpwise::Descriptor file_;
  std::size_t size_;
};

/// Zero-filled pages, with a margin on each side that no other memory of the process can be in.
class Mapping {
 public:
  /// Reserves `size` bytes. Throws `std::bad_alloc`.
  explicit Mapping(std::size_t size, std::size_t margin = 0);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  /// The first byte, at the start of a page.
  [[nodiscard]] std::byte* data() const { return start_ + margin_; }
  /// Gives the pages back, and keeps their addresses from being used again.
  void retire();
  /// `memset`, which leaves a large range untouched until it is used.
  void fill(std::size_t offset, std::size_t size, std::byte value);
  /// Fills it with one copy of `tile` after another, which all share their memory until they are
  /// written. There must be no margin.
  void repeat(const Tile& tile);

 private:
  std::size_t margin_;
  std::size_t total_;
  std::byte* start_;
};

}  // namespace warpwise::sim
