#include "sampling/bitmap.hpp"

#include <random>

#include "helpers.hpp"

namespace warpwise::sampling {
namespace {

TEST(Bitmap, AgreesWithAFlagForEachPairOfBytes) {
  constexpr std::uint64_t kPairs = 700;
  std::mt19937 random(1);
  Bitmap marks(2 * kPairs);
  std::vector<bool> flags(kPairs);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint64_t first = random() % kPairs;
    const std::uint64_t end = std::min(first + random() % 200, kPairs);
    const sampling::ByteRange run{2 * first, 2 * (end - first)};
    const bool sets = random() % 2 == 0;
    bool any = false;
    for (std::uint64_t i = first; i < end; ++i) {
      any = any || flags[i];
      flags[i] = sets;
    }
    ASSERT_EQ(marks.overlaps(run), any);
    if (sets) {
      ASSERT_EQ(marks.add(run), any);
    } else {
      marks.remove(run);
    }

    std::vector<bool> seen(kPairs, !sets);
    marks.each_run({0, 2 * kPairs}, sets, [&](sampling::ByteRange part) {
      for (std::uint64_t at = part.start; at < part.start + part.bytes; ++at) seen[at / 2] = sets;
    });
    ASSERT_EQ(seen, flags);
  }
}

TEST(Bitmap, JoinsAndPartsWithAnotherAcrossUsedAndUnusedPages) {
  constexpr std::uint64_t kPage = 1 << 16;  // the bytes that a page of marks stands for
  Bitmap marks(8 * kPage);
  Bitmap other(8 * kPage);
  marks.add({kPage - 4, 8});
  other.add({kPage, 2});
  other.add({5 * kPage - 2, kPage});
  const auto runs = [&](bool is_marked) {
    std::vector<std::uint64_t> ends;
    marks.each_run({0, 8 * kPage}, is_marked, [&](ByteRange run) {
      ends.insert(ends.end(), {run.start, run.start + run.bytes});
    });
    return ends;
  };
  marks.add(other);
  EXPECT_THAT(runs(true), ElementsAre(kPage - 4, kPage + 4, 5 * kPage - 2, 6 * kPage - 2));
  marks.remove(other);
  EXPECT_THAT(runs(false), ElementsAre(0, kPage - 4, kPage, kPage + 2, kPage + 4, 8 * kPage));
  EXPECT_FALSE(marks.overlaps({2 * kPage, 6 * kPage}));
}

}  // namespace
}  // namespace warpwise::sampling
