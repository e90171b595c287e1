#include "timing/l2_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "sim/block.hpp"

namespace warpwise::timing {
namespace {

using Array = const sim::Allocation*;

// Neighbouring lines share a slice of L2, so about this many take their atomics in turn.
constexpr double kLinesInTurn = 2;

// Two blocks of one multiprocessor that read the same data are close enough in time to share it in
// L1 this often.
constexpr double kInStep = 0.5;

// Device memory moves pairs of sectors.
double bytes_moved_for(std::uint8_t sectors) {
  return 64. * std::popcount((sectors | sectors >> 1) & 5U);
}

// Notes the first few places that each block reads in each of some arrays, and ends the block
// there. Blocks that start at the same places are taken to share their data all along.
class FirstLoads final : public sim::Observer, public sim::ObserverFactory {
 public:
  explicit FirstLoads(const std::set<Array>& arrays) {
    for (const Array array : arrays) seen_[array];
  }

  void restart(bool /*in_order*/) override {}
  std::vector<sim::Observer*> new_observers(unsigned rank) override {
    return rank == 0 ? std::vector<sim::Observer*>{this} : std::vector<sim::Observer*>{};
  }
  void on_block(sim::Block& /*block*/) override {
    for (auto& [array, seen] : seen_) seen.of_block = seen.places.size();
    instructions_ = 0;
  }
  void on_instruction(const sim::Event& event) override {
    for (const sim::Access& access : event.accesses) {
      if (access.space == ptx::Space::kGlobal && access.kind == sim::Access::Kind::kLoad)
        note(access.addresses.front());
    }
    const auto has_one = [](const auto& entry) {
      return entry.second.places.size() > entry.second.of_block;
    };
    ++instructions_;
    if (instructions_ % kGlimpse == 0 &&
        (instructions_ >= kPatience || std::ranges::all_of(seen_, has_one)))
      throw sim::SeenEnough();
  }
  void on_transfer(const sim::Transfer& transfer) override {
    if (transfer.writes && !transfer.global_chunks.empty()) note(transfer.global_chunks.front());
  }

  // How many blocks read the average place.
  [[nodiscard]] double sharers(Array array) {
    const std::vector<std::uint64_t>& all = seen_[array].places;
    return all.empty() ? 1
                       : static_cast<double>(all.size()) /
                             static_cast<double>(std::set(all.begin(), all.end()).size());
  }
  // The bytes between the lowest place and the highest.
  [[nodiscard]] double spread(Array array) {
    const std::vector<std::uint64_t>& all = seen_[array].places;
    if (all.empty()) return INFINITY;
    const auto [lowest, highest] = std::ranges::minmax(all);
    return 64 * static_cast<double>(highest - lowest);
  }
  // Whether each block started further on in the array than the one before.
  [[nodiscard]] bool only_advances(Array array) {
    const std::vector<std::uint64_t>& starts = seen_[array].starts;
    return std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end();
  }

 private:
  static constexpr int kGlimpse = 250;  // instructions
  static constexpr int kPatience = 4000;

  struct Seen {
    std::vector<std::uint64_t> places;  // of one block after another
    std::size_t of_block = 0;           // where the present one's begin
    std::vector<std::uint64_t> starts;  // the first of each
  };

  void note(std::uint64_t address) {
    for (auto& [array, seen] : seen_) {
      const std::span<const std::uint64_t> own = std::span(seen.places).subspan(seen.of_block);
      if (!array->holds(address, 1) || own.size() == 16 ||
          std::ranges::count(own, address / 64) > 0)
        continue;
      if (own.empty()) seen.starts.push_back(address / 64);
      seen.places.push_back(address / 64);
    }
  }

