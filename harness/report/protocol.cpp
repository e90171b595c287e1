#include "report/protocol.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

// Nothing is sent as null.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& from) {
    if (from) to = *from;
  }
  static void from_json(const json& from, std::optional<Value>& to) {
    if (!from.is_null()) to = from.get<Value>();
  }
};

namespace warpwise {

// An exercise can write to the socket too, so an index into a table is checked.
void from_json(const nlohmann::json& json, FindingKind& kind) {
  kind = kFindingKinds.at(json.get<std::size_t>()).kind;
}

void from_json(const nlohmann::json& json, Limit& limit) {
  limit = static_cast<Limit>(std::min(json.get<std::size_t>(), kLimits.size() - 1));
}

// Both ends are built together, so the encoding needs no version.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, architecture, free_bytes, peak_gflops,
                                   peak_gb_per_s, peak_tensor_gflops)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Element, encoding, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Draw, low, high, step, skew)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operand, name, position, element, is_output, extents, draw,
                                   row_length, is_pinned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Instance, arrays, numbers, is_on_host, has_yardstick,
                                   may_keep_scratch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkLimits, whole, sample, block, goes_on)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementAt, array, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceRequest, cell, follows_every_block, is_unwritten,
                                   wants_details, can_add_blocks, axes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallRequest, problem, instance, seed, library, symbol, limits,
                                   method, wanted, sustain_ms, is_trusted, traced, replays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, addresses, bytes, is_shared, parties)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, severity, where, message, picture, advice,
                                   related, gain, cost, figure, topic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunnerFinding, finding, code_offsets, related_offsets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramSettings, card, work_scale, ptxas)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, file, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineProfile, where, counters, cost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchPrediction, card, ms, limit, limit_share,
                                   reached_occupancy, block_work)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchProfile, kernel, grid, block, sampled, is_finished,
                                   cut_short, blocks_run, work, counters, lines, registers,
                                   spill_bytes, shared_bytes, occupancy_percent, cost, predicted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, grid, block, code_offset, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mismatch, array, wrong_cells, unwritten_cells, extent, edge,
                                   first, got, expected, cause, map, map_scale, is_of_sample,
                                   compared_cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StrayWrite, array, index, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellStore, block, thread, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceStep, where, deeds, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trace, expected, got, is_right, lost_in, stores, needed, missing,
                                   extra, repeated, story, advice, where, launch_to_blame, related,
                                   thread, steps, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallReport, ms, launch_ms, blocks, launches, api_error,
                                   device_fault, stray_writes, mismatch, clock_mhz,
                                   is_accounted_for, wanted, leftovers, trace, leaked_bytes,
                                   leak_offsets, replays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, kind, call)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, kind, message, device, report, code_offset, lost_share,
                                   profile, found, frames, work_scale)

namespace {

std::string one_line(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <typename Message>
std::optional<Message> decode(std::string_view line) {
  try {
    return nlohmann::json::parse(line).get<Message>();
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
