#include "classroom/intake/follow.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpwise::classroom {
namespace {

enum class Key { kEmail, kLogin, kName };

// A number is no login: two systems may give one number to two people.
std::set<std::string> keys_of(const Enrolment& person, Key kind) {
  if (kind == Key::kName) return {key_of(person.name)};
  std::set<std::string> keys;
  for (const std::string& written : person.aliases) {
    const std::string alias = lower_case(written);
    if (contains(alias, "@") == (kind == Key::kEmail) && !number_in(alias)) keys.insert(alias);
  }
  return keys;
}

std::map<std::string, std::vector<const Enrolment*>> by_key(const std::vector<Enrolment>& people,
                                                            Key kind) {
  std::map<std::string, std::vector<const Enrolment*>> index;
  for (const Enrolment& person : people) {
    for (const std::string& key : keys_of(person, kind)) index[key].push_back(&person);
  }
  index.erase("");
  return index;
}

std::vector<Enrolment> absent_from(const std::vector<Enrolment>& present, const Store& store) {
  std::set<std::string> ids;
  for (const Enrolment& person : present) ids.insert(store.current_id(person.id));
  std::vector<Enrolment> absent;
  for (const auto& [id, student] : store.students) {
    if (!ids.contains(id) && !student.is_team && !student.is_anonymous)
      absent.push_back({id, student.name, {student.logins.begin(), student.logins.end()}});
  }
  return absent;
}

}  // namespace

void follow_students(const std::vector<Enrolment>& present, bool trusts_names, Store& store,
                     std::vector<std::string>& notes) {
  for (const Key kind : {Key::kEmail, Key::kLogin, Key::kName}) {
    if (kind == Key::kName && !trusts_names) return;
    const std::vector<Enrolment> absent = absent_from(present, store);
    const auto gone = by_key(absent, kind);
    std::set<std::string> linked;
    for (const auto& [key, holders] : by_key(present, kind)) {
      if (holders.size() > 1 || !gone.contains(key) || gone.at(key).size() > 1) continue;
      const Enrolment& now = *holders.front();
      const Enrolment& before = *gone.at(key).front();
      const std::string id = store.current_id(now.id);
      // Only an email is sure enough to join two entries that both have work.
      if (kind != Key::kEmail && store.students.contains(id)) continue;
      if (!store.students.contains(before.id) || linked.contains(id)) continue;
      if (kind != Key::kEmail && !keys_of(now, Key::kEmail).empty() &&
          !keys_of(before, Key::kEmail).empty()) {
        notes.push_back(fmt::format(
            R"(ambiguous: {0} ({2}) has another email than {1} had. If they are one student, put "{0}": {{"same_as": "{1}"}} under "students" in course.json)",
            id, before.id, now.name));
      } else {
        if (!before.name.empty() && !now.name.empty() && key_of(before.name) != key_of(now.name))
          notes.push_back(
              fmt::format("renamed: {} ({}) is now {} ({})", before.id, before.name, id, now.name));
        store.merge(before.id, id);
      }
      linked.insert(id);
    }
  }
}

}  // namespace warpwise::classroom
