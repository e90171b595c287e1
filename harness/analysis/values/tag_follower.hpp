/// @file
/// The base of the observers that put a tag on a few floating-point values, and need it to stay
/// with them through moves, shuffles, calls and memory.
#pragma once

#include "analysis/values/call_copies.hpp"
#include "analysis/values/prior_values.hpp"
#include "analysis/values/tag_memory.hpp"
#include "sim/instructions/shuffle.hpp"

namespace warpwise::analysis {

/// Whether `op` only moves bits about, so that its result may be the number that a source was.
inline bool moves_bits(const sim::Op& op) {
  if (op.origin == nullptr || op.results[0].width == sim::Slot::Width::kPredicate) return false;
  return op.is_helper || is_any_of(op, {"mov", "selp", "cvt", "prmt", "and", "or", "xor", "shl",
                                        "shr", "lop3", "bfi", "bfe"});
}

/// A `Tag` is false when it is empty, and `a.or_else(b)` is the tag of a register that has parts of
/// both. A tag may outlast its value, or come along with the other half of a pair, so whoever uses
/// one looks at the value too.
template <typename Tag>
class TagFollower : public sim::Observer {
 public:
  /// `global` is shared by all observers and launches.
  explicit TagFollower(TagMemory<Tag>& global) : global_(global) {}

  /// Until some register has a tag, moves are of no interest.
  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override {
    const bool calls = op.flow == sim::Flow::kCall || op.flow == sim::Flow::kReturn;
    return calls || prior_.keeps(pc) || may_tag(pc) ? sim::Need::kAlways : sim::Need::kIfItAccesses;
  }

  /// Drops the tags of registers, and of shared and local memory.
  void on_block(sim::Block& block) override {
    block_ = &block;
    const sim::Program& program = block.launch().program;
    for (std::size_t pc = moves_.size(); pc < program.ops.size(); ++pc)
      moves_.push_back(moves_bits(program.ops[pc]));
    warps_.resize(block.warps().size());
    for (WarpTags& warp : warps_) {
      warp.rows.clear();
      if (program.functions.size() > 1) warp.calls = {};
    }
    shared_.clear();
    local_.clear();
    prior_.start(block);
    block.ignore_shared_loads(this, true);
  }

  /// Moves tags as the instruction has moved values.
  void on_instruction(const sim::Event& event) override {
    if (is_idle(event) && event.op.loads && !event.op.stores && is_memory_untagged()) return;
    if (event.executed != 0) follow(event);
  }

  /// The same for a shuffle.
  void on_shuffle(const sim::Op& op, const sim::Warp& warp, sim::Mask lanes,
                  sim::Mask /*without_source*/) override {
    prior_.keep(op, warp);
    if (!has_tags(warp)) return;
    sim::PerLane<Tag> tags{};
    sim::for_lanes(lanes, [&](unsigned lane) {
      const unsigned from = sim::shuffle_source(op, warp.registers(), lane).value_or(lane);
      tags[lane] = tag_of(warp, op.sources[0], from);
    });
    sim::for_lanes(lanes, [&](unsigned lane) { set_tag(warp, op.results[0], lane, tags[lane]); });
  }

 protected:
  /// Whether compute() may tag a result of the Op at `pc` when none of its sources has a tag.
  [[nodiscard]] virtual bool may_tag(std::uint32_t pc) const = 0;
  /// Tags the results of an Op that uses no memory, with give(). False leaves it to this class.
  virtual bool compute(const sim::Event& event) = 0;
  /// The tag of what an atomic addition leaves in memory, for one lane and one element.
  virtual Tag add_atomically(const sim::Event& event, unsigned lane, unsigned element,
                             const Tag& old) = 0;
  /// The tag to leave on the two bytes `offset` bytes into a stored element, which is `bits`.
  [[nodiscard]] virtual Tag stored_tag(const Tag& tag, std::uint64_t bits, unsigned offset,
                                       unsigned bytes) const = 0;

