// mdBook reports a missing include or anchor and still exits with 0, so these tests look for them.
#include "grader/checking.hpp"

namespace warpwise {
namespace {

std::vector<std::string> between(const std::string& text, std::string_view open,
                                 std::string_view close) {
  std::vector<std::string> found;
  for (std::size_t at = 0; (at = text.find(open, at)) != std::string::npos;) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

bool has_marker(const Path& file, const std::string& marker, const std::string& anchor) {
  const std::vector<std::string> all = words(read_text(file));
  const std::vector<std::string> wanted = {marker, anchor};
  return std::search(all.begin(), all.end(), wanted.begin(), wanted.end()) != all.end();
}

// A range of lines must start and end at a blank line, so that an edit above it is noticed.
bool has_range(const Path& file, int first, const std::string& last) {
  const Source source(file);
  const int end = leading_integer(last).value_or(0);
  return source.line(first - 1).empty() && !source.line(first).empty() &&
         (end == 0 || (source.line(end) == "}" && source.line(end + 1).empty()));
}

// `parts` is the file, and then an anchor, or a first and perhaps a last line.
bool can_include(const Path& file, const std::vector<std::string>& parts) {
  if (!std::filesystem::exists(file)) return false;
  if (parts.size() == 1) return true;
  if (const auto first = leading_integer(parts[1])) {
    return has_range(file, *first, parts.size() > 2 ? parts[2] : "");
  }
  return has_marker(file, "ANCHOR:", parts[1]) && has_marker(file, "ANCHOR_END:", parts[1]);
}

std::vector<std::string> broken_references(const Path& page) {
  const std::string text = read_text(page);
  std::vector<std::string> broken;
  for (const std::string& include : between(text, "{{#include ", "}}")) {
    const std::vector<std::string> parts = split(include, ':');
    if (!can_include(page.parent_path() / parts.at(0), parts)) broken.push_back(include);
  }
  for (const std::string& link : between(text, "](", ")")) {
    const Path target = page.parent_path() / link.substr(0, link.find('#'));
    if (!contains(link, "://") && !contains(link, " ") && !std::filesystem::exists(target))
      broken.push_back(link);
  }
  return broken;
}

TEST(Book, EveryIncludeAnchorAndLinkLeadsSomewhere) {
  std::vector<Path> pages = files_under("book/src", ".md");
  for (const Path& page : files_under("docs", ".md")) pages.push_back(page);
  pages.push_back(source_folder() / "README.md");
  for (const Path& page : pages) EXPECT_THAT(broken_references(page), IsEmpty()) << page;
}

TEST(Book, ABrokenReferenceIsNoticed) {
  const ScratchFolder folder;
  write_in(folder, "a.cu", "// ANCHOR: whole\n// ANCHOR_END: whole\n// ANCHOR: open\n");
  const Path page = write_in(folder, "page.md",
                             "{{#include a.cu:whole}} {{#include a.cu:who}} {{#include a.cu:open}} "
                             "{{#include a.cu:2:}} {{#include b.cu}} ![](c.svg)");
  EXPECT_THAT(broken_references(page),
              ElementsAre("a.cu:who", "a.cu:open", "a.cu:2:", "b.cu", "c.svg"));
}

TEST(Book, EveryListingComesFromAFileThatTheLearnerDoesNotEdit) {
  for (const Path& page : files_under("book/src", ".md")) {
    for (const std::string& listing : between(read_text(page), "```cpp\n", "\n```")) {
      EXPECT_TRUE(listing.starts_with("{{#include ")) << page << listing;
      EXPECT_EQ(contains(listing, "exercise.cu"), contains(listing, ".original/exercise.cu"))
          << listing;
    }
  }
}

TEST(Book, EveryChapterHasItsPageWithTheSolutionFolded) {
  const Course course(source_folder());
  for (const int number : course.numbers()) {
    const std::string name = course.chapter(number).exercise.parent_path().filename().string();
    EXPECT_THAT(read_text(source_folder() / "book/src/SUMMARY.md"), HasSubstr(name + ".md"));
    const std::string page = read_text(source_folder() / "book/src" / (name + ".md"));
    EXPECT_THAT(between(page, "<details>", "</details>").back(), HasSubstr(name + "/solution.cu"));
  }
}

class Listing : public testing::TestWithParam<Path> {};

TEST_P(Listing, CompilesWithoutAWarning) {
  EXPECT_THAT(Compilation(tools(), Source(GetParam()), {}).finish(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Book, Listing, testing::ValuesIn(files_under("book/listings", ".cu")),
                         name_of_file);

}  // namespace
}  // namespace warpwise
