#include "sim/block_plan.hpp"

#include <algorithm>

namespace warpwise::sim {
namespace {

constexpr std::uint64_t kGrowth = 8;
constexpr std::uint64_t kLargestSample = 1024;

}  // namespace

Assignment Batch::operator[](std::uint64_t position) const {
  const std::uint64_t longer_strata = covers % size;
  const std::uint64_t start = position * (covers / size) + std::min(position, longer_strata);
  const std::uint64_t weight = covers / size + (position < longer_strata ? 1 : 0);
  // Always taking a stratum's first block could land on one edge of a 2D grid every time.
  const std::uint64_t scatter = (position + 1) * 0x9E3779B97F4A7C15 >> 20;
  return {first + start + scatter % weight, weight};
}

Batch BlockPlan::next(std::uint64_t work) {
  const std::uint64_t first = last_.first + last_.covers;
  const std::uint64_t left = blocks_ - first;
  if (last_.size > 0)
    work_a_block_ = std::max<std::uint64_t>((work - work_before_) / last_.size, 1);
  work_before_ = work;

  const std::uint64_t allowance = limits_.whole - std::min(work, limits_.whole);
  if (work_a_block_ > 0 && left > allowance / work_a_block_) {
    const std::uint64_t affordable =
        std::clamp<std::uint64_t>(limits_.sample / work_a_block_, 1, kLargestSample);
    last_ = {first, left, std::min(affordable, left)};
    is_sampled_ = last_.size < left;
  } else {
    const std::uint64_t size = std::min(left, std::max<std::uint64_t>(last_.size * kGrowth, 1));
    last_ = {first, size, size};
  }
  handed_out_ += last_.size;
  return last_;
}

}  // namespace warpwise::sim
