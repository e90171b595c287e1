/// @file
/// Finds where each block of a launch would store, without computing any value, for run_sample().
#pragma once

#include "sampling/global_accesses.hpp"

namespace warpwise::sampling {

/// Where a launch stores.
struct DryRun {
  /// What one cluster does.
  struct Part {
    std::uint64_t bytes = 0;  ///< How much it writes.
    bool is_wanted = false;   ///< Whether some of that is wanted.
  };

  std::vector<Part> parts{};  ///< By cluster.
  bool overlaps = false;      ///< Whether any place is written more than once.
  bool is_complete = false;   ///< Whether the limits let it get to its end.
  sim::Outcome outcome{};     ///< Its faults are the launch's stores to bad addresses.
};

/// Whether a dry run may leave out the blocks that BlockStrides accounts for. The stores are the
/// same.
enum class Shortcut : std::uint8_t { kNone, kStrides };

/// Runs `slice`, the kernel's slice_stores(), for `clusters`, which must be in order. Fills in
/// AllocationUse::pending, which must be empty.
DryRun dry_run(const sim::Launch& launch, const sim::Program& slice,
               std::vector<std::uint64_t> clusters, AllocationUses& uses,
               Shortcut shortcut = Shortcut::kStrides);

}  // namespace warpwise::sampling
