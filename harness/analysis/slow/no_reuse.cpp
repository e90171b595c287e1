// `no-reuse`: the same data is loaded again and again, from global or from shared memory.
#include "analysis/slow/detector.hpp"

namespace warpwise::analysis {

namespace {

void detect_in_global_memory(const Evidence& evidence, SlowFindings& found) {
  constexpr double kManyTimes = 12;
  std::map<const sim::Allocation*, double> times_read;
  std::map<const sim::Allocation*, double> requests;
  std::map<const sim::Allocation*, double> sectors;
  for (OpRef seen : evidence.ops) {
    if (seen.array == nullptr || seen.tally[kGlobalLoadRequests] == 0) continue;
    times_read[seen.array] +=
        real(seen.stats.lanes * seen.stats.example.bytes) / real(seen.array->size);
    requests[seen.array] += seen.count(kGlobalLoadRequests);
    sectors[seen.array] += seen.sectors();
  }
  // A thread that loads from an array only once would still have to, to get at a tile.
  for (const auto& [array, count] : requests) {
    if (count < 1.5 * evidence.warps()) times_read[array] = 0;
  }
  for (OpRef seen : evidence.ops) {
    if (seen.stats.repeated_stores > 0) times_read[seen.array] = 0;  // that is a running value
  }
  // A few coefficients that every thread reads are what the cache is for.
  const auto waste = [&](OpRef seen) {
    const bool is_reread =
        seen.array != nullptr && seen.array->size > 4096 && times_read[seen.array] >= kManyTimes;
    return is_reread ? std::min(seen.count(kGlobalLines), 2 * seen.count(kGlobalLoadRequests)) : 0;
  };
  const double share = evidence.sum(waste) / evidence.cycles.total();
  // A tiled kernel rereads its inputs too, but only to fill its tiles.
  const double fills = evidence.sum([](OpRef seen) {
    return seen.count(seen.op.role == sim::Role::kCopyFrom ? kGlobalLoadRequests
                                                           : kSharedStoreRequests);
  });
  const bool is_tiled = evidence.sum(waste) <= 4 * fills;
  if (share == 0 || (!evidence.is_too_slow && share < (is_tiled ? 0.2 : kLeastShare))) return;
  const sim::Allocation* worst =
      evidence.most([&](OpRef seen) { return waste(seen) > 0 ? seen.sectors() : 0; }).array;
  // Tiles may cost more by loading a large array twice than a small one hundreds of times.
  for (const auto& [array, count] : sectors) {
    if (is_tiled && times_read[array] >= 2 && count > sectors[worst]) worst = array;
  }
  OpRef at = evidence.most([&](OpRef seen) {
    return seen.array == worst && seen.tally[kGlobalLoadRequests] > 0 ? seen.sectors() : 0;
  });
  const bool copies_twice = at.op.role == sim::Role::kCopyFrom &&
                            times_read[worst] * real(worst->size) > 1.5 * 32 * sectors[worst];
  found.push_back(
      {.kind = FindingKind::kNoReuse,
       .at = &at,
       .share = share,
       .message = fmt::format("Each element of {} is loaded from global memory about {} times.",
                              name_of(evidence, at), whole(times_read[at.array])),
       .advice = copies_twice ? "Many lanes of a warp copy the same bytes, as they do if rows past "
                                "an edge are taken from the last row. Give those zeros, or make "
                                "the tile no higher than the matrix."
                 : is_tiled
                     ? "Make the block's tile of the output larger, so that each value that "
                       "it loads serves more cells."
                     : "Let a block load a tile into shared memory once, and have its threads "
                       "read it there.",
       .remedy = Remedy::kFewerGlobalLoads,
       .is_general = true});
}

// A transpose or a reduction reads each shared value once or twice, and has nothing to reuse.
void detect_in_shared_memory(const Evidence& evidence, SlowFindings& found) {
  const auto total = [&](Counter counter) {
    return evidence.sum([&](OpRef seen) { return seen.count(counter); });
  };
  const double passes = total(kSharedLoadWavefronts);
  if (total(kMultiplies) == 0 || passes == 0 ||
      total(kSharedLoadRequests) < total(kSharedStoreRequests) * 1.5)
    return;
  OpRef at = evidence.most([](OpRef seen) { return seen.count(kSharedLoadWavefronts); });
  found.push_back(
      {.kind = FindingKind::kNoReuse,
       .at = &at,
       .message = fmt::format("Each pass through shared memory feeds about {} multiplies in each "
                              "lane, and loads keep it busy for {:.0f}% of the time.",
                              rounded(total(kMultiplies) / sim::kLanes / passes),
                              100 * std::min(evidence.sum([&](OpRef seen) {
                                return seen.tally[kSharedLoadRequests] > 0
                                           ? evidence.timing_of(seen).passes
                                           : 0;
                              }),
                                             1.)),
       .advice = total(kTensorMultiplies) > 0
                     ? "Give each warp a larger tile of the output, so that each fragment that it "
                       "loads is used more often."
                     : "Give each thread a larger patch of the output, so that each value that it "
                       "loads into a register is used more often.",
       .remedy = Remedy::kFewerSharedLoads,
       .is_general = true});
}

void detect_in_bulk_loads(const Evidence& evidence, SlowFindings& found) {
  const auto bytes = [](OpRef seen) { return seen.count(kBulkBytesLoaded); };
  const double multiplies = evidence.sum([](OpRef seen) { return seen.count(kMultiplies); });
  if (evidence.sum(bytes) == 0 || multiplies == 0) return;
  found.push_back({.kind = FindingKind::kNoReuse,
                   .at = &evidence.most(bytes),
                   .message = fmt::format(
                       "Each byte that the TMA loads feeds about {} multiplies, and the copies "
                       "keep the L2 cache busy for {:.0f}% of the time.",
                       rounded(multiplies / evidence.sum(bytes)),
                       100 * std::min(evidence.sum(evidence.metric(&OpTiming::traffic)), 1.)),
                   .advice = "Get more from each byte: make the block's tile larger, or let the "
                             "blocks of a cluster share their loads.",
                   .remedy = Remedy::kFewerGlobalLoads,
                   .is_general = true});
}

}  // namespace

template <>
void detect<FindingKind::kNoReuse>(const Evidence& evidence, SlowFindings& found) {
  detect_in_global_memory(evidence, found);
  if (!evidence.is_too_slow) return;
  detect_in_shared_memory(evidence, found);
  detect_in_bulk_loads(evidence, found);
}

}  // namespace warpwise::analysis
