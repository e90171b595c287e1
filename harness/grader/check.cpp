#include "grader/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <memory>

#include "course/cards.hpp"
#include "grader/compile/cache.hpp"
#include "grader/judge/gpu_calls.hpp"
#include "grader/judge/ladder.hpp"
#include "grader/judge/simulated_check.hpp"
#include "grader/judge/speed.hpp"
#include "grader/rules/inspect.hpp"
#include "grader/run/gpu_session.hpp"
#include "support/activity.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

// Runs the shapes from the smallest up, so that the first to fail is the easiest to think about.
// Returns those that this code is too slow for: its speed will most likely settle the check.
std::vector<Shape> check_quick_shapes(GpuCalls& calls, const std::vector<Shape>& shapes) {
  constexpr double kTellingMs = 20;  // a shorter call may be all overhead, and predicts nothing

  const auto& work = calls.problem().work.value;
  double ms_per_work = 0;
  std::vector<Shape> put_off;
  for (const Shape& shape : smallest_first(calls.problem(), shapes)) {
    if (ms_per_work * work(shape) > kLongestCallMs) {
      put_off.push_back(shape);
      continue;
    }
    const double ms = calls.time(Contestant::kLearner, shape);
    ms_per_work = ms > kTellingMs ? ms / work(shape) : 0;
  }
  return put_off;
}

void add_findings(Result& result, const std::vector<Finding>& findings) {
  result.findings.insert(result.findings.begin(), findings.begin(), findings.end());
}

// The card would be idle while a long file compiles.
std::vector<Groundwork> use_card_meanwhile(GpuSession& session, GpuCalls& calls,
                                           Compilation& learner, const Chapter& chapter) {
  std::vector<Groundwork> done;
  while (done.size() < chapter.timed_shapes.size() && learner.is_running()) {
    session.wait_to_time();
    done.push_back(lay_groundwork(calls, chapter.timed_shapes[done.size()],
                                  chapter.timed_cases.at(done.size())));
  }
  return done;
}

void run_on_gpu(GpuCalls& calls, const Chapter& chapter, const std::vector<Groundwork>& groundwork,
                Result& result) {
  if (const std::optional<Shape>& only = result.experiment.shape) {
    calls.time(Contestant::kLearner, *only);
    result.verdict = Verdict::kPass;
    return;
  }
  // Small shapes cannot tell whether one as large as the timed shape would take too long.
  const auto& work = chapter.problem.work.value;
  std::vector<Shape> small;
  std::vector<Shape> large;
  for (const Shape& shape : chapter.shapes)
    (work(shape) < work(chapter.timed_shapes.front()) ? small : large).push_back(shape);
  const std::vector<Shape> put_off = check_quick_shapes(calls, small);
  const SpeedOutcome outcome = judge_speed(calls, chapter.timed_shapes, chapter.target_share,
                                           chapter.timed_cases, groundwork);
  if (outcome.verdict != Verdict::kTooSlow) {
    for (const Shape& shape : put_off) calls.time(Contestant::kLearner, shape);
  }
  if (!outcome.speed.stopped_early && !outcome.speed.shrunk) {
    for (const Shape& shape : large) calls.time(Contestant::kLearner, shape);
  }
  result.verdict = outcome.verdict;
  result.has_fewer_shapes =
      outcome.speed.stopped_early || (outcome.verdict == Verdict::kTooSlow && !put_off.empty());
  result.speed = outcome.speed;
  result.speed->rival = chapter.problem.rival_name();
  add_findings(result, outcome.doubts);
}

void reject(Result& result, const Rejection& rejection) {
  result.verdict = rejection.verdict;
  add_findings(result, rejection.findings);
}

bool has(const Result& result, FindingKind kind) {
  return std::ranges::count(result.findings, kind, &Finding::kind) > 0;
}

// What the card's `result` leaves for the simulator to do.
void assign_tasks(const Result& result, SimulatedExercise& exercise) {
  exercise.is_known_to_be_slow = result.verdict == Verdict::kTooSlow;
  // Only the simulator can trace a wrong cell, so it looks for that at every size.
  exercise.has_gpu = !has(result, FindingKind::kWrongResult);
  exercise.needs_speed_verdict = has(result, FindingKind::kNoContrast);
}

