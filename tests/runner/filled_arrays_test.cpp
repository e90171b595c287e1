#include "runner/filled_arrays.hpp"

#include "problems/solving.hpp"
#include "runner/launch_log.hpp"

namespace warpwise {
namespace {

// Scales a 1 x 2 matrix, lets `spoil` loose on the arrays, and verifies them.
template <typename Spoil>
CallReport verified(Spoil spoil) {
  const Arrays held("scale_columns", {1, 2});
  const CallRequest request{.instance = held.instance, .seed = 5};
  fill_arrays(request, held.buffers);
  std::vector<float*> arrays(3);
  for (std::size_t i = 0; i < 3; ++i) arrays[i] = static_cast<float*>(held.buffers[i]);
  for (int i = 0; i < 2; ++i) arrays[2][i] = arrays[0][i] * arrays[1][i];
  spoil(arrays);
  CallReport report;
  verify_arrays({request, compiled(held.problem), nullptr, {}}, held.buffers, report);
  return report;
}

TEST(HostArrays, ARightCallIsClean) {
  const CallReport report = verified([](std::span<float* const>) {});
  EXPECT_THAT(report.stray_writes, IsEmpty());
  EXPECT_EQ(report.mismatch.wrong_cells, 0U);
}

TEST(HostArrays, SeesChangedInputsBandsAndReadsOfBands) {
  EXPECT_EQ(
      verified([](std::span<float* const> arrays) { arrays[1][1] = 0; }).stray_writes.at(0).array,
      "factors");
  EXPECT_EQ(
      verified([](std::span<float* const> arrays) { arrays[2][-1] = 0; }).stray_writes.at(0).index,
      -1);
  EXPECT_EQ(
      verified([](std::span<float* const> arrays) { arrays[2][1] += arrays[0][2]; }).mismatch.cause,
      Cause::kNotANumber);
}

TEST(LaunchLog, CountsEveryBlockAndKeepsALateFailure) {
  CallReport report;
  {
    const LaunchLog log(report);
    for (int i = 0; i < 100; ++i) LaunchLog::note({.grid = {2, 3, 1}});
    LaunchLog::note({.grid = {9, 9, 9}, .error = "refused"});
  }
  LaunchLog::note({.grid = {1, 1, 1}});
  EXPECT_EQ(report.blocks, 600U);
  EXPECT_EQ(report.launches.back().error, "refused");
  EXPECT_LT(report.launches.size(), 10U);
}

}  // namespace
}  // namespace warpwise
