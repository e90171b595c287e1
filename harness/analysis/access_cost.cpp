#include "analysis/access_cost.hpp"

#include <algorithm>

namespace warpwise::analysis {
namespace {

using sim::kLanes;
using sim::Mask;
using Units = sim::PerLane<std::uint32_t>;

// Whether every lane has the same address as lane ^ `distance`, where both take part.
bool is_paired(const Units& units, Mask lanes, unsigned distance) {
  Mask differing = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    if (sim::has_lane(lanes, lane ^ distance) && units[lane] != units[lane ^ distance])
      differing |= sim::kLaneBit[lane];
  }
  return (differing & lanes) == 0;
}

// The most distinct units that `lanes` ask of one bank.
unsigned busiest_bank(const Units& units, Mask lanes, unsigned banks) {
  Units owner;
  bool is_contested = false;
  sim::for_lanes(lanes, [&](unsigned lane) { owner[units[lane] & (banks - 1)] = units[lane]; });
  sim::for_lanes(lanes, [&](unsigned lane) {
    is_contested |= owner[units[lane] & (banks - 1)] != units[lane];
  });
  if (!is_contested) return 1;

  Units distinct;
  Units in_bank{};
  auto* end = distinct.data();
  sim::for_lanes(lanes, [&](unsigned lane) {
    if (std::find(distinct.data(), end, units[lane]) != end) return;
    *end++ = units[lane];
    ++in_bank[units[lane] & (banks - 1)];
  });
  return *std::max_element(in_bank.begin(), in_bank.end());
}

}  // namespace

Footprint footprint(const Addresses& addresses) {
  Addresses lines;
  sim::PerLane<unsigned> sectors_of_line;
  unsigned count = 0;
  unsigned current = 0;
  std::uint64_t highest = 0;
  for (const std::uint64_t address : addresses) {
    const std::uint64_t line = address / 128;
    if (count == 0 || lines[current] != line) {  // addresses mostly rise, and then need no search
      current = line > highest
                    ? count
                    : static_cast<unsigned>(std::find(lines.data(), lines.data() + count, line) -
                                            lines.data());
      if (current == count) {
        lines[count] = line;
        sectors_of_line[count++] = 0;
      }
      highest = std::max(highest, line);
    }
    sectors_of_line[current] |= 1U << (address / 32 % 4);
  }
  unsigned sectors = 0;
  for (unsigned i = 0; i < count; ++i) sectors += sim::count_lanes(sectors_of_line[i]);
  return {sectors, count};
}

// A pass moves 128 bytes: a word from each of 32 banks. So wide accesses are served in smaller
// groups of lanes, and their wide units fall into fewer, wider banks.
unsigned wavefronts(const Addresses& addresses, Mask lanes, unsigned bytes, bool is_load) {
  const unsigned unit_bytes = std::max(bytes, 4U);
  const unsigned banks = 128 / unit_bytes;
  const int shift = std::countr_zero(unit_bytes);
  Units units;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    units[lane] = static_cast<std::uint32_t>(addresses[lane]) >> shift;

  unsigned group = banks;
  if (is_load && bytes > 4 && (is_paired(units, lanes, 1) || is_paired(units, lanes, 2)))
    group *= 2;
  unsigned passes = 0;
  for (unsigned first = 0; first < kLanes; first += group) {
    const Mask members = lanes & (sim::kAllLanes >> (kLanes - group) << first);
    if (members != 0) passes += busiest_bank(units, members, banks);
  }
  return passes;
}

}  // namespace warpwise::analysis