// A card can give the right numbers by luck, and cannot say which line is to blame. So the
// simulator runs too, while the card is `working` on `result`. Its word counts for races and bad
// accesses, and the card's for results and time.
void ask_simulator(SimulatedExercise exercise, Result second, const Timer& card,
                   const std::shared_future<void>& working, Result& result) {
  exercise.card_state = [&] {
    if (working.wait_for(Seconds{0}) == std::future_status::ready) return CardState::kIdle;
    return card.looks_slow ? CardState::kFindingItSlow : CardState::kWorking;
  };
  exercise.wait_for_card = [&](SimulatedExercise& asking) {
    const Activity activity("running on the GPU");
    while (working.wait_for(Seconds{0.05}) != std::future_status::ready) Activity::tick();
    working.get();
    assign_tasks(result, asking);
  };
  std::exception_ptr failure;
  try {
    check_on_simulator(exercise, second);
  } catch (const Rejection& rejection) {
    reject(second, rejection);
  } catch (const UserError&) {
    failure = std::current_exception();  // the card's own failure or verdict comes first
  }
  exercise.wait_for_card(exercise);
  if (result.verdict == Verdict::kRuleBroken) return;
  if (failure) std::rethrow_exception(failure);
  const bool is_undecided =
      exercise.needs_speed_verdict && (second.predicted || !second.budgets.empty());
  std::erase_if(second.findings, [&](const Finding& finding) {
    const KindRow& row = row_of(finding.kind);
    if (row.verdict == Verdict::kTimedOut) return result.verdict != Verdict::kTimedOut;
    if (finding.cost > 0) return !exercise.is_known_to_be_slow && !is_undecided;
    if (finding.kind == FindingKind::kWrongResult)
      return exercise.has_gpu || finding.where.line == 0;
    return row.authority == Authority::kGpu;
  });
  for (Finding& finding : second.findings) {
    if (finding.kind == FindingKind::kUnsupported)
      finding.advice = "So the GPU alone decides, and races and bad accesses may go unseen.";
    if (finding.severity == Severity::kError && second.verdict == Verdict::kWrong) {
      result.verdict = Verdict::kWrong;
      result.speed.reset();
      result.shapes_checked = second.shapes_checked;
    }
  }
  // Of two findings of one kind, the simulator's has the line.
  std::erase_if(result.findings, [&](const Finding& f) { return has(second, f.kind); });
  add_findings(result, second.findings);
  result.kernel_note = second.kernel_note;
  result.line_costs = second.line_costs;
  result.stage = second.stage;
  if (!is_undecided) return;
  result.verdict = second.verdict;
  result.budgets = second.budgets;
  result.predicted = second.predicted;
}

void check_on_gpu(std::unique_ptr<GpuSession> session, Compilation& learner, const Chapter& chapter,
                  const Toolchain& tools, Result& result) {
  const Device device = session->runner().device().value_or(Device{});
  result.device = device.name;
  const CompileOptions for_card{.architecture = device.architecture};
  std::map<Contestant, CachedCompilation> references;
  if (!result.experiment.shape) {  // one shape alone is not timed
    references.try_emplace(Contestant::kSolution, tools, chapter.solution, chapter.include_folders,
                           for_card);
    references.try_emplace(Contestant::kBaseline, tools, chapter.baseline, chapter.include_folders,
                           for_card);
  }
  CachedCompilation on_card = compile_problem(tools, chapter.problem, for_card);
  CachedCompilation on_cpu = compile_problem(tools, chapter.problem, {.is_for_cpu = true});

  // The course's own files first: if they do not compile, the learner is not to blame.
  const Path for_simulator = on_cpu.finish();
  GpuCalls calls(session->runner(), chapter, on_card.finish(), result.seed);
  for (auto& [who, compiled] : references) calls.set_reference(who, compiled.finish());
  // A compiler would spoil times that include the host's, and in a class others wait for the card.
  const bool may_start =
      !references.empty() && !chapter.problem.is_on_host && tools.isolation == "none";
  const std::vector<Groundwork> groundwork =
      may_start ? use_card_meanwhile(*session, calls, learner, chapter) : std::vector<Groundwork>();
  result.findings = learner.finish();
  const std::string symbol = inspect(learner, chapter);
  calls.set_learner(learner, symbol);
  session->wait_to_time();
  const Seconds call_limit = session->runner().call_limit();
  const Result blank{.file = result.file, .seed = result.seed, .experiment = result.experiment};
  const auto use_card = [&] {
    try {
      run_on_gpu(calls, chapter, groundwork, result);
    } catch (const Rejection& rejection) {
      reject(result, rejection);
    }
    result.shapes_checked = calls.shapes_checked();
    result.keep_output(calls.output(), calls.output_shape());
    session.reset();  // its kernel may still be spinning
  };
  ask_simulator({chapter, learner, symbol, for_simulator, simulating(chapter, tools), call_limit},
                blank, calls, std::async(std::launch::async, use_card).share(), result);
}

