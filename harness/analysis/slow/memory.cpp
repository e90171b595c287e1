// What makes a kernel's use of memory slow.
#include <fmt/format.h>

#include <set>

#include "analysis/slow/evidence.hpp"

namespace warpwise::analysis {
namespace {

using Seen = const OpEvidence&;

double real(std::uint64_t count) { return static_cast<double>(count); }

std::string name_of(Seen seen) {
  return seen.array == nullptr || seen.array->name.empty() ? "memory"
                                                           : "`" + seen.array->name + "`";
}

// "read `a` 16384 bytes apart", from the commonest step between lanes that differ.
std::string pattern_of(Seen seen) {
  const sim::Access& access = seen.habit.example;
  std::map<std::uint64_t, unsigned> steps;
  unsigned all = 0;
  std::uint64_t before = access.addresses[sim::first_lane(access.lanes)];
  sim::for_lanes(access.lanes, [&](unsigned lane) {
    const std::uint64_t now = access.addresses[lane];
    if (now != before) {
      ++steps[std::max(now, before) - std::min(now, before)];
      ++all;
    }
    before = now;
  });
  const std::string deed =
      fmt::format("Neighbouring threads {} {}",
                  access.kind == sim::Access::Kind::kLoad ? "read" : "write", name_of(seen));
  for (const auto& [step, count] : steps) {
    if (2 * count > all) return fmt::format("{} {} bytes apart.", deed, step);
  }
  return deed + " at scattered places.";
}

// One finding for each line on which `waste`, in cycles, is above 0.
void for_each_line(const Evidence& evidence, const OpFigure& waste, Slownesses& found,
                   const std::function<Slowness(Seen)>& explain) {
  std::set<ptx::SourceLine> lines;
  for (Seen seen : evidence.ops) {
    if (waste(seen) > 0) lines.insert(seen.op.line);
  }
  // Many lines may each waste a little. Then the worst speaks for them all.
  const ptx::SourceLine worst = evidence.most(waste).op.line;
  const auto share_of = [&](ptx::SourceLine line) {
    return evidence.sum([&](Seen seen) { return seen.op.line == line ? waste(seen) : 0; }) /
           evidence.cycles.total();
  };
  constexpr double kOwnFinding = 0.15;
  double small_shares = 0;
  for (const ptx::SourceLine line : lines)
    small_shares += line != worst && share_of(line) < kOwnFinding ? share_of(line) : 0;
  for (const ptx::SourceLine line : lines) {
    Seen at = evidence.most([&](Seen seen) { return seen.op.line == line ? waste(seen) : 0; });
    Slowness& slowness = found.emplace_back(explain(at));
    slowness.at = &at;
    slowness.share = share_of(line) + (line == worst ? small_shares : 0);
  }
}

}  // namespace

void find_uncoalesced(const Evidence& evidence, Slownesses& found) {
  const auto waste = [](Seen seen) {
    const double least = real(seen.habit.least_sectors);
    // A row that starts in the middle of a sector is no fault.
    if (seen.sectors() < 1.9 * least || seen.sectors() < least + 2 * seen.global_requests())
      return 0.0;
    return least > 0 ? (seen.cycles.on_chip + seen.cycles.memory / 2) * (1 - least / seen.sectors())
                     : 0;
  };
  for_each_line(evidence, waste, found, [](Seen seen) {
    return Slowness{
        .kind = "uncoalesced",
        .message = fmt::format("{} A warp touches {:.0f} sectors where {:.0f} could hold its data.",
                               pattern_of(seen), seen.sectors() / seen.global_requests(),
                               real(seen.habit.least_sectors) / seen.global_requests()),
        .advice =
            "Let neighbouring threads of a warp take neighbouring elements: threadIdx.x should "
            "move along a row of memory.",
        .shows_addresses = true};
  });
}

void find_bank_conflicts(const Evidence& evidence, Slownesses& found) {
  const auto waste = [](Seen seen) {
    const double least = real(seen.habit.least_wavefronts);
    return seen.wavefronts() >= 1.5 * least ? seen.wavefronts() - least : 0;
  };
  for_each_line(evidence, waste, found, [](Seen seen) {
    const double requests = seen.count(kSharedLoadRequests) + seen.count(kSharedStoreRequests);
    const double least = real(seen.habit.least_wavefronts);
    return Slowness{.kind = "bank-conflict",
                    .message = fmt::format("{} That is a {:.0f}-way bank conflict: shared memory "
                                           "needs {:.1f} passes where {:.0f} would do.",
                                           pattern_of(seen), seen.wavefronts() / least,
                                           seen.wavefronts() / requests, least / requests),
                    .advice =
                        "Pad each row of the shared array by one element, or let neighbouring "
                        "threads take neighbouring elements.",
                    .shows_addresses = true};
  });
}

void find_no_reuse(const Evidence& evidence, Slownesses& found) {
  constexpr double kManyTimes = 12;
  std::map<const sim::Allocation*, double> times_read;
  for (Seen seen : evidence.ops) {
    if (seen.array != nullptr && seen.tally[kGlobalLoadRequests] > 0)
      times_read[seen.array] +=
          real(seen.habit.lanes * seen.habit.example.bytes) / real(seen.array->size);
  }
  // A few coefficients that every thread reads are what the cache is for.
  const auto waste = [&](Seen seen) {
    const bool is_reread =
        seen.array != nullptr && seen.array->size > 4096 && times_read[seen.array] >= kManyTimes;
    return is_reread ? seen.count(kGlobalLoadRequests) : 0;
  };
  const double share = evidence.sum(waste) / evidence.cycles.total();
  if (share < 0.2) return;  // a tiled kernel rereads its inputs too, and that is a small part of it
  Seen at = evidence.most([&](Seen seen) { return waste(seen) > 0 ? seen.sectors() : 0; });
  found.push_back(
      {"no-reuse", &at, share,
       fmt::format("Each element of {} is loaded from global memory about {:.0f} times.",
                   at.array->name.empty() ? "this array" : name_of(at), times_read[at.array]),
       "Let a block load a tile into shared memory once, and have its threads read it there."});
}

void find_global_accumulate(const Evidence& evidence, Slownesses& found) {
  const auto repeats = [](Seen seen) { return real(seen.habit.repeated_stores); };
  const double all = evidence.sum([](Seen seen) { return seen.count(kGlobalStoreRequests); });
  if (evidence.sum(repeats) < 0.7 * all || all == 0) return;
  const double waste = evidence.sum([&](Seen seen) {
    return repeats(seen) == 0 ? 0 : seen.cycles.on_chip * repeats(seen) / seen.global_requests();
  });
  found.push_back({"global-accumulate", &evidence.most(repeats), waste / evidence.cycles.total(),
                   fmt::format("Each thread stores to the same place in global memory about {:.0f} "
                               "times, where once would do.",
                               all / std::max(all - evidence.sum(repeats), 1.0)),
                   "Keep the running value in a local variable, and store it after the loop."});
}

void find_local_memory(const Evidence& evidence, Slownesses& found) {
  const auto requests = [](Seen seen) { return real(seen.habit.local_requests); };
  const Resources& resources = evidence.resources;
  if (resources.spill_bytes >
      0) {  // spills are not in the PTX, so their cost is a guess from their size
    found.push_back({"local-memory", &evidence.most([](Seen seen) { return seen.cycles.issue; }),
                     std::min(0.5, resources.spill_bytes / 4.0 / resources.registers),
                     fmt::format("The kernel needs more than its {} registers, so ptxas spills {} "
                                 "bytes of each thread's to local memory.",
                                 resources.registers, resources.spill_bytes),
                     "Give each thread fewer values to hold, or relax __launch_bounds__."});
    return;
  }
  // printf's arguments are only ever stored.
  const double loads =
      evidence.sum([&](Seen seen) { return seen.op.results[0] ? requests(seen) : 0; });
  if (resources.stack_bytes == 0 || loads == 0) return;
  found.push_back({"local-memory", &evidence.most(requests),
                   2 * evidence.sum(requests) / evidence.cycles.total(),
                   fmt::format("Each thread keeps {} bytes in local memory, which is as far away "
                               "as global memory, and goes there {:.0f} times.",
                               resources.stack_bytes, evidence.sum(requests) / evidence.warps()),
                   "An array stays in registers only if every index is known at compile time: "
                   "unroll the loop, or use shared memory."});
}

void find_atomic_contention(const Evidence& evidence, Slownesses& found) {
  // One atomic from each warp or block is how a good reduction ends.
  const auto waste = [&](Seen seen) {
    const double lanes = real(seen.habit.lanes);
    const bool is_crowded = seen.array != nullptr
                                ? seen.hottest_address() >= 64 && lanes >= 8 * evidence.warps()
                                : real(seen.habit.colliding_lanes) >= 0.75 * lanes;
    return is_crowded ? seen.cycles.atomics : 0;
  };
  for_each_line(evidence, waste, found, [](Seen seen) {
    const double in_warp =
        real(seen.habit.lanes) / real(seen.habit.lanes - seen.habit.colliding_lanes);
    return Slowness{
        .kind = "atomic-contention",
        .message = seen.array != nullptr
                       ? fmt::format("{:.0f} atomics go to one address, and have to take turns.",
                                     seen.hottest_address())
                       : fmt::format("{:.0f} lanes of a warp aim their atomics at one address, and "
                                     "have to take turns.",
                                     in_warp),
        .advice =
            "Combine the values within each warp or block first, and then make one atomic for them "
            "all."};
  });
}

}  // namespace warpwise::analysis
