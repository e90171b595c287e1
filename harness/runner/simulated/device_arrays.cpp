#include "runner/simulated/device_arrays.hpp"

#include <unistd.h>

#include "device/card.hpp"
#include "problems/compare.hpp"
#include "runner/filled_arrays.hpp"

namespace warpwise::simulated {
namespace {

using device::Card;

// The pages in each array's tile. They are different primes, so that no likely slip of an index
// lands on an equal value, and two inputs never fall back into step.
constexpr std::array<std::size_t, 6> kTilePages = {251, 257, 263, 269, 271, 277};

// More than this would mean that no few blocks can settle a cell.
constexpr std::size_t kMostWanted = 100'000;

std::vector<Stretch> stretches(const std::vector<sampling::ByteRange>& runs) {
  std::vector<Stretch> all;
  all.reserve(runs.size());
  for (const sampling::ByteRange run : runs) all.push_back({run.start, run.bytes});
  return all;
}

std::uint64_t element_bytes(const Operand& array) {
  return static_cast<std::uint64_t>(array.element.bytes);
}

std::array<sampling::ByteRange, 2> first_and_last_cell(const Operand& output) {
  const std::uint64_t bytes = element_bytes(output);
  return {{{0, bytes}, {static_cast<std::uint64_t>(output.bytes()) - bytes, bytes}}};
}

std::vector<std::byte> filled_pages(const Operand& array, std::uint64_t seed, std::size_t pages) {
  std::vector<std::byte> tile(pages * static_cast<std::size_t>(::getpagesize()));
  const Filling filling(array, seed);
  fill({tile.data(), filling.element}, filling, std::ssize(tile) / filling.element.bytes);
  return tile;
}

// Every call's outputs start out alike, so this is made once for each size of element.
const sim::Tile& unwritten_tile(const Operand& output) {
  static std::map<int, sim::Tile> tiles;
  const int bytes = output.element.bytes;
  if (!tiles.contains(bytes)) tiles.emplace(bytes, filled_pages(output, 0, kTilePages.front()));
  return tiles.at(bytes);
}

}  // namespace

DeviceArrays::DeviceArrays(const Call& call)
    : call_(call), operands_(call.request.instance.arrays) {
  const bool is_tiled = call.request.method != Method::kWhole;
  for (const Operand& operand : operands_) {
    sim::Allocation& array = Card::get().memory.allocate(
        sim::Allocation::Kind::kDevice, static_cast<std::uint64_t>(operand.bytes()),
        is_tiled ? 0 : kGuardElements * element_bytes(operand));
    array.name = operand.name;
    array.layout = {.element_bytes = element_bytes(operand),
                    .extents = operand.extents,
                    .is_given = true,
                    .row_length = operand.row_length};
    if (!operand.is_output) array.mark_written(array.address, array.size);
    if (is_tiled && operand.is_output) array.repeat(unwritten_tile(operand));
    if (is_tiled && !operand.is_output) array.repeat(sim::Tile(tile_for(allocations_.size())));
    allocations_.push_back(&array);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a device address is only a number.
    pointers.push_back(reinterpret_cast<void*>(array.address));
    storage.push_back(array.data(array.address));
  }
}

DeviceArrays::~DeviceArrays() {
  for (sim::Allocation* array : allocations_) {
    if (!array->is_freed) Card::get().memory.release(*array);
  }
}

std::vector<std::byte> DeviceArrays::tile_for(std::size_t position) const {
  const auto page = static_cast<std::size_t>(::getpagesize());
  const std::size_t pages = static_cast<std::size_t>(operands_[position].bytes()) / page + 1;
  return filled_pages(operands_[position], call_.request.seed,
                      std::min(kTilePages[position % kTilePages.size()], pages));
}

void DeviceArrays::prepare_shadow(sampling::ShadowMemory& shadow) {
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    sampling::ShadowAllocation& state = shadow.of(*allocations_[i]);
    state.is_output = operands_[i].is_output;
    state.is_input = !state.is_output;
    if (state.is_input) continue;
    for (const sampling::ByteRange cell : first_and_last_cell(operands_[i])) state.wanted.add(cell);
  }
  const std::vector<Stretch>& wanted = call_.request.wanted;
  wanted_at_start_ = wanted.empty() ? stretches(shadow.wanted()) : wanted;
}

