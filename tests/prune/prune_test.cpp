#include "prune/prune.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "prune/declarations.hpp"
#include "support/text.hpp"

namespace warpwise::prune {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kRuntime = "# 1 \"/kit/include/cuda_runtime.h\" 1\n";

bool stays(const std::string& declaration, const std::string& own) {
  const std::string left = prune(kRuntime + declaration + "\nint after();\n", own, "");
  EXPECT_THAT(left, Not(HasSubstr("after"))) << "it took the next one along: " << declaration;
  return contains(left, declaration);
}

TEST(Prune, ADeclarationStaysIfAndOnlyIfItIsNamed) {
  for (const char* declaration :
       {"extern float it(float) noexcept(true) __attribute__((const)) __asm__(\"other\");",
        "static __attribute__((device)) float it(float x) { return x + '}' + 1'000; }",
        "template <typename T = A<(1 > 2)>> typename B<(T::v && 1), T>::type it(T x) {}",
        "template <> inline float it<char>(void) { return \"}\"[0]; }",
        "template <typename T> T it(T x) requires(sizeof(T) == 16) { return x; }",
        "template <typename T> requires requires(T t) { t.x; } struct it<T*> : base { };",
        "template <typename R> struct it<R(long)> { } __attribute__((deprecated));",
        "template <typename T> concept it = requires { T(); } && requires { T{}; };",
        "template <typename T> constexpr bool it = f(T{});", "it::it(long x) : a{x}, b{2} {}",
        "struct __attribute__((aligned(2))) it final { void f(); };", "struct tm* it(long);",
        "using ::it;", "using it = long;", "typedef unsigned long it;"}) {
    EXPECT_TRUE(stays(declaration, "it")) << declaration;
    EXPECT_FALSE(stays(declaration, "item its_")) << declaration;
  }
}

TEST(Prune, WhatMayBeUsedWithoutItsNameAlwaysStays) {
  for (const char* declaration :
       {"enum Kind { kOne };", "static Starter starter;", "void* operator new(size_t);",
        "template <typename T> bool operator!=(const T&, const T&) {}", "int (isnan)(double);",
        "typedef long first, second;", "typedef struct tag { long x; } other;",
        "#pragma nv_exec_check_disable\nvoid f() {}", "struct { long x; } one;",
        "template class A<char>;"})
    EXPECT_TRUE(stays(declaration, "")) << declaration;
}

TEST(Prune, FollowsNamesThroughBodiesOverloadsAndOperators) {
  const std::string headers = std::string(kRuntime) + R"(
    namespace inner { float deep(float); double deep(double); float lonely(); }
    struct Half { }; struct Other { };
    Half operator+(const Half&, const Half&) { return inner::deep(1); }
    Other operator-(Other) { return lonely(); }
    extern "C" { void launch(); }
  )";
  const std::string left = prune(headers, "Half x;", "launch");
  for (const char* part : {"operator+", "deep(float)", "deep(double)", "launch", "namespace inner"})
    EXPECT_THAT(left, HasSubstr(part));
  for (const char* part : {"operator-", "lonely", "Other"}) EXPECT_THAT(left, Not(HasSubstr(part)));
}

TEST(Prune, OfTheFilesOwnIncludesOnlyTheToolkitsLoseAnything) {
  const std::string left = prune(kRuntime, R"(
# 1 "/kit/include/cuda_fp16.h" 1
void goes() {
# 90 "/kit/include/cuda_fp16.h"
}
# 1 "/kit/include/stb_image.h" 1
void for_another_file() {}
# 2 "exercise.cu" 2
void mine() {}
)",
                                 "");
  EXPECT_THAT(left, HasSubstr("1\n\n# 90 \"/kit/include/cuda_fp16.h\"\n\n# 1"));
  EXPECT_THAT(left, HasSubstr("for_another_file"));
  EXPECT_THAT(left, HasSubstr("mine"));
}

TEST(Prune, OnlyTheUsersOwnWordsNameTheStandardLibrary) {
  const std::string system = "\n# 1 \"/usr/include/c++/cstdio\" 1 3\nnamespace std {}\n";
  EXPECT_FALSE(names_standard_library(system + "# 2 \"exercise.cu\" 2\nint stdin, mystd;"));
  EXPECT_TRUE(names_standard_library(system + "# 2 \"exercise.cu\" 2\nusing namespace std;"));
  EXPECT_TRUE(names_standard_library(system + "# 2 \"/home/mine.h\" 1\nstd::max"));
  EXPECT_TRUE(names_standard_library(system + "# 2 \"exercise.cu\" 3\nstd::max"));  // from a macro
}

TEST(Prune, AMacroIsEarlyInAHeaderOrBeforeAnInclude) {
  const auto is_early = [](const std::string& main, const std::string& header) {
    return has_early_macro(
        "# 0 \"a.cu\"\n# 1 \"a.cu\"\n# 1 \"mine.h\" 1\n# 1 \"/kit/include/cuda_fp16.h\" 1\n"
        "# 2 \"a.cu\" 2\n",
        [&](const std::string& file) {
          return file == "a.cu" ? main : file == "mine.h" ? header : "#define X";
        });
  };
  EXPECT_FALSE(is_early("#include <mine.h>\n#define width 8", ""));
  EXPECT_TRUE(is_early("#define width 8\n#include <mine.h>", ""));
  EXPECT_TRUE(is_early("#include <mine.h>", "#define width 8"));
}

TEST(Prune, AnyTextIsSplitWithoutLossAndKeepsItsLines) {
  const std::vector<std::string> parts = split(
      "template|<|>|(|)|{|}|;|struct|f|x|requires|operator|=|\"|'|\n|\n# 1 \"a\"\n|R\"|:|\\", '|');
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto count = random() % 40; count > 0; --count)
      text += parts[random() % parts.size()] + ' ';
    std::vector<Declaration> found;
    Splitter().split(text, found);
    std::string joined;
    for (const Declaration& declaration : found) joined += declaration.text;
    ASSERT_EQ(joined, text);
    ASSERT_EQ(std::ranges::count(prune(text, "", ""), '\n'), std::ranges::count(text, '\n'));
  }
}

}  // namespace
}  // namespace warpwise::prune
