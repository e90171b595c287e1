// warpwise: parses the command line.
#include "cli/command_line.hpp"
#include "support/installation.hpp"

namespace warpwise::cli {
namespace {

// Everything that a command line can say.
struct Arguments {
  std::string chapter;                       // as it was typed
  std::optional<std::string> course_folder;  // how `class grade` and `watch` run a check
  std::string new_workspace;
  std::string card_file;
  NewArguments new_chapter;
  Subject subject;
  CheckArguments check;
  TraceArguments trace;
  WatchArguments watch;
  WhyArguments why;
  HintArguments hint;
  SweepArguments sweep;
  SustainArguments sustain;
  AsmArguments assembly;
};

CLI::App& add_command(CLI::App& app, const char* name, const char* summary,
                      const std::vector<std::string>& examples) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.footer(fmt::format("Examples:\n  warpwise {}", fmt::join(examples, "\n  warpwise ")));
  return command;
}

CLI::Option* add_chapter(CLI::App& command, Arguments& to) {
  return command
      .add_option("chapter", to.chapter, "A chapter's number, or a practice problem's name")
      ->type_name("N|NAME")
      ->required();
}

void add_subject(CLI::App& command, Arguments& to) {
  add_chapter(command, to);
  auto* file =
      command.add_option("--file", to.subject.file, "Use this file in place of exercise.cu");
  auto* starter =
      command.add_flag("--starter", to.subject.starter, "Use the exercise as handed out");
  auto* solution =
      command.add_flag("--solution", to.subject.solution, "Use the chapter's solution");
  file->excludes(starter)->excludes(solution);
  starter->excludes(solution);
}

void add_card(CLI::App& command, Where& where) {
  command.add_option("--card", where.card, "Simulate this card: a name in cards/, or a file")
      ->type_name("NAME|FILE");
}

void add_backend(CLI::App& command, Where& where) {
  command.add_option("--backend", where.backend, "Where to run it")
      ->check(CLI::IsMember({"auto", "gpu", "sim"}));
  add_card(command, where);
}

void add_course_commands(CLI::App& app, Arguments& to) {
  CLI::App& watch = add_command(app, "watch", "Check again on every save, chapter after chapter",
                                {"watch", "watch 6 --backend sim"});
  add_chapter(watch, to)->required(false)->description(
      "Start here, and not at the first open chapter");
  add_backend(watch, to.watch.where);
  watch.add_option("--route", to.watch.route,
                   "Follow this route from now on: first-course, deep-learning, peak-gemm or all");

  CLI::App& check =
      add_command(app, "check", "Check, time and grade an exercise",
                  {"check 3", "check 3 --html report.html",
                   "check 6 --file attempt.cu --backend sim", "check 6 --shape 33x33x33 -DDEBUG"});
  add_subject(check, to);
  add_backend(check, to.check.where);
  check.add_option("--seed", to.check.seed, "Repeat an earlier check's inputs")
      ->transform(decimal());
  check
      .add_option("--shape", to.check.shape, "Check only this shape, and show all that is printed")
      ->type_name("2x3x4");
  check.add_option("-D", to.check.defines, "Define a macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  check.add_option("--json", to.check.json, "Also write the result to this file");
  check.add_option("--html", to.check.html, "Also write a page with pictures to this file");
  check.add_option("--course", to.course_folder)->group("");
  check.add_option("--isolation", to.check.isolation)
      ->group("")
      ->check(CLI::IsMember({"bubblewrap", "landlock", "none"}));

  CLI::App& hint = add_command(app, "hint", "Show one more of a chapter's hints", {"hint 3"});
  add_chapter(hint, to);
  hint.add_flag("--all", to.hint.all, "Show them all, without noting it");

  add_command(app, "list", "Show your progress and your best results", {"list"});
  add_chapter(add_command(app, "reset", "Start an exercise again, keeping a copy of your work",
                          {"reset 3"}),
              to);
  add_command(app, "doctor", "Explain the toolkit, the driver and the GPU, and what to mend",
              {"doctor"});
  add_command(app, "init", "Lay out a new workspace", {"init ~/cuda-course"})
      .add_option("folder", to.new_workspace, "A new or empty folder")
      ->required();

  CLI::App& add = add_command(app, "new", "Start a chapter of your own",
                              {"new 100 histogram", "new 101 my-product --problem NAME"});
  add.add_option("chapter", to.new_chapter.number, "Its number. Your own start from 100")
      ->type_name("N")
      ->transform(decimal())
      ->check(CLI::Range(1, 999))
      ->required();
  add.add_option("name", to.new_chapter.name, "Its name, such as row-sums")->required();
  add.add_option("--problem", to.new_chapter.problem, "Use this problem, and not a new one");
}

void add_trace(CLI::App& app, Arguments& to) {
  CLI::App& trace =
      add_command(app, "trace", "Follow one cell of the output, on small whole numbers",
                  {"trace 6", "trace 6 --shape 2x3x4 --cell 0,1 --html trace.html"});
  add_subject(trace, to);
  trace.add_option("--shape", to.trace.shape, "The sizes; by default the smallest that go wrong")
      ->type_name("2x3x4");
  trace.add_option("--cell", to.trace.cell, "The cell; by default the first that is wrong")
      ->type_name("0,1");
  trace.add_option("-D", to.trace.defines, "Define a macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  trace.add_option("--json", to.trace.json, "Also write the trace to this file");
  trace.add_option("--html", to.trace.html,
                   "Also write a page that steps through the thread's lines");
}

void add_tools(CLI::App& app, Arguments& to) {
  CLI::App& why = add_command(app, "why", "Run a CUDA program of your own on the simulator",
                              {"why blur.cu", "why blur.cu -DTILE=16 -- arguments for the program",
                               "why main.cu kernels.cu io.cpp -std=c++17 -lcublas",
                               "why --run -- build/solver 1024", "why --run -- python program.py"});
  why.add_option("files", to.why.files, "Its .cu and .cpp files, and any of nvcc's usual flags");
  why.add_flag("--run", to.why.is_built, "Run the command after --, which is built already");
  why.add_option("-D", to.why.defines, "Define a macro")->allow_extra_args(false);
  why.add_option("-I", to.why.include_folders, "Look for headers here")->allow_extra_args(false);
  add_card(why, to.why.where);
  why.add_option("--work", to.why.work_scale, "Allow this many times the usual work")
      ->transform(decimal())
      ->check(CLI::Range(1, 1000000));
  why.add_option("--json", to.why.json, "Also write the report to this file");
  why.add_option("--html", to.why.html, "Also write a page with pictures to this file");
  why.add_option("--trace", to.why.trace,
                 "Also write the timeline to this file, in Chrome's format");

  CLI::App& sweep = add_command(app, "sweep", "Time an exercise with several macro settings",
                                {"sweep 4", "sweep 6 TILE=8,16,32"});
  add_subject(sweep, to);
  add_backend(sweep, to.sweep.where);
  sweep.add_option("settings", to.sweep.settings, "Such as BLOCK_X=8,32 BLOCK_Y=4,8");
  sweep.add_option("--json", to.sweep.json, "Also write the table to this file");

  CLI::App& sustain =
      add_command(app, "sustain", "Time an exercise call after call, at the card's power limit",
                  {"sustain 13", "sustain 13 before.cu after.cu"});
  add_chapter(sustain, to);
  sustain.add_option("files", to.sustain.files, "Time these in place of exercise.cu");
  sustain.add_option("--json", to.sustain.json, "Also write the table to this file");

  CLI::App& assembly = add_command(app, "asm", "Print an exercise's PTX and SASS",
                                   {"asm 5", "asm 5 --sass --loops"});
  add_subject(assembly, to);
  auto* ptx_only = assembly.add_flag("--ptx", to.assembly.ptx_only, "Only the PTX");
  assembly.add_flag("--sass", to.assembly.sass_only, "Only the SASS")->excludes(ptx_only);
  assembly.add_flag("--loops", to.assembly.loops_only, "Only the summary of each loop");
  assembly.add_option("--arch", to.assembly.architecture, "Compile for another card, such as 80")
      ->transform(decimal());

  add_command(app, "calibrate", "Measure this GPU, so that the simulator can stand for it",
              {"calibrate --out cards/mine.json"})
      .add_option("--out", to.card_file, "The file to write")
      ->required();

  app.add_subcommand("class", "Grade a class, and publish a leaderboard");
}

// An installation's own course has no exercises, and nowhere to keep progress.
bool needs_workspace(const std::string& command, const Arguments& given) {
  const bool names_a_file = given.subject.file || given.subject.starter || given.subject.solution ||
                            !given.sustain.files.empty();
  return command != "doctor" && command != "calibrate" && !names_a_file && !given.hint.all;
}

Status run_command(const std::string& command, Arguments& given) {
  if (command == "why") return run_why(given.why);
  const Path home = own_course();
  if (command == "init") return run_init(Course(home), given.new_workspace);
  const Course course = given.course_folder ? Course(*given.course_folder)
                                            : Course::locate(std::filesystem::current_path(), home);
  if (course.root() == installed_course() && needs_workspace(command, given))
    throw UserError(
        "this folder is not in a workspace. Go to yours, or make one: warpwise init DIR");

  if (command == "doctor" || command == "watch") note_skipped_chapters(course);
  if (command == "doctor") return run_doctor(course);
  if (command == "calibrate") return run_calibrate(course, given.card_file);
  if (command == "new") return run_new(course, given.new_chapter);
  if (command == "list") return run_list(course);
  if (command == "watch" && given.chapter.empty()) return run_watch(course, given.watch);
  const ChapterId chapter = course.id_meant_by(given.chapter);
  given.subject.chapter = given.hint.chapter = given.sustain.chapter = chapter;
  given.watch.chapter = chapter;
  given.check.subject = given.trace.subject = given.sweep.subject = given.assembly.subject =
      given.subject;
  if (command == "watch") return run_watch(course, given.watch);
  if (command == "check") return run_check(course, given.check);
  if (command == "trace") return run_trace(course, given.trace);
  if (command == "hint") return run_hint(course, given.hint);
  if (command == "reset") return run_reset(course, chapter);
  if (command == "sweep") return run_sweep(course, given.sweep);
  return command == "sustain" ? run_sustain(course, given.sustain)
                              : run_asm(course, given.assembly);
}

int run_command_line(int argc, char** argv) {
  CLI::App app("A CUDA course that grades itself.", "warpwise");
  app.formatter(std::make_shared<HelpWithExamples>());
  app.set_version_flag("--version", "warpwise " WARPWISE_VERSION);
  app.require_subcommand(0, 1);
  Arguments given;
  add_course_commands(app, given);
  add_trace(app, given);
  add_tools(app, given);
  app.footer(
      "Examples:\n  warpwise watch\n  warpwise check 3\n  warpwise why my_program.cu\n  warpwise "
      "check --help");

  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "class") run_class_program(argv + 1);
  std::vector<std::string> words(argv, argv + argc);
  if (first == "why") {
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) given.why.program_arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
    given.why.flags = take_nvcc_flags(words);
  }
  std::vector<char*> left;
  left.reserve(words.size());
  for (std::string& word : words) left.push_back(word.data());
  if (const std::optional<Status> status = parse(app, static_cast<int>(left.size()), left.data()))
    return *status;
  if (!app.get_subcommands().empty())
    return run_command(app.get_subcommands().front()->get_name(), given);
  fmt::print(stderr, "{}", app.help());
  return kWrongCall;
}

}  // namespace
}  // namespace warpwise::cli

int main(int argc, char** argv) {
  return warpwise::run_main("warpwise", warpwise::cli::run_command_line, argc, argv);
}
