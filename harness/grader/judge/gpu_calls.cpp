#include "grader/judge/gpu_calls.hpp"

#include <fmt/format.h>

#include "grader/rules/inspect.hpp"
#include "support/error.hpp"

namespace warpwise {
namespace {

Rejection explain_loss_between_calls(const RunnerLost& lost) {
  if (lost.how == RunnerLost::How::kOutOfMemory) return explain_full_gpu();
  return Rejection(Finding{.kind = FindingKind::kRunnerLost,
                           .message = "The runner stopped while your code was not running.",
                           .advice = "Run the check again. If this comes back, look for host code "
                                     "that writes outside its arrays."});
}

}  // namespace

// Each of the learner's calls takes the next seed. The references get the inputs that the learner
// had last, whose right values the runner still has. They never get any that the learner is yet to
// see.
GpuCalls::GpuCalls(RunnerProcess& runner, const Chapter& chapter, Path problem_library,
                   std::uint32_t seed)
    : runner_(runner),
      chapter_(chapter),
      problem_library_(std::move(problem_library)),
      next_seed_(std::uint64_t{seed} << 32) {}

void GpuCalls::set_learner(const Compilation& compiled, const std::string& symbol) {
  learner_ = &compiled;
  symbol_ = symbol;
  right_shapes_.clear();
}

void GpuCalls::set_reference(Contestant who, const Path& library) {
  const Path& file = who == Contestant::kSolution ? chapter_.solution : chapter_.baseline;
  references_[who] = {.library = library, .symbol = find_own_function(library, file, problem())};
}

double GpuCalls::lost_share() {
  try {
    return runner_.ask({Request::Kind::kContention}).lost_share;
  } catch (const RunnerLost& lost) {
    throw explain_loss_between_calls(lost);
  }
}

// One case is timed. The others are checked once on each shape.
double GpuCalls::time(Contestant who, const Shape& shape) {
  if (who == Contestant::kRival && problem().rival.empty()) who = Contestant::kSolution;
  if (who != Contestant::kLearner) return time_reference(who, shape);
  const std::size_t timed = problem().case_called(timed_case, shape);
  const double ms = time_learner(shape, timed);
  const std::size_t cases = right_shapes_.contains(shape) ? 0 : problem().cases_for(shape).size();
  for (std::size_t other = 0; other < cases; ++other) {
    if (other != timed) time_learner(shape, other);
  }
  right_shapes_.insert(shape);
  return ms;
}

double GpuCalls::time_learner(const Shape& shape, std::size_t input_case) {
  const CallContext call{chapter_, shape, [&](std::uint64_t at) { return learner_->locate(at); },
                         input_case};
  CallReport report;
  std::optional<Rejection> rejection;
  try {
    report = runner_.call({problem_library_, problem().instance(shape, input_case), next_seed_++,
                           learner_->library(), symbol_},
                          problem());
    rejection = judge_call(report, call);
  } catch (const RunnerLost& lost) {
    rejection = explain_loss(lost, call, runner_.call_limit());
  }
  if (std::string printed = runner_.take_output(); rejection || output_.empty()) {
    output_ = std::move(printed);
    output_shape_ = shape;
  }
  if (rejection) throw Rejection(*rejection);
  return report.ms;
}

double GpuCalls::time_reference(Contestant who, const Shape& shape) {
  CallReport report;
  try {
    report = runner_.call(
        {.problem = problem_library_,
         .instance = problem().instance(shape, problem().case_called(timed_case, shape)),
         .seed = next_seed_ - 1,
         .library = references_[who].library,
         .symbol = references_[who].symbol,
         .is_trusted = true},
        problem());
  } catch (const RunnerLost& lost) {
    throw explain_loss_between_calls(lost);
  }
  runner_.take_output();
  const auto nowhere = [](std::uint64_t /*offset*/) { return Location{}; };
  const std::optional<Rejection> rejection = judge_call(report, {chapter_, shape, nowhere});
  if (!rejection) return report.ms;
  if (rejection->verdict == Verdict::kTimedOut || rejection->verdict == Verdict::kInconclusive)
    throw explain_failing_card(report.device_fault);
  const std::string name = who == Contestant::kSolution ? display_path(chapter_.solution)
                           : who == Contestant::kBaseline
                               ? display_path(chapter_.baseline)
                               : display_path(problem().folder / "rival.cu");
  throw UserError(
      fmt::format("{} is what your code is compared with, and it failed. If you "
                  "changed it, restore it. {}",
                  name, rejection->what()));
}

}  // namespace warpwise
