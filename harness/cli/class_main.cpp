// warpwise-class: what `warpwise class` runs. It is a program of its own, so that a learner needs
// none of the libraries that it does.
#include <fmt/format.h>

#include <clocale>

#include "classroom/batch/grade_class.hpp"
#include "classroom/batch/worker.hpp"
#include "classroom/contest/contest.hpp"
#include "classroom/intake/roster_match.hpp"
#include "classroom/publish/autograder.hpp"
#include "classroom/publish/class_pages.hpp"
#include "classroom/publish/copies_pages.hpp"
#include "classroom/publish/feedback.hpp"
#include "classroom/publish/gradescope.hpp"
#include "classroom/publish/handout.hpp"
#include "classroom/publish/leaderboard.hpp"
#include "classroom/scores/notes.hpp"
#include "cli/command_line.hpp"
#include "render/pages/templates.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"

namespace warpwise::cli {
namespace {

using namespace classroom;

Course this_course() { return Course::locate(std::filesystem::current_path(), own_course()); }

// The class may have been graded with another course than the one that is found from here.
Gradebook open_class(const Path& folder, const std::optional<ChapterId>& only = {}) {
  Gradebook book(folder, only);
  std::set<ChapterId> known = book.store.course_chapters;
  if (!std::ranges::includes(known, book.policy.named_chapters)) {
    for (const auto& [chapter, title] : Store::open(folder).chapters) known.insert(chapter);
    known.merge(this_course().all_ids());
  }
  require_known_chapters(book.policy, known);
  return book;
}

// A colleague's class, or last term's, can be read without that.
bool can_write_in(const Path& folder) { return ::access(folder.c_str(), W_OK) == 0; }

void warn(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "warpwise: {}\n", printable(note));
}

// course.json may have changed since the pages were written.
void refresh_pages(const Gradebook& whole) {
  if (kHasPages && can_write_in(whole.store.folder())) write_class_pages(whole, this_course());
}

// A mark that was typed into the gradebook stays there, and is no score of the class's.
void warn_of_typed_marks(const Gradebook& book) {
  for (const auto& [place, mark] : typed_marks(book)) {
    warn({fmt::format(
        R"(the gradebook has {} for {} in {}. To use that here too, give it as their "score" or "excused" in course.json)",
        mark, book.who(place.first), place.second.in_words())});
  }
}

struct GradeArguments : GradingOptions {
  bool is_dry_run = false;
  bool watches = false;
  Path site;
};

Status run_dry(const Course& course, const GradingOptions& options) {
  const ScratchFolder scratch;
  const GradingOptions on_a_copy = for_dry_run(course, options, scratch);
  const RunReport report = grade_class(course, on_a_copy);
  const Gradebook book(on_a_copy.out);
  fmt::print("{}\nThis was a dry run: nothing in {} has changed\n",
             summarise(book, report, ScoreLog(book.store).changes(book, true)),
             display_path(options.out));
  return std::ranges::none_of(book.grades, &Grade::is_ungraded_by_fault) ? kPassed : kInconclusive;
}

Status run_grade(const GradeArguments& options) {
  const Course course = this_course();
  note_skipped_chapters(course);
  if (options.is_dry_run) return run_dry(course, options);
  if (options.watches) run_contest(course, options, options.site);
  const RunReport report = grade_class(course, options);
  const Gradebook book(options.out);
  ScoreLog log(book.store);
  std::string summary = summarise(book, report, log.changes(book));
  if (kHasPages) {
    for (const auto& [chapter, pairs] : write_class_pages(book, course)) {
      if (pairs > 0 && report.chapters.contains(chapter))
        summary += fmt::format("instructor.html has {} of answers to {} that are alike.\n",
                               counted(pairs, "pair"), chapter.in_words());
    }
  } else {
    warn({kWhyNoPages});
  }
  write_file(options.out / "summary.txt", summary);
  fmt::print("{}\nThe results{} are in {}\n", summary,
             kHasPages ? ", the feedback pages and instructor.html" : "",
             display_path(options.out));
  // Changes that could not be shown are listed again by the next run.
  require_output_written();
  log.add(book);
  log.save();
  if (std::ranges::none_of(book.grades, &Grade::is_ungraded_by_fault)) return kPassed;
  fmt::print(stderr,
             "warpwise: some work is ungraded. To try it again: warpwise class grade --out {}\n",
             printable(display_path(options.out)));
  return kInconclusive;
}

struct ExportArguments {
  Path folder;
  std::string form;
  std::optional<Path> out;
  std::optional<ChapterId> chapter;
  std::optional<std::string> student;
  std::optional<Path> metadata;
  bool overwrite = false;
};

void require_no_file_of_the_class(const Path& out, const Gradebook& book) {
  for (const char* own : {"class.json", "course.json", "roster.csv", "scores.json"})
    require_safe_output(out, book.store.folder() / own);
}

void deliver(const std::string& text, const std::optional<Path>& out, const Gradebook& book) {
  if (!out) {
    fmt::print("{}", text);
    return require_output_written();
  }
  require_no_file_of_the_class(*out, book);
  write_file(*out, text);
}

bool is_settled(const Grade& grade) { return grade.score || grade.is_overridden; }

// These systems take a file for each student.
void export_each(const ExportArguments& arguments, const Gradebook& book) {
  const auto write = arguments.form == "gradescope" ? export_gradescope : export_autolab;
  const std::set<std::string> ids = book.ids();
  if (arguments.student)
    return deliver(
        write(book, book.people.person(student_meant_by(*arguments.student, book.store))),
        arguments.out, book);
  if (ids.size() == 1) return deliver(write(book, *ids.begin()), arguments.out, book);
  const Path folder = arguments.out.value_or(arguments.folder / arguments.form);
  for (const auto& [id, student] : book.store.students) {
    const Path file = folder / (file_name_for(id) + ".json");
    if (ids.contains(id) && std::ranges::all_of(book.grades_of(id), is_settled)) {
      update_file(file, write(book, id));
    } else {
      std::filesystem::remove(file);
    }
  }
  fmt::print(stderr, "There is a file for each student in {}\n", display_path(folder));
}

// These take their own file back, filled in.
void export_filled_in(const ExportArguments& arguments, const Gradebook& book) {
  ScoreLog log(book.store);
  // What is filled in counts as reported, so the next run would not list these.
  for (const std::string& change : log.changes(book))
    fmt::print(stderr, "Changed: {}\n", printable(change));
  const auto fill = arguments.form == "canvas" ? export_canvas : export_moodle;
  const MergedGradebook filled = fill(book, log, arguments.overwrite);
  deliver(filled.csv, arguments.out, book);
  for (const std::string& note : filled.notes) fmt::print(stderr, "{}\n", printable(note));
  warn(notes_on_anonymity(book));
  log.overwritten = arguments.overwrite ? sha256(read_bytes(book.store.roster_file())) : "";
  if (can_write_in(book.store.folder())) log.save();
}

void export_feedback(const ExportArguments& arguments, const Gradebook& book) {
  if (!kHasPages) throw UserError(kWhyNoPages);
  if (arguments.out) {
    require_no_file_of_the_class(*arguments.out, book);
    for (const std::string& note : write_feedback_zip(book, *arguments.out))
      fmt::print("{}\n", printable(note));
  } else if (can_write_in(arguments.folder)) {
    fmt::print("The pages are in {}. For Canvas or Moodle, add --out feedback.zip\n",
               display_path(arguments.folder / "feedback"));
  } else {
    throw UserError(
        fmt::format("cannot write in {}. Add --out feedback.zip", display_path(arguments.folder)));
  }
}

Status run_export(const ExportArguments& arguments) {
  const Gradebook book = open_class(arguments.folder, arguments.chapter);
  const bool fills_roster = arguments.form == "canvas" || arguments.form == "moodle";
  if (arguments.metadata) {
    if (arguments.form != "gradescope") throw UserError("--metadata goes with --to gradescope");
    deliver(export_gradescope_submission(arguments.folder, *arguments.metadata), arguments.out,
            book);
    return kPassed;
  }
  if (fills_roster) {
    export_filled_in(arguments, book);
  } else if (arguments.form == "feedback") {
    export_feedback(arguments, book);
  } else if (arguments.form == "sources") {
    fmt::print("{}", write_sources(book, this_course(),
                                   arguments.out.value_or(arguments.folder / "to-compare"),
                                   arguments.overwrite || !arguments.out));
  } else if (arguments.form == "csv") {
    deliver(export_csv(book), arguments.out, book);
  } else {
    export_each(arguments, book);
  }
  arguments.chapter ? refresh_pages(Gradebook(arguments.folder)) : refresh_pages(book);
  if (!fills_roster && arguments.form != "feedback" && arguments.form != "sources")
    warn_of_typed_marks(book);
  warn(notes_on_methods(book));
  warn(notes_on_strangers(book));
  for (const Grade& grade : book.grades) {
    const Student& student = book.store.students.at(grade.id);
    const bool has_no_row = fills_roster && !student.is_on_roster && !student.is_anonymous;
    if (!is_settled(grade) || (has_no_row && grade.kept)) {
      fmt::print(stderr, "warpwise: no score for {} in {}: {}\n", printable(grade.id),
                 grade.chapter.in_words(), has_no_row ? "not on the roster" : "ungraded");
    }
  }
  return kPassed;
}

Status run_board(const Path& folder, const Path& site) {
  const Gradebook book = open_class(folder);
  write_board(book, site);
  warn_of_typed_marks(book);
  refresh_pages(book);
  warn(notes_on_strangers(book));
  fmt::print("Open {}. Publish that folder, and keep {} to yourself\n",
             display_path(site / "index.html"), display_path(folder / "instructor.html"));
  return kPassed;
}

void add_chapter_option(CLI::App& command, std::optional<ChapterId>& chapter, const char* help) {
  const auto read = [&chapter](const std::string& typed) {
    chapter = ChapterId::parse(typed);
    if (!chapter) {
      throw UserError(fmt::format(
          "--chapter: \"{}\" is not a whole number, nor a practice problem's name", typed));
    }
  };
  command.add_option_function<std::string>("--chapter", read, help)->type_name("N|NAME");
}

CLI::App* add_grade(CLI::App& app, GradeArguments& options) {
  auto* command = app.add_subcommand("grade", "Check a class's submissions");
  command->add_option(
      "submissions", options.submissions,
      "A Canvas or Moodle zip, or a folder. Without one, it finishes what is ungraded");
  command->add_option("--out", options.out, "The class's folder")->required();
  add_chapter_option(*command, options.chapter, "The chapter that was set");
  command->add_flag("--force", options.force,
                    "Take --chapter and --roster, even if they do not fit the files");
  command->add_option("--roster", options.roster, "A list of students, or an exported gradebook");
  command->add_option("--backend", options.job_options.backend, "Where to run")
      ->check(CLI::IsMember({"auto", "gpu", "sim"}));
  command->add_option("--card", options.card,
                      "Grade as this card from now on: a name in cards/, or a file");
  command
      ->add_option(
          "--change-method", options.change_method,
          "Where a chapter was graded by another method: check all again, or only what is new")
      ->check(CLI::IsMember({"all", "new"}));
  command->add_option("--isolation", options.job_options.isolation, "How to isolate students' code")
      ->check(CLI::IsMember({"auto", "bubblewrap", "landlock", "none"}));
  auto* slurm = command->add_flag("--slurm", options.on_slurm, "Run as a job array");
  auto* regrade =
      command->add_option("--regrade", options.regrade, "Check only this id or login again")
          ->allow_extra_args(false);
  auto* dry_run =
      command
          ->add_flag("--dry-run", options.is_dry_run, "Show what would change, and change nothing")
          ->excludes(slurm);
  auto* watch =
      command->add_flag("--watch", options.watches, "Run a contest: grade files as they arrive")
          ->excludes(slurm, regrade, dry_run);
  watch->needs(
      command->add_option("--site", options.site, "Where a contest's board goes")->needs(watch));
  return command;
}

CLI::App* add_export(CLI::App& app, ExportArguments& arguments) {
  auto* command = app.add_subcommand("export", "Write the scores for another system");
  command->add_option("folder", arguments.folder, "The class's folder")->required();
  command->add_option("--to", arguments.form, "The form")
      ->required()
      ->check(CLI::IsMember(
          {"csv", "canvas", "moodle", "gradescope", "autolab", "feedback", "sources"}));
  command->add_option("--out", arguments.out, "Where to write; otherwise it is printed");
  add_chapter_option(*command, arguments.chapter, "Only this chapter");
  command->add_option("--student", arguments.student, "For Gradescope or Autolab: only this id");
  command->add_flag(
      "--overwrite", arguments.overwrite,
      "Replace marks that were typed into a gradebook, or the files in a folder of sources");
  command->add_option("--metadata", arguments.metadata,
                      "In Gradescope's autograder: its submission_metadata.json");
  return command;
}

int run_class(int argc, char** argv) {
  CLI::App app("Runs a class. docs/instructors.md is the guide.", "warpwise class");
  app.formatter(std::make_shared<HelpWithExamples>());
  app.require_subcommand(1);
  app.footer(
      "Examples:\n  warpwise class grade submissions.zip --chapter 3 --out class\n  warpwise class "
      "export class --to canvas\n  warpwise class board class --out site");
  GradeArguments grading;
  HandoutOptions handing_out;
  ExportArguments exporting;
  const auto* grade = add_grade(app, grading);
  const auto* exporter = add_export(app, exporting);

  Path folder;
  Path out;
  std::string chapters;
  std::optional<Path> policy;
  std::optional<std::string> card;
  std::size_t number = 0;
  auto* board = app.add_subcommand("board", "Write the leaderboard as a static site");
  board->add_option("folder", folder, "The class's folder")->required();
  board->add_option("--out", out, "The site's folder")->required();
  auto* handout = app.add_subcommand("handout", "Make a student's copy, without solutions");
  handout->add_option("folder", out, "A new folder, or with --update a handout")->required();
  handout->add_flag("--update", handing_out.updates,
                    "Add to a handout, and leave its exercises as they are");
  handout->add_flag("--no-last-hint", handing_out.withholds_last_hint,
                    "Leave out the hint that comes closest to each answer");
  handout->add_flag("--for-package", handing_out.is_for_package,
                    "For students who have Warpwise installed: leave out its source");
  auto* autograder = app.add_subcommand("autograder", "Make a Gradescope autograder");
  autograder->add_option("zip", out, "The file to write")->required();
  autograder->add_option("--policy", policy, "A course.json to score by");
  autograder->add_option("--card", card, "Grade as this card: a name in cards/, or a file");
  handout->footer(
      "Examples:\n  warpwise class handout ../handout --chapters 1-3\n"
      "  warpwise class handout ../handout --chapters 4-6 --update");
  autograder->footer("Examples:\n  warpwise class autograder autograder.zip --chapters 3");
  for (CLI::App* command : {handout, autograder})
    command->add_option("--chapters", chapters, "Such as 1-6, or 8,argmax")->required();
  auto* task = app.add_subcommand("task")->group("");  // what Slurm runs
  task->add_option("list", folder)->required();
  task->add_option("number", number)->required();
  if (const std::optional<Status> status = parse(app, argc, argv)) return *status;

  if (grade->parsed()) return run_grade(grading);
  if (exporter->parsed()) return run_export(exporting);
  if (board->parsed()) return run_board(folder, out);
  if (task->parsed()) {
    run_slurm_task(folder, number);
  } else if (handout->parsed()) {
    for (const std::string& warning :
         write_handout(this_course(), chapters_from(chapters, this_course()), handing_out, out))
      fmt::print("warning: {}\n", warning);
    fmt::print("The handout is in {}\n", printable(display_path(out)));
  } else {
    require_safe_output(out, policy.value_or(""));
    require_safe_output(out, card.value_or(""));
    warn(
        write_autograder(this_course(), chapters_from(chapters, this_course()), policy, card, out));
  }
  return kPassed;
}

}  // namespace
}  // namespace warpwise::cli

int main(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names in the locale's encoding
  return warpwise::run_main("warpwise", warpwise::cli::run_class, argc, argv);
}
