/// @file
/// What a program asked of the card, and when each thing would happen. `device/` writes it, and the
/// grader and `render/` read it. Times are predicted, in microseconds, and leave out the host's own
/// code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/result.hpp"

namespace warpwise {

/// A call from one place in the host code. It indexes Timeline::calls.
using Site = std::uint32_t;

/// How the simulator dealt with a launch or a library call.
enum class Handling : std::uint8_t {
  kWatched,    ///< It ran, and was counted, checked and timed.
  kUnwatched,  ///< It ran for its results. Its counts and time are those of an earlier one like it.
  kRepeated,   ///< It had the arguments and inputs of an earlier one, and got that one's results.
  kSkipped,    ///< It did not run, so its results are missing.
};

/// One call, and the work that it gave the card.
struct Span {
  /// What was asked for. From kAllocate on, the card has nothing to do.
  enum class Kind : std::uint8_t {
    kKernel,
    kLibrary,
    kCopyToCard,
    kCopyToHost,
    kCopyOnCard,
    kFill,
    kAllocate,
    kFree,
    kWait,
    kEvent,
    kClock,  ///< The host read its clock.
  };

  Kind kind{};                ///< See Kind.
  Handling handling{};        ///< See Handling.
  bool is_in_graph = false;   ///< Whether a graph's launch started it.
  bool is_pageable = false;   ///< For a copy: whether the host's end is not pinned.
  bool is_async = false;      ///< Whether the call is one that need not wait.
  bool is_redundant = false;  ///< For a copy to the card: whether that has had these bytes before.
  Site site = 0;              ///< Its call.
  /// For a redundant copy: the call that had moved the bytes. For a clock: the last unfinished one.
  Site related = 0;
  std::uint32_t stream = 0;   ///< Numbered as they were made. 0 is the default stream.
  std::uint32_t launch = 0;   ///< For a kernel: its place in ProgramReport::launches.
  std::uint64_t address = 0;  ///< What was allocated or freed.
  std::uint64_t bytes = 0;    ///< What was copied, set, allocated or freed.
  double called = 0;          ///< When the host made the call.
  double returned = 0;        ///< When the host could go on.
  double start = 0;           ///< When the card started.
  double end = 0;             ///< When it had finished.

  /// Whether it is work for the card.
  [[nodiscard]] bool is_on_card() const { return kind < Kind::kAllocate; }
  /// Whether it is a copy between the host and the card.
  [[nodiscard]] bool crosses() const {
    return kind == Kind::kCopyToCard || kind == Kind::kCopyToHost;
  }
  /// How long the card took, or else the host.
  [[nodiscard]] double duration() const { return is_on_card() ? end - start : returned - called; }
};

/// A kind of span, as JSON and pages spell it.
std::string_view name_of(Span::Kind kind);

/// "default stream", or "stream 2".
std::string name_of_stream(std::uint32_t number);

/// The same, for use in a sentence: "the default stream", "stream 2".
std::string describe_stream(std::uint32_t number);

/// A place in the host code.
struct HostCall {
  std::string function{};  ///< What it calls, such as `cudaMemcpy`.
  Location where{};        ///< The user's line; line 0 if the program does not say.
};

/// A part of a program's time.
struct TimeShare {
  std::string what{};       ///< Such as "copies to the card", or a kernel's name.
  Span::Kind kind{};        ///< Of its spans. Span::Kind::kWait stands for launching and waiting.
  std::uint64_t calls = 0;  ///< How many there were.
  double microseconds = 0;  ///< Their sum.
  double covered = 0;       ///< The microseconds in which at least one of them was going on.
};

/// A whole program's.
struct Timeline {
  std::vector<Span> spans{};      ///< In the order of the calls.
  std::vector<HostCall> calls{};  ///< See Site.

  /// When the host and the card have both finished.
  [[nodiscard]] double end() const;
  /// That time without allocating and freeing, which are paid once however long a real run is.
  [[nodiscard]] double running_time() const;
  /// How many spans were handled in this way.
  [[nodiscard]] std::uint64_t count(Handling handling) const;
};

}  // namespace warpwise
