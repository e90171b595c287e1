#include "grader/program/host_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace warpwise {
namespace {

using Kind = Span::Kind;

// What takes less than this share of the program, or than this many microseconds, is no news.
constexpr double kLeastShare = 0.1;
constexpr double kLeastTime = 100;
// Fewer rounds than this are hardly a loop.
constexpr std::uint64_t kLeastRounds = 10;

bool computes(const Span& span) { return span.kind <= Kind::kLibrary; }

// Some calls that have something in common, such as their line.
struct Group {
  const Span* first = nullptr;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double time = 0;

  void add(const Span& span, double spent) {
    if (first == nullptr) first = &span;
    ++calls;
    bytes += span.bytes;
    time += spent;
  }
};

class HostFindings {
 public:
  HostFindings(const ProgramReport& report, const CardModel& card)
      : report_(report), spans_(report.timeline.spans), card_(card) {}

  std::vector<Finding> find() {
    find_early_clock_reads();
    find_allocations_in_loops();
    find_leaks();
    find_redundant_copies();
    find_pageable_copies();
    find_tiny_launches();
    return findings_;
  }

 private:
  using Line = std::tuple<std::string, int, Site>;
  using Groups = std::map<Line, Group>;

  [[nodiscard]] const HostCall& call(Site site) const { return report_.timeline.calls.at(site); }

  [[nodiscard]] Line line_of(const Span& span) const {
    const Location& where = call(span.site).where;
    return {where.file, where.line, where.line == 0 ? span.site : 0};
  }

  [[nodiscard]] bool matters(double time) const {
    return time >= kLeastTime && time >= kLeastShare * report_.timeline.running_time();
  }

  [[nodiscard]] std::string share_text(double time) const {
    return fmt::format("a predicted {}, or about {:.0f}% of the program's time with CUDA",
                       time_text(time), std::min(100 * time / total_, 100.));
  }

  Finding& add(FindingKind kind, Site site, double saving, std::string message,
               const char* advice) {
    return findings_.emplace_back(Finding{.kind = kind,
                                          .where = call(site).where,
                                          .message = std::move(message),
                                          .advice = advice,
                                          .cost = saving * card_.clock_mhz});
  }

  void relate(Finding& finding, Site site) const {
    if (call(site).where.line > 0) finding.related.push_back(call(site).where);
  }

  // A program may time the calls on purpose, if it times the work too: by an event, or by reading
  // the clock again as soon as it has waited. But that reading may also start another measurement.
  [[nodiscard]] bool is_timed_properly(std::size_t clock) const {
    if (spans_[clock - 1].kind == Kind::kEvent) return true;
    auto next = spans_.begin() + static_cast<std::ptrdiff_t>(clock);
    const auto pass = [&](Kind kind) {
      const auto first = std::exchange(
          next,
          std::find_if(next, spans_.end(), [&](const Span& span) { return span.kind != kind; }));
      return next - first;
    };
    pass(Kind::kClock);
    if (pass(Kind::kWait) == 0) return false;
    std::ptrdiff_t readings = pass(Kind::kClock);
    const bool starts_another =
        next != spans_.end() && next->is_on_card() &&
        std::ranges::find(next, spans_.end(), Kind::kClock, &Span::kind) != spans_.end();
    if (starts_another && readings > 0) --readings;
    return readings % 2 == 1;  // two more only time some code of the host's
  }

  // Before a measurement a program may clear its arrays, and not wait for that. The same goes for
  // copies, unless the reading before them starts a measurement of its own.
  [[nodiscard]] bool starts_a_measurement(std::size_t clock) const {
    const auto is_reading = [](const Span& span) { return span.kind == Kind::kClock; };
    const auto here = spans_.begin() + static_cast<std::ptrdiff_t>(clock);
    const auto next = std::find_if(here + 1, spans_.end(), is_reading);
    if (next == spans_.end() || std::none_of(here, next, computes)) return false;
    const std::reverse_iterator back(here);
    const auto last = std::find_if(back, spans_.rend(), is_reading);
    const auto earlier = std::find_if(last + 1, spans_.rend(), is_reading);
    const bool has_ended_one = earlier != spans_.rend() && std::any_of(last, earlier, computes);
    return std::none_of(back, last, [&](const Span& span) {
      return computes(span) || (span.is_on_card() && span.kind != Kind::kFill && !has_ended_one);
    });
  }

