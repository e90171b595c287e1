#include "grader/compile/nvcc_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace warpwise {
namespace {

constexpr std::string_view kRuntimeHeader = R"(-include "cuda_runtime.h")";
constexpr std::string_view kHostInput = R"("exercise.cudafe1.cpp" -o )";
// Both sides must give a file's private names the same suffix. One would have to wait for the other
// to choose it, so the script does.
constexpr std::string_view kChoosesSuffix = " --gen_module_id_file";

// The host's errors come first, as they do from nvcc. The first try's status is tested on a line of
// its own, because `&&` or `if` would switch off `set -e` inside it.
constexpr std::string_view kScript = R"sh({environment}headers={headers}
pruned() {{ {pruner} "$headers/launching.ii" "$headers/{lean}$1.ii" "$headers/$1.ii" own-$1.ii{macros}; }}
whole() {{ cat "$headers/$1.ii" own-$1.ii; }}
printf _{suffix:08x}_11_exercise_cu_{suffix:08x} >exercise.module_id
(
{preprocess_device}) >preprocessing.log 2>&1 &
(
{preprocess_host}) || exit
wait $!
preprocessed=$?
compile_with() (
(
set -e
cat preprocessing.log
[ $preprocessed = 0 ] || exit $preprocessed
$1 device >exercise.cpp1.ii
{compile_device}) >device.log 2>&1 &
trap wait EXIT
set -e
$1 host >exercise.cpp4.ii
{extract_host}wait $! || {{ status=$?; cat device.log; exit $status; }}
cat device.log
{compile_host})
compile_with pruned >pruned.log 2>&1
[ $? = 0 ] && exec cat pruned.log
compile_with whole
)sh";

std::string own_part(const std::string& step, const std::string& side, const std::string& file) {
  return replace_all(
      in_place_of_runtime_header(
          step, fmt::format(R"(-imacros "$headers/{0}-system.h" -imacros "$headers/{0}.h")", side)),
      "-o \"" + file + '"', "-o own-" + side + ".ii");
}

}  // namespace

std::optional<NvccPlan> NvccPlan::of(Command nvcc) {
  nvcc.arguments.emplace_back("--dryrun");
  const Finished asked = run(nvcc, Seconds{60});
  NvccPlan plan{.has_macros = std::ranges::any_of(nvcc.arguments, [](const std::string& argument) {
                  return argument.starts_with("-D");
                })};
  for (const std::string& printed : split(asked.output, '\n')) {
    if (!printed.starts_with("#$ ")) return {};  // a warning, which a real run should give
    const std::string line = std::string(trim(printed.substr(3))) + '\n';
    const std::string name = line.substr(0, line.find_first_of("= "));
    if (line[name.size()] == '=') {
      if (std::set<std::string>{"PATH", "LD_LIBRARY_PATH", "CICC_PATH", "NVVMIR_LIBRARY_DIR"}
              .contains(name))
        plan.environment +=
            fmt::format("export {}={}\n", name, shell_quoted(trim(line.substr(name.size() + 1))));
    } else if (line.ends_with("-o \"exercise.cpp1.ii\"\n")) {
      plan.preprocess_device = line;
    } else if (line.ends_with("-o \"exercise.cpp4.ii\"\n")) {
      plan.preprocess_host = line;
    } else if (name == "cudafe++") {
      plan.extract_host = replace_all(line, kChoosesSuffix, "");
    } else if (contains(line, kHostInput) || !plan.compile_host.empty()) {
      plan.compile_host += name == "--" ? "" : line;
    } else if (name != "--") {  // that is work of nvcc's own: the list of headers
      plan.compile_device += replace_all(line, kChoosesSuffix, "");
    }
  }
  const bool is_usual = asked.ok() && contains(plan.preprocess_device, kRuntimeHeader) &&
                        contains(plan.preprocess_host, kRuntimeHeader) &&
                        !plan.extract_host.empty() && !plan.compile_host.empty();
  return is_usual ? std::optional(plan) : std::nullopt;
}

std::string NvccPlan::script(const Path& headers, const Path& pruner) const {
  return fmt::format(
      kScript, fmt::arg("environment", environment), fmt::arg("lean", kLeanHeaders),
      fmt::arg("macros", has_macros ? " --macros" : ""),
      fmt::arg("pruner", shell_quoted(pruner.string())),
      fmt::arg("headers", shell_quoted(headers.string())),
      fmt::arg("suffix", static_cast<std::uint32_t>(std::hash<std::string>()(extract_host))),
      fmt::arg("preprocess_device", own_part(preprocess_device, "device", "exercise.cpp1.ii")),
      fmt::arg("preprocess_host", own_part(preprocess_host, "host", "exercise.cpp4.ii")),
      fmt::arg("compile_device", compile_device), fmt::arg("extract_host", extract_host),
      fmt::arg("compile_host", compile_host));
}

std::string NvccPlan::preprocess_launching() const {
  return fmt::format(R"({}-E exercise.cudafe1.cpp | sed -n '/stub\.c" 1/,$p' >launching.ii)",
                     compile_host.substr(0, compile_host.find(kHostInput)));
}

std::string in_place_of_runtime_header(std::string step, const std::string& options) {
  return replace_all(std::move(step), kRuntimeHeader, options);
}

// The preprocessor marks the start of each as: # 1 "FILE" 1
std::vector<std::string> included_in(std::string_view preprocessed) {
  constexpr std::string_view kMark = "\n# 1 \"";
  std::set<std::string> files;
  for (std::size_t at = 0; (at = preprocessed.find(kMark, at)) != std::string_view::npos;) {
    at += kMark.size();
    const std::string_view line = preprocessed.substr(at, preprocessed.find('\n', at) - at);
    const std::size_t end = line.rfind('"');
    if (end != std::string_view::npos && line.substr(end).starts_with("\" 1"))
      files.emplace(line.substr(0, end));
  }
  return {files.begin(), files.end()};
}

}  // namespace warpwise
