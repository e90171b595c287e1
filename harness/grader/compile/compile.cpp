#include "grader/compile/compile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "course/chapter.hpp"
#include "grader/compile/declared_extents.hpp"
#include "grader/compile/diagnostics.hpp"
#include "grader/compile/machine_fault.hpp"
#include "grader/compile/nvcc_plan.hpp"
#include "grader/compile/toolkit_headers.hpp"
#include "report/rejection.hpp"
#include "support/activity.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kCompileLimit{120};
constexpr std::uintmax_t kMostBytesOfAnswers = 256 << 20;
constexpr std::size_t kAnswersBetweenPrunings = 32;  // on average

std::vector<std::string> arguments_for_part(const Toolchain& tools, const ProgramPart& part,
                                            int architecture) {
  const std::string target = target_for(architecture);
  std::vector<std::string> arguments = {
      tools.nvcc, "-ccbin", tools.host_compiler, "-O2", "-lineinfo", "-Wno-deprecated-gpu-targets",
      "-Xcompiler=-g1,-fno-optimize-sibling-calls", "--keep", "-x", part.language,
      part.is_relocatable ? "-dc" : "-c", std::string(kCompiledName), "-o", "exercise.so",
      // Relocatable code is joined as PTX once the program runs, and only then assembled.
      fmt::format("-gencode=arch=compute_{0},code=[sm_{0}{1}]", target,
                  part.is_relocatable ? ",compute_" + target : "")};
  if (!part.is_relocatable) arguments.emplace_back("--resource-usage");
  arguments.insert(arguments.end(), part.flags.begin(), part.flags.end());
  return arguments;
}

// Other options are rare, and each set of them would need the toolkit's headers prepared anew.
bool has_usual_options(const CompileOptions& options) {
  const auto is_usual = [](const std::string& flag) {
    return std::ranges::any_of(std::array{"-std=", "-O", "-I", "-D"}, [&](const char* start) {
      return flag.starts_with(start) && flag != start;
    });
  };
  if (!options.part)
    return !options.is_for_cpu && !options.is_for_every_card && !options.is_program;
  return options.part->language == "cu" && !options.part->is_relocatable &&
         std::ranges::all_of(options.part->flags, is_usual);
}

void link_folders(const Source& source, const Path& folder) {
  for (const auto& [link, target] : source.folders())
    fs::create_directory_symlink(target, folder / link);
}

// nvcc passes file names and definitions through a shell, so it sees only names of our own
// choosing, and definitions that are not plain go into a header.
Command prepare(const Toolchain& tools, const Source& source, const CompileOptions& options,
                const Path& folder) {
  std::vector<std::string> arguments = nvcc_arguments(tools, options);
  write_scratch_file(folder / kCompiledName, source.text() + '\n' + options.appendix);
  link_folders(source, folder);
  for (const auto& [link, target] : source.folders()) arguments.push_back("-I" + link);
  std::string header;
  for (std::string define : options.defines) {
    const auto is_plain = [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_=.+-", {&c, 1});
    };
    if (std::all_of(define.begin(), define.end(), is_plain)) {
      arguments.push_back("-D" + define);
    } else {
      header +=
          "#define " + define.replace(std::min(define.find('='), define.size()), 1, " ") + '\n';
    }
  }
  if (!header.empty()) {
    write_scratch_file(folder / "defines.h", header);
    arguments.insert(arguments.end(), {"-include", "defines.h"});
  }
  Reach reach{.writable = {folder}};
  for (const auto& [link, target] : source.folders()) reach.readable.push_back(target);
  Command nvcc{.arguments = arguments,
               .folder = folder,
               .environment = {"TMPDIR=.", "LC_ALL=C",
                               "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=", kLargePages}};
  const std::optional<Path> headers =
      header.empty() && has_usual_options(options) ? toolkit_headers(tools, nvcc) : std::nullopt;
  if (!headers) return tools.confined(nvcc, reach);
  if (const std::optional<NvccPlan> plan = NvccPlan::of(nvcc)) {
    nvcc.arguments = {"/bin/sh", "-c", plan->script(*headers, tools.pruner())};
    reach.readable.insert(reach.readable.end(), {*headers, tools.pruner()});
  }
  return tools.confined(nvcc, reach);
}

// Where the cause is in doubt: if an empty kernel fails too, the code is not to blame.
Blame blame_by_experiment(const Toolchain& tools) {
  const ScratchFolder folder;
  const ScratchFolder beside;
  write_file(beside.path() / "empty.cu", "__global__ void empty() {}");
  const Finished control =
      run(prepare(tools, Source(beside.path() / "empty.cu"), {}, folder.path()), kCompileLimit);
  if (control.ok()) return {Blame::On::kCode};
  return {Blame::On::kMachine, fmt::format("nvcc cannot compile even an empty kernel: {}",
                                           trim(control.output.substr(0, 300)))};
}

}  // namespace

