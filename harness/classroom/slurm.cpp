// Result files are the truth here: `squeue` soon forgets a job, and `sacct` may not work at all.
#include <fmt/format.h>

#include "classroom/worker.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

constexpr std::size_t kJobsInATask = 4;  // at least: each task has to rehearse first
constexpr std::size_t kMostTasks = 40;   // some sites allow a user only 100 jobs
constexpr int kRounds = 3;

// Cancels the array unless it has run to its end.
class JobArray {
 public:
  explicit JobArray(const Command& sbatch) {
    const Finished submitted = run(sbatch, Seconds{120});
    const std::vector<std::string> lines = split(submitted.output, '\n');
    if (!submitted.ok() || lines.empty()) throw UserError("sbatch failed: " + submitted.output);
    id_ = lines.back().substr(0, lines.back().find(';'));
  }
  JobArray(const JobArray&) = delete;
  JobArray& operator=(const JobArray&) = delete;
  ~JobArray() {
    if (!has_ended_) run_to_the_end({"scancel", id_});
  }

  [[nodiscard]] const std::string& id() const { return id_; }

  // A controller that does not answer is no sign that the job is over.
  bool has_ended() {
    const Finished queue =
        run({{"squeue", "--noheader", "--jobs", id_, "--format", "%i"}}, Seconds{120});
    return has_ended_ =
               queue.ok() ? trim(queue.output).empty() : contains(queue.output, "Invalid job id");
  }

 private:
  std::string id_;
  bool has_ended_ = false;
};

Command sbatch_for(const Path& list, std::size_t tasks, std::size_t jobs_each, const Venue& venue,
                   const std::vector<std::string>& options) {
  // Without --mem a task takes a whole node. The instructor's options come later, and so win.
  Command sbatch{
      {"sbatch", "--parsable", "--job-name=warpwise", fmt::format("--array=0-{}", tasks - 1),
       "--cpus-per-task=2", "--mem=5G", fmt::format("--time={}", 10 + 2 * jobs_each),
       "--export=NONE", "--output=%A_%a.log"},
      list.parent_path()};
  if (venue.backend == "gpu") sbatch.arguments.emplace_back("--gres=gpu:1");
  sbatch.arguments.insert(sbatch.arguments.end(), options.begin(), options.end());
  // Paths are arguments, and so are never read by the shell.
  update_file(list.parent_path() / "task.sh",
              "#!/bin/sh\nexport PATH\nexec \"$@\" \"$SLURM_ARRAY_TASK_ID\"\n");
  sbatch.arguments.insert(sbatch.arguments.end(),
                          {"task.sh", program_folder() / "warpwise-class", "task", list});
  return sbatch;
}

Path write_list(const Course& course, const Store& store, const Venue& venue,
                const std::vector<Job>& jobs, std::size_t tasks) {
  Json list = {{"format", kClassFormat},
               {"course", course.root()},
               {"backend", venue.backend},
               {"isolation", venue.isolation},
               {"tasks", tasks}};
  for (const Job& job : jobs) list["jobs"].push_back({job.id, job.chapter, job.source, job.ticket});
  // An earlier array may still be running, with a list of its own.
  const std::string text = list.dump();
  Path file = store.folder() / "slurm" / (sha256(text).substr(0, 12) + ".json");
  update_file(file, text);
  return file;
}

}  // namespace

void run_on_slurm(const Course& course, const Store& store, const Venue& venue,
                  const std::vector<Job>& jobs, const std::vector<std::string>& sbatch_options) {
  const Stopwatch stopwatch;
  std::size_t shown = 0;
  std::vector<Job> open = jobs;
  for (int round = 0; round < kRounds && !open.empty(); ++round) {
    const std::size_t tasks = std::min((open.size() + kJobsInATask - 1) / kJobsInATask, kMostTasks);
    const Path list = write_list(course, store, venue, open, tasks);
    JobArray array(sbatch_for(list, tasks, open.size() / tasks + 1, venue, sbatch_options));
    fmt::print(stderr, "Slurm job {} has {} in {}\n", array.id(),
               counted(open.size(), "submission"), counted(tasks, "task"));
    for (bool has_ended = false; !has_ended;) {
      // Ask less often as time goes on: the controller serves everybody.
      pause_for(std::clamp(stopwatch.elapsed() / 20, Seconds{1}, Seconds{30}));
      has_ended = array.has_ended();
      open = still_open(store, open);
      if (std::exchange(shown, jobs.size() - open.size()) != shown)
        show_progress(shown, jobs.size(), stopwatch.elapsed().count());
    }
  }
  if (!open.empty())
    fmt::print(stderr, "Slurm left {} unchecked. The logs are in {}\n", open.size(),
               display_path(store.folder() / "slurm"));
}

void run_slurm_task(const Path& list, std::size_t task) {
  const Json json = read_json_file(list, kClassFormat, kGeneratedFileLimit);
  const Store store = Store::open(list.parent_path().parent_path());
  std::vector<Job> jobs;
  for (std::size_t i = task; i < json.at("jobs").size(); i += json.at("tasks").get<std::size_t>()) {
    const Json& job = json["jobs"][i];
    jobs.push_back({job.at(0), job.at(1), job.at(2), job.at(3)});
  }
  run_jobs(Course(json.at("course").get<std::string>()), store,
           {json.at("backend"), json.at("isolation")}, still_open(store, jobs));
}

}  // namespace warpwise::classroom
