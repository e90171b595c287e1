// Everything that is decided before an exercise runs, so none of it needs a GPU.
#include <regex>

#include "grader/checking.hpp"
#include "grader/compile/assembly.hpp"
#include "grader/compile/cache.hpp"
#include "grader/compile/declared_extents.hpp"
#include "grader/compile/diagnostics.hpp"
#include "grader/compile/symbols.hpp"
#include "grader/rules/allowed_symbols.hpp"
#include "grader/rules/inspect.hpp"
#include "grader/sweep.hpp"
#include "report/rejection.hpp"

namespace warpwise {
namespace {

class RefusedBeforeRunning : public testing::TestWithParam<Path> {};

TEST_P(RefusedBeforeRunning, GetsItsVerdict) {
  expect_what_fixture_says(GetParam(), BackendChoice::kSim);
}

INSTANTIATE_TEST_SUITE_P(Fixtures, RefusedBeforeRunning,
                         testing::ValuesIn(files_under("tests/fixtures/compiled", ".cu")),
                         name_of_file);

TEST(Compile, AwkwardFilesAndWarningsAreNoObstacle) {
  const ScratchFolder folder;
  const Path plain = write_in(folder, "plain.cu",
                              read_text(chapter_number(3).solution) + "void f() { int idle; }");
  const Path file = save_awkwardly(folder, plain);
  const std::string before = read_bytes(file);

  Compilation compiled(tools(), Source(file), {});
  const std::vector<Finding> warnings = compiled.finish();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].severity, Severity::kWarning);
  EXPECT_THAT(compiled.source().line(warnings[0].where.line), HasSubstr("idle"));
  EXPECT_EQ(inspect(compiled, chapter_number(3)), "_Z5sgemmPKfS0_Pfiii");
  EXPECT_EQ(read_bytes(file), before);
}

