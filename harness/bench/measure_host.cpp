#include <fmt/format.h>
#include <sched.h>

#include "bench/bench.hpp"
#include "grader/compile.hpp"

namespace warpwise::bench {
namespace {

// Confines this process, and the children that it starts, to a few cores for a while.
class CoreLimit {
 public:
  explicit CoreLimit(int cores) {
    ::sched_getaffinity(0, sizeof before_, &before_);
    cpu_set_t few{};
    for (std::size_t core = 0; core < CPU_SETSIZE && CPU_COUNT(&few) < cores; ++core) {
      if (CPU_ISSET(core, &before_)) CPU_SET(core, &few);
    }
    ::sched_setaffinity(0, sizeof few, &few);
  }
  CoreLimit(const CoreLimit&) = delete;
  CoreLimit& operator=(const CoreLimit&) = delete;
  ~CoreLimit() { ::sched_setaffinity(0, sizeof before_, &before_); }

 private:
  cpu_set_t before_{};
};

double first_build_seconds(const Course& course) {
  const CoreLimit two_cores(2);
  const ScratchFolder folder;
  const Stopwatch stopwatch;
  output_of({{"make", "-C", course.root(), "BUILD=" + (folder.path() / "build").string()}});
  return stopwatch.elapsed().count();
}

}  // namespace

Json measure_on_host(const Course& course) {
  const Warpwise warpwise(course);
  Json figures = describe_machine();
  fmt::print("building from scratch on two cores\n");
  figures["first_build_seconds"] = first_build_seconds(course);
  for (const std::string which : {"starter", "solution"}) {
    figures["loops"][which] =
        warpwise.run({"asm", "5", "--" + which, "--sass", "--loops", "--arch", "90"}, false).text;
  }
  return figures;
}

}  // namespace warpwise::bench
