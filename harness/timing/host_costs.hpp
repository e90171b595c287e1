/// @file
/// What a program pays outside its kernels, in microseconds. These depend on the host, its driver
/// and its bus more than on the card, so they are in no card's file. They are fitted to what
/// `bench/programs/host_costs.cu` measured on the host of an H100.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/memory.hpp"

namespace warpwise::timing {

inline constexpr double kLaunching = 3.6;  ///< The host's time in a launch.
inline constexpr double kQueueing = 1.8;   ///< Its time in a copy, a memset or a graph's launch.
inline constexpr double kSmallCall = 1;    ///< Its time in a call about an event or a stream.
inline constexpr double kHandOver = 1.5;   ///< From there until an idle card knows of the work.
inline constexpr double kWakeUp = 2;       ///< From the work's end until a waiting host goes on.
inline constexpr double kGraphGap = 0.7;   ///< Between two nodes of a graph.
inline constexpr double kGraphNode = 4;    ///< Instantiating a graph, for each node.
inline constexpr double kFirstTime = 90;   ///< Added to the first allocation, and the first free.

/// From a call that does next to nothing until the host has heard that it is done.
inline constexpr double kRoundTrip = kQueueing + kHandOver + kWakeUp;

/// The bus cannot keep up its full rate both ways at once. Copies that meet are this much longer.
inline constexpr double kBothWays = 1.47;

/// The bytes that one core of the host moves in a microsecond.
inline constexpr double kHostCopyRate = 11'000;

/// The driver takes memory in pieces of this size, and cuts small allocations from one.
inline constexpr std::uint64_t kPieceBytes = 2 << 20;

/// A copy between the host and the card.
constexpr double crossing_time(std::uint64_t bytes, bool is_to_card, bool is_pinned) {
  const auto size = static_cast<double>(bytes);
  if (is_pinned) return 2 + size / (is_to_card ? 46'000 : 52'000);
  // The host cannot start to empty the driver's buffer until the card has filled it once.
  return 2 + (is_to_card ? size / 7'600 : (size + std::min(size, 1e6)) / kHostCopyRate);
}

/// Moving so many bytes of pinned memory to the card, and so many back at the same time.
constexpr double both_ways_time(std::uint64_t to_card, std::uint64_t to_host) {
  const double there = to_card == 0 ? 0 : crossing_time(to_card, true, true);
  const double back = to_host == 0 ? 0 : crossing_time(to_host, false, true);
  return std::max(there, back) + (kBothWays - 1) * std::min(there, back);
}

/// Getting memory, or giving it back. `shares_a_piece` says whether it is small, and so is another
/// allocation of its kind.
constexpr double allocation_time(sim::Allocation::Kind kind, std::uint64_t bytes, bool is_free,
                                 bool shares_a_piece) {
  using enum sim::Allocation::Kind;
  if (kind == kRegistered) {
    return is_free ? 70 + static_cast<double>(bytes) / 48'000
                   : 100 + static_cast<double>(bytes) / 18'000;
  }
  if (shares_a_piece) return 2;
  const auto size = static_cast<double>(std::max(bytes, kPieceBytes));
  return kind == kPinned ? size / (is_free ? 9'000 : 2'650) : 38 + size / 4e6;
}

}  // namespace warpwise::timing
