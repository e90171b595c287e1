/// @file
/// String helpers for every folder: splitting, wrapping, formatting numbers, and making untrusted
/// text safe to print or to put in a script.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpwise {

/// Undoes what editors add: a byte-order mark, UTF-16, CRLF or CR line ends, a final Ctrl-Z.
/// Line numbers stay as the editor showed them.
std::string normalise_text(std::string_view bytes);

/// Replaces control characters and broken UTF-8 with `?`, so that text cannot steer a terminal.
std::string printable(std::string_view text);

/// The pieces between separators. A separator at the very end starts no further piece.
std::vector<std::string> split(std::string_view text, char separator);

/// The pieces between runs of white space.
std::vector<std::string> words(std::string_view text);

/// `text` without white space at either end.
std::string_view trim(std::string_view text);

/// `text` with A to Z made small.
std::string lower_case(std::string text);

/// Whether `part` occurs in `text`.
bool contains(std::string_view text, std::string_view part);

/// The integer that `text` starts with, if it starts with one.
std::optional<int> leading_integer(std::string_view text);

/// Breaks `text` into lines of at most `width` bytes. A longer word gets a line to itself.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

/// The same for a number that may be negative.
std::string with_sign(std::int64_t number);

/// A measurement to three significant digits or its whole part: "0.292", "22.4", "7,631".
std::string rounded(double number);

/// Microseconds in the unit that suits them: "2.50 microseconds", "22.4 ms", "1.30 s".
std::string time_text(double microseconds);

/// "1 shape", "2 shapes".
std::string counted(std::uint64_t count, std::string_view noun);

/// The one of `choices` that `typed` is most likely a typo for; nothing if none is near.
std::optional<std::string> nearest_word(std::string_view typed,
                                        const std::vector<std::string>& choices);

/// `text` as one word of a shell script, whatever is in it.
std::string shell_quoted(std::string_view text);

/// A C++ symbol as its source spells it. Any other symbol comes back unchanged.
std::string demangle(const std::string& symbol);

/// `text`, with `to` in place of each `from`.
std::string replace_all(std::string text, std::string_view from, std::string_view to);

}  // namespace warpwise
