// From a download to the class's list of who sent what.
#include <fmt/format.h>

#include "classroom/grading.hpp"
#include "classroom/picking.hpp"
#include "classroom/roster.hpp"
#include "support/error.hpp"

namespace warpwise::classroom {
namespace {

// Gives each sender the roster's id. Two folders may turn out to be one student's.
std::map<std::string, Sender> identify(std::vector<Sender> senders,
                                       const std::optional<Roster>& roster) {
  const std::optional<Directory> directory =
      roster ? std::optional<Directory>(*roster) : std::nullopt;
  std::map<std::string, Sender> by_id;
  for (Sender& sender : senders) {
    const Enrolment* enrolled = !directory             ? nullptr
                                : sender.has_system_id ? directory->find(sender.id)
                                                       : directory->find_ending(sender.id);
    // A plain roster may not have the course system's ids at all.
    if (enrolled == nullptr && directory && roster->system == Roster::System::kPlain)
      enrolled = directory->find(sender.name);
    const auto [entry, is_new] =
        by_id.emplace(enrolled != nullptr ? enrolled->id : sender.id, sender);
    std::vector<SentFile>& files = entry->second.uploads.front().files;
    for (const Upload& upload : is_new ? std::vector<Upload>{} : sender.uploads) {
      for (SentFile file : upload.files) {
        file.path = sender.id + "/" + file.path;
        files.push_back(file);
      }
    }
  }
  return by_id;
}

void enrol(const Roster& roster, Store& store) {
  for (auto& [id, student] : store.students) student.is_on_roster = false;
  for (const Enrolment& enrolled : roster.students) {
    Student& student = store.student(enrolled.id);
    student.is_on_roster = true;
    if (!enrolled.name.empty()) student.name = enrolled.name;
  }
}

// An untouched starter in a copy of the course says nothing about which chapter was set.
std::set<int> chapters_in(const std::map<std::string, Picked>& picks, std::optional<int> only) {
  if (only) return {*only};
  std::set<int> chapters;
  for (const auto& [id, picked] : picks) {
    for (const auto& [chapter, answer] : picked.answers) {
      if (!answer.is_untouched) chapters.insert(chapter);
    }
  }
  return chapters;
}

void record(const Picked& picked, int chapter, const Store& store, Student& student) {
  const auto answer = picked.answers.find(chapter);
  if (answer == picked.answers.end()) {
    // An earlier submission stands, and so does "missing" for somebody who did other chapters.
    if (student.submissions.contains(chapter) ||
        (picked.trouble.empty() && !picked.answers.empty()))
      return;
    student.submissions[chapter].notes =
        picked.trouble.empty()
            ? std::vector<std::string>{"ungraded: no exercise is among their files"}
            : picked.trouble;
    return;
  }
  Submission& sent = student.submissions[chapter];
  sent.source = store.keep_source(answer->second.files);
  sent.origin = answer->second.origin;
  sent.days_late = answer->second.is_late ? 1 : 0;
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
               roster);
  if (senders.empty())
    throw UserError(display_path(options.submissions) + " has no submissions in it");

  std::vector<Chapter> chapters;
  for (const int number : course.numbers()) chapters.push_back(course.chapter(number));
  const Picker picker(chapters, options.chapter);
  std::map<std::string, Picked> picks;
  for (const auto& [id, sender] : senders) picks[id] = picker.pick(sender);
  const std::set<int> set_chapters = chapters_in(picks, options.chapter);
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
  update_file(store.roster_file(), read_bytes(*options.roster));
  for (const Enrolment& enrolled : roster->students) {
    for (auto& [chapter, sent] : store.student(enrolled.id).submissions) {
      if (enrolled.days_late && set_chapters.contains(chapter))
        sent.stated_days_late = enrolled.days_late;
    }
  }
  return notes;
}

}  // namespace warpwise::classroom
