#include "grader/judge/simulated_calls.hpp"

#include <fmt/format.h>

#include <chrono>

#include "grader/compile/symbols.hpp"
#include "grader/judge/traced_call.hpp"
#include "support/capacity.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

// Each try reaches back through one more kernel that feeds another.
constexpr int kMostTries = 6;
// Each call has threads of its own, and may take some hundred megabytes.
constexpr unsigned kMostAhead = 3;
// With fewer, calls that run side by side would take the core of a card's runner.
constexpr unsigned kCoresBesideACard = 4;

// A static variable of a device function has no symbol, so the PTX is asked for those. With arrays
// on the host, the runner itself compares each call with the one before.
bool is_stateless(const SimulatedExercise& exercise) {
  const auto is_static = [](const std::string& line) {
    return contains(line, ".global .") && contains(line, " _ZZ");
  };
  return !exercise.chapter.problem.is_on_host && !has_own_variables(exercise.compiled.library()) &&
         std::ranges::none_of(split(exercise.compiled.ptx(), '\n'), is_static);
}

std::string key_of(const CallRequest& request) {
  return encode(Request{Request::Kind::kCall, request});
}

std::string with_sizes(std::string message, const CallContext& call) {
  if (std::islower(static_cast<unsigned char>(message[1])) != 0 || message[1] == ' ')
    message[0] = static_cast<char>(std::tolower(message[0]));
  return fmt::format("With {}, {}", call.sizes(), message);
}

}  // namespace

SimulatedCalls::SimulatedCalls(const SimulatedExercise& exercise, Result& result)
    : exercise_(exercise),
      result_(result),
      keeps_nothing_(is_stateless(exercise)),
      seed_(std::uint64_t{result.seed} << 32) {
  result.device = runner().device().value_or(Device{}).name;
}

RunnerProcess& SimulatedCalls::runner() {
  if (runner_) return *runner_;
  has_called_ = false;
  wanted_.clear();
  return *(runner_ = new_runner());
}

std::unique_ptr<RunnerProcess> SimulatedCalls::new_runner() const {
  const Toolchain& tools = exercise_.tools;
  return std::make_unique<RunnerProcess>(tools.runner_command(tools.sim_runner),
                                         exercise_.call_limit);
}

bool SimulatedCalls::is_short_of_cores() const {
  return host_threads() < kCoresBesideACard && exercise_.card_state() != CardState::kIdle;
}

void SimulatedCalls::restart() {
  runner_.reset();
  plan_.clear();
}

RunnerProcess& SimulatedCalls::early_runner(const SimulatedCall& call) {
  CallRequest request =
      timed_request(context(call.shape, call.input_case), call.method, call.limits);
  std::unique_ptr<RunnerProcess>& runner = early_[key_of(request)];
  if (call.method == Method::kExplain) request.replays = replays_;
  if (!runner) (runner = new_runner())->start(request, exercise_.chapter.problem);
  return *runner;
}

void SimulatedCalls::start_early(const SimulatedCall& call) {
  if (host_threads() > 1 && early_.size() < host_threads()) early_runner(call);
}

void SimulatedCalls::plan(const std::vector<SimulatedCall>& calls) {
  seed_ -= plan_.size();  // so that no inputs depend on whether there was an earlier plan
  plan_.clear();
  for (const SimulatedCall& call : calls) {
    const CallRequest request =
        timed_request(context(call.shape, call.input_case), call.method, call.limits);
    plan_.push_back({key_of(request), request});
    plan_.back().request.seed = seed_++;
  }
}

// The last call is the longest, so it must not be left to run alone at the end.
void SimulatedCalls::run_ahead(std::unique_ptr<RunnerProcess> idle) {
  if (!keeps_nothing_ || is_short_of_cores()) return;
  const std::size_t ahead = std::min(host_threads() - 1, kMostAhead);
  for (std::size_t i = 0; i < plan_.size() && ahead > 0; ++i) {
    Planned& next = plan_[i];
    if (next.runner || (i >= ahead && i + 1 < plan_.size())) continue;
    next.is_first_call = !idle;
    next.runner = idle ? std::exchange(idle, nullptr) : new_runner();
    next.runner->start(next.request, exercise_.chapter.problem);
  }
}