  std::map<Array, Seen> seen_;
  int instructions_ = 0;
};

// The bytes that the average block uses, each counted once.
struct Footprint {
  double loaded = 0;
  double stored = 0;
  double span = 0;             // from its first line to its last
  double asked = 0;            // by its lanes, with repeats
  double written_lines = 0;    // by the traced blocks, each counted once
  double lines_in_common = 0;  // the times that one of them wrote a line of another's
};

std::map<Array, Footprint> footprints_of(const LaunchTrace& trace) {
  std::map<Array, Footprint> footprints;
  std::set<std::uint64_t> written;
  const double weight = 1. / static_cast<double>(trace.blocks.size());
  for (const BlockTrace& block : trace.blocks) {
    for (const WarpTrace& warp : block.warps) {
      for (const Step& step : warp.steps) {
        if (step.touches > 0)
          footprints[block.lines[block.touches[step.first_touch].line].array].asked +=
              weight * (step.amount > 0 ? step.amount : 128 * step.touches);
      }
    }
    std::map<Array, std::pair<std::uint64_t, std::uint64_t>> ends;
    for (const Line& line : block.lines) {
      Footprint& footprint = footprints[line.array];
      auto& [low, high] = ends.try_emplace(line.array, line.number, line.number).first->second;
      low = std::min(low, line.number);
      high = std::max(high, line.number);
      footprint.span = std::max(footprint.span, 128 * static_cast<double>(high - low + 1));
      footprint.loaded += weight * bytes_moved_for(line.loaded);
      footprint.stored += weight * bytes_moved_for(line.stored);
      if (line.stored == 0) continue;
      ++(written.insert(line.number).second ? footprint.written_lines : footprint.lines_in_common);
    }
  }
  footprints.erase(nullptr);
  return footprints;
}

// Runs the start of `count` clusters, `step` apart.
FirstLoads probe(const sim::Launch& launch, const std::set<Array>& arrays, std::uint64_t count,
                 std::uint64_t step) {
  FirstLoads loads(arrays);
  sim::Launch dry = launch.with_program(launch.program);
  dry.detail = sim::Detail::kAddresses;
  dry.limits = {.whole = ~0ULL, .sample = ~0ULL, .block = 100'000, .threads = 1};
  sim::Choice choice;
  for (std::uint64_t i = 0; i < std::max<std::uint64_t>(count, 1); ++i)
    choice.clusters.push_back(i * step);
  if (!arrays.empty()) sim::run_chosen(dry, loads, choice);
  return loads;
}

}  // namespace

MemoryUse estimate_memory_use(const CardModel& card, const sim::Launch& launch,
                              const LaunchTrace& trace, std::uint64_t wave) {
  const std::map<Array, Footprint> footprints = footprints_of(trace);
  const auto blocks = static_cast<double>(sim::volume(launch.grid));
  const auto size_of = [](Array array) {
    return std::ceil(static_cast<double>(array->size) / 64) * 64;
  };
  std::set<Array> reread;
  for (const auto& [array, footprint] : footprints) {
    if (footprint.loaded * blocks > 1.25 * size_of(array)) reread.insert(array);
  }
  FirstLoads first_wave = probe(launch, reread, wave / sim::volume(launch.cluster), 1);
  const std::uint64_t samples = std::min<std::uint64_t>(sim::volume(launch.grid) / wave, 13);
  FirstLoads later_waves = probe(launch, reread, samples, launch.clusters() / samples);

  std::map<Array, double> in_wave;
  double working_set = 0;
  for (const auto& [array, footprint] : footprints) {
    // Blocks that start in different places still share their data, if those are close together.
    in_wave[array] =
        std::min({size_of(array), first_wave.spread(array) + footprint.span,
                  footprint.loaded * static_cast<double>(wave) / first_wave.sharers(array)});
    working_set +=
        in_wave[array] + std::min(size_of(array), footprint.stored * static_cast<double>(wave));
  }
  // What one wave has read is still there for the next, unless the wave itself pushes it out.
  const auto eviction = [&](double bytes) {
    return std::clamp(2 * (bytes / card.l2_bytes - 1), 0., 1.);
  };
  const double evicted = eviction(working_set);

  MemoryUse use;
  double loaded = 0;
  double stored = 0;
  double needed = 0;
  for (const auto& [array, footprint] : footprints) {
    ArrayUse& one = use.arrays[array];
    const double size = size_of(array);
    if (footprint.loaded > 0) {
      const double by_waves = in_wave[array] * blocks / static_cast<double>(wave);
      const double once = std::min(by_waves, size);
      // A grid that goes over a large array more than once finds nothing left of its last pass.
      const double lost =
          later_waves.only_advances(array) ? evicted : std::max(evicted, eviction(size));
      const double fetched = once + (reread.contains(array) ? lost * (by_waves - once) : 0);
      one.cold = fetched / by_waves;
      one.load_share = by_waves / (footprint.loaded * blocks);
      const double others = static_cast<double>(wave) / card.multiprocessors - 1;
      const double alike = (1 / one.load_share - 1) / static_cast<double>(wave);
      one.l1_share = 1 / (1 + kInStep * std::max(others, 0.) * std::min(alike, 1.));
      one.stays_in_l1 = size <= card.l1_bytes / 4 && footprint.stored == 0 &&
                        footprint.loaded * blocks > 4 * size * card.multiprocessors;
      loaded += fetched;
    }
    needed +=
        std::min({size, footprint.asked * blocks, (footprint.loaded + footprint.stored) * blocks});
    if (footprint.stored > 0) {
      one.store_share = std::min(1., size / (footprint.stored * blocks));
      // The more often the traced blocks met, the fewer lines there are in use.
      const double in_use =
          footprint.written_lines *
          (1 + footprint.written_lines / std::max(footprint.lines_in_common, 1e-9));
      one.atomic_share = 1 / std::max(std::min(in_use, size / 128) / kLinesInTurn, 1.);
      stored += one.store_share * footprint.stored * blocks;
    }
  }
  const double stores = use.store_share = stored / std::max(loaded + stored, 1.);
  use.sector_interval =
      stores < 0.5 ? std::lerp(card.memory_load_sector, card.memory_copy_sector, 2 * stores)
                   : std::lerp(card.memory_copy_sector, card.memory_store_sector, 2 * stores - 1);
  use.least_cycles = needed / 32 * use.sector_interval;
  return use;
}

}  // namespace warpwise::timing
