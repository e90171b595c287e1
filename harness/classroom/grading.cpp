#include "classroom/grading.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

namespace fs = std::filesystem;

// Anything in a chapter that can change a verdict.
std::string fingerprint(const Chapter& chapter) {
  Json settings = read_json_file(chapter.exercise.parent_path() / "chapter.json", 1);
  for (const char* wording : {"hints", "title", "sweep"}) settings.erase(wording);
  return sha256(settings.dump() + read_bytes(chapter.solution) + read_bytes(chapter.baseline));
}

// A result that is the machine's fault is kept, and the submission gets another try.
bool is_worth_another_try(const Path& result) {
  if (!fs::exists(result)) return false;
  const Json fault = read_json_file(result, kClassFormat, kGeneratedFileLimit).at("fault");
  return !fault.is_null() && !fault.get<std::string>().starts_with("unsupported");
}

std::vector<Job> plan_jobs(const Course& course, const GradingOptions& options,
                           const std::string& backend, Store& store) {
  for (const std::string& id : options.regrade) {
    if (!store.students.contains(id))
      throw UserError("--regrade: there is no student with the id " + id);
  }
  std::vector<Job> jobs;
  for (const auto& [chapter, title] : store.chapters) {
    if (options.chapter.value_or(chapter) != chapter) continue;
    const std::string rules = fingerprint(course.chapter(chapter));
    for (auto& [id, student] : store.students) {
      const auto entry = student.submissions.find(chapter);
      if (entry == student.submissions.end() || entry->second.source.empty()) continue;
      Submission& sent = entry->second;
      const auto ticket = [&](const std::string& on) {
        return sha256(fmt::format("{} {} {} {}", sent.source, rules, on, sent.regrades))
            .substr(0, 12);
      };
      // Unless a backend is named, a GPU's result is not given up for the simulator's.
      const bool keeps_gpu = options.venue.backend == "auto" && sent.ticket == ticket("gpu");
      const Path result = store.result_file(id, chapter, sent.ticket);
      const bool is_asked_for = std::count(options.regrade.begin(), options.regrade.end(), id) > 0;
      if (is_asked_for || is_worth_another_try(result)) {
        ++sent.regrades;
      } else if (keeps_gpu && fs::exists(result)) {
        continue;
      }
      sent.ticket = ticket(backend);
      jobs.push_back({id, chapter, sent.source, sent.ticket});
    }
  }
  return still_open(store, jobs);
}

}  // namespace

std::vector<std::string> grade_class(const Course& course, const GradingOptions& options) {
  if (options.chapter) static_cast<void>(course.chapter(*options.chapter));
  if (is_inside(real_path(options.out), real_path(options.submissions)))
    throw UserError("--out must not be inside the submissions");

  Store::open_or_create(options.out);
  const Descriptor lock(::open((options.out / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw UserError(display_path(options.out) + " is being graded by another run");
  Store store = Store::open(options.out);
  const Policy policy = read_policy(store.folder());
  std::vector<std::string> notes = take_in(course, options, store);

  Venue venue = options.venue;
  if (venue.backend == "auto")
    venue.backend = options.on_slurm || !local_gpus().empty() ? "gpu" : "sim";
  const std::vector<Job> jobs = plan_jobs(course, options, venue.backend, store);
  store.save();
  if (options.on_slurm) {
    run_on_slurm(course, store, venue, jobs, policy.sbatch_options);
  } else {
    run_jobs(course, store, venue, jobs);
  }
  return notes;
}

std::string summarise(const Gradebook& book, const std::vector<std::string>& notes) {
  std::string text;
  for (const auto& [chapter, title] : book.store.chapters) {
    std::map<std::string, int> tally;
    std::string lines;
    for (const Grade& grade : book.grades) {
      if (grade.chapter != chapter) continue;
      ++tally[grade.verdict];
      std::vector<std::string> remarks = grade.notes;
      if (grade.verdict == "missing") remarks.insert(remarks.begin(), "missing");
      const std::string& name = book.store.students.at(grade.id).name;
      for (const std::string& remark : remarks)
        lines += printable(fmt::format("  {}{}: {}", grade.id,
                                       name.empty() ? "" : " (" + name + ")", remark)) +
                 '\n';
    }
    std::vector<std::string> counts;
    counts.reserve(tally.size());
    for (const auto& [verdict, count] : tally)
      counts.push_back(fmt::format("{} {}", count, verdict));
    text += fmt::format("Chapter {}, {}: {}\n{}", chapter, title, fmt::join(counts, ", "), lines);
  }
  for (const std::string& note : notes) text += printable(note) + '\n';
  return text;
}

}  // namespace warpwise::classroom
