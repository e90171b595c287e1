#include "report/protocol.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

// A struct is sent as the list of its members. With their names, reading the replies would take a
// fiftieth of a check.
#define WARPWISE_PUT(member) json.push_back(value.member);
#define WARPWISE_TAKE(member) json.at(position++).get_to(value.member);
#define WARPWISE_SEND(Type, ...)                                           \
  inline void to_json(nlohmann::ordered_json& json, const Type& value) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WARPWISE_PUT, __VA_ARGS__))   \
  }                                                                        \
  inline void from_json(const nlohmann::ordered_json& json, Type& value) { \
    std::size_t position = 0;                                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WARPWISE_TAKE, __VA_ARGS__))  \
  }

// Nothing is sent as null.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(ordered_json& to, const std::optional<Value>& from) {
    if (from) to = *from;
  }
  static void from_json(const ordered_json& from, std::optional<Value>& to) {
    if (!from.is_null()) to = from.get<Value>();
  }
};

namespace warpwise {

// An exercise can write to the socket too, so an index into a table is checked.
void from_json(const nlohmann::ordered_json& json, FindingKind& kind) {
  kind = kFindingKinds.at(json.get<std::size_t>()).kind;
}

void from_json(const nlohmann::ordered_json& json, Limit& limit) {
  limit = static_cast<Limit>(std::min(json.get<std::size_t>(), kLimits.size() - 1));
}

// Both ends are built together, so the encoding needs no version.
WARPWISE_SEND(Device, name, architecture, free_bytes, peak_gflops, peak_gb_per_s,
              peak_tensor_gflops)
WARPWISE_SEND(Element, encoding, bytes)
WARPWISE_SEND(Draw, low, high, step, skew)
WARPWISE_SEND(Operand, name, position, element, is_output, extents, draw, row_length, is_pinned)
WARPWISE_SEND(Instance, arrays, numbers, is_on_host, has_yardstick, may_keep_scratch)
WARPWISE_SEND(WorkLimits, whole, sample, block, goes_on)
WARPWISE_SEND(ElementAt, array, index)
WARPWISE_SEND(TraceRequest, cell, follows_every_block, is_unwritten, wants_details, can_add_blocks,
              axes)
WARPWISE_SEND(CallRequest, problem, instance, seed, library, symbol, limits, method, wanted,
              sustain_ms, is_trusted, traced, replays, threads)
WARPWISE_SEND(Location, file, line)
WARPWISE_SEND(Figure, addresses, bytes, is_shared, parties)
WARPWISE_SEND(Finding, kind, severity, where, message, picture, advice, related, gain, cost, figure,
              topic)
WARPWISE_SEND(RunnerFinding, finding, code_offsets, related_offsets)
WARPWISE_SEND(ProgramSettings, card, work_scale, ptxas)
WARPWISE_SEND(Frame, file, offset)
WARPWISE_SEND(LineProfile, where, counters, cost)
WARPWISE_SEND(LaunchPrediction, card, ms, limit, limit_share, reached_occupancy, block_work)
WARPWISE_SEND(LaunchProfile, kernel, grid, block, sampled, is_finished, cut_short, blocks_run, work,
              counters, lines, registers, spill_bytes, shared_bytes, occupancy_percent, cost,
              predicted)
WARPWISE_SEND(Launch, grid, block, code_offset, error)
WARPWISE_SEND(Mismatch, array, wrong_cells, unwritten_cells, extent, edge, first, got, expected,
              cause, map, map_scale, is_of_sample, compared_cells)
WARPWISE_SEND(StrayWrite, array, index, size)
WARPWISE_SEND(CellStore, block, thread, where)
WARPWISE_SEND(TraceStep, where, deeds, inputs)
WARPWISE_SEND(Trace, expected, got, is_right, lost_in, stores, needed, missing, extra, repeated,
              story, advice, where, launch_to_blame, related, thread, steps, values)
WARPWISE_SEND(CallReport, ms, launch_ms, blocks, launches, api_error, device_fault, stray_writes,
              mismatch, clock_mhz, is_accounted_for, wanted, leftovers, trace, leaked_bytes,
              leak_offsets, replays)
WARPWISE_SEND(Request, kind, call)
WARPWISE_SEND(Reply, kind, message, device, report, code_offset, lost_share, profile, found, frames,
              work_scale)

namespace {

std::string one_line(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

template <typename Message>
std::optional<Message> decode(std::string_view line) {
  try {
    return nlohmann::ordered_json::parse(line).get<Message>();
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace

std::string encode(const Request& request) { return one_line(request); }
std::string encode(const Reply& reply) { return one_line(reply); }
std::string encode(const ProgramSettings& settings) { return one_line(settings); }
std::optional<ProgramSettings> decode_settings(std::string_view line) {
  return decode<ProgramSettings>(line);
}
std::string name_for_device_code(std::string_view code) {
  return "code-" + std::to_string(std::hash<std::string_view>()(code));
}
std::string flags_to_add(int architecture) {
  return fmt::format(
      "Build it again with\n  nvcc -cudart=shared -arch=sm_{0} -lineinfo -g ...\nor\n  cmake "
      "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared -DCMAKE_CUDA_ARCHITECTURES={0} "
      "-DCMAKE_CUDA_FLAGS=\"-lineinfo -g\" ...",
      architecture);
}
std::optional<Request> decode_request(std::string_view line) { return decode<Request>(line); }
std::optional<Reply> decode_reply(std::string_view line) { return decode<Reply>(line); }

}  // namespace warpwise
