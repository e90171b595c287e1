#include "classroom/publish/handout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "classroom/publish/course_parts.hpp"
#include "classroom/publish/handout_book.hpp"
#include "classroom/store/store.hpp"
#include "course/cards.hpp"
#include "grader/check.hpp"
#include "grader/compile/cache.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

namespace fs = std::filesystem;

// A reference is most of an answer, so students get it compiled unless it is public.
void hand_out_problem(const Chapter& chapter, const Path& out) {
  const Problem& problem = chapter.problem;
  if (problem.is_public) return copy_problem_source(problem, out);
  const Path folder = out / "problems" / problem.name();
  if (fs::exists(folder)) return;
  copy_part(problem.folder, folder, "problem.json");
  fmt::print(stderr, "compiling {}\n", display_path(problem.folder));
  for (const bool is_for_cpu : {true, false}) {
    CachedCompilation compiled =
        compile_problem(Toolchain::for_programs_in(program_folder()), problem,
                        {.architecture = chapter.least_architecture,
                         .is_for_every_card = true,
                         .is_for_cpu = is_for_cpu});
    write_file(folder / compiled_problem_name(is_for_cpu), read_bytes(compiled.finish()));
  }
}

// Those that `chapter` is simulated with, whichever of the course's cards a student chooses.
std::set<int> simulated_architectures(const Path& root, const Chapter& chapter, Toolchain tools) {
  std::set<int> architectures;
  for (const auto& [name, file] : card_files(root)) {
    tools.card = load_card(file);
    architectures.insert(simulating(chapter, tools).card.architecture);
  }
  return architectures;
}

// The compiler's warnings quote the source. The simulator needs only what ptxas has counted.
void keep_only_resources(const Path& file) {
  static const std::regex counts(R"(ptxas info .*|\s*\d+ bytes stack frame,[\w ,]*)");
  std::string kept;
  for (const std::string& line : split(read_bytes(file), '\n')) {
    if (std::regex_match(line, counts)) kept += line + '\n';
  }
  write_file(file, kept);
}

void compile_references(const Path& root, const std::vector<Chapter>& chapters, const Path& out) {
  const Toolchain tools = Toolchain::for_programs_in(program_folder());
  std::map<Path, const Chapter*> sources;
  std::map<Path, std::set<int>> architectures;
  for (const Chapter& chapter : chapters) {
    for (const Path& file : {chapter.solution, chapter.baseline}) {
      if (*file.lexically_relative(root).begin() != "solutions") continue;
      sources.emplace(file, &chapter);
      architectures[file].merge(simulated_architectures(root, chapter, tools));
    }
  }
  for (const auto& [file, chapter] : sources) {
    fmt::print(stderr, "compiling {}\n", display_path(file));
    const Path library = (out / file.lexically_relative(root)).replace_extension(".so");
    CachedCompilation compiled(
        tools, file, chapter->include_folders,
        {.architecture = chapter->least_architecture, .is_for_every_card = true});
    update_file(library, read_bytes(compiled.finish()));
    for (const int architecture : architectures.at(file)) {
      CachedCompilation simulated(tools, file, chapter->include_folders,
                                  {.architecture = architecture});
      const Path copy = simulators_copy(library, architecture);
      copy_library(simulated.finish(), copy);
      keep_only_resources(copy.string() + kSimulatorFiles.back());
    }
  }
}

void withhold_last_hint(const Path& file) {
  Json json = read_json_file(file, 1);
  Json& hints = json["hints"];
  hints.erase(hints.size() - 1);
  if (hints.empty()) hints.push_back("Ask your instructor.");
  write_json_file(file, json);
}

// GitHub Classroom looks for these names of the workflow and its job.
std::string workflow_for(const std::set<ChapterId>& chapters) {
  std::string steps;
  std::string results;
  std::vector<std::string> ids;
  for (const ChapterId& chapter : chapters) {
    std::string id = ids.emplace_back(chapter.target());
    steps += fmt::format(R"(      - name: {0}
        id: {1}
        uses: classroom-resources/autograding-command-grader@v1
        with:
          test-name: {0}
          command: make check-{1}
          timeout: 10
          max-score: 10
)",
                         chapter.heading(), id);
    std::ranges::transform(id, id.begin(), [](unsigned char c) { return std::toupper(c); });
    results += fmt::format("          {}_RESULTS: ${{{{ steps.{}.outputs.result }}}}\n", id,
                           chapter.target());
  }
  return fmt::format(
      R"(# Checks each chapter on the simulator, at every push. An update of the handout rewrites this file.
name: Autograding Tests
on: [push, workflow_dispatch]
permissions:
  checks: write
  actions: read
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{{{ hashFiles('scripts/*.sh') }}}}
      - name: Build Warpwise
        run: make checker
{}      - name: Report
        uses: classroom-resources/autograding-grading-reporter@v1
        env:
{}        with:
          runners: {}
)",
      steps, results, fmt::join(ids, ","));
}

