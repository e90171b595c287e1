#include <algorithm>
#include <map>

#include "report/profile.hpp"

namespace warpwise {
namespace {

using Stretches = std::vector<std::pair<double, double>>;

// The time in which any of them is going on.
double covered_time(Stretches busy) {
  std::ranges::sort(busy);
  double covered = 0;
  double reached = 0;
  for (const auto& [start, end] : busy) {
    covered += std::max(end - std::max(start, reached), 0.);
    reached = std::max(reached, end);
  }
  return covered;
}

}  // namespace

std::string_view name_of(Span::Kind kind) {
  constexpr std::array kNames = {"kernel",   "library",  "to-card",    "to-host",
                                 "on-card",  "memset",   "allocation", "allocation",
                                 "overhead", "overhead", "overhead"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string name_of_stream(std::uint32_t number) {
  return number == 0 ? "default stream" : "stream " + std::to_string(number);
}

std::string describe_stream(std::uint32_t number) {
  return (number == 0 ? "the " : "") + name_of_stream(number);
}

double Timeline::end() const {
  double latest = 0;
  for (const Span& span : spans) latest = std::max({latest, span.returned, span.end});
  return latest;
}

double Timeline::running_time() const {
  double running = end();
  for (const Span& span : spans) {
    if (span.kind == Span::Kind::kAllocate || span.kind == Span::Kind::kFree)
      running -= span.duration();
  }
  return running;
}

std::uint64_t Timeline::count(Handling handling) const {
  return static_cast<std::uint64_t>(std::ranges::count_if(spans, [&](const Span& span) {
    return span.kind <= Span::Kind::kLibrary && span.handling == handling;
  }));
}

std::string ProgramReport::name_of(const Span& span) const {
  switch (span.kind) {
    case Span::Kind::kKernel:
      return launches.at(span.launch).kernel;
    case Span::Kind::kCopyToCard:
      return "copies to the card";
    case Span::Kind::kCopyToHost:
      return "copies to the host";
    case Span::Kind::kCopyOnCard:
      return "copies on the card";
    case Span::Kind::kFill:
      return "memsets";
    case Span::Kind::kAllocate:
    case Span::Kind::kFree:
      return "allocating and freeing";
    default:
      return timeline.calls.at(span.site).function;
  }
}

std::vector<std::uint64_t> ProgramReport::launch_counts() const {
  std::vector<std::uint64_t> counts(launches.size(), 1);
  for (const Span& span : timeline.spans) {
    if (span.kind == Span::Kind::kKernel && span.handling != Handling::kWatched)
      ++counts.at(span.launch);
  }
  return counts;
}

std::vector<TimeShare> ProgramReport::time_shares() const {
  std::map<std::string, TimeShare> by_name;
  std::map<std::string, Stretches> stretches;
  // While the card is idle and the host allocates nothing, the time goes on starting work, and on
  // hearing that it has ended.
  Stretches busy;
  TimeShare overhead{"launching and waiting", Span::Kind::kWait};
  for (const Span& span : timeline.spans) {
    if (span.is_on_card() || span.kind == Span::Kind::kWait) ++overhead.calls;
    if (span.kind >= Span::Kind::kWait) continue;
    const std::string name = name_of(span);
    TimeShare& share = by_name.try_emplace(name, TimeShare{name, span.kind}).first->second;
    ++share.calls;
    share.microseconds += span.duration();
    busy.push_back(span.is_on_card() ? std::pair(span.start, span.end)
                                     : std::pair(span.called, span.returned));
    stretches[name].push_back(busy.back());
  }
  overhead.covered = overhead.microseconds = timeline.end() - covered_time(std::move(busy));
  std::vector<TimeShare> shares;
  if (overhead.calls > 0) shares.push_back(overhead);
  for (const auto& [name, share] : by_name)
    shares.emplace_back(share).covered = covered_time(std::move(stretches[name]));
  std::ranges::stable_sort(shares, std::greater(), &TimeShare::microseconds);
  return shares;
}

}  // namespace warpwise
