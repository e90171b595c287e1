/// @file
/// The observer that marks what a dry run's blocks store. Only `dry_run.cpp` includes it.
#pragma once

#include <map>
#include <utility>

#include "sampling/block_strides.hpp"
#include "sampling/dry_run.hpp"
#include "sim/cluster.hpp"

/// @cond
namespace warpwise::sampling {

// Of one block's stores, so many ranges of bytes are kept for the blocks after it.
inline constexpr std::size_t kMostRunsRepeated = 1 << 20;

// Blocks with consecutive numbers, of which only the first is run.
struct Row {
  std::uint64_t blocks = 0;
  std::uint64_t done = 0;         // the first, and those that only repeat it further on
  std::uint64_t spared_work = 0;  // what those would have taken
};

// By the number of their first block.
using Rows = std::map<std::uint64_t, Row>;

class DryRunObserver final : public GlobalAccessObserver {
 public:
  DryRunObserver(AllocationUses& uses, std::vector<DryRun::Part>& parts,
                 std::atomic<bool>& overlaps, Rows& rows)
      : GlobalAccessObserver(uses, false), parts_(parts), overlaps_(overlaps), rows_(rows) {}

  [[nodiscard]] sim::Interest interest() const override {
    return rows_.empty() ? sim::Interest::kGlobalStores : sim::Interest::kEverything;
  }
  [[nodiscard]] sim::Need need_for(const sim::Op& /*op*/, std::uint32_t /*pc*/) const override {
    return sim::Need::kAlways;
  }

  void on_block(sim::Block& block) override {
    GlobalAccessObserver::on_block(block);
    if (rows_.empty()) return;
    strides_.emplace(block, rows_.at(cluster().number()).blocks - 1);
    most_work_ = block.launch().limits.whole / rows_.size();
    runs_.clear();
  }

  void on_transfer(const sim::Transfer& transfer) override {
    if (strides_) strides_->give_up();
    GlobalAccessObserver::on_transfer(transfer);
  }

  // A tile is stored an element at a time, so scattered stores are joined before they are passed
  // on. Mostly each lane's store comes straight after the same lane's last one.
  void on_instruction(const sim::Event& event) override {
    if (strides_) is_within_limit() ? strides_->follow(event) : strides_->give_up();
    const sim::Access* store = event.accesses.size() == 1 ? event.accesses.data() : nullptr;
    if (store == nullptr || store->kind != sim::Access::Kind::kStore || store->is_one_run ||
        store->spread == 0 || store->space != ptx::Space::kGlobal || store->bytes < 2)
      return GlobalAccessObserver::on_instruction(event);
    std::uint64_t gaps = store->lanes ^ strip_.lanes;
    for (unsigned lane = 0; lane < sim::kLanes; ++lane)
      gaps |= store->addresses[lane] ^ (strip_.starts[lane] + strip_.bytes);
    if (gaps != 0) {
      end_strip();
      strip_ = {store->addresses, store->lanes, 0};
    }
    strip_.bytes += store->bytes;
  }

  // Neighbours in `parts` belong to other threads of the host, so each is written only once.
  void on_block_end() override {
    end_strip();
    for (Line* line : open_lines_) flush(*line);
    open_lines_.clear();
    if (part_.bytes > 0) parts_[cluster().number()] = std::exchange(part_, {});
    if (strides_) repeat(is_within_limit() ? strides_->reach() : 0, strides_->store_stride());
  }

 private:
  static constexpr std::uint64_t kLineBytes = 128;

  struct Line {
    std::uint64_t number = 0;
    std::uint64_t pairs = 0;  // a bit for each two bytes that have been stored
  };

  // So many bytes that each lane has stored.
  struct Strip {
    sim::PerLane<std::uint64_t> starts{};
    sim::Mask lanes = 0;
    std::uint64_t bytes = 0;
  };

