#include "classroom/senders.hpp"

#include <algorithm>
#include <regex>

namespace warpwise::classroom {
namespace {

// Who a file is from, and what they called it.
struct Label {
  Sender sender;
  Upload upload;
  std::string path;
};

std::optional<Label> system_label(const std::string& path) {
  // Full Name_123_assignsubmission_file_/exercise.cu, and older Moodles' flat names.
  static const std::regex moodle(R"(([^/]*)_(\d+)_assign(?:submission|feedback)_[a-z]+_?/?(.*))");
  // lastfirst_LATE_123_4567_exercise.cu
  static const std::regex canvas(R"(([^/]*?)_(late_)?(\d+)_(\d+|text|link)[_.](.+))",
                                 std::regex::icase);
  std::smatch parts;
  if (std::regex_match(path, parts, moodle)) return Label{{parts[2], parts[1], true}, {}, parts[3]};
  if (!std::regex_match(path, parts, canvas)) return {};
  const bool is_file = std::isdigit(static_cast<unsigned char>(parts.str(4).front())) != 0;
  return Label{
      {parts[3], parts[1], true}, {is_file ? parts.str(4) : "", parts[2].matched}, parts[5]};
}

std::string top_of(const std::string& path) { return path.substr(0, path.find('/')); }

std::string without_extensions(std::string name) {
  for (const char* ending :
       {".txt", ".cu", ".cpp", ".zip", ".gz", ".tgz", ".bz2", ".xz", ".tar", ".7z", ".rar"}) {
    if (name.ends_with(ending)) name.resize(name.size() - std::string_view(ending).size());
  }
  return name;
}

// Zipping a folder puts that folder round everything.
void unwrap(std::vector<SentFile>& files, bool from_archive) {
  if (files.empty() || system_label(files.front().path)) return;
  const std::string wrapper = top_of(files.front().path) + "/";
  const auto is_inside = [&](const SentFile& file) { return file.path.starts_with(wrapper); };
  if (!std::all_of(files.begin(), files.end(), is_inside)) return;
  const std::string last = files.back().path.substr(wrapper.size());
  const bool holds_students = top_of(files.front().path.substr(wrapper.size())) != top_of(last);
  if (!system_label(last) && !(from_archive && holds_students)) return;
  for (SentFile& file : files) file.path.erase(0, wrapper.size());
  std::erase_if(files, [](const SentFile& file) { return file.path.empty(); });
}

}  // namespace

std::vector<Sender> sort_by_sender(std::vector<SentFile> files, bool from_archive,
                                   std::vector<std::string>& notes) {
  unwrap(files, from_archive);
  std::map<std::string, Sender> senders;
  for (SentFile& file : files) {
    const std::string top = top_of(file.path);
    const bool is_loose = top == file.path;
    const Label label = system_label(file.path).value_or(
        Label{{without_extensions(top)}, {}, is_loose ? top : file.path.substr(top.size() + 1)});
    const bool may_be_code =
        is_source_name(top) && (!top.ends_with(".txt") || top.ends_with(".cu.txt"));
    if (is_loose && !label.sender.has_system_id && !may_be_code && file.refusal.empty()) {
      notes.push_back("nobody's: " + top);
      continue;
    }
    std::vector<Upload>& uploads =
        senders.emplace(label.sender.id, label.sender).first->second.uploads;
    auto upload = std::find_if(uploads.begin(), uploads.end(),
                               [&](const Upload& u) { return u.number == label.upload.number; });
    if (upload == uploads.end()) upload = uploads.insert(upload, label.upload);
    file.path = label.path;
    upload->files.push_back(std::move(file));
  }

  std::vector<Sender> all;
  for (auto& [id, sender] : senders) {
    std::sort(sender.uploads.begin(), sender.uploads.end(), [](const Upload& a, const Upload& b) {
      return std::pair(a.number.size(), a.number) > std::pair(b.number.size(), b.number);
    });
    all.push_back(std::move(sender));
  }
  return all;
}

}  // namespace warpwise::classroom