CallContext SimulatedCalls::context(const Shape& shape, std::size_t input_case) const {
  return {exercise_.chapter, shape,
          [this](std::uint64_t at) { return exercise_.compiled.locate(at); }, input_case};
}

void SimulatedCalls::keep_warning(const Finding& finding) {
  if (warned_.emplace(finding.kind, finding.where.line).second) result_.findings.push_back(finding);
}

// A time may depend on the inputs, so it is always predicted on those that the solution had.
CallRequest SimulatedCalls::timed_request(const CallContext& called, Method method,
                                          const WorkLimits& limits) const {
  return {exercise_.problem_library,
          exercise_.chapter.problem.instance(called.shape, called.input_case),
          1,
          exercise_.compiled.library(),
          exercise_.symbol,
          limits,
          method};
}

// Gives a call its seed, and takes over the runner that has started on it, if one has.
CallRequest SimulatedCalls::prepare(const CallContext& called, Method method,
                                    const WorkLimits& limits) {
  CallRequest request = timed_request(called, method, limits);
  if (method == Method::kTime || method == Method::kExplain) {
    // So that a time is the same whether or not its call was started early.
    auto started = early_.extract(key_of(request));
    runner_ = started ? std::move(started.mapped()) : nullptr;
    wanted_.clear();
    ++seed_;
    if (method == Method::kExplain) request.replays = replays_;
    return request;
  }
  const auto planned = std::ranges::find(plan_, key_of(request), &Planned::key);
  if (planned == plan_.end()) {
    request.seed = seed_++;
    return request;
  }
  request = planned->request;
  std::unique_ptr<RunnerProcess> idle;
  if (planned->runner) {
    idle = std::exchange(runner_, std::move(planned->runner));
    has_called_ = !planned->is_first_call;
  }
  plan_.erase(plan_.begin(), planned + 1);
  run_ahead(std::move(idle));
  return request;
}

CallCounts SimulatedCalls::watch(const Shape& shape, Method method, const WorkLimits& limits,
                                 std::size_t input_case) {
  const CallContext called = context(shape, input_case);
  CallCounts counts;
  CallRequest request = prepare(called, method, limits);
  if (is_short_of_cores()) request.threads = host_threads() - 1;
  CallReport report = call(request, called, counts);
  replays_.merge(report.replays);
  counts.report = std::move(report);
  if (counts.is_sampled() || counts.is_cut_short() || method == Method::kTime) runner_.reset();
  for (LaunchProfile& launch : counts.launches) {
    if (method != Method::kTime) watched_.insert(launch.kernel);
    for (LineProfile& line : launch.lines) line.where = exercise_.compiled.from_ptx(line.where);
  }
  return counts;
}

SimulatedCalls::Sample SimulatedCalls::sample(const Shape& shape, const WorkLimits& limits,
                                              std::size_t input_case) {
  const CallContext called = context(shape, input_case);
  Sample sample{{shape, 0, exercise_.chapter.problem.workload(shape).cells, false}};
  CallRequest request = prepare(called, Method::kSample, limits);
  // A scratch array that one shape needed, the next most likely needs too.
  if (!keeps_nothing_) request.wanted = wanted_;
  for (int tries = 0; tries < kMostTries;) {
    const bool is_first_call = !runner_ || !has_called_;
    CallCounts counts;
    CallReport report = call(request, called, counts);
    if (report.leftovers == Leftovers::kSpoiled || !report.wanted.empty()) runner_.reset();
    sample.launches = std::move(counts.launches);
    sample.leftovers = report.leftovers;
    sample.compared.cells = std::max(sample.compared.cells, report.mismatch.compared_cells);
    sample.compared.is_accounted_for = sample.compared.is_accounted_for || report.is_accounted_for;
    if (runner_) wanted_ = request.wanted;
    if (report.wanted.empty()) break;
    // Only a runner's first call gets the same addresses each time.
    if (!is_first_call) continue;
    request.wanted = std::move(report.wanted);
    ++tries;
  }
  return sample;
}