void run_check(const Source& source, const Chapter& chapter, const Toolchain& tools,
               const CheckOptions& options, Result& result) {
  const Toolchain simulated = simulating(chapter, tools);
  std::unique_ptr<Compilation> learner;
  const auto compile_for = [&](int architecture) {
    if (learner && learner->architecture() == architecture) return;
    learner = std::make_unique<Compilation>(
        tools, source,
        CompileOptions{
            .architecture = architecture, .defines = result.experiment.defines, .is_kept = true});
  };
  // Looking for a card takes a while, and mostly finds none. So nvcc does not wait for it.
  compile_for(simulated.card.architecture);
  if (options.backend != BackendChoice::kSim) {
    auto session = std::make_unique<GpuSession>(tools, options.call_limit);
    const RunnerProcess& runner = session->runner();
    result.why_no_gpu =
        runner.device() ? why_unsuited(*runner.device(), chapter) : runner.why_no_device();
    if (result.why_no_gpu.empty()) {
      compile_for(runner.device().value_or(Device{}).architecture);
      return check_on_gpu(std::move(session), *learner, chapter, tools, result);
    }
    if (options.backend == BackendChoice::kGpu)
      throw UserError("--backend gpu needs a GPU, and " + result.why_no_gpu);
  }
  result.backend = "sim";
  CachedCompilation problem = compile_problem(tools, chapter.problem, {.is_for_cpu = true});
  const Path reference = problem.finish();
  result.findings = learner->finish();
  check_on_simulator(
      {chapter, *learner, inspect(*learner, chapter), reference, simulated, options.call_limit},
      result);
}

std::string as_one_word(const std::string& text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_=./-", {&c, 1});
  };
  return std::ranges::all_of(text, is_plain) ? text : shell_quoted(text);
}

// A class's checks run on copies, and whoever reads their reports has the file in its usual place.
std::string command_for(const Chapter& chapter, const Toolchain& tools,
                        const CheckOptions& options) {
  std::string command = fmt::format("warpwise check {}", chapter.id);
  if (real_path(options.file) != real_path(chapter.exercise) && tools.isolation == "none")
    command += " --file " + as_one_word(display_path(options.file));
  if (options.backend == BackendChoice::kSim) command += " --backend sim";
  for (const std::string& define : options.experiment.defines)
    command += " -D" + as_one_word(define);
  return command;
}

}  // namespace

std::string why_unsuited(const Device& device, const Chapter& chapter) {
  const bool is_too_new =
      chapter.newest_architecture != 0 && device.architecture > chapter.newest_architecture;
  if (device.architecture >= chapter.least_architecture && !is_too_new) return "";
  return fmt::format("this chapter needs compute capability {:.1f}, and the {} has {:.1f}",
                     (is_too_new ? chapter.newest_architecture : chapter.least_architecture) / 10.0,
                     device.name, device.architecture / 10.0);
}

Toolchain simulating(const Chapter& chapter, Toolchain tools) {
  if (!why_unsuited({tools.card.name, tools.card.architecture}, chapter).empty())
    tools.card = choose_card(own_course(), kDefaultCard);
  return tools;
}

Result check(const Chapter& chapter, const Toolchain& tools, const CheckOptions& options) {
  const Activity activity("checking");
  const Source source(options.file, chapter.include_folders);
  Result result{
      .chapter = chapter.id,
      .title = chapter.title,
      .file = source.at(0).file,
      .backend = "gpu",
      .seed = options.seed,
      .baseline = chapter.baseline_name,
      .reference = chapter.problem.is_checked_by_rival ? chapter.problem.rival : "the reference",
      .source_text = source.text(),
      .experiment = options.experiment,
      .command = command_for(chapter, tools, options)};
  try {
    run_check(source, chapter, tools, options, result);
  } catch (const Rejection& rejection) {
    reject(result, rejection);
  } catch (const RunnerLost&) {
    reject(result, explain_full_gpu());
  }
  source.annotate(result.findings, tools.isolation == "none");
  return result;
}

}  // namespace warpwise
