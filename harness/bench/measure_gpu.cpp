#include <fmt/format.h>

#include "bench/bench.hpp"
#include "grader/compile.hpp"
#include "support/text.hpp"

namespace warpwise::bench {
namespace {

Json repeat_check(const Warpwise& warpwise, int chapter, const std::string& which, int repeats) {
  Json runs = Json::array();
  Json first;
  for (int seed = 1; seed <= repeats; ++seed) {
    const Warpwise::Run run =
        warpwise.run({"check", std::to_string(chapter), which, "--seed", std::to_string(seed)});
    const Json& speed = run.json["speed"];
    Json& entry =
        runs.emplace_back(Json{{"verdict", run.json["verdict"]}, {"seconds", run.seconds}});
    if (!speed.is_null()) {
      for (const char* figure : {"ms", "speedup", "target_speedup", "percent_of_cublas"}) {
        entry[figure] = speed[figure];
      }
    }
    if (seed == 1) first = {{"report", run.text}, {"speed", speed}};
  }
  fmt::print("chapter {} {}: {}\n", chapter, which, runs.front()["verdict"].get<std::string>());
  return {{"first", first}, {"runs", runs}};
}

Json run_experiments(const Warpwise& warpwise) {
  const auto listing = [&](const char* chapter, const std::string& name,
                           std::vector<std::string> settings) {
    settings.insert(settings.begin(),
                    {"sweep", chapter, "--file", "book/listings/" + name + ".cu"});
    return warpwise.run(settings).json;
  };
  return {
      {"block_sizes", listing("1", "block_sizes", {"THREADS=1,8,32,64,128,256,1024"})},
      {"grid_sizes", listing("2", "grid_sizes", {"LOOP=flat,by_rows", "BLOCKS=1,16,128,512,1024"})},
      {"block_shapes", warpwise.run({"sweep", "4", "--solution"}).json},
      {"inner_loop_costs",
       listing(
           "5", "inner_loop_costs",
           {"CHANGE=none,wide_indices,double_sum,wrap_around,guard,run_time_strides,fixed_size"})},
      {"tile_sizes", listing("6", "tile_sizes", {"TILED=a_only,a_and_b", "TILE=8,16,32"})}};
}

Json measure_break_even(const Course& course) {
  const Toolchain tools = Toolchain::in_build_folder(program_folder());
  const ScratchFolder folder;
  std::filesystem::copy(course.root() / "book/listings/break_even.cu", folder.path());
  output_of({.arguments = {tools.nvcc, "-ccbin", tools.host_compiler, "-std=c++20", "-O3",
                           "-arch=native", "break_even.cu", "-o", "break_even"},
             .folder = folder.path()});

  const std::vector<std::string> lines = split(output_of({{folder.path() / "break_even"}}), '\n');
  Json rows = Json::array();
  for (std::size_t i = 2; i < lines.size(); ++i) {
    Json& row = rows.emplace_back(Json::array());
    for (const std::string& word : words(lines[i])) row.push_back(std::stod(word));
  }
  return {{"first_call_us", std::stod(words(lines.at(0)).at(1))}, {"rows", rows}};
}

}  // namespace

std::optional<Json> measure_on_gpu(const Course& course, int repeats) {
  const Warpwise warpwise(course);
  const Json probe =
      warpwise.run({"check", std::to_string(course.numbers().front()), "--solution"}).json;
  if (probe["backend"] != "gpu") return {};

  Json figures = describe_machine();
  figures["device"] = probe["device"];
  for (const int number : course.numbers()) {
    const Chapter chapter = course.chapter(number);
    figures["chapters"].push_back(
        {{"chapter", number},
         {"title", chapter.title},
         {"baseline", chapter.baseline_name},
         {"starter", repeat_check(warpwise, number, "--starter", repeats)},
         {"solution", repeat_check(warpwise, number, "--solution", repeats)}});
  }
  figures["sweeps"] = run_experiments(warpwise);
  figures["break_even"] = measure_break_even(course);
  return figures;
}

}  // namespace warpwise::bench
