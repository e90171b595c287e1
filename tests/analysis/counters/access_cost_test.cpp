#include "analysis/counters/access_cost.hpp"

#include <map>
#include <random>
#include <set>

#include "helpers.hpp"

namespace warpwise::analysis {
namespace {

using sim::kLanes;
using sim::Mask;

struct Pattern {
  Addresses addresses{};
  Mask lanes = 0;
  unsigned bytes = 0;
};

// Strided, repeating or scattered, over a short or a long range, with or without idle lanes.
Pattern random_pattern(std::mt19937& random, std::uint64_t base) {
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  Pattern pattern{.lanes = sim::kAllLanes, .bytes = 1U << below(5)};
  for (unsigned i = below(4); i > 0; --i) pattern.lanes &= static_cast<Mask>(random());
  pattern.lanes |= sim::kLaneBit[below(kLanes)];
  const unsigned start = below(300);
  const unsigned stride = below(2) == 0 ? 1 : below(40);
  const unsigned ignored = below(2) == 0 ? 0 : below(kLanes);
  const unsigned flipped = below(4) == 0 ? below(kLanes) : 0;
  const unsigned scatter = below(3) == 0 ? 1U << below(12) : 1;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const unsigned element = start + ((lane & ~ignored) ^ flipped) * stride + below(scatter);
    pattern.addresses[lane] = base + element * pattern.bytes;
  }
  const std::uint64_t first = pattern.addresses[sim::first_lane(pattern.lanes)];
  sim::for_lanes(~pattern.lanes, [&](unsigned lane) { pattern.addresses[lane] = first; });
  return pattern;
}

std::size_t pieces(const Pattern& pattern, unsigned size) {
  std::set<std::uint64_t> touched;
  sim::for_lanes(pattern.lanes,
                 [&](unsigned lane) { touched.insert(pattern.addresses[lane] / size); });
  return touched.size();
}

bool is_paired(const Pattern& pattern, unsigned distance) {
  bool paired = true;
  sim::for_lanes(pattern.lanes, [&](unsigned lane) {
    paired = paired && (!sim::has_lane(pattern.lanes, lane ^ distance) ||
                        pattern.addresses[lane] == pattern.addresses[lane ^ distance]);
  });
  return paired;
}

std::size_t plain_wavefronts(const Pattern& pattern, bool is_load) {
  unsigned group = 128 / std::max(pattern.bytes, 4U);
  if (is_load && (is_paired(pattern, 1) || is_paired(pattern, 2))) group *= 2;
  std::map<unsigned, std::map<std::uint64_t, std::set<std::uint64_t>>> words;  // by group and bank
  sim::for_lanes(pattern.lanes, [&](unsigned lane) {
    for (unsigned byte = 0; byte < pattern.bytes; byte += 4) {
      const std::uint64_t word = (pattern.addresses[lane] + byte) / 4;
      words[lane / group][word % 32].insert(word);
    }
  });
  std::size_t total = 0;
  for (const auto& [index, banks] : words) {
    std::size_t most = 0;
    for (const auto& [bank, in_bank] : banks) most = std::max(most, in_bank.size());
    total += most;
  }
  return total;
}

TEST(Footprint, CountsDistinctSectorsAndLines) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    // Some patterns straddle a multiple of 4 GB.
    const Pattern pattern = random_pattern(random, (7ULL << 32) - 512);
    const Footprint touched = footprint(pattern.addresses);
    ASSERT_EQ(touched.sectors, pieces(pattern, 32)) << "trial " << trial;
    ASSERT_EQ(touched.lines, pieces(pattern, 128)) << "trial " << trial;
  }
}

TEST(PlacesInQueue, CountTheLanesUpToEachThatShareItsAddress) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const Pattern pattern = random_pattern(random, (7ULL << 32) - 512);
    const std::uint64_t bits = trial % 2 == 0 ? ~0ULL : 124;
    std::map<std::uint64_t, unsigned> queues;
    sim::PerLane<unsigned> expected{};
    sim::for_lanes(pattern.lanes, [&](unsigned lane) {
      expected[lane] = ++queues[pattern.addresses[lane] & bits];
    });
    ASSERT_EQ(places_in_queue(pattern.addresses, pattern.lanes, bits), expected)
        << "trial " << trial;
  }
}

TEST(Wavefronts, AreTheBusiestBankOfEachGroupOfLanes) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const Pattern pattern = random_pattern(random, 1024);
    const bool is_load = trial % 2 == 0;
    ASSERT_EQ(wavefronts(pattern.addresses, pattern.lanes, pattern.bytes, is_load),
              plain_wavefronts(pattern, is_load))
        << "trial " << trial;
  }
}

}  // namespace
}  // namespace warpwise::analysis
