/// @file
/// What the card keeps only for a whole program, and not for a call of an exercise.
#pragma once

#include <set>

#include "device/allowance.hpp"
#include "device/cached_arrays.hpp"
#include "device/repeats.hpp"
#include "device/round_trips.hpp"
#include "device/unseen_garbage.hpp"

namespace warpwise::device {

/// The launches of one kernel with one grid, or the calls of a library function with one size.
struct Series {
  Spending spending{};  ///< What they have cost.
  Effect watched{};     ///< Of the last that was watched.
};

/// See above.
struct ProgramWatch {
  /// Three are enough to tell the end of one measurement from the whole of the next.
  static constexpr int kClockReadsInARow = 3;

  Allowance allowance;                         ///< See there.
  Repeats repeats{};                           ///< See there.
  UnseenGarbage garbage{};                     ///< See there.
  RoundTrips round_trips{};                    ///< See there.
  CachedArrays cached{};                       ///< See there.
  std::set<Span::Kind> kinds_so_far{};         ///< Of its allocations and frees.
  std::map<std::string, Series> series{};      ///< By what their launches have in common.
  std::set<const sim::Allocation*> spoiled{};  ///< What work that was left out would have changed.
  bool has_shown_spoiled = false;              ///< Whether any of that has reached the host.
  std::uint64_t scale_told = 0;       ///< Allowance::enough_scale(), as the grader last heard it.
  std::string latest_key{};           ///< The arguments of the last launch or library call.
  std::optional<Span> latest_work{};  ///< Since the host last read its clock.
  std::uint64_t latest_count = 0;     ///< That work's place in its stream.
  int clock_reads_left =
      kClockReadsInARow;  ///< That go on the timeline, until something else does.

  /// How much the work called `key` is like what has come before it. It then is the latest.
  Likeness take_turn(const std::string& key) {
    if (std::exchange(latest_key, key) == key) return Likeness::kSameAgain;
    return repeats.find(key) == nullptr ? Likeness::kNewArguments : Likeness::kOldArguments;
  }

  /// Whether work with this footprint has read something that is spoiled.
  [[nodiscard]] bool reads_spoiled(const sim::Footprint& footprint) const {
    return std::ranges::any_of(footprint.uses, [&](const sim::Use& use) {
      return use.is_read && spoiled.contains(use.allocation);
    });
  }
};

}  // namespace warpwise::device
