#include "device/repeats.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

#include "support/capacity.hpp"

namespace warpwise::device {
namespace {

constexpr std::size_t kMostRecords = 4096;
constexpr std::uint64_t kMostKeptBytes = std::uint64_t{1} << 30;

// Reading this many bytes takes about as long as simulating one warp instruction.
constexpr std::uint64_t kBytesReadForAnInstruction = 200;

// Putting bytes back compares nothing and needs no new pages, so it is so many times as quick.
constexpr std::uint64_t kQuickerToRestore = 3;

bool is_worth_comparing(const Effect& effect) {
  std::uint64_t bytes = 0;
  for (const sim::Use& use : effect.footprint->uses) bytes += use.allocation->size;
  return effect.is_whole && bytes <= kBytesReadForAnInstruction * (effect.work + 200);
}

// The parts of a large array are read side by side.
std::size_t hash_of(std::string_view bytes) {
  constexpr std::size_t kLeastPart = 2 << 20;
  const std::hash<std::string_view> hash;
  const std::size_t part = std::max(bytes.size() / host_threads() + 1, kLeastPart);
  std::vector<std::future<std::size_t>> others;
  for (std::size_t start = part; start < bytes.size(); start += part)
    others.push_back(std::async(hash, bytes.substr(start, part)));
  std::size_t all = hash(bytes.substr(0, part));
  for (std::future<std::size_t>& other : others) all = 31 * all + other.get();
  return all;
}

}  // namespace

Repeats::Digest Repeats::digest_of(const sim::Allocation& array) {
  const auto [entry, is_new] = digests_.try_emplace(&array);
  // What the host writes directly cannot be seen, so such memory is read afresh each time.
  if (is_new || array.is_on_host()) {
    entry->second = hash_of({reinterpret_cast<const char*>(array.data(array.address)), array.size});
    bytes_handled_ += array.size;
  }
  return entry->second;
}

void Repeats::note_fill(const sim::Allocation& array, int value) {
  digests_[&array] = static_cast<unsigned char>(value);
}

const Effect* Repeats::find(const std::string& key) const {
  const auto found = records_.find(key);
  return found == records_.end() ? nullptr : &found->second.effect;
}

const Effect* Repeats::replay(const std::string& key) {
  before_.clear();
  const auto found = records_.find(key);
  if (found == records_.end()) return nullptr;
  const auto& [effect, states] = found->second;
  const std::vector<sim::Use>& uses = effect.footprint->uses;
  const auto is_freed = [](const sim::Use& use) { return use.allocation->is_freed; };
  if (states.size() != uses.size() || !effect.is_whole || std::ranges::any_of(uses, is_freed))
    return nullptr;

  bool repeats = true;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Digest now = before_[uses[i].allocation] = digest_of(*uses[i].allocation);
    const bool starts_alike = now == states[i].before;
    // The same stores would leave an array that already has their values as it is.
    const bool can_end_alike =
        now == states[i].after || (starts_alike && !states[i].contents.empty());
    repeats = repeats && can_end_alike && (starts_alike || !uses[i].is_read);
  }
  if (!repeats) return nullptr;

  for (std::size_t i = 0; i < uses.size(); ++i) {
    sim::Allocation& array = *uses[i].allocation;
    if (before_[&array] == states[i].after) continue;
    array.lose_uniformity();
    std::memcpy(array.data(array.address), states[i].contents.data(), array.size);
    digests_[&array] = states[i].after;
    bytes_handled_ += array.size / kQuickerToRestore;
  }
  before_.clear();
  return &effect;
}

void Repeats::forget(Record& record) {
  for (const State& state : record.states) kept_bytes_ -= state.contents.size();
  record.states.clear();
}

void Repeats::remember(const std::string& key, const Effect& effect) {
  for (const sim::Use& use : effect.footprint->uses) {
    if (use.is_written) note_change(*use.allocation);
  }
  const auto before = std::exchange(before_, {});
  if (records_.size() >= kMostRecords) {
    records_.clear();
    kept_bytes_ = 0;
  }
  Record& record = records_[key];
  forget(record);
  record.effect = effect;
  if (!is_worth_comparing(effect)) return;
  for (const sim::Use& use : effect.footprint->uses) {
    const sim::Allocation& array = *use.allocation;
    State& state = record.states.emplace_back();
    state.after = digest_of(array);
    if (const auto known = before.find(&array); known != before.end()) state.before = known->second;
    if (!use.is_written) state.before = state.after;
    if (!state.before || state.before == state.after || kept_bytes_ + array.size > kMostKeptBytes)
      continue;
    state.contents.assign(array.data(array.address), array.data(array.address) + array.size);
    kept_bytes_ += array.size;
    bytes_handled_ += array.size;
  }
}

}  // namespace warpwise::device
