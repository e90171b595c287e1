/// @file
/// The events of a launch, and the interface by which `analysis/` and `sampling/` get them.
#pragma once

#include <span>
#include <vector>

#include "sim/op.hpp"

namespace warpwise::sim {

class Block;

/// See Access::spread.
inline constexpr std::uint32_t kUnknownSpread = ~0U;

/// What one instruction did in one state space.
struct Access {
  /// What it did.
  enum class Kind : std::uint8_t { kLoad, kStore, kAtomic };
  /// A lane that is not in `lanes` repeats the address of one that is, so a loop needs no mask.
  alignas(64) PerLane<std::uint64_t> addresses{};
  ptx::Space space{};  ///< Never generic.
  Kind kind{};         ///< What it did.
  unsigned bytes = 0;  ///< For each lane.
  Mask lanes = 0;      ///< Those whose address was valid; never empty.
  Mask unwritten = 0;  ///< Those that read global memory that nothing had written.
  /// Those that stored what was already there. Left empty below Interest::kEverything.
  Mask unchanged = 0;
  /// True only if every lane takes part, and its bytes come straight after those of the one before.
  bool is_one_run = false;
  /// No address is below the first lane's, or more than this above it. kUnknownSpread if some may
  /// be.
  std::uint32_t spread = kUnknownSpread;
};

/// One Op, just after a warp has executed it.
struct Event {
  const Op& op;                      ///< What was executed.
  std::uint32_t pc;                  ///< Its index in Program::ops.
  const Warp& warp;                  ///< Who executed it.
  Mask active;                       ///< The lanes that got to it.
  Mask executed;                     ///< Those of them whose guard held.
  std::span<const Access> accesses;  ///< More than one only if generic addresses differ in space.
};

/// Some lanes of one warp at a barrier.
struct Arrival {
  unsigned warp;  ///< Its index in the block.
  Mask lanes;     ///< Which lanes.
  const Op* op;   ///< Which barrier instruction.
};

/// Something that counts up, and that threads can wait on.
struct Channel {
  /// What it counts.
  enum class Kind : std::uint8_t {
    kMbarrier,    ///< The phases of the `mbarrier` at address `id`.
    kMultiplies,  ///< The groups of `wgmma` of warpgroup `id`.
    kBulkStores,  ///< The groups of bulk stores of thread `id`.
    kCluster,     ///< The meetings at the cluster's barrier.
  };

  Kind kind{};           ///< What it counts.
  unsigned rank = 0;     ///< Whose it is, in the cluster.
  std::uint32_t id = 0;  ///< See Kind.

  /// Orders by all fields.
  auto operator<=>(const Channel&) const = default;
};

/// The moment at which a channel gets to a number.
struct Ticket {
  Channel channel;       ///< Which.
  std::uint32_t number;  ///< From 1.
};

/// A bulk copy's or a `wgmma`'s use of shared memory, which goes on behind the threads' backs.
struct Transfer {
  const Op& op;                           ///< What started it.
  const Warp& warp;                       ///< Who did; perhaps in another block of the cluster.
  std::span<const std::uint32_t> chunks;  ///< The address of each 16 bytes.
  Ticket ticket;                          ///< It is certain to be over only then.
  bool writes = false;                    ///< Whether it writes them, or reads.
  std::uint64_t global_bytes = 0;         ///< What it moves; a multicast counts in one block only.
  std::span<const std::uint64_t> global_chunks{};  ///< Each 16 bytes at a copy's other end.
};

/// What an Observer may ask of Events, each more than the one before. The less, the quicker.
enum class Interest : std::uint8_t { kGlobalStores, kGlobalAccesses, kEverything };

/// When an Observer with Interest::kEverything must hear of an Op. It is told of every Op anyway
/// while some of a warp's lanes are elsewhere, and after Warp::watch_closely().
enum class Need : std::uint8_t { kNever, kIfItAccesses, kAlways };

/// Watches one block after another. Each is used by one of the host's threads at a time.
class Observer {
 public:
  virtual ~Observer() = default;

  /// See Interest.
  [[nodiscard]] virtual Interest interest() const { return Interest::kEverything; }
  /// See Need. This is asked once for each Op, after the first on_block().
  [[nodiscard]] virtual Need need_for(const Op& /*op*/, std::uint32_t /*pc*/) const {
    return Need::kAlways;
  }
  /// A block is about to start.
  virtual void on_block(Block& /*block*/) {}
  /// It has ended, and so has the rest of its cluster.
  virtual void on_block_end() {}
  /// A warp has executed an instruction.
  virtual void on_instruction(const Event& event) = 0;
  /// A barrier lets its threads go.
  virtual void on_barrier(std::span<const Arrival> /*arrivals*/) {}
  /// Some lanes of a warp have met at a `__syncwarp`.
  virtual void on_sync_warp(const Warp& /*warp*/, Mask /*lanes*/) {}
  /// A shuffle has run for `lanes`, which is later than its Event. Those of them that are
  /// `without_source` have read a lane that took no part.
  virtual void on_shuffle(const Op& /*op*/, const Warp& /*warp*/, Mask /*lanes*/,
                          Mask /*without_source*/) {}
  /// A transfer has started in this block's shared memory.
  virtual void on_transfer(const Transfer& /*transfer*/) {}
  /// A warp has set up an `mbarrier`.
  virtual void on_new_barrier(const Op& /*op*/, const Warp& /*warp*/, Channel /*channel*/) {}
  /// A warp has arrived somewhere: all that it has done comes before the ticket.
  virtual void on_signal(const Op& /*op*/, const Warp& /*warp*/, Ticket /*ticket*/) {}
  /// A warp's wait has ended: all that it does from now on comes after the ticket.
  virtual void on_seen(const Op& /*op*/, const Warp& /*warp*/, Ticket /*ticket*/) {}
};

/// Makes the observers for a launch, and owns them.
class ObserverFactory {
 public:
  virtual ~ObserverFactory() = default;

  /// The launch starts, or starts again, and all that was seen so far is void. If `in_order` is
  /// false, it is certain that no thread's global writes touch what another thread uses.
  virtual void restart(bool in_order) = 0;
  /// New observers, for one sequence of blocks. A cluster asks for each `rank` in turn, from 0.
  /// Any thread may call this, one at a time, while earlier observers are at work.
  virtual std::vector<Observer*> new_observers(unsigned rank) = 0;
};

}  // namespace warpwise::sim
