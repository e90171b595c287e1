/// @file
/// The observer that reports a `race` between ordinary accesses. Analysis attaches it to a launch.
#pragma once

#include <memory>

#include "analysis/counters/copy_groups.hpp"
#include "analysis/slow/op_statistics.hpp"
#include "analysis/wrong/cluster_order.hpp"
#include "analysis/wrong/sync_order.hpp"
#include "sim/mapping.hpp"

namespace warpwise::analysis {

/// One remembered access to a word. All zeros is none.
struct PastAccess {
  Stamp stamp;              ///< Who and when.
  std::uint32_t pc : 28;    ///< Which Op.
  std::uint32_t bytes : 4;  ///< Which of the word's bytes.
};

/// What is remembered of a word: enough to find most races, and never one that is not there.
struct WordHistory {
  PastAccess write;  ///< The last write.
  /// Reads since the last barrier, by threads as far apart as possible. A plain store, or another
  /// block's addition, moves here when an atomic follows it.
  std::array<PastAccess, 2> reads;
};

/// The history of global memory, for blocks that run in order.
class GlobalHistory {
 public:
  /// The history of the word at `address`; null once too much is being remembered.
  WordHistory* find(std::uint64_t address, bool is_write);

  ReleaseLog release_log;  ///< What these blocks have in common.

 private:
  using Page = std::array<WordHistory, 256>;
  std::unordered_map<std::uint64_t, std::unique_ptr<Page>> pages_;
  std::uint64_t last_number_ = ~0ULL;
  Page* last_page_ = nullptr;
};

/// Reports two accesses to one byte, one of them a write, that nothing puts in order.
class RaceDetector final : public sim::Observer {
 public:
  /// `global` is null if no two threads share a word of global memory that is written.
  /// Threads that store the same value are no race, and are passed on to `statistics`.
  RaceDetector(GlobalHistory* global, const ClusterOrder& cluster, StatisticsCollector& statistics);

  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override;
  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;
  void on_barrier(std::span<const sim::Arrival> arrivals) override;
  void on_sync_warp(const sim::Warp& warp, sim::Mask lanes) override;

  /// The order that it judges by.
  [[nodiscard]] SyncOrder& order() { return order_; }

 private:
  using Zones = std::uint64_t;  // a bit for each of 64 parts of shared memory

  struct PutOffRead {
    PutOffRead(const sim::Event& event, const sim::Access& access);

    const sim::Warp* warp;
    std::uint32_t pc;
    unsigned bytes;
    sim::Mask lanes;
    sim::PerLane<std::uint32_t> addresses;
  };

  [[nodiscard]] std::uint32_t* settled_words() const {
    return reinterpret_cast<std::uint32_t*>(settled_->data());
  }
  [[nodiscard]] WordHistory* shared_words() const {
    return reinterpret_cast<WordHistory*>(shared_->data());
  }
  [[nodiscard]] const sim::Op& op_of(const PastAccess& use) const;
  [[nodiscard]] Zones zones_of(const sim::Access& access) const;
  void follow(const sim::Event& event);
  void write_shared_words(const sim::Event& event, const sim::Access& access);
  bool put_off(const sim::Event& event, const sim::Access& access);
  void catch_up();
  void stamp_copy(const sim::Access& copy, sim::Mask lanes, Time time);
  void read_shared_words(const sim::Event& event, const sim::Access& access, unsigned nth);
  [[nodiscard]] sim::Mask telling_lanes(const sim::Access& access);
  void use_words(const sim::Event& event, const sim::Access& access);
  void use_word(const sim::Event& event, const sim::Access& access, unsigned lane,
                WordHistory& word, unsigned bytes, bool is_first_word);
  bool needs_order(const sim::Op& op, const sim::Op& other, const Stamp& earlier,
                   const Stamp& later);
  void check(const sim::Event& event, const sim::Access& access, unsigned lane,
             const PastAccess& earlier);

  GlobalHistory* global_;
  const ClusterOrder& cluster_;
  StatisticsCollector& statistics_;
  ReleaseLog own_release_log_;
  SyncOrder order_;
  sim::Block* block_ = nullptr;
  std::unique_ptr<sim::Mapping> shared_;         // a WordHistory for each word
  std::unique_ptr<sim::Mapping> settled_;        // see read_shared_words()
  std::vector<CopyGroups<sim::Access>> copies_;  // for each warp
  std::vector<PutOffRead> put_off_;              // see put_off()
  Zones put_off_zones_ = 0;
  Zones written_zones_ = 0;  // since the last barrier, or by a copy that is still on its way
  int zone_bits_ = 0;        // of an address within a zone
  std::map<std::pair<const sim::Op*, const sim::Op*>, bool> reads_a_result_;  // as far as asked
};

}  // namespace warpwise::analysis
