/// @file
/// Finds the line at which two threads that come to one element stop being different. Where some
/// elements get two threads and others none, that is where the index goes wrong.
#pragma once

#include "dataflow/graph.hpp"

namespace warpwise::dataflow {

/// Two threads of one launch that both load an element, or both store it.
struct Collision {
  ElementAt element{};  ///< Which.
  Visit first{};        ///< One of them.
  Visit second{};       ///< The other.
};

/// Where two threads' indices become the same.
struct Meeting {
  ptx::SourceLine line{};  ///< The first that gives both the same number.
  /// 8 or 16, if `line` gives them different `values`, and only so many bits of those are kept.
  int bits_kept = 0;
  std::array<std::uint64_t, 2> values{};  ///< See there.
};

/// Runs their blocks again, and compares the arithmetic of their addresses from its end backwards.
/// Returns nothing if that shows nothing.
std::optional<Meeting> where_indices_meet(const Graph& graph, const Collision& collision);

}  // namespace warpwise::dataflow
