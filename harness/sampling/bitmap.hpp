/// @file
/// A set of bytes in one allocation, as a bitmap. ShadowMemory and run_sample() keep theirs in it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/mapping.hpp"

namespace warpwise::sampling {

/// Some neighbouring bytes.
struct ByteRange {
  std::uint64_t start = 0;  ///< The first.
  std::uint64_t bytes = 0;  ///< How many.
};

/// One bit for every two bytes, the size of the smallest element. It starts empty, and takes memory
/// only where it is used. Several threads may call add() and overlaps() at once.
class Bitmap {
 public:
  /// For an allocation of `bytes`.
  explicit Bitmap(std::uint64_t bytes);

  /// Marks `run`. True if some of it was marked already.
  bool add(ByteRange run);
  /// Takes the marks off `run`.
  void remove(ByteRange run);
  /// Whether some of `run` is marked.
  [[nodiscard]] bool overlaps(ByteRange run) const;
  /// Marks all that `other` does, which is for the same allocation.
  void add(const Bitmap& other);
  /// Takes off all the marks that `other` has.
  void remove(const Bitmap& other);
  /// Visits, in order, the longest runs inside `within` that are all marked, or else all unmarked.
  void each_run(ByteRange within, bool is_marked,
                const std::function<void(ByteRange)>& visit) const;

 private:
  [[nodiscard]] bool may_have_marks(std::size_t word) const;
  [[nodiscard]] std::uint64_t next(std::uint64_t bit, std::uint64_t end, bool wanted) const;
  void use_page_of(std::size_t word);
  template <typename Visit>
  void each_marked_word(Visit visit) const;

  sim::Mapping storage_;
  std::span<std::uint64_t> words_;
  // Even reading a page that has never been used costs a page fault, so those are known apart.
  std::vector<std::atomic<bool>> is_page_used_;
};

}  // namespace warpwise::sampling