  /// The block that is running.
  [[nodiscard]] sim::Block& block() const { return *block_; }
  /// What `lane` had in the source at `index`.
  [[nodiscard]] std::uint64_t source(const sim::Event& event, std::size_t index,
                                     unsigned lane) const {
    return prior_.source(event, index, lane);
  }
  /// Whether any of a warp's registers may have a tag.
  [[nodiscard]] bool has_tags(const sim::Warp& warp) const {
    return !warps_[warp.index()].rows.empty();
  }
  /// Whether an Op that brings no new tag leaves nothing to do.
  [[nodiscard]] bool is_idle(const sim::Event& event) const {
    return !has_tags(event.warp) && !prior_.keeps(event.pc);
  }
  /// The lanes of `slot` that have a tag.
  [[nodiscard]] sim::Mask tagged(const sim::Warp& warp, sim::Slot slot) const {
    return has_tags(warp) && is_register(slot) ? warps_[warp.index()].rows[number_of(slot)].lanes
                                               : 0;
  }
  /// One lane's tag.
  [[nodiscard]] Tag tag_of(const sim::Warp& warp, sim::Slot slot, unsigned lane) const {
    return sim::has_lane(tagged(warp, slot), lane)
               ? warps_[warp.index()].rows[number_of(slot)].tags[lane]
               : Tag{};
  }
  /// Gives the Op's results the tag `make(lane)` in `lanes`, and none in the others that ran it.
  template <typename Make>
  void give(const sim::Event& event, sim::Mask lanes, Make make) {
    lanes &= event.executed;
    if (lanes == 0 && !has_tags(event.warp)) return;
    sim::for_lanes(lanes, [&](unsigned lane) {
      const Tag tag = make(lane);
      event.op.each_result([&](sim::Slot slot) { set_tag(event.warp, slot, lane, tag); });
    });
    event.op.each_result([&](sim::Slot slot) { untag(event.warp, slot, event.executed & ~lanes); });
  }

 private:
  struct Row {
    sim::Mask lanes = 0;
    std::vector<Tag> tags;
  };
  struct WarpTags {
    std::vector<Row> rows;  // for each register, once any has a tag
    CallCopies calls;
  };

  [[nodiscard]] bool is_memory_untagged() const {
    return global_.is_empty() && shared_.is_empty() && local_.is_empty();
  }

  [[gnu::noinline]] void follow(const sim::Event& event) {
    const sim::Op& op = event.op;
    if (op.flow == sim::Flow::kCall || op.flow == sim::Flow::kReturn) return follow_call(event);
    if (op.flow == sim::Flow::kWarpSync && op.is("shfl")) return;  // it has not run yet
    for (const sim::Access& access : event.accesses) follow_access(event, access);
    if (event.accesses.empty() && !compute(event) && has_tags(event.warp)) {
      give(event, moves_[event.pc] ? tagged_sources(event) : 0,
           [&](unsigned lane) { return moved_tag(event, lane); });
    }
    if (prior_.keeps(event.pc)) prior_.keep(op, event.warp);
  }

  void untag(const sim::Warp& warp, sim::Slot slot, sim::Mask lanes) {
    if (has_tags(warp)) warps_[warp.index()].rows[number_of(slot)].lanes &= ~lanes;
  }

  void set_tag(const sim::Warp& warp, sim::Slot slot, unsigned lane, const Tag& tag) {
    if (!slot) return;
    if (!tag) return untag(warp, slot, sim::kLaneBit[lane]);
    warp.watch_closely();
    std::vector<Row>& rows = warps_[warp.index()].rows;
    rows.resize(count_registers(block_->launch().program));
    Row& row = rows[number_of(slot)];
    row.tags.resize(sim::kLanes);
    row.tags[lane] = tag;
    row.lanes |= sim::kLaneBit[lane];
  }

