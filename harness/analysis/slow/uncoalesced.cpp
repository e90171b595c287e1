// `uncoalesced`: a warp's global access touches more sectors than its data needs.
#include "analysis/slow/detector.hpp"

namespace warpwise::analysis {
namespace {

const char* advice_for(const Evidence& evidence, OpRef seen) {
  if (evidence.cycles.tensor > 0 && seen.tally[kGlobalStoreRequests] > 0) {
    return "The tensor cores leave each lane a few cells of many rows. Gather the tile in shared "
           "memory, and write it out in whole rows.";
  }
  if (seen.op.is("wmma")) {
    return "A fragment takes a short piece of each of many rows, and you cannot choose which lane "
           "takes what. Copy whole rows of a larger tile to shared memory, and load the fragments "
           "from there.";
  }
  if (evidence.launch.block[0] < 8 && evidence.launch.block[1] > 1) {
    return "The block is so narrow that a warp runs down several of its rows. Make it wider, and "
           "let threadIdx.x move along a row of memory.";
  }
  return "Let neighbouring threads of a warp take neighbouring elements: threadIdx.x should move "
         "along a row of memory.";
}

}  // namespace

template <>
void detect<FindingKind::kUncoalesced>(const Evidence& evidence, SlowFindings& found) {
  const auto waste = [](OpRef seen) {
    const double least = real(seen.stats.least_sectors);
    // A card keeps a texture's array in tiles, which the simulator's rows say little about.
    if (seen.op.is("tex") || seen.op.is("suld") || seen.op.is("sust")) return 0.0;
    // A small table stays in the cache, and is there to be read at scattered places.
    if (seen.array != nullptr && seen.array->size <= 1024 && seen.tally[kGlobalLoadRequests] > 0)
      return 0.0;
    // A row that starts in the middle of a sector is no fault, nor are the three bytes of a pixel.
    if (seen.sectors() < 1.95 * least || seen.sectors() < least + 2.5 * seen.global_requests())
      return 0.0;
    return least > 0 ? (seen.cycles.on_chip + seen.cycles.memory / 2) * (1 - least / seen.sectors())
                     : 0;
  };
  for_each_line(evidence, waste, found, [&](OpRef seen) {
    // The example is the request that is pictured. Lanes that share an address want its bytes once.
    const sim::Access& access = seen.stats.example;
    const std::size_t wanted = distinct_addresses(access).size() * access.bytes;
    return SlowFinding{.kind = FindingKind::kUncoalesced,
                       .message = fmt::format(
                           "{} A warp touches {} sectors of 32 bytes where {} could hold its data.",
                           pattern_of(evidence, seen), seen.stats.example_cost, (wanted + 31) / 32),
                       .advice = advice_for(evidence, seen),
                       .shows_addresses = true,
                       .least_share = kLeastPlainShare * 2,
                       .remedy = Remedy::kTidyAddresses};
  });
}

}  // namespace warpwise::analysis
