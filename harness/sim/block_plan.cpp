#include "sim/block_plan.hpp"

#include <algorithm>

namespace warpwise::sim {
namespace {

constexpr std::uint64_t kGrowth = 8;
constexpr std::uint64_t kLargestSample = 1024;

}  // namespace

Assignment Batch::operator[](std::uint64_t position) const {
  if (chosen != nullptr) return {chosen[first + position], 1};
  if (typical > 0) return {typical, covers};
  if (watched > 0) {
    const std::uint64_t length = covers / watched;
    const std::uint64_t in_longer = covers % watched * (length + 1);
    const std::uint64_t stratum = position < in_longer
                                      ? position / (length + 1)
                                      : covers % watched + (position - in_longer) / length;
    const Assignment picked = Batch{first, covers, watched}[stratum];
    return {first + position, picked.index == first + position ? picked.weight : 0};
  }
  const std::uint64_t longer_strata = covers % size;
  const std::uint64_t start = position * (covers / size) + std::min(position, longer_strata);
  const std::uint64_t weight = covers / size + (position < longer_strata ? 1 : 0);
  if (is_dense) return {first + position, weight};
  // Always taking a stratum's first block could land on one edge of a 2D grid every time.
  const std::uint64_t scatter = (position + 1) * 0x9E3779B97F4A7C15 >> 20;
  return {first + start + scatter % weight, weight};
}

Batch BlockPlan::next(std::uint64_t work) {
  if (last_.size > 0)
    work_a_block_ = std::max<std::uint64_t>((work - work_before_) / last_.size, 1);
  work_before_ = work;
  last_ = choice_ != nullptr ? next_of_choice(work) : next_of_grid(work);
  handed_out_ += last_.size;
  return last_;
}

std::uint64_t BlockPlan::affordable(std::uint64_t limit, std::uint64_t work) const {
  return (limit - std::min(work, limit)) / work_a_block_;
}

Batch BlockPlan::next_of_grid(std::uint64_t work) {
  const std::uint64_t first = last_.first + last_.covers;
  const std::uint64_t left = blocks_ - first;
  if (work_a_block_ > 0 && left > affordable(limits_.whole, work)) {
    const std::uint64_t size =
        std::min(left, std::clamp<std::uint64_t>(affordable(limits_.sample, 0), 1, kLargestSample));
    if (left <= affordable(limits_.finish, work)) {
      last_watched_ = handed_out_ + size;
      return {.first = first, .covers = left, .size = left, .watched = size};
    }
    is_sampled_ = size < left || limits_.typical > 0;
    if (limits_.typical > 0)
      return {.first = first, .covers = left, .size = 1, .typical = limits_.typical};
    return {.first = first, .covers = left, .size = size, .is_dense = may_wait_};
  }
  const std::uint64_t size = std::min(left, std::max<std::uint64_t>(last_.size * kGrowth, 1));
  return {first, size, size};
}

Batch BlockPlan::next_of_choice(std::uint64_t work) {
  const std::vector<std::uint64_t>& chosen = choice_->clusters;
  const std::uint64_t first = last_.first + last_.covers;
  std::uint64_t size = 3;
  if (first > 0) {
    const bool looks_too_long =
        first < needed_ && needed_ - first > affordable(limits_.whole, work);
    // Blocks that take work from a queue leave none for those after them. So one more has a try.
    if (looks_too_long && last_.first == 0 && choice_->needs_order) {
      size = 1;
    } else {
      if (looks_too_long) needed_ = first;  // most of them are of no more use than a few
      size = std::min(last_.size * kGrowth,
                      first < needed_ ? needed_ - first : affordable(limits_.sample, work));
    }
  }
  size = std::min(size, chosen.size() - first);
  is_sampled_ = handed_out_ + size < blocks_ && needed_ < blocks_;
  return {first, size, size, chosen.data()};
}

}  // namespace warpwise::sim