void add_tools(const Path& root, const std::set<ChapterId>& chapters, bool is_for_package,
               const Path& out) {
  const Path source = source_for(root);
  copy_common_parts(root, out);
  copy_part(source, out, ".gitignore");
  copy_part(source / "scripts/handout", out, ".");
  if (is_for_package) {
    copy_part(source / "scripts/workspace", out, "Makefile");
    return;
  }
  copy_harness(root, out);
  for (const char* unused :
       {"harness/classroom", "harness/confine", "harness/cli/class_main.cpp", "scripts/gradescope",
        "scripts/handout", "scripts/lint.sh", "scripts/get-numba.sh"})
    fs::remove_all(out / unused);
  update_file(out / ".github/workflows/classroom.yml", workflow_for(chapters));
}

// An update has all that the handout had, and is made as that was.
void add_what_is_there(const Path& out, std::set<ChapterId>& chapters, HandoutOptions& options) {
  if (!fs::is_directory(out / "solutions"))
    throw UserError(display_path(out) + " is no handout. Leave out --update");
  chapters.merge(Course(out).all_ids());
  options.is_for_package = !fs::exists(out / "harness");
  if (fs::exists(out / "handout.json"))
    options.withholds_last_hint =
        options.withholds_last_hint ||
        read_json_file(out / "handout.json", 1).value("no_last_hint", false);
}

// Half a handout could be taken for a whole one, and would stand in the way of the next try.
void copy_whole_or_not_at_all(const Path& draft, const Path& out) {
  try {
    copy_part(draft, out, ".");
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    for (const fs::directory_entry& part : fs::directory_iterator(draft))
      fs::remove_all(out / part.path().filename(), ignored);
    throw UserError(fmt::format("cannot write {}: {}", display_path(out), error.code().message()));
  }
}

}  // namespace

std::set<ChapterId> chapters_from(const std::string& list, const Course& course) {
  static const std::regex range(R"(\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?)");
  std::set<ChapterId> numbers;
  for (const std::string& part : split(list.substr(0, 1000) + ",", ',')) {
    if (const auto id = ChapterId::parse(trim(part)); id && course.all_ids().contains(*id)) {
      numbers.insert(course.chapter(*id).id);
      continue;
    }
    std::smatch ends;
    if (!std::regex_match(part, ends, range) ||
        (ends[2].matched && std::stoi(ends[2]) < std::stoi(ends[1])))
      throw UserError(fmt::format(
          "\"{}\" should look like 1-6 or 1,3,9-11. A practice problem goes by its name", list));
    for (int number = std::stoi(ends[1]); number <= std::stoi(ends[ends[2].matched ? 2 : 1]);
         ++number)
      numbers.insert(course.chapter(number).id);
  }
  return numbers;
}

std::vector<std::string> write_handout(const Course& course, std::set<ChapterId> chapters,
                                       HandoutOptions options, const Path& out) {
  if (options.updates) {
    add_what_is_there(out, chapters, options);
  } else if (fs::exists(out) && !fs::is_empty(out)) {
    throw UserError(display_path(out) +
                    " is not empty. Name a new folder, or give --update if it is a handout");
  }
  std::vector<Chapter> chosen;
  chosen.reserve(chapters.size());
  for (const ChapterId& id : chapters) chosen.push_back(course.chapter(id));
  if (chosen.front().solution.extension() != ".cu") throw UserError("this is already a handout");

  const ScratchFolder scratch;
  const Path& draft = scratch.path();
  add_tools(course.root(), chapters, options.is_for_package, draft);
  for (const Chapter& chapter : chosen) {
    copy_chapter(course.root(), chapter, draft);
    hand_out_problem(chapter, draft);
    if (options.withholds_last_hint)
      withhold_last_hint(draft / chapter.exercise.parent_path().lexically_relative(course.root()) /
                         "chapter.json");
  }
  compile_references(course.root(), chosen, draft);
  write_json_file(draft / "handout.json",
                  {{"format", 1}, {"no_last_hint", options.withholds_last_hint}});
  std::vector<std::string> warnings;
  if (const std::string trouble = hand_out_book(course.root(), chosen, draft); !trouble.empty())
    warnings.push_back("the book is there only as its source, since mdBook did not build it: " +
                       trouble);
  if (options.updates) {
    const Finished updated = run({{draft / "update.sh", fs::absolute(out)}}, Seconds{600});
    if (!updated.ok()) throw UserError(std::string(trim(updated.output)));
  } else {
    copy_whole_or_not_at_all(draft, out);
  }

  std::map<std::string, ChapterId> last_on;
  for (const Chapter& chapter : chosen) {
    if (const ChapterId earlier = std::exchange(last_on[chapter.problem.name()], chapter.id);
        earlier != 0)
      warnings.push_back(fmt::format("chapter {}'s starter gives away much of chapter {}'s answer",
                                     chapter.id, earlier));
  }
  warnings.push_back(fmt::format(
      "the compiled solutions have no code for cards under compute capability {:.1f}, such as a "
      "V100 or a GTX 1080. There, students' checks run on the simulator",
      kOldestCardOfAHandout / 10.0));
  warnings.push_back(fmt::format(
      "later starters reveal earlier answers, and so does the public course{}",
      options.withholds_last_hint
          ? ""
          : ". The last hint of each chapter comes close: --no-last-hint leaves it out"));
  return warnings;
}

}  // namespace warpwise::classroom
