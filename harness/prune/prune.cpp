#include "prune/prune.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "prune/declarations.hpp"

namespace warpwise::prune {
namespace {

// The compiler looks these up by itself.
constexpr std::string_view kImplied =
    "initializer_list type_info cudaLaunchKernel "
    "malloc free memcpy memset exit __cudaPushCallConfiguration";

// The line that the preprocessor writes where the text goes on in another file: # 12 "FILE"
constexpr std::string_view kMark = "\n# ";

std::string_view toolkit_folder(std::string_view before) {
  const std::size_t name = before.find("/cuda_runtime.h\"");
  if (name == std::string_view::npos) return {};
  const std::size_t start = before.rfind('"', name) + 1;
  return before.substr(start, name + 1 - start);
}

// The folder may be /usr/include, so the name must be the toolkit's too.
bool is_toolkits(std::string_view file, std::string_view folder) {
  if (folder.empty() || !file.starts_with(folder)) return false;
  const std::initializer_list<std::string_view> starts = {"cuda_", "cuda.h", "crt/",
                                                          "cooperative_groups"};
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return file.substr(folder.size()).starts_with(start);
  });
}

// Text from any other header, or from the file itself, is not even split.
std::vector<Declaration> declarations_in(std::string_view before, std::string_view own) {
  const std::string_view folder = toolkit_folder(before);
  Splitter splitter;
  std::vector<Declaration> found;
  splitter.split(before, found);
  std::size_t start = 0;
  bool is_in_toolkit = false;
  for (std::size_t mark = 0; (mark = own.find(kMark, mark)) != std::string_view::npos; ++mark) {
    const std::string_view line = own.substr(mark, own.find('\n', mark + 1) - mark);
    if (is_toolkits(line.substr(line.find('"') + 1), folder) == is_in_toolkit) continue;
    const std::string_view stretch = own.substr(start, mark - start);
    is_in_toolkit ? splitter.split(stretch, found) : found.push_back({stretch});
    is_in_toolkit = !is_in_toolkit;
    start = mark;
  }
  found.push_back({own.substr(start)});
  return found;
}

// Takes the names from all that the nameless text reaches, directly or through others.
void keep_what_is_reached(std::vector<Declaration>& declarations, std::string_view later) {
  std::unordered_map<std::string_view, std::vector<Declaration*>> unreached;
  unreached.reserve(declarations.size());
  std::vector<std::string_view> to_read = {kImplied, later};
  for (Declaration& declaration : declarations) {
    if (declaration.names.empty()) to_read.push_back(declaration.text);
    for (const std::string_view name : declaration.names) unreached[name].push_back(&declaration);
  }
  while (!to_read.empty()) {
    const std::string_view text = to_read.back();
    to_read.pop_back();
    for (const char* word = text.begin(); word != text.end();) {
      const char* end = std::find_if_not(word, text.end(), [](char c) { return is_name_part(c); });
      if (const auto named = end == word ? unreached.end() : unreached.find({word, end});
          named != unreached.end()) {
        for (Declaration* reached : named->second) {
          if (!std::exchange(reached->names, {}).empty()) to_read.push_back(reached->text);
        }
        unreached.erase(named);
      }
      word = std::max(end, word + 1);
    }
  }
}

void append_empty_lines(std::string_view text, std::string& out) {
  for (std::size_t end = 0; (end = text.find('\n', end)) != std::string_view::npos; ++end) {
    const bool is_directive = text.substr(end).starts_with("\n#");
    out += text.substr(end, is_directive ? text.find('\n', end + 1) - end : 1);
  }
}

}  // namespace

bool names_standard_library(std::string_view own) {
  for (const std::string_view word : {"std", "__gnu_cxx"}) {
    for (std::size_t at = 0; (at = own.find(word, at)) != std::string_view::npos; ++at) {
      const std::size_t end = at + word.size();
      if ((at > 0 && is_name_part(own[at - 1])) || (end < own.size() && is_name_part(own[end])))
        continue;
      const std::size_t mark = own.rfind(kMark, at);
      if (mark == std::string_view::npos) return true;
      const std::string_view line = own.substr(mark, own.find('\n', mark + 1) - mark);
      const auto has = [&](std::string_view part) { return line.find(part) != line.npos; };
      const bool is_systems = line.ends_with(" 3") || line.ends_with(" 3 4");
      if (!has("\"/") || !(is_systems || has("/include/cuda_"))) return true;
      at = std::min(own.find(kMark, at), own.size() - 1);
    }
  }
  return false;
}

std::string prune(std::string_view before, std::string_view own, std::string_view later) {
  std::vector<Declaration> declarations = declarations_in(before, own);
  keep_what_is_reached(declarations, later);
  std::string out;
  for (const Declaration& declaration : declarations) {
    if (declaration.names.empty()) {
      out += declaration.text;
    } else {
      append_empty_lines(declaration.text, out);
    }
  }
  return out;
}

}  // namespace warpwise::prune
