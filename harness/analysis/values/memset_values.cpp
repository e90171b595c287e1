#include "analysis/values/memset_values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "sim/decoder.hpp"
#include "sim/formats.hpp"
#include "support/text.hpp"

namespace warpwise::analysis {
namespace {

// The byte that memset takes from `value`, repeated to fill `bytes`.
std::uint64_t repeated_byte(int value, unsigned bytes) {
  return static_cast<std::uint8_t>(value) * 0x0101'0101'0101'0101ULL >> (64 - 8 * bytes);
}

// 0xffff and 0x3f3f3f3f say what they will make.
bool spells_its_bytes(int value) {
  const auto bits = static_cast<std::uint32_t>(value);
  return (value >= -128 && value <= 255) || bits == repeated_byte(value, 2) ||
         bits == repeated_byte(value, 4);
}

// The usual ways to get zeros, -1, something huge of either sign, small floats for a benchmark, and
// a pattern that is easy to spot in a debugger.
bool is_usual_byte(int value) {
  constexpr auto kUsual =
      std::to_array<std::uint8_t>({0,    0xFF, 0x3F, 0x7E, 0x7F, 0x80, 0x8F, 0xBF, 0xC0, 0xCF,
                                   0xFE, 0x3C, 0x3D, 0x3E, 0x55, 0xA5, 0xAA, 0xAB, 0xCC, 0xCD});
  return std::ranges::count(kUsual, static_cast<std::uint8_t>(value)) > 0;
}

std::string filled_number(int value, ptx::Type type) {
  const std::uint64_t bits = repeated_byte(value, type.element().bytes());
  if (type.is_float()) {
    const double number = sim::Format::of(type).widen(bits);
    return std::isnan(number) ? "NaN" : fmt::format("{:.3g}", number);
  }
  return with_sign(
      static_cast<std::int64_t>(sim::extend(bits, {ptx::Type::Kind::kSigned, type.bits})));
}

Finding memset_finding(const std::string& evidence) {
  return {.kind = FindingKind::kMemsetValue,
          .message = "cudaMemset sets each byte, not each element. " + evidence,
          .advice =
              "Fill the array with a kernel, or copy it from the host. For elements wider "
              "than a byte, cudaMemset gives the number itself only for 0, and for an "
              "integer's -1."};
}

// A load of 16 bits, or one that is passed on, has no type of its own.
ptx::Type type_in_use(const DataFlow& flow, const sim::Op& load) {
  for (const sim::Op* user : flow.users(load.results[0])) {
    const ptx::Type type = user->origin->type();
    if (type.is_float() && type.bits == load.type.bits) return type;
  }
  return load.type;
}

}  // namespace

void MemsetWatch::note_memset(std::uint64_t address, std::uint64_t bytes, int value,
                              const std::function<Site()>& site) {
  std::erase_if(fills_, [&](const Fill& fill) {
    return fill.address >= address && fill.address + fill.bytes <= address + bytes;
  });
  if (!spells_its_bytes(value)) {
    report_(memset_finding(fmt::format(
                "It takes only the low byte of {}, which is {:#04x}. Four of those make {} as an "
                "int, and {} as a float.",
                value, repeated_byte(value, 1), filled_number(value, ptx::kS32),
                filled_number(value, ptx::kF32))),
            site());
  } else if (constexpr std::size_t kMostFills = 16;
             value >= -128 && value <= 255 && !is_usual_byte(value) && fills_.size() < kMostFills) {
    fills_.push_back({address, bytes, value, site()});
  }
}

// Larger bytes, such as 0xcd, are how a test marks the elements that no kernel has written.
void MemsetWatch::note_read_by_host(const sim::Memory& memory, std::uint64_t address,
                                    std::uint64_t bytes) {
  std::erase_if(fills_, [&](const Fill& fill) {
    const sim::Allocation* array = memory.find(fill.address, fill.bytes);
    if (array == nullptr || fill.stored_by == nullptr || std::abs(fill.value) > 10) return false;
    const ptx::Type type = fill.stored_by->type;
    const std::uint64_t pattern = repeated_byte(fill.value, type.bytes());
    const std::uint64_t end = std::min(address + bytes, fill.address + fill.bytes);
    for (std::uint64_t at = std::max(address, fill.address); at + type.bytes() <= end;
         at += type.bytes()) {
      if (std::memcmp(array->data(at), &pattern, type.bytes()) != 0) continue;
      report_(
          memset_finding(fmt::format(
              "Line {} stores elements of {} bytes in this memory. Those that it leaves alone "
              "are copied to the host as {:#0{}x}, not as {}.",
              fill.stored_by->line.line, type.bytes(), pattern, 2 + 2 * type.bytes(), fill.value)),
          fill.site);
      return true;
    }
    return false;
  });
}

bool MemsetWatch::begin_launch(const sim::Launch& launch) {
  std::erase_if(fills_, [&](const Fill& fill) {
    return launch.memory.find(fill.address, fill.bytes) == nullptr;
  });
  if (!fills_.empty()) flow_.emplace(launch.program);
  return !fills_.empty();
}

void MemsetWatch::end_launch() {
  std::erase_if(fills_, [&](const Fill& fill) {
    if (fill.read_by == nullptr) return false;
    const ptx::Type type = type_in_use(*flow_, *fill.read_by);
    report_(memset_finding(
                fmt::format("Line {} reads this memory as {} of {} bytes, and gets {}, not {}.",
                            fill.read_by->line.line, type.is_float() ? "floats" : "integers",
                            type.element().bytes(), filled_number(fill.value, type), fill.value)),
            fill.site);
    return true;
  });
}

void MemsetWatch::restart(bool /*in_order*/) {
  watchers_.clear();
  for (Fill& fill : fills_) fill.read_by = nullptr;
}

std::vector<sim::Observer*> MemsetWatch::new_observers(unsigned /*rank*/) {
  return {&watchers_.emplace_back(*this)};
}

// Bytes are often loaded several at once, to be copied, taken apart or tested against zero.
bool MemsetWatch::is_used_as_a_number(const sim::Op& load, sim::Slot result,
                                      std::uint64_t pattern) const {
  if (load.stores) {
    return std::ranges::any_of(std::array{"add", "min", "max", "inc", "dec"},
                               [&](const char* name) { return load.origin->has(name); });
  }
  if (load.type.is_float() && load.count == 1) return true;
  return std::ranges::any_of(flow_->users(result), [&](const sim::Op* user) {
    if (user->is("setp") && (user->origin->has("eq") || user->origin->has("ne"))) {
      const DataFlow::Ops& helpers = flow_->writers(user->sources[1]);
      const std::optional<std::uint64_t> other = flow_->constant(
          helpers.size() == 1 && helpers[0]->is_helper ? helpers[0]->sources[0] : user->sources[1]);
      return !other || (*other != 0 && *other != pattern);
    }
    if (user->is("cvt"))
      return user->origin->type().bits == load.type.bits &&
             first_type(*user).bits >= load.type.bits;
    if (user->stores) return user->loads && user->origin->has("add");
    return user->origin->type().is_float() ||
           is_any_of(*user, {"add", "sub", "mul", "mad", "div", "rem", "min", "max", "setp"});
  });
}

void MemsetWatch::Watcher::on_instruction(const sim::Event& event) {
  const sim::Op& op = event.op;
  const unsigned bytes = op.type.bytes();
  for (const sim::Access& access : event.accesses) {
    if (access.space != ptx::Space::kGlobal || bytes == 1) continue;
    for (Fill& fill : watch_.fills_) {
      const std::uint64_t pattern = repeated_byte(fill.value, bytes);
      const auto note = [&](const sim::Op*& first) {
        const std::lock_guard lock(watch_.mutex_);
        if (first == nullptr || std::less()(&op, first)) first = &op;
      };
      sim::for_lanes(access.lanes, [&](unsigned lane) {
        if (access.addresses[lane] - fill.address >= fill.bytes) return;
        if (access.kind == sim::Access::Kind::kStore) {
          // A word that is all one byte, or one of a vector, may be a row of bytes.
          const std::uint64_t stored = event.warp.registers().get(op.sources[1], lane);
          const bool is_number = op.type.is_float() || (bytes >= 4 && stored >> 8 == 0);
          if (op.count == 1 && is_number && seen_.emplace(&op, &fill).second) note(fill.stored_by);
          return;
        }
        const auto holds_pattern = [&](sim::Slot result) {
          const std::uint64_t loaded = event.warp.registers().get(result, lane);
          return result && sim::extend(loaded, {.bits = 8 * bytes}) == pattern;
        };
        const auto result = std::ranges::find_if(op.results, holds_pattern);
        if (result != op.results.end() && seen_.emplace(&op, &fill).second &&
            watch_.is_used_as_a_number(op, *result, pattern))
          note(fill.read_by);
      });
    }
  }
}

}  // namespace warpwise::analysis
