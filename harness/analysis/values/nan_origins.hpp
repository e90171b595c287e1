/// @file
/// Finds where each NaN and infinity was made, for `nan-origin`. NumberWatch attaches it.
#pragma once

#include "analysis/values/tag_follower.hpp"

namespace warpwise::analysis {

/// Marks a value that a kernel made from finite numbers, or a NaN that it made from infinities.
struct NanTag {
  std::uint32_t origin : 24 = 0;  ///< From 1; see NanOrigins::origin().
  std::uint32_t format : 8 = 0;   ///< What the value is: see type().

  /// Whether it marks anything.
  explicit operator bool() const { return origin != 0; }
  /// This, unless it is empty.
  [[nodiscard]] NanTag or_else(NanTag other) const { return *this ? *this : other; }
  /// The type of the value.
  [[nodiscard]] ptx::Type type() const;
};

/// What the observers of all launches share.
class NanOrigins {
 public:
  /// One way in which one instruction makes such values.
  struct Origin {
    const sim::Op* op;     ///< The instruction.
    std::string deed{};    ///< What it did in one thread, as a sentence.
    const char* advice{};  ///< What to do; may be empty.
    std::pair<std::uint64_t, std::uint64_t> when{~0ULL, 0};  ///< That thread's launch and block.
  };

  /// What a tag stands for.
  [[nodiscard]] const Origin& origin(NanTag tag) const { return origins_[tag.origin - 1]; }

  TagMemory<NanTag> memory;  ///< The tags in global memory.
  std::uint64_t launch = 0;  ///< The number of the launch that is running.

 private:
  friend class NanFollower;

  std::mutex mutex_;
  std::vector<Origin> origins_;
  std::map<std::pair<const sim::Op*, int>, std::uint32_t> numbers_;  // by the Op and the cause
};

/// Tags such values where they are made. Those that come from an input, from unwritten memory or
/// from a constant, as a mask does, get no tag.
class NanFollower final : public TagFollower<NanTag> {
 public:
  /// What it needs to know of an Op.
  struct Step {
    ptx::Type type{};                  ///< Of its sources.
    ptx::Type result{};                ///< Of its result, if that is computed in floating point.
    bool is_in_math_function = false;  ///< Whether it is a part of the likes of `logf`.
  };

  /// A Step for each of a program's Ops.
  static std::vector<Step> steps_of(const sim::Program& program, const DataFlow& flow);

  /// Both must outlive this.
  NanFollower(NanOrigins& origins, const std::vector<Step>& steps)
      : TagFollower(origins.memory), origins_(origins), steps_(steps) {}

  /// Passes quickly over arithmetic whose results are finite.
  void on_instruction(const sim::Event& event) override {
    if (is_idle(event) && event.accesses.empty() && may_tag(event.pc) && lanes_to_tag(event) == 0)
      return;
    TagFollower::on_instruction(event);
  }

 private:
  struct Operand {
    double value = 1;
    NanTag tag{};
  };
  using Operands = std::array<Operand, 3>;

  [[nodiscard]] bool may_tag(std::uint32_t pc) const override {
    return steps_[pc].result.is_float();
  }
  [[nodiscard]] sim::Mask lanes_to_tag(const sim::Event& event) const;
  bool compute(const sim::Event& event) override;
  NanTag add_atomically(const sim::Event& event, unsigned lane, unsigned element,
                        const NanTag& old) override;
  [[nodiscard]] NanTag stored_tag(const NanTag& tag, std::uint64_t bits, unsigned offset,
                                  unsigned bytes) const override;
  NanTag tag_result(const sim::Event& event, unsigned lane);
  NanTag trace(const sim::Event& event, unsigned lane, double result, const Operands& operands);

  NanOrigins& origins_;
  const std::vector<Step>& steps_;
  // For each Op and cause that it has met: the origin's number, and the least block.
  std::map<std::pair<const sim::Op*, int>, std::pair<std::uint32_t, std::uint64_t>> met_;
};

}  // namespace warpwise::analysis
