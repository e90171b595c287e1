// warpwise-bench [gpu] [host] [pages]: with no argument, all three.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/bench.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace warpwise::bench {
namespace {

constexpr int kRepeats = 10;

int run_bench(std::set<std::string> steps) {
  const std::set<std::string> all_steps = {"gpu", "host", "pages"};
  if (!std::includes(all_steps.begin(), all_steps.end(), steps.begin(), steps.end())) {
    throw UserError("usage: warpwise-bench [gpu] [host] [pages]");
  }
  if (steps.empty()) steps = all_steps;

  const Course course =
      Course::locate(std::filesystem::current_path(), program_folder().parent_path());
  const Path file = course.root() / "docs/performance.json";
  Json figures = std::filesystem::exists(file) ? read_json_file(file, 1) : Json{{"format", 1}};
  Json fresh = Json::object();
  if (steps.contains("gpu")) {
    if (const std::optional<Json> gpu = measure_on_gpu(course, kRepeats)) {
      fresh["gpu"] = *gpu;
    } else {
      fmt::print("SKIPPED: there is no GPU. The recorded GPU figures stay as they are.\n");
    }
  }
  if (steps.contains("host")) fresh["host"] = measure_on_host(course);
  figures.update(fresh);
  write_json_file(file, figures);

  if (steps.contains("pages")) {
    for (const Path& page : {course.root() / "docs/performance.md", course.root() / "README.md"}) {
      write_file(page, fill_page(read_text(page), render_blocks(figures)));
    }
  }
  if (fresh.empty()) return 0;
  Blocks shown = render_blocks(fresh);
  fmt::print("\n{}\n{}", shown["ladder"], shown["targets"]);
  const std::vector<Target> goals = targets(fresh);
  return std::all_of(goals.begin(), goals.end(), [](const Target& goal) { return goal.met; }) ? 0
                                                                                              : 1;
}

}  // namespace
}  // namespace warpwise::bench

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  warpwise::catch_interrupts();
  try {
    return warpwise::bench::run_bench({argv + 1, argv + argc});
  } catch (const warpwise::Interrupted&) {
    warpwise::die_of_interrupt();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpwise-bench: %s\n", error.what());
    return 2;
  }
}
