// What a check says of a wrong result, unasked: one case for each way that a trail can go wrong.
#include "dataflow/changed_answer.hpp"

namespace warpwise {
namespace {

struct Mistake {
  std::string name;
  int chapter;
  Shape shape;
  Changes changes;
  std::string blamed;  // words on the line
  std::string says;
};

const std::pair<std::string, std::string> kOnlyWarpSums = {"sum = block_sum(sum);",
                                                           "sum = warp_sum(sum);"};

const std::vector<Mistake> kMistakes = {
    {"swapped_tile_index",
     6,
     {2, 3, 4},
     {{"b_tile[i][x]", "b_tile[x][i]"}},
     "b_tile[x][i]",
     "It was stored by thread (0, 0) on line 28. It used `b[0][1]` and `b[0][2]`, loaded on line "
     "20, where the answer needs `b[1][0]`, `b[2][0]` and `b[3][0]`. Line 20 puts `b[1][0]` in "
     "`b_tile[1][0]`, but line 24 reads `b_tile[0][1]`."},
    {"tile_never_advances",
     6,
     {2, 2, 64},
     {{"a[row * k + start + x]", "a[row * k + x]"}},
     "a[row * k + x]",
     "It used `a[0][0]` to `a[0][31]` a second time, loaded on line 19, where the answer needs "
     "`a[0][32]` to `a[0][63]`."},
    {"assigns_where_it_should_add",
     6,
     {1, 1, 1},
     {{"sum += a", "sum = a"}},
     "sum = a",
     "does it say `+=`?"},
    {"each_tile_overwrites_the_cell",
     6,
     {2, 2, 64},
     {{"    __syncthreads();  // nobody refills",
       "    if (row < m && col < n) c[row * n + col] = sum;\n    sum = 0;\n    __syncthreads();  "
       "//"},
      {"  }\n  if (row < m && col < n) c[row * n + col] = sum;", "  }"}},
     "c[row * n + col] = sum",
     "the terms for k = 0 to 31 in `c[0][0]`, and line 26 overwrites that"},
    {"every_lane_adds",
     8,
     {2},
     {kOnlyWarpSums, {"if (threadIdx.x == 0) atomicAdd", "atomicAdd"}},
     "atomicAdd",
     "`x[1]` is counted twice."},
    {"only_one_warp_adds",
     8,
     {33},
     {kOnlyWarpSums},
     "atomicAdd",
     "`x[32]` never reaches the result."},
    {"stride_too_short",
     8,
     {4099},
     {{"gridDim.x * kStretch", "kStretch"}},
     "first += kStretch",
     "both load `x[2048]`"},
    {"guard_off_by_one",
     1,
     {7, 13},
     {{"i < rows * cols", "i < rows * cols - 1"}},
     "cols - 1",
     "nothing is stored in `out[6][12]`"},
    {"blocks_all_do_the_same",
     2,
     {1, 257},
     {{"blockIdx.x", "blockIdx.y"}},
     "blockIdx.y",
     "thread 0 of block 1 both store `out[0][0]`"},
    {"fixed_grid_without_a_loop",
     2,
     {521, 509},
     {{"for (unsigned i = thread; i < count; i += threads)",
       "if (unsigned i = thread; i < count)"}},
     "out[i] =",
     "This chapter allows no larger grid, so each thread needs a loop."},
    {"loop_starts_late",
     3,
     {1, 1, 1},
     {{"int i = 0", "int i = 1"}},
     "int i = 1",
     "never gets to the load on line 15"},
    {"loop_is_capped",
     3,
     {2, 3, 131},
     {{"i < k", "i < min(k, 100)"}},
     "min(k, 100)",
     "`a[0][100]` to `a[0][130]` never reach the result."},
    {"sum_starts_from_one",
     3,
     {2, 3, 4},
     {{"sum = 0", "sum = 1"}},
     "sum +=",
     "It has the right elements, and 1 more."},
    {"sum_is_an_integer",
     3,
     {2, 3, 4},
     {{"float sum", "int sum"}},
     "sum +=",
     "An integer has no fraction."},
    {"wrong_operator",
     1,
     {2, 3},
     {{"x[i] * factors", "x[i] + factors"}},
     "x[i] + factors",
     "as `x[0][0] + factors[0]`"},
    {"wrong_register_in_a_product",
     9,
     {2, 3, 4},
     {{"* b_part[col]", "* b_part[row]"}},
     "* b_part[row]",
     "gives that thread `b[0][1]` too"},
    {"patch_stored_transposed",
     9,
     {2, 3, 4},
     {{"= sums[row][col];", "= sums[col][row];"}},
     "sums[col][row]",
     "What it needs goes to `c[1][0]` instead."},
    {"fragment_without_its_swizzle",
     12,
     {3, 24, 40},
     {{"&stage.a[y][swizzle(y, x)]", "&stage.a[y][x]"}},
     "&stage.a[y][x]",
     "`a[1][34]` to `a[1][39]` never reach the result."},
    {"the_wrong_size_is_passed",
     3,
     {2, 3, 4},
     {{"(a, b, c, m, n, k);", "(a, b, c, m, n, n);"}},
     "i < k",
     "Thread (0, 0) would load it"},
    {"every_lane_has_the_same_patch",
     10,
     {5, 1, 1},
     {{"lane = threadIdx.x", "lane = threadIdx.y"}},
     "",
     "they have the same index"},
    {"a_corner_in_a_char",
     7,
     {512, 512},
     {{"const int top", "const unsigned char top"}},
     "char top",
     "gives them 0 and 256, but only 8 bits of that are kept"},
    {"a_variance_from_squares",
     18,
     {1, 31},
     {{"(value - mean) * (value - mean)", "value * value"},
      {"block_sum(squares) / cols +", "block_sum(squares) / cols - mean * mean +"}},
     "mean * mean",
     "the leading ones cancel"},
    {"an_exponential_overflows",
     17,
     {1, 2},
     {{"fmaxf(own.largest, kept[i])", "0"}},
     "__expf(value - own.largest)",
     "which makes inf"},
    {"a_mask_is_not_blamed_for_a_nan",
     17,
     {1, 2},
     {{"__expf(value - own.largest)", "expf(value) / expf(own.largest)"}},
     "expf(value)",
     "which makes nan"},
};

std::vector<Finding> findings_on(int chapter, const Shape& shape, const Changes& changes) {
  const ScratchFolder folder;
  return check(chapter_number(chapter), tools(),
               {.file = changed_answer(folder, chapter, changes),
                .backend = BackendChoice::kSim,
                .seed = 1,
                .experiment = {.shape = shape}})
      .findings;
}

class WrongResult : public testing::TestWithParam<Mistake> {};

TEST_P(WrongResult, IsTracedToItsLine) {
  const Mistake& mistake = GetParam();
  const Finding finding = findings_on(mistake.chapter, mistake.shape, mistake.changes).at(0);
  EXPECT_EQ(finding.kind, FindingKind::kWrongResult);
  EXPECT_THAT(finding.source_line, HasSubstr(mistake.blamed));
  EXPECT_THAT(finding.message + " " + finding.advice, HasSubstr(mistake.says));
}

auto has_finding(FindingKind kind, const std::string& words_on_its_line) {
  return testing::Contains(
      testing::AllOf(testing::Field(&Finding::kind, kind),
                     testing::Field(&Finding::source_line, HasSubstr(words_on_its_line))));
}

TEST(Story, ALineThatAddsIsNotAskedWhetherItDoes) {
  EXPECT_THAT(
      findings_on(6, {1, 1, 1}, {{"int i = 0; i < kTile", "int i = 1; i < kTile"}}).at(0).advice,
      testing::AllOf(HasSubstr("loops around it"), testing::Not(HasSubstr("+="))));
}

TEST(Story, AFailingCheckAlsoSaysWhereANanWasMadeAndWhereASumStalled) {
  EXPECT_THAT(findings_on(1, {7, 13},
                          {{"x[i] * factors[i % cols];",
                            "sqrtf(x[i]) * factors[i % cols] *\n sqrtf(x[i]);"}}),
              has_finding(FindingKind::kNanOrigin, "sqrtf(x[i])"));
  EXPECT_THAT(
      findings_on(3, {1, 1, 4000},
                  {{"// Chapter", "#include <cuda_bf16.h>\n//"},
                   {"float sum = 0", "__nv_bfloat16 sum = 0"},
                   {"a[row * k + i] * b[i * n + col]", "__nv_bfloat16(fabsf(a[i] * b[i]))"}}),
      has_finding(FindingKind::kLostPrecision, "sum +="));
}

INSTANTIATE_TEST_SUITE_P(Story, WrongResult, testing::ValuesIn(kMistakes),
                         [](const auto& param_info) { return param_info.param.name; });

}  // namespace
}  // namespace warpwise
