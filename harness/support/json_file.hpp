/// @file
/// JSON files that people edit or keep.
#pragma once

#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace warpwise {

/// JSON whose objects keep their order, so that the files we write read well.
using Json = nlohmann::ordered_json;

/// How deep a JSON file may nest.
inline constexpr int kJsonDepthLimit = 32;

/// Reads an object whose `format` field is at most `newest_format`. A syntax error, a repeated key
/// or a newer format throws a UserError that names the file.
Json read_json_file(const Path& file, int newest_format, std::size_t limit = kTextFileLimit);

/// Writes indented JSON through write_file(). Broken UTF-8 in strings is replaced.
void write_json_file(const Path& file, const Json& value);

}  // namespace warpwise
