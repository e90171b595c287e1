/// @file
/// A decoded kernel with the functions that it calls. The simulated card calls decode() once for
/// each kernel, and every launch runs the result.
#pragma once

#include <map>
#include <vector>

#include "sim/image.hpp"
#include "sim/op.hpp"
#include "sim/polls.hpp"
#include "sim/special_registers.hpp"

namespace warpwise::sim {

/// A stretch of a state space.
struct Extent {
  std::uint32_t offset = 0;  ///< Its start.
  std::uint32_t size = 0;    ///< Its bytes.
};

/// A `__shared__` variable. They are spaced apart, so that an index that leaves one is noticed,
/// and each keeps the bank that it has on a card.
struct SharedVariable {
  std::string name;          ///< As the PTX spells it.
  Extent extent;             ///< Where it is.
  ArrayLayout layout{};      ///< Its declared form.
  bool is_reserved = false;  ///< Whether it is the system's own, which starts as zeros.
};

/// The gap between two of them.
inline constexpr std::uint32_t kSharedGap = 1024;

/// The latest that dynamic shared memory starts.
inline constexpr std::uint32_t kDynamicShared = 1 << 18;

/// One function's place in a Program.
struct FunctionCode {
  const ptx::Function* source = nullptr;  ///< Its PTX.
  std::uint32_t entry = 0;                ///< Its first Op.
  std::uint32_t frame_bytes = 0;          ///< The local memory that one call of it takes.
  std::vector<Extent> parameters{};  ///< In its frame; for a kernel, in the launch's parameters.
  std::vector<Extent> results{};     ///< In its frame.
  std::vector<Slot> registers{};     ///< All that it writes.
};

/// One call.
struct CallSite {
  std::uint32_t caller = 0;         ///< Indexes Program::functions.
  std::vector<Extent> arguments{};  ///< In the caller's frame.
  std::vector<Extent> results{};    ///< In the caller's frame.
};

/// Everything that is needed to run one kernel.
struct Program {
  std::vector<Op> ops{};       ///< It starts at the first.
  std::vector<Op> prologue{};  ///< Run once for each warp of a launch: see hoist_invariants().
  std::vector<FunctionCode> functions{};                     ///< The kernel comes first.
  std::map<std::uint64_t, std::uint32_t> function_at{};      ///< By Image::address_of().
  std::vector<CallSite> calls{};                             ///< See Flow::kCall.
  std::vector<std::vector<std::uint32_t>> jump_tables{};     ///< See Flow::kSwitch.
  std::vector<std::pair<Slot, std::uint64_t>> constants{};   ///< Filled in before the launch.
  std::vector<std::pair<Slot, SpecialRegister>> specials{};  ///< Filled in before each block.
  std::vector<SharedVariable> shared{};                      ///< The static ones, in order.
  std::vector<Poll> polls{};                                 ///< See find_polls().
  Slot frame{};                     ///< Where each lane's current frame starts in local memory.
  std::int32_t constant_bytes = 0;  ///< The size of the slots below offset 0.
  std::int32_t register_bytes = 0;  ///< The size of the others.
  std::int32_t stored_bytes = 0;    ///< What those take once they share places.
  std::uint32_t shared_bytes = 0;   ///< Static shared memory, as a card would pack it.
  std::uint32_t dynamic_start = kDynamicShared;  ///< Where dynamic shared memory starts.
  std::uint32_t local_bytes = 0;                 ///< Each thread's local memory.
  std::uint32_t parameter_bytes = 0;             ///< The kernel's parameters.
  bool may_recurse = false;                      ///< If so, a call saves the caller's registers.
  bool blocks_communicate = false;  ///< Whether it has atomic or volatile global accesses.
  bool needs_order = false;         ///< Whether some of those cannot be left to DeferredAtomics.
  bool has_transfers = false;  ///< Whether it has any instruction that makes or takes a Ticket.
  bool needs_grid_workspace = false;  ///< Whether it asks where a cooperative launch's barrier is.
};

/// After Ops have been taken out of `program`, makes its branches lead to the right ones again.
/// `places` has, for each Op that there was, the index of the first that is left from there on.
void renumber_targets(Program& program, const std::vector<std::uint32_t>& places);

/// Decodes `kernel`. An instruction that the simulator lacks becomes an Op that throws a Fault.
Program decode(const Image& image, const ptx::Function& kernel);

}  // namespace warpwise::sim
