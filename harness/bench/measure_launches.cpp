// How long the simulator takes over one launch: on one core, on many, and beside Oclgrind.
#include <fmt/format.h>

#include "bench/bench.hpp"
#include "bench/core_limit.hpp"
#include "bench/side_by_side.hpp"
#include "grader/judge/statistics.hpp"
#include "support/capacity.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

// The program times its own launch, and prints "SECONDS s PEAK KiB".
Json time_product(const Warpwise& warpwise, const std::vector<std::string>& arguments,
                  int repeats) {
  std::vector<std::string> command = {"why", "harness/bench/programs/tiled_product.cu", "--"};
  // A product that is run whole must be watched whole too, or it would look too quick.
  if (arguments.size() == 1) command.insert(command.begin() + 1, {"--work", "4"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::vector<double> seconds;
  double megabytes = 0;
  for (int i = 0; i < repeats; ++i) {
    const Warpwise::Run run = warpwise.run(command);
    if (run.json["exit_code"] != 0 || !run.json["findings"].empty()) throw UserError(run.text);
    const std::vector<std::string> printed = words(run.text);
    seconds.push_back(std::stod(printed.at(0)));
    megabytes = std::max(megabytes, std::stod(printed.at(2)) * 1024 / 1e6);
  }
  return {{"side", std::stoi(arguments.front())},
          {"seconds", median(seconds)},
          {"megabytes", megabytes}};
}

double histogram_seconds(const Warpwise& warpwise, int times) {
  std::vector<double> seconds;
  for (int i = 0; i < 3; ++i) {
    const Warpwise::Run run =
        warpwise.run({"why", "--work", std::to_string(times), fmt::format("-DTIMES={}", times),
                      "harness/bench/programs/histogram.cu"});
    if (run.json["exit_code"] != 0) throw UserError(run.text);
    seconds.push_back(std::stod(run.text));
  }
  return median(seconds);
}

// Cores that are two threads of one, or that share a cache, do less together than each does alone.
// No launch can scale better than whole copies of it do, each on one thread.
double seconds_for_copies(const Course& course) {
  const Warpwise warpwise(course, {"WARPWISE_THREADS=1"});
  const CoreLimit limit(kManyCores);
  std::vector<double> seconds(kManyCores);
  side_by_side(
      seconds, [&](double& one) { one = histogram_seconds(warpwise, 1); }, kManyCores);
  return median(seconds);
}

}  // namespace

Json measure_products(const Course& course) {
  const Warpwise warpwise(course);
  const CoreLimit one_core(1);
  return {{"product", time_product(warpwise, {"256"}, 5)},
          {"larger_product", time_product(warpwise, {"560"}, 3)},
          {"sampled_product", time_product(warpwise, {"15000", "big"}, 1)}};
}

std::optional<Json> measure_beside_oclgrind(const Course& course) {
  const std::optional<Path> oclgrind = find_program("oclgrind-kernel");
  if (!oclgrind) return {};
  const CoreLimit one_core(1);
  Json figures = describe_machine();
  figures["seconds"] = time_product(Warpwise(course), {"256"}, 5)["seconds"];
  const Stopwatch stopwatch;
  const std::string faults = output_of(
      {{*oclgrind, "--num-threads", "1", "--data-races", "--uninitialized", "tiled_product.sim"},
       course.root() / "harness/bench/programs"});
  figures["oclgrind_seconds"] = stopwatch.elapsed().count();
  if (!trim(faults).empty()) throw UserError("Oclgrind said: " + faults);
  return figures;
}

std::optional<Json> measure_scaling(const Course& course) {
  if (Capacity::here().cores < kManyCores) return {};
  Json figures = describe_machine();
  for (const int times : {1, 10}) {
    Json launch = {{"million_atomics", (times << 24) / 1e6}};
    for (const auto& [name, cores] : {std::pair("one_core_seconds", 1), {"seconds", kManyCores}}) {
      const CoreLimit limit(cores);
      launch[name] = histogram_seconds(Warpwise(course), times);
    }
    if (times == 1) launch["copies_seconds"] = seconds_for_copies(course);
    figures["launches"].push_back(launch);
  }
  return figures;
}

}  // namespace warpwise::bench
