/// @file
/// Holds a program's `uninitialized-read` back until it matters. Benchmarks often run on memory
/// that nobody has filled, and padding is often computed and never fetched.
#pragma once

#include "report/result.hpp"
#include "report/timeline.hpp"
#include "sim/footprint.hpp"

namespace warpwise::device {

/// The findings that are held back, each with the device memory that it has affected.
class UnseenGarbage {
 public:
  /// One of them.
  struct Held {
    Finding finding;         ///< What is to be said.
    std::optional<Site> at;  ///< The library call that it blames, if it is not about a kernel.
    sim::Ranges bytes;       ///< What it has affected.
    /// The kernel, if the garbage is its own: from its variables or its shared memory.
    const void* maker = nullptr;
    sim::Ranges unfilled{};  ///< What nothing has written yet, of the arrays that it read.
    sim::Ranges filled{};    ///< What was once a part of that.
  };

  /// What is known of some work, beside its footprint.
  struct Work {
    const void* kernel = nullptr;  ///< Its kernel, if it is a launch.
    bool is_checked = true;        ///< Whether any garbage that it made would have been found.
    /// Whether it is taken to overwrite the whole of each array that it writes. That is for work
    /// whose bytes cannot be known, where a missed error is better than a false one.
    bool fills_arrays = false;
  };

  /// Holds back a finding of a launch with this footprint. False if the host can see it already.
  /// See Held for the last two.
  bool hold(const Finding& finding, const sim::Garbage& garbage, const sim::Footprint& footprint,
            std::optional<Site> at, const void* maker = nullptr);
  /// Follows a launch or a library call. One that reads garbage passes it on to all that it writes.
  /// One that does not makes what it writes clean, unless it may have made the garbage anew.
  void follow(const sim::Footprint& footprint, const Work& work);
  /// Follows a copy on the card. For a memset or a copy from the host, `from` is 0.
  void follow_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);
  /// Takes out the findings that have affected these bytes, which the host now gets to see.
  std::vector<Held> show(const sim::Ranges& bytes);
  /// Whether the next launch's bytes should be tracked. That is slow, so it is done only for the
  /// first of a kernel, and for a while after garbage has appeared or been overwritten. Otherwise,
  /// whole arrays are followed.
  [[nodiscard]] bool wants_bytes(bool is_first) const {
    return !held_.empty() && (is_first || launches_since_news_ < 8);
  }

 private:
  void overwrite(Held& held, const sim::Ranges& bytes);

  std::vector<Held> held_;
  int launches_since_news_ = 0;
};

}  // namespace warpwise::device
