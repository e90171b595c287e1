/// @file
/// Knows when a launch or a library call has the arguments and the inputs of an earlier one, and
/// gives it that one's results. This is what lets a timing loop finish.
#pragma once

#include <map>
#include <unordered_map>
#include <utility>

#include "device/schedule.hpp"
#include "sim/footprint.hpp"

namespace warpwise::device {

/// What came of a launch or a library call.
struct Effect {
  std::shared_ptr<const sim::Footprint> footprint{};  ///< What it touched.
  Demand demand{};                                    ///< What it takes of a card.
  std::uint32_t launch = 0;                           ///< See Span::launch.
  std::string printed{};                              ///< By device `printf`.
  std::uint64_t work = 0;    ///< The warp instructions that all of it takes, or their like.
  bool needs_order = false;  ///< See sim::Outcome.
  bool is_whole = true;      ///< False if work was left out, which spoils what it writes.
  bool is_too_long = false;  ///< Whether it was sampled or stopped when it last ran.
  bool has_bytes = false;    ///< Whether `footprint` has the bytes of every array.
};

/// The memory of earlier work.
class Repeats {
 public:
  /// If the work called `key` would do what it did last time, makes memory so, and returns that.
  const Effect* replay(const std::string& key);
  /// What came of the work with this key; null unless it has been done lately.
  [[nodiscard]] const Effect* find(const std::string& key) const;
  /// Takes in work that has just been done.
  void remember(const std::string& key, const Effect& effect);

  /// Something has written to `array`.
  void note_change(const sim::Allocation& array) { digests_.erase(&array); }
  /// Every byte of it has been set to `value`.
  void note_fill(const sim::Allocation& array, int value);
  /// What it has read and copied since it was last asked, as bytes that take as long to compare.
  std::uint64_t take_bytes_handled() { return std::exchange(bytes_handled_, 0); }

 private:
  using Digest = std::uint64_t;
  struct State {
    std::optional<Digest> before;  // unknown the first time, when nobody knew what it would touch
    Digest after = 0;
    std::vector<std::byte> contents;  // as it was left, if it was changed and there is room
  };
  struct Record {
    Effect effect;
    std::vector<State> states;  // for each Use; none if comparing costs more than running
  };

  Digest digest_of(const sim::Allocation& array);
  void forget(Record& record);

  std::unordered_map<std::string, Record> records_;
  std::unordered_map<const sim::Allocation*, Digest> digests_;
  std::map<const sim::Allocation*, Digest> before_;  // the present work
  std::uint64_t kept_bytes_ = 0;
  std::uint64_t bytes_handled_ = 0;
};

}  // namespace warpwise::device
