#include "grader/compile/toolkit_headers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "grader/compile/cache_entry.hpp"
#include "grader/compile/nvcc_plan.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kLimit{120};

bool is_name_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string name_at_start(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_name_part)};
}

// Writes the macros that the headers leave defined, so that a file can be preprocessed without
// them. Those of system headers stay apart, since the compiler does not warn about their code.
// `history` has each definition where it was made, and `last` has those that hold at the end.
void write_macros(const std::string& history, const std::string& last, const Path& stem) {
  constexpr std::string_view kDefine = "#define ";
  std::map<std::string, std::string> marks;  // by macro, the mark of the file that defined it
  std::string mark;
  for (const std::string& line : split(history, '\n')) {
    if (line.starts_with("# ")) mark = line;
    if (line.starts_with(kDefine)) marks[name_at_start(line.substr(kDefine.size()))] = mark;
  }
  std::string toolkits;
  std::string systems = "#pragma GCC system_header\n";
  for (const std::string& line : split(last, '\n')) {
    const std::string& from = marks[name_at_start(line.substr(kDefine.size()))];
    if (contains(from, "\"<") || contains(from, "stdc-predef.h")) continue;  // the compiler's own
    (contains(from.substr(from.rfind('"') + 1), "3") ? systems : toolkits) += line + '\n';
  }
  write_file(stem.string() + ".h", toolkits);
  write_file(stem.string() + "-system.h", systems);
}

// Every word of `headers`, each between two ends of lines.
std::string names_in(const std::vector<std::string>& headers) {
  std::set<std::string> names;
  for (const std::string& header : headers) {
    std::string text = read_bytes(header);
    std::ranges::replace_if(text, std::not_fn(is_name_part), ' ');
    for (std::string& name : words(text)) names.insert(std::move(name));
  }
  return fmt::format("\n{}\n", fmt::join(names, "\n"));
}

// Fills `out`, by taking apart what nvcc does with a trial file. False if a step fails.
bool prepare_headers(Command nvcc, const Path& out) {
  const ScratchFolder scratch;
  const Path& folder = nvcc.folder = scratch.path();
  const std::optional<NvccPlan> plan = NvccPlan::of(nvcc);
  if (!plan) return false;
  const auto shell = [&](const std::string& script) {
    return run({{"/bin/sh", "-ec", plan->environment + script}, folder, nvcc.environment}, kLimit)
        .ok();
  };
  write_file(folder / kCompiledName, "");
  std::vector<std::string> headers;
  for (const auto& [side, step, file] :
       {std::tuple("device", plan->preprocess_device, "exercise.cpp1.ii"),
        {"host", plan->preprocess_host, "exercise.cpp4.ii"}}) {
    std::map<std::string, std::string> outputs;
    for (const std::string option : {"-dD", "-dM", ""}) {
      if (!shell(in_place_of_runtime_header(step, option + " -include cuda_runtime.h")))
        return false;
      outputs[option] = read_bytes(folder / file);
    }
    write_macros(outputs["-dD"], outputs["-dM"], out / side);
    write_file(out / fmt::format("{}.ii", side), outputs[""]);
    std::ranges::copy(included_in(outputs[""]), std::back_inserter(headers));
    // With its guard defined, libstdc++'s header of special functions is empty.
    if (!shell(
            in_place_of_runtime_header(step, "-D_GLIBCXX_BITS_SPECFUN_H -include cuda_runtime.h")))
      return false;
    write_file(out / fmt::format("{}{}.ii", kLeanHeaders, side), read_bytes(folder / file));
  }
  write_file(out / "names", names_in(headers));
  write_file(folder / kCompiledName,
             "#include <cstdio>\nnamespace { __global__ void trial() {} }\n"
             "void launch() { trial<<<1, 1>>>(); }\n");
  // With `false` for a pruner, the script goes on to the whole headers, unless `set -e` stops it.
  if (!shell("set +e\n" + plan->script(out, "false")) || !shell(plan->preprocess_launching()))
    return false;
  write_file(out / "launching.ii", read_bytes(folder / "launching.ii"));
  return true;
}

// `names` goes last, so that whoever finds it finds the rest. A toolkit that this does not work for
// is noted, and not tried again, unless it is the machine that cannot compile just now.
void keep_headers(Command nvcc, const Path& folder) {
  fs::create_directories(folder);
  if (::access(folder.c_str(), W_OK) != 0) return;
  const ScratchFolder draft;
  if (prepare_headers(nvcc, draft.path())) {
    for (const Path& file : fs::directory_iterator(draft.path())) {
      if (file.filename() != "names") write_file(folder / file.filename(), read_bytes(file));
    }
    return write_file(folder / "names", read_bytes(draft.path() / "names"));
  }
  nvcc.folder = draft.path();
  write_file(nvcc.folder / kCompiledName, "");
  if (run(nvcc, kLimit).ok()) write_file(folder / "unusable", "");
}

}  // namespace

std::optional<Path> toolkit_headers(const Toolchain& tools, const Command& nvcc) {
  Command bare = nvcc;
  std::erase_if(bare.arguments, [](const std::string& argument) {
    return argument.starts_with("-I") || argument.starts_with("-D");
  });
  try {
    const Path folder =
        tools.cache /
        ("headers-" + digest_of(fmt::format("for pruning {} {}", compiler_versions(tools),
                                            fmt::join(bare.arguments, " "))));
    if (!fs::exists(folder / "names") && !fs::exists(folder / "unusable"))
      keep_headers(bare, folder);
    const std::string names = read_bytes(folder / "names");
    const bool may_change_them =
        std::ranges::any_of(nvcc.arguments, [&](const std::string& argument) {
          return argument.starts_with("-D") &&
                 contains(names, '\n' + name_at_start(argument.substr(2)) + '\n');
        });
    return may_change_them ? std::nullopt : std::optional(folder);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    return {};  // nvcc will do it all, and say what is wrong
  }
}

}  // namespace warpwise
