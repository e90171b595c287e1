/// @file
/// The observer that reports `lost-precision`. NumberWatch attaches it.
#pragma once

#include "analysis/values/tag_follower.hpp"
#include "sim/formats.hpp"

namespace warpwise::analysis {

/// Marks 16-bit sums that their last terms have not changed. A register may hold two.
struct StallTag {
  /// One such sum.
  struct Stall {
    std::uint16_t bits = 0;   ///< Its value, by which it is told from the other of a pair.
    std::uint16_t terms = 0;  ///< How many in a row it has lost.
    float lost = 0;           ///< What they add up to.
  };
  std::array<Stall, 2> stalls{};  ///< The first is used first.

  /// Whether it marks anything.
  explicit operator bool() const { return stalls[0].terms != 0; }
  /// This, and as much of `other` as there is room for.
  [[nodiscard]] StallTag or_else(const StallTag& other) const;
  /// What it knows of a sum with these bits, which may be nothing.
  [[nodiscard]] Stall of(std::uint64_t bits) const;
};

/// Rounding loses a small term now and then, and that is no mistake. So this reports only a sum
/// that loses term after term, until they are worth a good part of it.
class StallFollower final : public TagFollower<StallTag> {
 public:
  /// What it needs to know of an Op.
  struct Step {
    ptx::Type type{};        ///< What it adds in.
    ptx::Type kept_as{};     ///< The 16-bit type that its result has, or is converted to; or none.
    bool is_fused = false;   ///< Whether its first two sources make a product.
    bool subtracts = false;  ///< Whether it is a `sub`.
  };

  /// A Step for each of a program's Ops. Empty if none of them adds into 16 bits.
  static std::vector<Step> steps_of(const sim::Program& program, const DataFlow& flow);

  /// All must outlive this.
  StallFollower(TagMemory<StallTag>& global, const std::vector<Step>& steps, const DataFlow& flow)
      : TagFollower(global), steps_(steps), flow_(flow) {}

 private:
  [[nodiscard]] bool may_tag(std::uint32_t pc) const override {
    return !steps_.empty() && steps_[pc].kept_as.is_half();
  }
  bool compute(const sim::Event& event) override;
  StallTag add_atomically(const sim::Event& event, unsigned lane, unsigned element,
                          const StallTag& old) override;
  [[nodiscard]] StallTag stored_tag(const StallTag& tag, std::uint64_t bits, unsigned offset,
                                    unsigned bytes) const override;
  StallTag after_sum(const sim::Event& event, unsigned lane, unsigned shift);
  StallTag lose(const sim::Event& event, unsigned lane, StallTag::Stall stall, double term,
                sim::Slot sum);

  const std::vector<Step>& steps_;
  const DataFlow& flow_;
  std::set<const sim::Op*> judged_;
};

}  // namespace warpwise::analysis