  void find_early_clock_reads() {
    const Span* before = nullptr;
    std::map<Line, bool> is_told;
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      const Span& span = spans_[i];
      if (span.kind != Kind::kClock) continue;
      const Span* start = std::exchange(before, &span);
      const double missed = span.end - span.returned;
      if (start == nullptr || missed <= 0.25 * (span.returned - start->returned) ||
          is_told[line_of(span)] || is_timed_properly(i) || starts_a_measurement(i))
        continue;
      is_told[line_of(span)] = true;
      relate(
          add(FindingKind::kUnsynchronizedTiming, span.site, total_,
              fmt::format(
                  "This reads the clock while the card is still busy with what {} gave it. "
                  "So it times the calls, a predicted {}, and not the work, which takes {}.",
                  call(span.related).function == "cudaLaunchKernel" ? "a launch"
                                                                    : call(span.related).function,
                  time_text(span.returned - start->returned),
                  time_text(span.end - start->returned)),
              "A launch returns before its kernel has run. Call cudaDeviceSynchronize before each "
              "reading of the clock, or time the work with events."),
          span.related);
    }
  }

  // A loop that only sets things up never allocates after one of its allocations has been freed.
  void find_allocations_in_loops() {
    std::set<Site> going_round;
    std::map<std::uint64_t, std::pair<const Span*, std::uint64_t>> live;
    std::map<Site, Group> freed;
    std::uint64_t work = 0;
    for (const Span& span : spans_) {
      if (span.is_on_card()) ++work;
      if (span.kind == Kind::kAllocate) live[span.address] = {&span, work};
      if (span.kind == Kind::kAllocate && freed.contains(span.site)) going_round.insert(span.site);
      if (span.kind != Kind::kFree || !live.contains(span.address)) continue;
      const auto [made, work_before] = live.extract(span.address).mapped();
      if (work > work_before && !made->is_async)
        freed[made->site].add(*made, made->duration() + span.duration());
    }

    std::erase_if(freed, [&](const auto& entry) {
      return entry.second.calls < kLeastRounds || !going_round.contains(entry.first);
    });
    double time = 0;
    for (const auto& [site, group] : freed) time += group.time;
    const auto worst =
        std::ranges::max_element(freed, {}, [](const auto& entry) { return entry.second.time; });
    if (worst != freed.end() && matters(time)) {
      Finding& finding = add(
          FindingKind::kAllocationInLoop, worst->first, time,
          fmt::format(
              "This line allocates {} times, and each time the memory is used and freed again. "
              "Allocating and freeing in loops takes {}.",
              with_commas(worst->second.calls), share_text(time)),
          "Allocate once before the loop, and use the same memory in every round. cudaFree also "
          "waits for the whole card.");
      for (const auto& [site, group] : freed) {
        if (site != worst->first) relate(finding, site);
      }
    }
  }

  // A loop that only sets things up has no kernel between its allocations.
  void find_leaks() {
    constexpr std::uint64_t kLeastLeaks = 3;
    constexpr std::uint64_t kManyLeaks = 20;
    std::map<Site, std::uint64_t> work_at_last;
    std::map<std::uint64_t, const Span*> live;
    std::uint64_t work = 0;
    for (const Span& span : spans_) {
      if (computes(span)) ++work;
      if (span.kind == Kind::kFree) live.erase(span.address);
      if (span.kind != Kind::kAllocate) continue;
      const auto [last, is_first] = work_at_last.try_emplace(span.site, work);
      if (is_first || std::exchange(last->second, work) != work) live[span.address] = &span;
    }
    std::map<Site, Group> leaked;
    for (const auto& [address, span] : live) leaked[span->site].add(*span, 0);
    for (const auto& [site, group] : leaked) {
      // A program that was stopped might have freed a few later on.
      const bool is_much = group.bytes >= 1 << 20 || group.calls >= kManyLeaks;
      if (!is_much || group.calls < (report_.exit_code == 0 ? kLeastLeaks : kManyLeaks)) continue;
      add(FindingKind::kLeak, site, total_,
          fmt::format("This line allocates again and again, and {} of those allocations are never "
                      "freed: {} in all. A longer run would use up the memory.",
                      with_commas(group.calls), counted(group.bytes, "byte")),
          "Free it at the end of each round, or better, allocate once before the loop.");
    }
  }

