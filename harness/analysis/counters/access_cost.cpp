#include "analysis/counters/access_cost.hpp"

#include <algorithm>
#include <optional>

#include "sim/lane_tests.hpp"

namespace warpwise::analysis {
namespace {

using sim::kLanes;
using sim::Mask;
using Units = sim::PerLane<std::uint32_t>;

// Whether every lane has the same address as lane ^ `Distance`, where both take part.
template <unsigned Distance>
bool is_paired(const Units& units, Mask lanes) {
  const Mask differing =
      sim::lanes_where([&](unsigned lane) { return units[lane] != units[lane ^ Distance]; });
  constexpr Mask kLower = Distance == 1 ? 0x55555555 : 0x33333333;
  return (differing & lanes & lanes >> Distance & kLower) == 0;
}

// The most distinct units that `lanes` ask of one bank.
unsigned busiest_bank(const Units& units, Mask lanes, unsigned banks) {
  Mask used = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    used |= static_cast<Mask>((lanes & sim::kLaneBit[lane]) != 0) << (units[lane] & (banks - 1));
  if (sim::count_lanes(used) == sim::count_lanes(lanes)) return 1;

  // Where the units only rise, lanes that ask for the same one are neighbours.
  sim::PerLane<std::uint8_t> in_bank{};
  std::int64_t last = -1;
  bool only_rises = true;
  sim::for_lanes(lanes, [&](unsigned lane) {
    only_rises = only_rises && units[lane] >= last;
    in_bank[units[lane] & (banks - 1)] += static_cast<std::uint8_t>(units[lane] != last);
    last = units[lane];
  });
  if (only_rises) return std::ranges::max(in_bank);

  // Otherwise each round settles all the lanes that ask for one unit.
  in_bank = {};
  unsigned most = 0;
  while (lanes != 0) {
    const std::uint32_t unit = units[sim::first_lane(lanes)];
    lanes &= ~sim::lanes_where([&](unsigned lane) { return units[lane] == unit; });
    most = std::max<unsigned>(most, ++in_bank[unit & (banks - 1)]);
  }
  return most;
}

// Whether all the units lie in a stretch no longer than one row of banks.
bool fit_one_row(const Units& units, unsigned banks) {
  std::uint32_t lowest = ~0U;
  std::uint32_t highest = 0;
  for (const std::uint32_t unit : units) {
    lowest = std::min(lowest, unit);
    highest = std::max(highest, unit);
  }
  return highest - lowest < banks;
}

// The usual access lies within a few lines of its first lane, and so fits a mask of 32 sectors.
std::optional<Footprint> nearby_footprint(const Addresses& addresses) {
  const std::uint64_t start = addresses[0] / 128 * 128;
  std::uint64_t distances = 0;
  for (const std::uint64_t address : addresses) distances |= address - start;
  if (distances >= 32 * 32) return {};
  std::uint32_t sectors = 0;
  for (const std::uint64_t address : addresses)
    sectors |= 1U << static_cast<std::uint32_t>(address - start) / 32;
  const std::uint32_t pairs = sectors | sectors >> 1;
  return Footprint{sim::count_lanes(sectors), sim::count_lanes((pairs | pairs >> 2) & 0x11111111)};
}

// Where the addresses never fall, each change of sector or line is to a new one.
std::optional<Footprint> rising_footprint(const Addresses& addresses) {
  std::uint64_t falls = 0;
  std::uint64_t sectors = 1;
  std::uint64_t lines = 1;
  for (unsigned lane = 1; lane < kLanes; ++lane) {
    const std::uint64_t changed = addresses[lane] ^ addresses[lane - 1];
    falls |= addresses[lane] - addresses[lane - 1];
    sectors += (31 - changed) >> 63;
    lines += (127 - changed) >> 63;
  }
  if (falls >> 63 != 0) return {};
  return Footprint{static_cast<unsigned>(sectors), static_cast<unsigned>(lines)};
}

}  // namespace

Footprint footprint(const Addresses& addresses) {
  if (const std::optional<Footprint> nearby = nearby_footprint(addresses)) return *nearby;
  if (const std::optional<Footprint> rising = rising_footprint(addresses)) return *rising;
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

sim::PerLane<unsigned> places_in_queue(const Addresses& addresses, Mask lanes, std::uint64_t bits) {
  // Each lane looks at the 32 entries up to its own, and the first 32 are no lane's.
  std::array<std::uint32_t, 2 * std::size_t{kLanes}> low{};
  std::array<std::uint32_t, 2 * std::size_t{kLanes}> high{};
  std::fill_n(high.begin(), kLanes, ~0U);
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    low[kLanes + lane] = static_cast<std::uint32_t>(addresses[lane] & bits);
    high[kLanes + lane] = static_cast<std::uint32_t>((addresses[lane] & bits) >> 32) |
                          (0 - std::uint32_t{!sim::has_lane(lanes, lane)});
  }
  sim::PerLane<unsigned> places{};
  for (std::size_t other = 1; other <= kLanes; ++other) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      places[lane] += static_cast<unsigned>(((low[other + lane] ^ low[kLanes + lane]) |
                                             (high[other + lane] ^ high[kLanes + lane])) == 0);
    }
  }
  for (unsigned lane = 0; lane < kLanes; ++lane)
    places[lane] &= 0 - unsigned{sim::has_lane(lanes, lane)};
  return places;
}

unsigned distinct_addresses(const Addresses& addresses, Mask lanes) {
  return static_cast<unsigned>(std::ranges::count(places_in_queue(addresses, lanes), 1U));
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

  const bool has_no_conflicts = fit_one_row(units, banks);
  if (has_no_conflicts && bytes <= 4) return 1;

  unsigned group = banks;
  if (is_load && bytes > 4 && (is_paired<1>(units, lanes) || is_paired<2>(units, lanes)))
    group *= 2;
  unsigned passes = 0;
  for (unsigned first = 0; first < kLanes; first += group) {
    const Mask members = lanes & (sim::kAllLanes >> (kLanes - group) << first);
    if (members != 0) passes += has_no_conflicts ? 1 : busiest_bank(units, members, banks);
  }
  return passes;
}

}  // namespace warpwise::analysis