  // Short runs are joined in their lines, and most lines are then passed on whole.
  void end_strip() {
    std::uint64_t last = 0;
    sim::for_lanes(std::exchange(strip_.lanes, 0), [&](unsigned lane) {
      const std::uint64_t address = strip_.starts[lane];
      if (std::exchange(last, address) == address) return;
      if (address % kLineBytes + strip_.bytes > kLineBytes || strip_.bytes == kLineBytes)
        return pass_on({address, strip_.bytes}, true);
      const std::uint64_t number = address / kLineBytes;
      const std::uint64_t pairs = ((1ULL << strip_.bytes / 2) - 1) << address % kLineBytes / 2;
      Line& line = lines_[(number * 0x9E3779B97F4A7C15 >> 32) % lines_.size()];
      if (line.pairs == 0) {
        open_lines_.push_back(&line);
      } else if (line.number != number || (line.pairs & pairs) != 0) {
        flush(line);
      }
      line = {number, line.pairs | pairs};
    });
  }

  void flush(Line& line) {
    while (line.pairs != 0) {
      const auto first = static_cast<std::uint64_t>(std::countr_zero(line.pairs));
      const auto count = static_cast<std::uint64_t>(std::countr_one(line.pairs >> first));
      pass_on({line.number * kLineBytes + 2 * first, 2 * count}, true);
      line.pairs &= line.pairs + (1ULL << first);  // the carry clears the run
    }
  }

  [[nodiscard]] std::uint64_t block_work() const { return cluster().blocks().front().work(); }
  // The limit on work is also what bounds the time for marking the stores.
  [[nodiscard]] bool is_within_limit() const { return block_work() <= most_work_; }

  void repeat(std::uint64_t blocks, std::int64_t stride) {
    const std::uint64_t first = cluster().number();
    Row& row = rows_.at(first);
    row.done = blocks + 1;
    row.spared_work = blocks * block_work();
    if (blocks == 0) return;
    const std::span<DryRun::Part> parts = std::span(parts_).subspan(first + 1, blocks);
    std::uint64_t bytes = 0;
    for (const auto& [use, run] : runs_) bytes += run.bytes;
    std::ranges::fill(parts, DryRun::Part{bytes});
    const auto step = static_cast<std::uint64_t>(stride);
    for (const auto& [use, run] : runs_) {
      // Where each block's run ends at the next one's, the row has one long run.
      const ByteRange all{run.start + step, blocks * run.bytes};
      if (step == run.bytes && !use->state.wanted.overlaps(all)) {
        mark(*use, all);
        continue;
      }
      for (std::uint64_t start = run.start; DryRun::Part & part : parts)
        part.is_wanted |= mark(*use, {start += step, run.bytes});
    }
  }

  void on_write(AllocationUse& use, ByteRange run) override {
    part_.bytes += run.bytes;
    part_.is_wanted |= mark(use, run);
    if (!strides_ || strides_->reach() == 0) return;
    if (runs_.size() == kMostRunsRepeated) return strides_->give_up();
    // One long run is marked sooner than many short ones.
    if (!runs_.empty() && runs_.back().first == &use &&
        runs_.back().second.start + runs_.back().second.bytes == run.start) {
      runs_.back().second.bytes += run.bytes;
    } else {
      runs_.emplace_back(&use, run);
    }
  }

  // True if some of `run` is wanted.
  bool mark(AllocationUse& use, ByteRange run) {
    if (use.pending.add(run) && !overlaps_) overlaps_ = true;
    return use.state.wanted.overlaps(run);
  }

  std::vector<DryRun::Part>& parts_;
  std::atomic<bool>& overlaps_;
  Rows& rows_;  // empty if every block is run
  std::optional<BlockStrides> strides_;
  std::uint64_t most_work_ = 0;  // the followed block's share of the limit
  std::vector<std::pair<AllocationUse*, ByteRange>> runs_;  // that the block has stored
  DryRun::Part part_;
  Strip strip_;
  std::array<Line, 4096> lines_{};
  std::vector<Line*> open_lines_;
};

}  // namespace warpwise::sampling
/// @endcond