CallReport SimulatedCalls::call(const CallRequest& request, const CallContext& called,
                                CallCounts& counts) {
  const Problem& problem = exercise_.chapter.problem;
  RunnerProcess& process = runner();
  has_called_ = true;
  counts = {
      .shape = called.shape, .needed = problem.work.value(called.shape), .unit = problem.unit};
  CallReport report;
  std::optional<Rejection> rejection;
  try {
    report = process.call(request, problem);
    rejection = judge_call(report, called);
  } catch (const RunnerLost& lost) {
    if (lost.how == RunnerLost::How::kOutOfMemory)
      throw UserError("the simulator ran out of memory");
    if (lost.how != RunnerLost::How::kGaveUp)
      rejection = explain_loss(lost, called, exercise_.call_limit);
    counts.is_unfinished = true;
  }
  Observations seen = process.take_observations();
  counts.launches = std::move(seen.launches);
  std::vector<Finding> errors = sort_out(seen.findings, called, counts);
  const std::string printed = process.take_output();
  if (rejection || !errors.empty() || result_.output.empty())
    result_.keep_output(printed, called.shape);

  if (!errors.empty()) {
    // The simulator's finding is the cause. A map of the wrong cells is still worth showing.
    if (rejection && rejection->findings.front().kind == FindingKind::kWrongResult) {
      errors.push_back(rejection->findings.front());
      errors.back().advice = "This most likely follows from the other findings. Mend those first.";
    }
    throw Rejection(errors);
  }
  if (rejection && rejection->findings.front().kind == FindingKind::kWrongResult)
    throw trace_wrong_result(request, called, report, counts.work());
  if (rejection) throw Rejection(*rejection);
  return report;
}

Rejection SimulatedCalls::trace_wrong_result(const CallRequest& request, const CallContext& called,
                                             CallReport report, double work) {
  runner_.reset();
  const auto start = std::chrono::steady_clock::now();
  report.trace = trace_call(exercise_, called, request, report, work,
                            {.cell = first_wrong_cell(report.mismatch, request.instance),
                             .is_unwritten = report.mismatch.got == kNeverWritten});
  result_.trace_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::vector<Finding> errors;
  for (Finding finding : report.trace ? report.trace->findings : std::vector<Finding>()) {
    finding.message = with_sizes(finding.message, called);
    finding.severity == Severity::kError ? errors.push_back(finding) : keep_warning(finding);
  }
  errors.push_back(explain_mismatch(report, called));
  return Rejection(errors);
}

// Returns the findings that end the check, and keeps the warnings.
std::vector<Finding> SimulatedCalls::sort_out(const std::vector<RunnerFinding>& findings,
                                              const CallContext& called, CallCounts& counts) {
  std::vector<Finding> errors;
  for (const RunnerFinding& found : findings) {
    Finding finding = exercise_.compiled.place(found);
    finding.message = with_sizes(finding.message, called);
    if (finding.kind == FindingKind::kWorkLimit && finding.severity == Severity::kWarning) {
      work_limit_ = finding;
      work_limit_.severity = Severity::kError;  // should the check decide to report it
    } else if (finding.severity == Severity::kError || finding.kind == FindingKind::kUnsupported) {
      errors.push_back(finding);
    } else if (finding.cost > 0) {
      counts.slow_code.push_back(finding);
    } else {
      keep_warning(finding);
    }
  }
  return errors;
}

}  // namespace warpwise
