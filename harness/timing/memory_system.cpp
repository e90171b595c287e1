#include "timing/memory_system.hpp"

#include <bit>
#include <cmath>

namespace warpwise::timing {
namespace {

// Multiprocessors drift apart by about this many cycles, so that their bursts do not coincide.
constexpr double kDrift = 2000;
// Stores wait in queues. When those hold this many cycles' worth, the load/store unit stops.
constexpr double kStoreQueue = 500;

// Neighbouring multiprocessors that ask for a line at about the same time share one request. This
// much of the traffic is left when many read the same data.
constexpr double kUnmerged = 0.85;

// Device memory is quickest when a line and its twin are asked for together. One that comes this
// many cycles late opens its page again, and costs so much more.
constexpr double kTogether = 500;
constexpr double kLateTwin = 1.2;

// Copies that ask for a line again and again while it is on its way, as those do that clamp their
// rows, cost L2 this many times as much. Taking each of its sectors in two halves does no harm.
constexpr double kRepeatedCopy = 22;
constexpr int kHarmlessRepeats = 4;

unsigned count(unsigned sectors) { return static_cast<unsigned>(std::popcount(sectors)); }

// Device memory moves pairs of sectors.
std::uint8_t whole_pairs(unsigned sectors) {
  return static_cast<std::uint8_t>(((sectors | sectors >> 1) & 5U) * 3);
}

// The mean of the largest of n exponential delays is 1 + 1/2 + ... + 1/n times the mean of one.
constexpr double kSlowestOfFour = 1 + 1. / 2 + 1. / 3 + 1. / 4;

// The logarithm from a float's bits, to within 0.06. It is the same on every machine.
double rough_log(double x) {
  return (std::bit_cast<std::uint32_t>(static_cast<float>(x)) * 0x1p-23 - 126.94) * 0.6931;
}

double latency_at(const LatencyCurve& curve, double rate) {
  std::size_t above = 1;
  while (above + 1 < curve.size() && curve[above][0] < rate) ++above;
  const auto [low_rate, low] = curve[above - 1];
  const auto [high_rate, high] = curve[above];
  return low + (high - low) * std::clamp((rate - low_rate) / (high_rate - low_rate), 0., 1.);
}

// Of the blocks that read the same data, one that starts late finds it in L2. It gains on the
// others until it waits for device memory with them. So each is behind for long spells.
bool is_behind(double now, const Request& request, const ArrayUse& use) {
  constexpr double kSpell = 0x1p15;    // cycles
  constexpr double kTimeBehind = 0.2;  // among many
  const double spells = now / kSpell + request.phase;
  return spells - std::floor(spells) < kTimeBehind * (1 - use.load_share);
}

}  // namespace

MemorySystem::MemorySystem(const CardModel& card, const MemoryUse& use, double sharers,
                           double l1_bytes)
    : card_(card),
      sharers_(sharers),
      sector_interval_(use.sector_interval),
      mixture_(std::min(2 * use.store_share, 1.)),
      scattered_(std::max(card.memory_scattered / 2 / card.memory_load_sector, 1.)),
      l1_bytes_(l1_bytes),
      // Four lines take longer than one because a warp waits for the slowest. That gives their
      // spread.
      spread_(std::max(card.load_latency.front()[1] - card.memory_line_latency, 0.) /
              (kSlowestOfFour - 1)),
      l1_lines_(static_cast<std::uint32_t>(l1_bytes / 128)),
      entered_(l1_lines_) {}

double MemorySystem::random() {
  seed_ = seed_ * 6364136223846793005 + 1442695040888963407;
  return static_cast<double>(seed_ >> 40 | 1) * 0x1p-24;
}

// A line lasts until a cacheful of others have been used. The cache does not keep strict order, so
// the end is gradual. True if the line has been evicted.
bool MemorySystem::use_in_l2(CachedLine& line, double share) {
  through_l2_ += 128 * sharers_ * share;
  const double cachefuls = (through_l2_ - line.last_use) / card_.l2_bytes;
  const bool is_evicted =
      cachefuls > 1 && (line.fetched | line.written) != 0 && random() < cachefuls - 1;
  if (is_evicted) line.fetched = line.written = 0;
  line.last_use = static_cast<float>(through_l2_);
  return is_evicted;
}

double MemorySystem::from_l2(double now, unsigned sectors, double share) {
  const double requests = sharers_ * share;
  const double in_cache = l2.serve(
      now, requests * std::max(sectors * card_.l2_load_sector, card_.l2_load_line), kDrift);
  const double at_port =
      port_in.serve(now, std::max(sectors * card_.port_load_sector, card_.port_load_line));
  return std::max(in_cache, at_port) + card_.l2_latency - card_.l1_latency;
}

double MemorySystem::use_memory(double now, double sectors) {
  const double cycles = sharers_ * sectors * sector_interval_;
  load_ = (load_ + cycles / kDrift) / (1 + std::max(now - load_time_, 0.) / kDrift);
  load_time_ = std::max(load_time_, now);
  return memory.serve(now, cycles, kDrift);
}

// Latency rises with the load well before the bandwidth runs out. Past kKnee, the server's own
// queue takes over from the measured curve.
double MemorySystem::from_memory(double now, double sectors) {
  constexpr double kKnee = 0.85;
  const double served = use_memory(now, sectors);
  const double busy = std::min(load_, kKnee);
  const double in_loop =
      std::lerp(latency_at(card_.load_latency, busy / card_.memory_load_sector),
                latency_at(card_.copy_latency, busy / card_.memory_copy_sector), mixture_);
  const double latency = in_loop - card_.loop_latency - card_.l1_latency -
                         spread_ * (kSlowestOfFour + rough_log(random()));
  return std::max(now + latency, served + card_.l2_latency);
}

double MemorySystem::load(double now, const Request& request) {
  double done = now;
  for (const Touch touch : request.touches) {
    CachedLine& line = request.cached[touch.line];
    const ArrayUse& use = *request.uses[touch.line];
    if (use.stays_in_l1 && !request.skips_l1) continue;
    // A line lasts until a cacheful of others have entered. One in use enters again at half that
    // age.
    const std::uint32_t age = entered_ - line.age;
    if (age >= l1_lines_) line.present = 0;
    if (age >= l1_lines_ / 2 && !request.skips_l1) line.age = entered_++;
    const unsigned missing = touch.sectors & (request.skips_l1 ? 15U : ~unsigned{line.present});
    if (missing != 0) {
      double weight = use_in_l2(line, use.load_share) ? scattered_ : 1;
      const bool is_repeat =
          request.is_copy && line.ready > now && (missing & ~unsigned{line.fetched}) == 0;
      line.repeats = line.ready > now
                         ? static_cast<std::uint8_t>(std::min(line.repeats + int{is_repeat}, 255))
                         : 0;
      const double own =
          std::lerp(kUnmerged, 1., use.load_share) * (request.skips_l1 ? 1 : use.l1_share);
      line.ready = std::max(line.ready, from_l2(now, count(missing), own));
      if (is_repeat && request.skips_l1 && line.repeats > kHarmlessRepeats) {
        const double cycles = sharers_ * count(missing) * card_.l2_load_sector * kRepeatedCopy;
        line.ready = std::max(line.ready, l2.serve(now, cycles, kDrift));
      }
      const unsigned first =
          whole_pairs(missing) & ~unsigned{line.fetched} & ~unsigned{line.written};
      if (first != 0 && (use.cold > 0.999 || random() < use.cold)) {
        const std::uint32_t twin = request.lines[touch.line].twin;
        if (twin != kNone && request.cached[twin].fetched != 0 &&
            now - request.cached[twin].asked > kTogether)
          weight = std::max(weight, kLateTwin);
        const double fetched =
            from_memory(std::max(now, port_in.free), weight * count(first) * use.load_share);
        if (!is_behind(now, request, use)) line.ready = std::max(line.ready, fetched);
      }
      if (first != 0) line.asked = static_cast<float>(now);
      line.fetched |= static_cast<std::uint8_t>(first);
      if (!request.skips_l1) line.present |= static_cast<std::uint8_t>(missing);
    }
    done = std::max(done, line.ready);
  }
  return done + card_.l1_latency;
}

double MemorySystem::to_l2(double now, double packets, double memory_sectors) {
  // The load/store unit hands the packets over one by one, and does nothing else meanwhile.
  unit.serve(now, std::max(packets * card_.port_store_sector - card_.l1_interval, 0.));
  double done = std::max(port_out.serve(now, packets * card_.port_store_sector),
                         l2.serve(now, sharers_ * packets * card_.l2_store_sector, kDrift));
  if (memory_sectors > 0) done = std::max(done, use_memory(now, memory_sectors) - kDrift);
  unit.free = std::max(unit.free, done - kStoreQueue);
  return done + card_.l2_latency;
}

// Every store goes through to L2: a packet for each sector, and one for each line that has gaps.
double MemorySystem::store(double now, const Request& request) {
  unsigned sectors = 0;
  double memory_sectors = 0;
  for (const Touch touch : request.touches) {
    CachedLine& line = request.cached[touch.line];
    sectors += count(touch.sectors);
    // A line that was evicted half written has to be read back too.
    const double weight =
        use_in_l2(line, request.uses[touch.line]->store_share) ? 2 * scattered_ : 1;
    memory_sectors += weight * count(whole_pairs(touch.sectors) & ~unsigned{line.written}) *
                      request.uses[touch.line]->store_share;
    line.written |= whole_pairs(touch.sectors);
  }
  const bool has_gaps = request.bytes < 32 * sectors;
  return to_l2(now, sectors + (has_gaps ? static_cast<double>(request.touches.size()) : 0),
               memory_sectors);
}

double MemorySystem::atomic(double now, const Request& request) {
  double done = store(now, request);
  for (const Touch touch : request.touches) {
    const double extra = (card_.atomic_sector * touch.repeats -
                          std::min(card_.l2_store_sector, card_.atomic_sector)) *
                         count(touch.sectors);
    done = std::max(done, l2.serve(now, sharers_ * extra, kDrift));
    // Different lines are served side by side.
    const ArrayUse& use = *request.uses[touch.line];
    const double turns =
        touch.repeats * std::lerp(card_.atomic_same_address, card_.atomic_same_line,
                                  (count(touch.sectors) - 1) / 3.);
    done = std::max(done, hot_line.serve(now, sharers_ * turns * use.atomic_share, kDrift));
  }
  unit.free = std::max(unit.free, hot_line.free - 10 * kDrift);
  return done;
}

// A warp's lanes lie side by side in local memory, so each word of theirs is one line.
double MemorySystem::local(double now, bool is_store, unsigned lines, unsigned sectors_each,
                           double footprint) {
  const unsigned sectors = lines * sectors_each;
  const bool leaves_l2 = random() * footprint * sharers_ > card_.l2_bytes;
  if (is_store)
    return to_l2(now, sectors + (sectors_each < 4 ? lines : 0), leaves_l2 ? sectors : 0);
  double done = now;
  if (random() * footprint > l1_bytes_) {
    for (unsigned line = 0; line < lines; ++line) done = from_l2(now, sectors_each);
    if (leaves_l2) done = std::max(done, from_memory(now, std::max(sectors, 2 * lines)));
  }
  return done + card_.l1_latency;
}

// The last stores may stay in L2, and the calibration's do too.
double MemorySystem::drained() const {
  return std::max({port_out.free, l2.free, memory.free, hot_line.free});
}

}  // namespace warpwise::timing
