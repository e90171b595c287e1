#include "prune/prune.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <unordered_map>
#include <utility>

#include "prune/declarations.hpp"

namespace warpwise::prune {
namespace {

// The compiler looks these up by itself.
constexpr std::string_view kImplied =
    "initializer_list type_info cudaLaunchKernel "
    "malloc free memcpy memset exit __cudaPushCallConfiguration";

// And these for the standard library's types, in range-based loops and structured bindings.
constexpr std::string_view kImpliedByLibrary =
    "begin end get tuple_size tuple_element coroutine_traits coroutine_handle source_location "
    "strong_ordering weak_ordering partial_ordering";

// How the names start of the headers that a file may include, and that can be pruned.
constexpr std::array kToolkitHeaders = {"cuda_", "cuda.h", "crt/", "cooperative_groups",
                                        "cccl/cuda/"};

constexpr std::string_view kInclude = "/include/";

// The line that the preprocessor writes where the text goes on in another file: # 12 "FILE"
constexpr std::string_view kMark = "\n# ";

std::string_view line_at(std::string_view text, std::size_t mark) {
  return text.substr(mark, text.find('\n', mark + 1) - mark);
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_cudas(std::string_view mark) {
  return has(mark, "\"/") && std::ranges::any_of(kToolkitHeaders, [&](const char* start) {
           return has(mark, std::string(kInclude) + start);
         });
}

bool is_standard_librarys(std::string_view mark) {
  return has(mark, "\"/") && has(mark, "/include/c++/");
}

// Whether the file of a mark may be the user's. The flag 3 stands for a header of the system's.
bool is_users(std::string_view mark) {
  return !has(mark, "\"/") || !(mark.ends_with(" 3") || mark.ends_with(" 3 4") || is_cudas(mark));
}

// GCC names a header of the system's by its real path, if that is shorter.
std::vector<std::string> names_of_toolkit_folder(std::string_view before) {
  const std::size_t name = before.find("/cuda_runtime.h\"");
  if (name == std::string_view::npos) return {};
  const std::size_t start = before.rfind('"', name) + 1;
  const std::string folder(before.substr(start, name - start));
  std::error_code missing;
  const std::string real = std::filesystem::canonical(folder, missing);
  return {folder + '/', (missing ? folder : real) + '/'};
}

// The folder may be /usr/include, so the name must be the toolkit's too.
bool is_toolkits(std::string_view file, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return file.starts_with(folder) && std::ranges::any_of(kToolkitHeaders, [&](const char* start) {
             return file.substr(folder.size()).starts_with(start);
           });
  });
}

// Text from any other header, or from the file itself, is not even split.
std::vector<Declaration> declarations_in(std::string_view before, std::string_view own,
                                         const std::vector<std::string>& folders) {
  Splitter splitter;
  std::vector<Declaration> found;
  splitter.split(before, found);
  std::size_t start = 0;
  bool is_in_toolkit = false;
  for (std::size_t mark = 0; (mark = own.find(kMark, mark)) != std::string_view::npos; ++mark) {
    const std::string_view line = line_at(own, mark);
    const bool is_prunable = is_toolkits(line.substr(line.find('"') + 1), folders) ||
                             (!folders.empty() && is_standard_librarys(line));
    if (is_prunable == is_in_toolkit) continue;
    const std::string_view stretch = own.substr(start, mark - start);
    is_in_toolkit ? splitter.split(stretch, found) : found.push_back({stretch});
    is_in_toolkit = !is_in_toolkit;
    start = mark;
  }
  found.push_back({own.substr(start)});
  return found;
}

// Takes the names from all that the nameless text reaches, directly or through others.
void keep_what_is_reached(std::vector<Declaration>& declarations, std::string_view later,
                          std::string_view also) {
  std::unordered_map<std::string_view, std::vector<Declaration*>> unreached;
  unreached.reserve(declarations.size());
  std::vector<std::string_view> to_read = {kImplied, later, also};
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
      // CUDA's own C++ library leans on the host's.
      if (is_users(line_at(own, mark)) || has(line_at(own, mark), "/cuda/std/")) return true;
      at = std::min(own.find(kMark, at), own.size() - 1);
    }
  }
  return false;
}

bool has_early_macro(std::string_view own,
                     const std::function<std::string(const std::string&)>& read) {
  std::map<std::string, std::size_t> last_marks;  // of each of the user's files
  std::size_t last_of_toolkit = 0;
  std::string_view folder;  // the toolkit's, which has other headers too
  // Until the first file comes round again, the marks are those of the toolkit's own macros.
  const std::string start =
      "\n# 1" + std::string(line_at(own, 0).substr(std::min<std::size_t>(own.size(), 3)));
  for (std::size_t mark = own.find(start); (mark = own.find(kMark, mark)) != std::string_view::npos;
       ++mark) {
    const std::string_view line = line_at(own, mark);
    const std::size_t name = line.find('"') + 1;
    if (is_cudas(line) || is_standard_librarys(line)) last_of_toolkit = mark;
    if (is_cudas(line)) folder = line.substr(name, line.rfind(kInclude) + kInclude.size() - name);
    if (is_users(line)) last_marks[std::string(line.substr(name, line.rfind('"') - name))] = mark;
  }
  std::erase_if(last_marks, [&](const auto& file) {
    return !folder.empty() && file.first.starts_with(folder);
  });
  // A file that goes on after the toolkit's last header may define what it likes at its end.
  return last_of_toolkit > 0 && std::ranges::any_of(last_marks, [&](const auto& file) {
           std::string text = read(file.first);
           std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
           return text.find("#define") <
                  (file.second > last_of_toolkit ? text.rfind("#include") + 1 : text.size());
         });
}

std::string prune(std::string_view before, std::string_view own, std::string_view later,
                  bool is_own_whole) {
  std::vector<Declaration> declarations = declarations_in(
      before, own, is_own_whole ? std::vector<std::string>() : names_of_toolkit_folder(before));
  keep_what_is_reached(declarations, later, is_standard_librarys(own) ? kImpliedByLibrary : "");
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