std::vector<std::string> nvcc_arguments(const Toolchain& tools, const CompileOptions& options) {
  if (options.part) return arguments_for_part(tools, *options.part, options.architecture);
  const char* optimisation = options.is_for_cpu ? "-O3" : options.is_program ? "-O2" : "-O1";
  std::vector<std::string> arguments = {
      tools.nvcc, "-ccbin", tools.host_compiler, "-std=c++20", optimisation, "-lineinfo",
      "-Wno-deprecated-gpu-targets",

      // No runtime is linked in: the runner that loads the object provides one.
      "-cudart=none", "-cudadevrt=none", "-shared",
      // An exercise and its solution use the same names, and must not share them once loaded.
      "-Xcompiler=-fPIC,-fno-gnu-unique", "-Xlinker=-Bsymbolic",
      // These let a crash or a launch be traced to its line.
      "-Xcompiler=-g1,-fno-optimize-sibling-calls",
      // These leave the PTX, the machine code and the list of headers, and print the registers.
      "--keep", "-MD", "-MF", "exercise.d", "--resource-usage", std::string(kCompiledName), "-o",
      "exercise.so"};
  if (options.is_for_cpu) {
    // A reference sums in FP64, where the order hardly matters. Any order lets it use vectors.
    arguments.insert(
        arguments.end(),
        // Otherwise a function of a shared object cannot be inlined, and its loops stay scalar.
        {"-x", "c++", "-nodlink", "-Xcompiler=-fno-semantic-interposition",
         "-Xcompiler=-fassociative-math,-fno-signed-zeros,-fno-trapping-math,-fno-math-errno"});
    for (const std::string& flag : words(options.is_for_every_card ? "" : WARPWISE_VECTOR_FLAGS))
      arguments.push_back("-Xcompiler=" + flag);
    return arguments;
  }
  if (!options.is_for_every_card || options.architecture == 90) {
    arguments.push_back(
        fmt::format("-gencode=arch=compute_{0},code=sm_{0}", target_for(options.architecture)));
    return arguments;
  }
  // Other cards compile the newest PTX that they can, which gives them what nvcc would have.
  for (const int card : {kOldestCardOfAHandout, 80, 90}) {
    if (card >= options.architecture)
      arguments.push_back(fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", card));
  }
  return arguments;
}

Compilation::Compilation(const Toolchain& tools, Source source, const CompileOptions& options)
    : source_(std::move(source)),
      tools_(tools),
      architecture_(options.architecture),
      has_kernels_(options.part ? options.part->language == "cu" && !options.part->is_relocatable
                                : !options.is_for_cpu),
      is_part_(options.part.has_value()),
      noted_folder_(folder_.path().filename().string() + "/") {
  if (!fs::exists(tools.nvcc))
    throw UserError("there is no CUDA toolkit. `warpwise doctor` says how to get one");
  // Other people's code is not let near the cache.
  if (options.is_kept && tools.isolation == "none")
    entry_.emplace(tools.answers(), tools, source_, options);
  if (!fetch()) nvcc_.emplace(prepare(tools, source_, options, folder_.path()));
}

bool Compilation::fetch() {
  std::optional<std::vector<std::string>> headers =
      entry_ ? entry_->fetch(library()) : std::nullopt;
  const auto has = [&](const char* suffix) { return fs::exists(library().string() + suffix); };
  if (!headers || !std::ranges::all_of(kSimulatorFiles, has)) {
    for (const char* suffix : kSimulatorFiles) fs::remove(library().string() + suffix);
    return false;
  }
  noted_folder_ = headers->back();
  headers->pop_back();
  headers_ = std::move(*headers);
  link_folders(source_, folder_.path());
  return true;
}

std::vector<Finding> Compilation::finish() {
  if (!nvcc_) return read_warnings(read_bytes(library().string() + ".resources"), source_);
  const Activity activity("compiling");
  const Child::Event event = nvcc_->wait(kCompileLimit);
  if (event == Child::Event::kTimeout) {
    throw Rejection(Finding{
        .kind = FindingKind::kCompileError,
        .where = source_.at(0),
        .message = fmt::format("nvcc was still compiling after {} s.", kCompileLimit.count()),
        .advice = "Look for a huge unrolled loop or a runaway template."});
  }
  const std::string output = nvcc_->take_output();
  if (event == Child::Event::kFlood) throw Rejection(read_errors(output, source_));
  if (!nvcc_->status().ok()) {
    Blame blame = blame_for_compilation(nvcc_->status(), output, folder_.path());
    if (blame.on == Blame::On::kUnknown) blame = blame_by_experiment(tools_);
    if (blame.on == Blame::On::kMachine) throw_machine_fault(blame.reason);
    throw Rejection(read_errors(output, source_));
  }
  if (has_kernels_) {
    // With a toolkit that leaves no such file, findings count elements from an array's start.
    const std::optional<Path> device_c = find_by_product(".cudafe1.gpu");
    const std::array contents = {ptx(), read_bytes(cubin()),
                                 declared_extents(device_c ? read_bytes(*device_c) : ""), output};
    for (std::size_t i = 0; i < contents.size(); ++i) {
      const Path file = library().string() + kSimulatorFiles[i];
      fs::remove(file);  // code in isolation may have had nvcc leave a link there
      write_scratch_file(file, contents[i]);
    }
  }
  headers_ = find_headers();
  if (entry_) {
    std::vector<std::string> listed = headers_;
    listed.push_back(noted_folder_);  // its code names its files by way of that
    entry_->keep(library(), listed);
    if (std::hash<std::string>()(source_.text()) % kAnswersBetweenPrunings == 0)
      prune(tools_.answers(), kMostBytesOfAnswers);
  }
  return read_warnings(output, source_);
}

Path Compilation::ptx_file() const { return by_product(nvcc_ ? ".ptx" : ".device-code"); }

std::optional<std::string> Compilation::fat_binary() const {
  return has_kernels_ ? std::optional(read_bytes(by_product(".fatbin"))) : std::nullopt;
}

bool Compilation::has_noted(std::string_view path) const { return contains(path, noted_folder_); }

std::optional<Path> Compilation::find_by_product(std::string_view extension) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_.path())) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("exercise.") && name.ends_with(extension)) return entry.path();
  }
  return {};
}

