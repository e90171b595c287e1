#include "grader/compile/cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/rejection.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

// How a reference for the whole output is declared.
std::string reference_for(const Signature& function) {
  std::vector<std::string> taken;
  taken.reserve(function.parameters.size());
  for (const Parameter& one : function.parameters) {
    taken.push_back(one.is_array
                        ? fmt::format("{}<{}> {}", one.is_const ? "In" : "Out", one.type, one.name)
                        : one.type + " " + one.name);
  }
  return fmt::format("void reference({})", fmt::join(taken, ", "));
}

}  // namespace

CachedCompilation::CachedCompilation(const Toolchain& tools, const Path& file,
                                     const std::vector<Path>& include_folders,
                                     const CompileOptions& options) {
  if (file.extension() == ".so") {
    copy_library(file, copy(), write_scratch_file);
    return;
  }
  Source source(file, include_folders);
  if (fs::exists(tools.nvcc)) {  // otherwise Compilation says what is missing
    if (entry_.emplace(tools.cache, tools, source, options).fetch(copy())) return;
  }
  compilation_.emplace(tools, std::move(source), options);
}

Path CachedCompilation::finish() {
  if (!compilation_) return copy();
  try {
    compilation_->finish();
  } catch (const Rejection& rejection) {
    // An error in a header of ours, or after the file's end, is about the file as a whole.
    const Source& source = compilation_->source();
    Location where = rejection.findings.front().where;
    if (!is_inside(real_path(where.file), real_path(source.file()).parent_path()))
      where = source.at(0);
    throw UserError(fmt::format("the course's own {}{} does not compile: {}", where.file,
                                where.line > 0 ? fmt::format(":{}", where.line) : "",
                                rejection.what()));
  }
  copy_library(compilation_->library(), copy(), write_scratch_file);
  if (entry_) entry_->keep(copy(), compilation_->headers());
  compilation_.reset();  // its folder has the source, and an isolated runner can read there
  return copy();
}

const char* compiled_problem_name(bool is_for_cpu) {
  return is_for_cpu ? "problem.so" : "problem-gpu.so";
}

CachedCompilation compile_problem(const Toolchain& tools, const Problem& problem,
                                  CompileOptions options) {
  const Path file = problem.folder / "problem.cu";
  if (!fs::exists(file))
    return {tools, problem.folder / compiled_problem_name(options.is_for_cpu), {}, {}};
  // problems/include/glue.cuh says what these macros are for.
  options.defines = {"WARPWISE_TYPES=" + problem.function.types(),
                     fmt::format("WARPWISE_REFERENCE=\"{}\"", reference_for(problem.function))};
  if (!options.is_for_cpu && !problem.rival.empty()) {
    options.defines.push_back("WARPWISE_RIVAL=" + problem.function.name);
    options.appendix = "#include \"rival.cu\"\n";
  }
  if (contains(read_text(file), "__device__ void reference("))
    options.defines.emplace_back("WARPWISE_ON_DEVICE");
  options.appendix += "#include \"glue.cuh\"\n";
  options.is_program = true;
  return {tools, file, {own_course(tools.sim_runner.parent_path()) / "problems/include"}, options};
}

}  // namespace warpwise