TEST(Compile, TellsAnExercisesOwnVariablesFromThoseThatAreAdded) {
  const auto has_any = [](const std::string& outside, const std::string& inside) {
    const ScratchFolder folder;
    Compilation compiled(tools(), Source(write_in(folder, "a.cu", outside + R"(
      template <int N> __global__ void k(int* p) { __shared__ int s[N]; *p = s[*p]; }
      void f(int* p, int n) { )" + inside + " k<2><<<n, 1>>>(p); }")),
                         {});
    compiled.finish();
    return has_own_variables(compiled.library());
  };
  EXPECT_FALSE(has_any("#include <iostream>\nconstexpr int kSizes[] = {1, 5};", "n = kSizes[n];"));
  EXPECT_TRUE(has_any("", "static int first = n; n = first;"));
  EXPECT_TRUE(has_any("thread_local int calls;", "n = ++calls;"));
  EXPECT_TRUE(has_any("__device__ int total;", ""));
}

// With no cache to keep the toolkit's headers in, nvcc does all the work itself.
TEST(Compile, PreparedHeadersGiveWhatNvccAloneGives) {
  Toolchain alone = tools();
  alone.cache = "/dev/null/none";
  const ScratchFolder folder;
  write_in(folder, "mine.cuh", "__device__ float root(float x) { return sqrtf(x) + INFINITY; }\n");
  const auto outcome = [&](const Toolchain& with, const std::string& code,
                           const std::string& define) {
    Compilation compiled(with, Source(write_in(folder, "a.cu", code)), {.defines = {define}});
    std::string said;
    std::vector<Finding> findings;
    try {
      findings = compiled.finish();
      said = std::regex_replace(compiled.ptx(), std::regex(R"(\.file.*)"), "");
      // That header's private functions are named for debuggers, with a suffix that differs with
      // the way of compiling.
      if (contains(code, "<cuda/atomic>"))
        said = std::regex_replace(said, std::regex(R"(\n\.b8 .*)"), "");
      EXPECT_THAT(compiled.headers(), testing::Contains(testing::EndsWith("/mine.cuh")));
    } catch (const Rejection& rejection) {
      findings = rejection.findings;
    }
    for (const Finding& finding : findings)
      said += std::to_string(finding.where.line) + finding.message + '\n';
    return said;
  };
  const std::string kernel = R"(#include <cassert>
    #include <cmath>
    #include <vector>
    #include "mine.cuh"
    template <int kN> __global__ void k(float* x) { int idle; assert(x); *x = root(kN) + NULL; }
    void f(float* x) { std::vector<int> v(1); k<N><<<v[0], 1>>>(x); }
    )";
  for (const auto& [code, define] : std::vector<std::pair<std::string, std::string>>{
           {"constexpr int N = SIDE_OF_MINE;\n" + kernel, "SIDE_OF_MINE=3"},
           {"constexpr int N = 2;\n" + kernel, "NDEBUG"},
           // With no word of the standard library, this gets the lean headers.
           {"#include \"mine.cuh\"\n__global__ void k(float* x) { *x = root(*x) + powf(*x, 3); "
            "}",
            "UNUSED_OF_MINE"},
           {"#include \"mine.cuh\"\nint f() { return std::numeric_limits<int>::max(); }",
            "UNUSED_OF_MINE"},
           // Each name has overloads that would do in place of the right one.
           {R"(#include <cuda_bf16.h>
               #include <cuda_fp16.h>
               #include "mine.cuh"
               __global__ void k(float* x, half2* h, nv_bfloat16* b, long long* n, double* d) {
                 *x = sqrt(*x) + abs(*x) + pow(*x, 2) + min(*x, *d) + isnan(*d) + exp(*n);
                 *h = *h * h[1] + __ldg(h + 2);
                 *b = *b / b[1] - (*b < b[2] ? b[3] : __habs(b[4]));
                 *n = max(*n, 1LL) + atomicAdd(d, *d) + __shfl_xor_sync(~0U, *n, 1);
                 delete[] new int[*n];
               })",
            "UNUSED_OF_MINE"},
           {R"(#include <cstdio>
               #include "mine.cuh"
               using namespace std;
               __global__ void k(float* x) { printf("%f", ldexp(*x, 3) + fabs(*x)); }
               int f(int n) { auto [a, b] = pair(n, 2); for (int i : {a, b}) n = max(n, i); return n; })",
            "UNUSED_OF_MINE"},
           {R"(#include <cuda/atomic>
               #include "mine.cuh"
               __global__ void k(int* n) { cuda::atomic_ref<int> a(*n); a.store(a.fetch_max(2) + a--); })",
            "UNUSED_OF_MINE"},
           // The macros spoil functions of the header that are never called.
           {"#define width 8\n#include <cuda_fp16.h>\n#include \"mine.cuh\"", "UNUSED_OF_MINE"},
           {"#include <cuda_fp16.h>\n#include \"mine.cuh\"", "__hneg=8"},
           {"#include \"a.cu\"", "UNUSED_OF_MINE"},
           {"void host() {}\n__global__ void k() { host(); }", "UNUSED_OF_MINE"},
           {"#ifdef __CUDA_ARCH__\n#error only here\n#endif", "UNUSED_OF_MINE"},
           {"__global__ void k(int* x) { __shared__ int s[99999]; s[*x] = 1; *x = s[0]; }",
            "UNUSED_OF_MINE"}})
    EXPECT_EQ(outcome(tools(), code, define), outcome(alone, code, define)) << code;
}

// Falling back on the whole headers would hide a fault in the pruning, and only cost time.
TEST(Compile, TheCoursesOwnCodeCompilesWithPrunedHeaders) {
  for (const int number : {1, 4, 11, 13, 15, 20, 21}) {
    const Chapter chapter = chapter_number(number);
    Compilation compiled(tools(), Source(chapter.solution, chapter.include_folders), {});
    compiled.finish();
    const Path folder = compiled.library().parent_path();
    for (const char* unused : {"surfCubemapLayeredwrite", "__ushort2bfloat16_ru"}) {
      EXPECT_FALSE(contains(read_bytes(folder / "exercise.cpp1.ii"), unused))
          << number << unused << read_bytes(folder / "pruned.log");
    }
  }
}

TEST(Compile, DeclaredExtentsLeaveOutWhatIsNotUnderstood) {
  EXPECT_EQ(declared_extents(R"(typedef float Row[9];
static  __shared__  __var_used__ struct half tile[2][33] __attribute__((__aligned__(16)));
static  __shared__  __var_used__ Row rows[3];
static  __shared__  __var_used__ Row *pointers[3];
static  __shared__  __var_used__ float (*to_rows[2])[5];
extern  __shared__ float dynamic[];
static  __constant__  __var_used__ int weights[2] = {1,2};
__device__ volatile unsigned count;
___device__(static  __no_sc__) double f(int);
 float local[3][4];
)"),
            "tile 2 33\nrows 3 9\npointers 3\nweights 2\ncount\n");
}