Path Compilation::by_product(std::string_view extension) const {
  if (const std::optional<Path> found = find_by_product(extension)) return *found;
  throw UserError(fmt::format("nvcc left no {} file. Warpwise needs CUDA 12 or 13", extension));
}

std::vector<std::string> Compilation::find_headers() const {
  if (is_part_) return {};
  if (!find_by_product(".d"))  // it was compiled by NvccPlan::script()
    return included_in(read_bytes(by_product(".cpp1.ii")) + read_bytes(by_product(".cpp4.ii")));
  // A make rule with one file a line, in which spaces are escaped.
  std::vector<std::string> headers;
  for (std::string line : split(read_bytes(by_product(".d")), '\n')) {
    std::erase(line, '\\');
    headers.emplace_back(trim(line));
  }
  if (!headers.empty()) headers.erase(headers.begin());
  return headers;
}

std::string Compilation::disassembly() const {
  const std::optional<Path> objdump = find_program("objdump", {tools_.host_compiler.parent_path()});
  if (!objdump) return "";
  return run(tools_.confined(
                 {{*objdump, "-d", "--no-show-raw-insn", "-j", ".text", library()}, "/"},
                 {.readable = {library()}}),
             Seconds{10})
      .output;
}

Location Compilation::locate(std::uint64_t code_offset) const {
  const std::optional<Path> addr2line =
      find_program("addr2line", {tools_.host_compiler.parent_path()});
  if (code_offset == 0 || !addr2line) return source_.at(0);
  const Finished frames = run(
      tools_.confined({{*addr2line, "-i", "-e", library(), fmt::format("{:#x}", code_offset)}, "/"},
                      {.readable = {library()}}),
      Seconds{10});
  // Each line is FILE:LINE, innermost first. The user's files are all reached from the scratch
  // folder.
  for (const std::string& frame : split(frames.output, '\n')) {
    const std::size_t colon = frame.rfind(':');
    const Location where{frame.substr(0, colon),
                         leading_integer(frame.substr(colon + 1)).value_or(0)};
    const bool is_users =
        contains(where.file, "/beside") || where.file.ends_with(fmt::format("/{}", kCompiledName));
    if (is_users && where.line > 0) return from_ptx(where);
  }
  return source_.at(0);
}

Location Compilation::from_ptx(const Location& where) const {
  const std::size_t start = where.file.find(noted_folder_);
  if (where.file.empty()) return source_.at(0);
  return source_.from_compiler(
      start == std::string::npos ? where.file : where.file.substr(start + noted_folder_.size()),
      where.line);
}

Finding Compilation::place(const RunnerFinding& found) const {
  Finding finding = found.finding;
  finding.where = from_ptx(finding.where);
  for (Location& related : finding.related) related = from_ptx(related);
  for (const std::uint64_t offset : found.code_offsets) {
    if (finding.where.line == 0) finding.where = locate(offset);
  }
  return finding;
}

}  // namespace warpwise
