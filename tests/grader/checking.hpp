// Runs real checks, and compares them with what a fixture says about itself:
//   // expect: CHAPTER VERDICT [KIND OF THE FIRST FINDING]
//   // says: words in that finding
//   ...  // <- here          (the line that it blames)
#pragma once

#include <map>
#include <set>

#include "course/course.hpp"
#include "grader/check.hpp"
#include "helpers.hpp"
#include "support/text.hpp"

namespace warpwise {

inline Toolchain tools() { return Toolchain::for_programs_in(build_folder()); }

// Chapters from 900 up are on problems that an instructor might write.
inline Path own_course_folder() { return source_folder() / "tests/own_course"; }

inline const Course& the_course() {
  static const Course course(source_folder());
  return course;
}

inline Chapter chapter_number(int number) {
  static std::map<int, Chapter> known;
  if (!known.contains(number))
    known.emplace(number, number < 900 ? the_course().chapter(number)
                                       : Course(own_course_folder()).chapter(number));
  return known.at(number);
}

// Each test's process lists all the other tests. So these go by folders, and load no chapter.
inline std::map<int, Path> chapter_folders(const Path& course = source_folder()) {
  std::map<int, Path> folders;
  for (const Path& folder : std::filesystem::directory_iterator(course / "chapters"))
    folders[std::stoi(folder.filename())] = folder;
  return folders;
}

inline std::vector<int> chapters_of(const Path& course = source_folder()) {
  std::vector<int> numbers;
  for (const auto& [number, folder] : chapter_folders(course)) numbers.push_back(number);
  return numbers;
}

inline std::vector<int> all_chapters() {
  std::vector<int> numbers = chapters_of();
  for (const int own : chapters_of(own_course_folder())) numbers.push_back(own);
  return numbers;
}

inline std::set<std::string> practice_names() {
  std::set<std::string> names;
  for (const Path& folder : std::filesystem::directory_iterator(source_folder() / "practice"))
    names.insert(folder.filename());
  return names;
}

inline Chapter practice_problem(const std::string& name) {
  const Course course(source_folder());
  return course.chapter(course.id_meant_by(name));
}

inline Result check_file(int chapter, const Path& file, BackendChoice backend) {
  return check(chapter_number(chapter), tools(), {.file = file, .backend = backend, .seed = 1});
}

inline void expect_what_fixture_says(const Path& file, BackendChoice backend) {
  const Source source(file);
  const std::vector<std::string> expected = words(source.line(1));
  const Result result = check_file(std::stoi(expected.at(2)), file, backend);
  SCOPED_TRACE(to_json_text(result));
  ASSERT_EQ(to_string(result.verdict), expected.at(3));
  if (expected.size() == 4) return;

  const Finding& finding = result.findings.at(0);
  EXPECT_EQ(to_string(finding.kind), expected[4]);
  constexpr std::string_view kSays = "// says: ";
  if (source.line(2).starts_with(kSays)) {
    EXPECT_THAT(finding.message + " " + finding.advice,
                HasSubstr(source.line(2).substr(kSays.size())));
  }
  if (contains(source.text(), "<- here")) {
    EXPECT_THAT(finding.source_line, HasSubstr("<- here"));
  }
}

inline std::string name_of_file(const testing::TestParamInfo<Path>& info) {
  return info.param.stem().string();
}

// As Notepad might save it, in a folder whose name would upset a shell.
inline Path save_awkwardly(const ScratchFolder& folder, const Path& file) {
  write_in(folder, "my \"course\" $(x)/größe.h", "// nothing\n");
  return write_in(folder, "my \"course\" $(x)/-my kernel (1).cu",
                  "\xEF\xBB\xBF#include \"größe.h\"\r\n" + replaced(read_text(file), "\n", "\r\n"));
}

}  // namespace warpwise
