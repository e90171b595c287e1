/// @file
/// The memory that a launch or a copy reads and writes. `device/` finds races between streams by
/// it, and knows when a launch only repeats an earlier one.
#pragma once

#include <map>

#include "ptx/module.hpp"
#include "sim/memory.hpp"
#include "sim/observer.hpp"
#include "sim/ranges.hpp"

namespace warpwise::sim {

/// How closely a launch's footprint is taken. Each costs more than the one before.
enum class Tracking : std::uint8_t {
  kNone,
  kHostBytes,  ///< Every allocation, and each byte of those that the host can reach too.
  kAllBytes,
};

/// What was done to one allocation. The ranges are empty if its bytes were not tracked.
struct Use {
  Allocation* allocation = nullptr;  ///< Which.
  bool is_read = false;              ///< Whether its old contents mattered.
  bool is_written = false;           ///< Whether it may have changed.
  Ranges read{};                     ///< By loads.
  Ranges written{};                  ///< By stores.
  Ranges updated{};                  ///< By atomics.
};

/// One Use for each allocation that was touched.
struct Footprint {
  std::vector<Use> uses{};  ///< In no order.

  /// The Use of `allocation`, which is added if it is new.
  Use& of(Allocation& allocation);
  /// Adds a read of some bytes of `allocation`.
  void add_read(Allocation& allocation, const Ranges& bytes);
  /// Adds a write.
  void add_write(Allocation& allocation, const Ranges& bytes);
};

/// What became of the values that one line read from unwritten memory.
struct Garbage {
  Ranges stored{};             ///< Where they were stored. Empty if they only decided a branch.
  bool is_an_address = false;  ///< Whether one went into an address.
};

/// Takes the footprint of one sequence of blocks.
class FootprintRecorder {
 public:
  /// See Tracking.
  explicit FootprintRecorder(Tracking tracking) : tracking_(tracking) {}

  /// Notes what `lanes` of an access do to `allocation`.
  void note(Allocation& allocation, const Access& access, Mask lanes);
  /// Notes a read of an allocation whose bytes are not tracked.
  void note_read(Allocation& allocation) { touch(allocation).is_used[0] = true; }
  /// Notes that garbage from `origin` has had an effect: `lanes` of `store` hold it, if there are
  /// any.
  void note_garbage(ptx::SourceLine origin, const Access& store, Mask lanes);
  /// Notes that garbage from `origin` has gone into an address.
  void note_garbage_address(ptx::SourceLine origin) { garbage_[origin].is_an_address = true; }
  /// Adds all that has been noted to what others have.
  void add_to(Footprint& footprint, std::map<ptx::SourceLine, Garbage>& garbage) const;

 private:
  struct Touched {
    explicit Touched(Allocation& touched) : allocation(touched) {}
    Allocation& allocation;
    std::array<bool, 3> is_used{};  // by Access::Kind
    std::unique_ptr<std::array<ByteSet, 3>> bytes;
  };
  struct Spread {
    ByteSet stored;
    bool is_an_address = false;
  };

  Touched& touch(Allocation& allocation);

  Tracking tracking_;
  std::map<const Allocation*, Touched> touched_;
  std::array<Touched*, 4> recent_{};  // a loop mostly takes turns between a few
  std::map<ptx::SourceLine, Spread> garbage_;
};

}  // namespace warpwise::sim