void DeviceArrays::find_changed_inputs(sampling::ShadowMemory& shadow, CallReport& report) const {
  for (std::size_t position = 0; position < operands_.size(); ++position) {
    const sim::Allocation& array = *allocations_[position];
    const sampling::ShadowAllocation& state = shadow.of(array);
    if (!state.is_input || !state.is_written) continue;
    // An input that is changed and then put back cannot be told from one that is only changed.
    shadow.is_lost = shadow.is_lost || state.has_unknown;
    const std::vector<std::byte> tile = tile_for(position);
    for (std::uint64_t at = 0; at < array.size; ++at) {
      if (*array.data(array.address + at) == tile[at % tile.size()] ||
          state.unknown.overlaps({at, 1}))
        continue;
      report.stray_writes.push_back(
          {array.name, static_cast<std::int64_t>(at / element_bytes(operands_[position])),
           operands_[position].size()});
      break;
    }
  }
}

Leftovers DeviceArrays::leftovers(sampling::ShadowMemory& shadow) const {
  Leftovers worst = Leftovers::kNone;
  for (const sim::Allocation* kept : Card::get().memory.live()) {
    if (std::find(allocations_.begin(), allocations_.end(), kept) != allocations_.end()) continue;
    const sampling::ShadowAllocation& state = shadow.of(*kept);
    if (state.has_unknown) return Leftovers::kSpoiled;
    if (state.is_written) worst = Leftovers::kSound;
  }
  return worst;
}

void DeviceArrays::compare_outputs(sampling::ShadowMemory& shadow, CallReport& report) const {
  Reference reference(call_.problem, call_.request.instance, storage);
  for (std::size_t i = 0; i < operands_.size() && report.mismatch.wrong_cells == 0; ++i) {
    if (!operands_[i].is_output) continue;
    const std::uint64_t bytes = element_bytes(operands_[i]);
    const std::uint64_t compared_before = report.mismatch.compared_cells;
    report.mismatch = compare_sample(operands_[i], storage[i], reference, [&](const auto& visit) {
      const sim::Allocation& output = *allocations_[i];
      shadow.of(output).unknown.each_run({0, output.size}, false, [&](sampling::ByteRange run) {
        const std::uint64_t start = (run.start + bytes - 1) / bytes;
        const std::uint64_t end = (run.start + run.bytes) / bytes;
        if (start < end)
          visit(static_cast<std::int64_t>(start), static_cast<std::int64_t>(end - start));
      });
    });
    if (report.mismatch.wrong_cells == 0) report.mismatch.compared_cells += compared_before;
  }
}

void DeviceArrays::verify_sample(sampling::ShadowMemory& shadow, CallReport& report) const {
  bool lacks_an_end = false;
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const sampling::ShadowAllocation& state = shadow.of(*allocations_[i]);
    for (const sampling::ByteRange cell : first_and_last_cell(operands_[i]))
      lacks_an_end = lacks_an_end || (state.is_output && state.unknown.overlaps(cell));
  }
  if (shadow.is_lost || lacks_an_end) {
    report.wanted = stretches(shadow.wanted());
    if (report.wanted == wanted_at_start_ || report.wanted.size() > kMostWanted)
      report.wanted.clear();
  }
  if (!shadow.is_lost) find_changed_inputs(shadow, report);
  if (shadow.is_lost || !report.stray_writes.empty()) return;

  report.leftovers = leftovers(shadow);
  report.is_accounted_for = shadow.is_exact;
  compare_outputs(shadow, report);
}

}  // namespace warpwise::simulated
