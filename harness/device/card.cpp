// Calls, errors and findings.
#include "device/card.hpp"

#include <malloc.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "sim/model.hpp"
#include "support/text.hpp"

namespace warpwise::device {
namespace {

// Shorter stretches of the host's own code count for nothing, so that times can be repeated.
constexpr double kLeastPause = 5000;

thread_local cudaError_t last_error_of_thread = cudaSuccess;

}  // namespace

void lacks(const std::string& what) {
  Card::query("", [&](Card& card) { card.lacks(what); });
  std::abort();
}

void require_processor() {
#ifdef WARPWISE_NEEDS_AVX2
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    throw std::runtime_error(
        "the simulator was built for a newer processor. Run `make clean` and `make` here");
  }
#endif
}

double microseconds(double cycles) { return 1000 * sim::model::card.ms(cycles); }

Card& Card::get() {
  static Card& card = *new Card;
  return card;
}

Card::Card() : client(connect()) {
  const std::optional<std::uint64_t> scale = client.program_work_scale();
  if (!scale) return;
  // A thread's heap otherwise grows a page at a time, and each step holds up all the other threads.
  ::mallopt(M_TOP_PAD, 4 << 20);
  begin({}, Method::kExplain);
  numbers.emplace(memory);
  memory.heap.emplace();
  program_.emplace(ProgramWatch{Allowance(*scale)});
  watch_races();
  std::atexit([] {
    query("exit", [](Card& card) {
      card.lift_guard();
      card.show_shared_arrays();
      card.show_printed_text();
    });
  });
}

cudaError_t Card::api(const char* name, const std::function<void(Card&)>& body) {
  return query(name, [&](Card& card) {
    if (card.sticky_ != cudaSuccess) throw ApiError{card.sticky_};
    body(card);
  });
}

cudaError_t Card::query(const char* name, const std::function<void(Card&)>& body) {
  Card& card = get();
  const std::lock_guard lock(card.mutex_);
  if (card.depth_++ == 0) {
    card.call_ = {
        .name = name, .start = card.schedule.now(), .host_time_before = card.client.on_call()};
    if (card.call_.host_time_before >= kLeastPause)
      card.host_pauses_ += card.call_.host_time_before;
  }
  cudaError_t status = cudaSuccess;
  try {
    body(card);
  } catch (const ApiError& error) {
    last_error_of_thread = status = error.code;
    if (!error.reason.empty()) {
      card.report({.kind = FindingKind::kApiError,
                   .message = fmt::format("The call to {} fails with \"{}\": {}.", card.call_.name,
                                          text_of(status).description, error.reason),
                   .advice = "Check what every CUDA call returns."});
    }
  } catch (
      const std::bad_alloc&) {  // a card would have had the memory, so the code is not to blame
    card.client.tell({.kind = Reply::Kind::kOutOfMemory});
    std::_Exit(1);
  } catch (const std::runtime_error& error) {
    card.client.tell({.kind = Reply::Kind::kFailed, .message = error.what()});
    std::_Exit(1);
  }
  if (--card.depth_ == 0) {
    card.renew_guard();
    card.call_ = {};
    card.client.on_return(card.schedule.now());
  }
  return status;
}

cudaError_t Card::last_error(bool take) {
  return take ? std::exchange(last_error_of_thread, cudaSuccess) : last_error_of_thread;
}

void Card::show_printed_text() {
  std::fwrite(printed_.data(), 1, printed_.size(), stdout);
  printed_.clear();
}

void Card::show_errors() {
  show_printed_text();
  sticky_ = pending_;
  if (sticky_ != cudaSuccess) throw ApiError{sticky_};
}

void Card::clear_errors() { last_error_of_thread = pending_ = sticky_ = cudaSuccess; }

void Card::begin(const WorkLimits& new_limits, Method method) {
  method_ = method;
  predicted_cycles_ = 0;
  queued_ = 0;
  clear_errors();
  limits_ = new_limits;
  results_are_valid_ = true;
  work_ = 0;
  most_work_ = 10 * limits_.block;
  shadow.reset();
  reported_.clear();
  memsets_.emplace([this](const Finding& finding, Site at) { report(finding, at); });
  numbers.reset();
}

void Card::add_time_to(CallReport& report) const {
  if (!std::isfinite(predicted_cycles_)) return;
  const CardModel& model = sim::model::card;
  report.launch_ms = model.ms(model.first_launch + std::max(queued_ - 1, 0) * model.next_launch);
  report.ms = report.launch_ms + model.ms(predicted_cycles_);
}

sampling::ShadowMemory& Card::begin_sample(const std::vector<Stretch>& wanted, std::uint64_t seed) {
  sample_seed_ = scramble(seed);
  most_work_ = 3 * limits_.whole;
  std::vector<sampling::ByteRange> runs;
  runs.reserve(wanted.size());
  for (const auto& [address, bytes] : wanted) runs.push_back({address, bytes});
  return shadow.emplace(memory, std::move(runs));
}

// Inside a launch, the innermost frame is nvcc's stub, which has the kernel's line.
Site Card::site() {
  if (!call_.site) call_.site = sites_.here(call_.name, launch_site, client.script_line());
  return *call_.site;
}

void Card::report(const Finding& finding, std::optional<Site> at, std::optional<Site> related,
                  const LaunchProfile& launch) {
  RunnerFinding found{finding};
  if (finding.where.file.empty()) found.code_offsets = client.offsets_of(sites_, at ? *at : site());
  if (related) found.related_offsets = client.offsets_of(sites_, *related);
  const std::string identity =
      fmt::format("{} {} {} {} {}", to_string(finding.kind), finding.severity == Severity::kError,
                  finding.where.file, finding.where.line, fmt::join(found.code_offsets, " "));

  // Slow code costs what all its launches cost. The grader hears of it again only when that sum has
  // grown by half, so that a loop of launches does not flood it.
  const auto [entry, is_new] = reported_.try_emplace(identity);
  Told& told = entry->second;
  told.total_cost += finding.cost;
  if (is_new || finding.cost > told.costliest.cost) {
    told.costliest = finding;
    told.launch = launch;
  }
  if (!is_new && told.total_cost <= 1.5 * told.cost_told) return;
  found.finding = told.costliest;
  found.finding.cost = told.cost_told = told.total_cost;
  client.tell({.kind = Reply::Kind::kFound, .profile = told.launch, .found = found});
}

void Card::lacks(const std::string& what) {
  report({.kind = FindingKind::kUnsupported,
          .message = fmt::format("The simulator lacks {}.", what),
          .advice = "docs/simulator.md lists what it models. This code needs a real GPU."});
  give_up();
}

void Card::give_up() {
  show_printed_text();
  client.tell({.kind = Reply::Kind::kGivingUp});
  std::_Exit(1);
}

}  // namespace warpwise::device