TEST(Compile, TheCacheFollowsTheTextItsHeadersAndTheOptions) {
  const ScratchFolder folder;
  Toolchain cached = tools();
  cached.cache = folder.path() / "cache";
  const Path file =
      write_in(folder, "a b/a.cu", "#include \"../my one.h\"\nint one() { return ONE; }");
  const auto compiles = [&](const std::vector<std::string>& defines = {}) {
    CachedCompilation compiled(cached, file, {}, {.defines = defines, .is_for_cpu = true});
    const bool was_missing = compiled.is_compiling();
    EXPECT_THAT(read_bytes(compiled.finish()), testing::StartsWith("\177ELF"));
    return was_missing;
  };
  write_in(folder, "my one.h", "#define ONE 1");
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  EXPECT_TRUE(compiles({"OTHER"}));
  write_in(folder, "my one.h", "#define ONE 2");
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  write_file(file, "\nbroken");
  EXPECT_THAT(complaint(compiles), HasSubstr("a.cu:2 does not compile"));
}

TEST(Compile, AnUnchangedAnswerIsNotCompiledAgain) {
  const ScratchFolder folder;
  // The folder's name makes it new to the cache.
  const Path file = write_in(folder, "own/a.cu", "// " + folder.path().string() + R"(
    #include "factor.cuh"
    __global__ void k(int* p) { int idle; *p *= kFactor; })");
  write_in(folder, "given/factor.cuh", "constexpr int kFactor = 1001;");
  // The PTX names the folder that it was compiled in, which is new each time.
  const auto ptx = [&] {
    Compilation compiled(tools(), Source(file, {folder.path() / "given"}), {.is_kept = true});
    EXPECT_EQ(compiled.finish().at(0).where.line, 3);
    EXPECT_THAT(compiled.headers(), testing::Contains(testing::EndsWith("/factor.cuh")));
    std::smatch noted;
    const std::string code = compiled.ptx();
    EXPECT_TRUE(std::regex_search(code, noted, std::regex(R"re(\.file\s+1 "([^"]*)")re")));
    EXPECT_EQ(compiled.from_ptx({noted[1], 3}).file, compiled.source().at(3).file);
    return code;
  };
  const std::string first = ptx();
  EXPECT_EQ(ptx(), first);
  write_in(folder, "given/factor.cuh", "constexpr int kFactor = 1003;");
  EXPECT_THAT(ptx(), HasSubstr(", 1003;"));
  write_in(folder, "own/factor.cuh", "constexpr int kFactor = 1005;");  // this hides the other
  EXPECT_THAT(ptx(), HasSubstr(", 1005;"));
}

TEST(Compile, AKeptAnswerFollowsHeadersThatAppearOrLieAboveIt) {
  const ScratchFolder folder;
  const Path above = Path("..") / folder.path().filename() / "size.cuh";
  const auto ptx = [&](const std::string& start) {
    Compilation compiled(tools(),
                         Source(write_in(folder, "a.cu",
                                         "// " + folder.path().string() + "\n" + start +
                                             "\n__global__ void k(int* p) { *p *= SIZE; }")),
                         {.is_kept = true});
    compiled.finish();
    return compiled.ptx();
  };
  const std::string optional =
      "#if __has_include(\"size.cuh\")\n#include \"size.cuh\"\n#else\n#define SIZE 1001\n#endif";
  EXPECT_THAT(ptx(optional), HasSubstr(", 1001;"));
  write_in(folder, "size.cuh", "#define SIZE 1003");
  EXPECT_THAT(ptx(optional), HasSubstr(", 1003;"));
  EXPECT_THAT(ptx("#include \"" + above.string() + '"'), HasSubstr(", 1003;"));
  write_in(folder, "size.cuh", "#define SIZE 1005");
  EXPECT_THAT(ptx("#include \"" + above.string() + '"'), HasSubstr(", 1005;"));
}

TEST(Compile, AFullCacheLosesItsOlderHalf) {
  const ScratchFolder cache;
  for (const int age : {1, 2, 3, 4}) {
    std::filesystem::last_write_time(
        write_in(cache, std::to_string(age), "12345"),
        std::filesystem::file_time_type::clock::now() - std::chrono::hours(age));
  }
  prune(cache.path(), 20);
  EXPECT_EQ(files_under(cache.path(), "").size(), 4U);
  prune(cache.path(), 19);
  EXPECT_THAT(files_under(cache.path(), ""), ElementsAre(cache.path() / "1", cache.path() / "2"));
}

TEST(Diagnostics, ReadsEachCompilersStyleAndNotQuotedSource) {
  const Source source(chapter_number(3).solution);
  const std::vector<Finding> errors = read_errors(
      "exercise.cu(3): warning #177-D: an error: in a warning\n"
      "exercise.cu(4): error: first\n"
      "    puts(\"a: error: b\");\n"
      "exercise.cu(4): error: first\n"
      "beside/my.h:7:10: fatal error: second\n"
      "ptxas error   : third\n"
      "2 errors detected in the compilation of \"exercise.cu\".\n",
      source);
  ASSERT_EQ(errors.size(), 3U);
  EXPECT_EQ(errors[0].message + errors[1].message + errors[2].message, "firstsecondthird");
  EXPECT_EQ(errors[0].where.line, 4);
  EXPECT_THAT(errors[1].where.file, testing::EndsWith("03-coalescing/my.h"));
  EXPECT_THAT(read_errors("Killed", source).at(0).message, HasSubstr("Killed"));
}

TEST(AllowedSymbols, AreWholeNames) {
  for (const char* symbol :
       {"cudaMemset", "printf", "sqrtf", "_Znwm", "_ZSt4cout", "log1pl", "__libc_single_threaded",
        "__cxa_thread_atexit", "__isoc23_strtol", "__sprintf_chk",
        "_ZNKRSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE3strEv"}) {
    EXPECT_TRUE(is_allowed_symbol(symbol)) << symbol;
  }
  for (const char* symbol :
       {"cudaGraphLaunch", "cudaDeviceReset", "cuLaunchKernel", "dlsym", "system", "fopen",
        "pthread_create", "_ZNSt6thread4joinEv", "_ZTV5Shape", "__open_2", "__read_chk",
        "cudaLaunchKernel_ptsz", "", "f"}) {
    EXPECT_FALSE(is_allowed_symbol(symbol)) << symbol;
  }
}

TEST(Assembly, ShowsWhatChapter5Teaches) {
  const auto main_loop = [](const Path& file) {
    Compilation compiled(tools(), Source(file), {});
    compiled.finish();
    return read_ptx(compiled.ptx()).at(0).loops.at(0);
  };
  const LoopSummary starter = main_loop(chapter_number(5).starter);
  const LoopSummary solution = main_loop(chapter_number(5).solution);
  EXPECT_GT(starter.fp64, 0);
  EXPECT_EQ(solution.fp64, 0);
  EXPECT_EQ(solution.loads, 2 * solution.multiply_adds);
  EXPECT_GT(starter.instructions / starter.multiply_adds,
            3 * solution.instructions / solution.multiply_adds);
}

TEST(Assembly, ReadsSass) {
  const std::vector<KernelListing> kernels = read_sass(R"(
.text._Z1fPf:
	//## File "./exercise.cu", line 3
.L_x_0:
        /*0000*/                   LDG.E R2, desc[UR6][R8.64] ;
        /*0010*/                   FFMA R10, R11, R2, R10 ;
        /*0020*/               @P0 BRA `(.L_x_0) ;
.L_x_1:
        /*0030*/                   BRA `(.L_x_1);
        /*0040*/                   NOP;
)");
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0].name, "f(float*)");
  ASSERT_EQ(kernels[0].loops.size(), 1U);
  const LoopSummary& loop = kernels[0].loops[0];
  EXPECT_THAT((std::vector{loop.source_line, loop.instructions, loop.loads, loop.multiply_adds}),
              ElementsAre(3, 3, 1, 1));
}

TEST(SweepPlan, IsEveryCombinationOfPlainWords) {
  EXPECT_THAT(plan_from_settings({"A=1,2", "B=x"}).variants,
              ElementsAre(ElementsAre("1", "x"), ElementsAre("2", "x")));
  const auto sweeping = [](const std::vector<std::string>& settings) {
    const Chapter chapter = chapter_number(4);
    return complaint(
        [&] { sweep(chapter, tools(), chapter.solution, plan_from_settings(settings)); });
  };
  EXPECT_THAT(sweeping({"BLOCK_X"}), HasSubstr("should look like"));
  EXPECT_THAT(sweeping({"BLOCK_X=$(id)"}), HasSubstr("cannot be swept"));
  EXPECT_THAT(sweeping({"TILE=8"}), HasSubstr("never uses the macro TILE"));
  EXPECT_THAT(sweeping({"A=1,2,3,4,5", "B=1,2,3,4,5", "C=1,2,3"}), HasSubstr("limit of 64"));
}

}  // namespace
}  // namespace warpwise
