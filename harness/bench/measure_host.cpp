#include <fmt/format.h>

#include "bench/bench.hpp"
#include "bench/core_limit.hpp"
#include "bench/release.hpp"

namespace warpwise::bench {
namespace {

double first_build_seconds(const Path& root, const char* target) {
  const CoreLimit two_cores(2);
  const ScratchFolder folder;
  const Stopwatch stopwatch;
  // `check-chapter1` would grade the learner's own file, and count as a try.
  const Path build = folder.path() / "build";
  output_of({{"make", "-C", root, "BUILD=" + build.string(), target}});
  output_of({{build / "warpwise", "check", "1", "--solution", "--backend", "sim"}, root});
  return stopwatch.elapsed().count();
}

}  // namespace

Json measure_on_host(const Course& course) {
  const Warpwise warpwise(course);
  Json figures = describe_machine();
  fmt::print("building from scratch on two cores\n");
  figures["first_build_seconds"] = first_build_seconds(course.root(), "checker");
  if (const ScratchFolder release; unpack_release(course, release.path()))
    figures["release_first_build_seconds"] = first_build_seconds(release.path(), "warpwise");
  for (const std::string which : {"starter", "solution"}) {
    figures["loops"][which] =
        warpwise.run({"asm", "5", "--" + which, "--sass", "--loops", "--arch", "90"}, false).text;
  }
  return figures;
}

}  // namespace warpwise::bench