  [[nodiscard]] sim::Mask tagged_sources(const sim::Event& event) const {
    sim::Mask lanes = 0;
    for (const sim::Slot slot : event.op.sources) lanes |= tagged(event.warp, slot);
    return lanes;
  }

  [[nodiscard]] Tag moved_tag(const sim::Event& event, unsigned lane) const {
    const sim::Op& op = event.op;
    if (op.role == sim::Role::kSelect) {
      const bool is_first = sim::has_lane(event.warp.registers().predicate(op.sources[2]), lane);
      return tag_of(event.warp, op.sources[is_first ? 0 : 1], lane);
    }
    Tag tag{};
    for (const sim::Slot slot : op.sources) tag = tag.or_else(tag_of(event.warp, slot, lane));
    return tag;
  }

  // Each thread has its own local memory.
  static std::uint64_t local_start(const sim::Warp& warp, unsigned lane) {
    return std::uint64_t{warp.index() * sim::kLanes + lane} << 32;
  }

  void follow_call(const sim::Event& event) {
    for (const auto& [lane, to, from] : warps_[event.warp.index()].calls.follow(event)) {
      const std::uint64_t start = local_start(event.warp, lane);
      if (from) local_.copy(start + to.offset, start + *from, to.size);
    }
  }

  void follow_access(const sim::Event& event, const sim::Access& access) {
    using Kind = sim::Access::Kind;
    const sim::Op& op = event.op;
    const bool is_local = access.space == ptx::Space::kLocal;
    const bool is_shared = access.space == ptx::Space::kShared;
    TagMemory<Tag>& memory = is_local ? local_ : is_shared ? shared_ : global_;
    const bool adds = access.kind == Kind::kAtomic && op.type.is_float();
    if (memory.is_empty() && !adds && (access.kind == Kind::kLoad || tagged_sources(event) == 0))
      return op.each_result([&](sim::Slot slot) { untag(event.warp, slot, event.executed); });

    if (is_shared) block_->ignore_shared_loads(this, false);
    const std::lock_guard lock(memory.mutex);
    const unsigned bytes = op.type.bytes();
    Tag any{};
    sim::for_lanes(access.lanes, [&](unsigned lane) {
      for (unsigned element = 0; element < op.count; ++element) {
        const std::uint64_t address = access.addresses[lane] + std::uint64_t{element} * bytes +
                                      (is_local ? local_start(event.warp, lane) : 0);
        Tag old{};
        memory.each(address, bytes,
                    [&](std::uint64_t, const Tag& tag) { return old = old.or_else(tag), true; });
        any = any.or_else(old);
        if (access.kind != Kind::kLoad) {
          const std::size_t index = element + (op.loads && op.origin->has("cas") ? 2 : 1);
          std::uint64_t bits = source(event, index, lane);
          Tag tag = tag_of(event.warp, op.sources[index], lane);
          if (access.kind == Kind::kAtomic) {  // it works on what it has loaded
            bits = op.scalar({event.warp.registers().get(op.results[element], lane),
                              source(event, element + 1, lane), source(event, 2, lane), 0});
            tag = adds ? add_atomically(event, lane, element, old) : tag.or_else(old);
          }
          for (unsigned offset = 0; offset < bytes && (tag || old); offset += 2)
            memory.set(address + offset, tag ? stored_tag(tag, bits, offset, bytes) : Tag{});
        }
        set_tag(event.warp, op.results[element], lane, old);
      }
    });
    if (op.role == sim::Role::kMoveSquares)  // any lane may get any of it
      give(event, any ? sim::kAllLanes : 0, [&](unsigned) { return any; });
  }

  TagMemory<Tag>& global_;
  TagMemory<Tag> shared_;
  TagMemory<Tag> local_;
  sim::Block* block_ = nullptr;
  std::vector<bool> moves_;  // for each Op: see moves_bits()
  std::vector<WarpTags> warps_;
  PriorValues prior_;
};

}  // namespace warpwise::analysis