  void find_redundant_copies() {
    std::map<Site, const Span*> latest;
    Groups groups;
    Groups unused;  // until a kernel has run, the copies may be what the program measures
    for (const Span& span : spans_) {
      if (computes(span)) {
        for (const auto& [line, group] : std::exchange(unused, {})) {
          Group& all = groups.try_emplace(line, Group{group.first}).first->second;
          all = {all.first, all.calls + 1, all.bytes + group.bytes / group.calls,
                 all.time + group.time / static_cast<double>(group.calls)};
        }
      }
      if (!span.crosses()) continue;
      const bool came_back = span.is_redundant && latest.contains(span.related) &&
                             latest[span.related]->kind == Kind::kCopyToHost;
      if (span.is_redundant) unused[line_of(span)].add(span, span.duration() * (came_back ? 2 : 1));
      latest[span.site] = &span;
    }
    double time = 0;
    for (const auto& [line, group] : groups) time += group.time;
    for (const auto& [line, group] : groups) {
      const Span& copy = *group.first;
      const bool came_back = latest.at(copy.related)->kind == Kind::kCopyToHost;
      if (!matters(time) || 4 * group.time < time || (!came_back && group.calls < 3)) continue;
      const std::string times =
          group.calls == 1 ? "" : fmt::format(", {} times", with_commas(group.calls));
      Finding& finding = add(
          FindingKind::kRedundantCopy, copy.site, group.time,
          came_back
              ? fmt::format("This copies {} to the card that have come from there, and that the "
                            "host has not changed{}. The trips there and back take {}.",
                            counted(copy.bytes, "byte"), times, share_text(group.time))
              : fmt::format("This copies {} to an array that already has those very bytes{}. "
                            "That takes {}.",
                            counted(copy.bytes, "byte"), times, share_text(group.time)),
          "Memory on the card keeps its contents from one launch to the next. Copy the inputs once "
          "before the first, and the results once after the last.");
      if (came_back) relate(finding, copy.related);
    }
  }

  // Libraries copy in this way and wait at once, and then nothing could have overlapped.
  void find_pageable_copies() {
    constexpr std::uint64_t kLeastBytes = 64 * 1024 + 1;
    Groups groups;
    Group all;
    for (std::size_t i = 0; i + 1 < spans_.size(); ++i) {
      const Span& span = spans_[i];
      const bool is_alone = spans_[i + 1].kind == Kind::kWait && all.calls == 0;
      if (!span.crosses() || !span.is_async || !span.is_pageable || span.is_in_graph ||
          span.bytes < kLeastBytes || is_alone ||
          (span.stream == 0 && spans_[i + 1].kind == Kind::kWait))
        continue;
      groups[line_of(span)].add(span, span.duration());
      all.add(span, span.duration());
    }
    if (all.first == nullptr || !matters(all.time)) return;
    Finding& finding = add(
        FindingKind::kPageableAsyncCopy, all.first->site, all.time,
        fmt::format(
            "This copy is of the host's ordinary memory, so it is not asynchronous: the host "
            "waits, and can queue nothing beside it. The program has {} like it, and they take {}.",
            with_commas(all.calls), share_text(all.time)),
        "Get the host's buffers from cudaMallocHost, or pin them with cudaHostRegister. Then the "
        "copies overlap with kernels, and are several times as fast too.");
    for (const auto& [line, group] : groups) {
      if (group.first != all.first) relate(finding, group.first->site);
    }
  }

  // Launches that only repeat themselves are a timing loop, and meant to be many.
  void find_tiny_launches() {
    constexpr std::uint64_t kLeastLaunches = 500;
    constexpr double kTiny = 4;
    Groups groups;
    Group all;
    double on_host = 0;
    for (const Span& span : spans_) {
      if (span.kind != Kind::kKernel || span.is_in_graph || span.handling == Handling::kRepeated ||
          span.duration() > kTiny || is_filling(report_.launches.at(span.launch)))
        continue;
      groups[line_of(span)].add(span, span.duration());
      all.add(span, span.duration());
      on_host += span.returned - span.called;
    }
    if (all.calls < kLeastLaunches || !matters(on_host)) return;
    const Group& most = std::ranges::max_element(groups, {}, [](const auto& entry) {
                          return entry.second.calls;
                        })->second;
    add(FindingKind::kTinyLaunches, most.first->site, total_,
        fmt::format(
            "This line launches `{}` {} times, for a predicted {} of work each. Each launch "
            "costs the host another {}, and the card is never full.",
            report_.name_of(*most.first), with_commas(most.calls),
            time_text(most.time / static_cast<double>(most.calls)),
            time_text(on_host / static_cast<double>(all.calls))),
        "Give one launch all the items, or move the loop into the kernel. If each step must wait "
        "for "
        "the last, capture many steps in a graph.");
  }

  [[nodiscard]] bool is_filling(const LaunchProfile& launch) const {
    const auto volume = [](const std::array<unsigned, 3>& size) {
      return 1. * size[0] * size[1] * size[2];
    };
    return 2 * volume(launch.grid) * volume(launch.block) >=
           1. * card_.multiprocessors * card_.threads_on_sm;
  }

  const ProgramReport& report_;
  const std::vector<Span>& spans_;
  const CardModel& card_;
  double total_ = report_.timeline.end();
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_slow_host_code(const ProgramReport& report, const CardModel& card) {
  return HostFindings(report, card).find();
}

}  // namespace warpwise
