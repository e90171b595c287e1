// From a download to the class's list of who sent what.
#include <fmt/format.h>

#include "classroom/grading.hpp"
#include "classroom/identity.hpp"
#include "classroom/picking.hpp"
#include "support/error.hpp"

namespace warpwise::classroom {
namespace {

void enrol(const Roster& roster, Store& store) {
  for (auto& [id, student] : store.students) student.is_on_roster = false;
  for (const Enrolment& enrolled : roster.students) {
    Student& student = store.student(store.current_id(enrolled.id));
    student.is_on_roster = true;
    if (!enrolled.name.empty()) student.name = enrolled.name;
  }
}

// The chapters that were set: not untouched starters, nor what a few have gone ahead to.
std::set<int> chapters_in(const std::map<std::string, Picked>& picks, const Store& store,
                          std::vector<std::string>& notes) {
  std::map<int, int> students_in;
  int most = 0;
  for (const auto& [id, picked] : picks) {
    for (const auto& [chapter, answer] : picked.answers) {
      if (!answer.is_untouched) most = std::max(most, ++students_in[chapter]);
    }
  }
  std::set<int> chapters;
  for (const auto& [chapter, count] : students_in) {
    if (4 * count >= most || store.chapters.contains(chapter)) {
      chapters.insert(chapter);
    } else {
      notes.push_back(fmt::format(
          "only {} sent chapter {}, so it was not graded. To grade it, give --chapter {}", count,
          chapter, chapter));
    }
  }
  return chapters;
}

void record(const Picked& picked, int chapter, const Store& store, Student& student) {
  const auto answer = picked.answers.find(chapter);
  const bool has_earlier =
      student.submissions.contains(chapter) && !student.submissions[chapter].source.empty();
  if (answer == picked.answers.end() || (answer->second.is_untouched && has_earlier)) {
    if (picked.trouble.empty() && !picked.answers.empty()) return;  // they sent other chapters
    std::vector<std::string>& notes = student.submissions[chapter].notes = picked.trouble;
    if (notes.empty()) notes.emplace_back("refused: no exercise is among their files");
    if (has_earlier) notes.emplace_back("their earlier submission stands");
    return;
  }
  Submission& sent = student.submissions[chapter];
  // Work that was on time stays so, even if it comes again in a later upload.
  if (const std::string source = store.keep_source(answer->second.files); source != sent.source) {
    sent.source = source;
    sent.days_late = answer->second.is_late ? 1 : 0;
    sent.stated_days_late.reset();
  }
  if (!answer->second.is_late) sent.days_late = 0;
  sent.origin = answer->second.origin;
  sent.notes = answer->second.notes;
  sent.notes.insert(sent.notes.end(), picked.trouble.begin(), picked.trouble.end());
}

}  // namespace

std::vector<std::string> take_in(const Course& course, const GradingOptions& options,
                                 Store& store) {
  std::optional<Roster> roster;
  if (options.roster || std::filesystem::exists(store.roster_file()))
    roster = read_roster(options.roster.value_or(store.roster_file()));
  std::vector<std::string> notes =
      options.roster && roster ? roster->notes : std::vector<std::string>{};
  const std::map<std::string, Sender> senders =
      identify(sort_by_sender(read_tree(options.submissions),
                              !std::filesystem::is_directory(options.submissions), notes),
               roster ? &*roster : nullptr, store, notes);
  if (senders.empty())
    throw UserError(display_path(options.submissions) + " has no submissions in it");

  std::vector<Chapter> chapters;
  for (const int number : course.numbers()) chapters.push_back(course.chapter(number));
  std::map<std::string, Picked> picks;
  const auto pick_all = [&](std::optional<int> only) {
    const Picker picker(chapters, only);
    for (const auto& [id, sender] : senders) picks[id] = picker.pick(sender);
  };
  pick_all(options.chapter);
  const std::set<int> set_chapters =
      options.chapter ? std::set{*options.chapter} : chapters_in(picks, store, notes);
  // If all the files that say a chapter say the same one, the others are for that one too.
  if (!options.chapter && set_chapters.size() == 1) pick_all(*set_chapters.begin());
  if (set_chapters.empty()) throw UserError("no file says which chapter it is for. Give --chapter");

  for (const auto& [id, sender] : senders) {
    Student& student = store.student(id);
    if (student.name.empty()) student.name = sender.name;
    for (const int chapter : set_chapters) record(picks[id], chapter, store, student);
  }
  for (const int chapter : set_chapters) store.chapters[chapter] = course.chapter(chapter).title;
  if (roster) enrol(*roster, store);
  if (!options.roster || !roster) return notes;

  // A roster's lateness is about the assignment that it came with.
  store.roster_chapters = set_chapters;
  update_file(store.roster_file(), read_bytes(*options.roster));
  for (const Enrolment& enrolled : roster->students) {
    for (auto& [chapter, sent] : store.student(store.current_id(enrolled.id)).submissions) {
      if (set_chapters.contains(chapter)) sent.stated_days_late = enrolled.days_late;
    }
  }
  return notes;
}

}  // namespace warpwise::classroom
