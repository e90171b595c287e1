#include "sampling/block_strides.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace warpwise::sampling {
namespace {

using sim::Slot;

// No array is this large, and below it the sum of two strides cannot overflow.
constexpr std::int64_t kLargestStride = 1LL << 48;

unsigned bits_of(Slot slot) { return slot.width == Slot::Width::k64 ? 64 : 32; }

// Strides wrap round as the registers do. This is the one that is nearest to 0.
std::int64_t wrapped(std::uint64_t stride, Slot slot) {
  return bits_of(slot) == 64 ? static_cast<std::int64_t>(stride)
                             : static_cast<std::int32_t>(stride);
}

// Whether it works on whole 32-bit or 64-bit integers, with no carry, saturation or the like.
bool is_plain(const sim::Op& op) {
  static const std::set<std::string_view> known = {"b32", "s32",  "u32", "b64",    "s64", "u64",
                                                   "lo",  "wide", "to",  "global", "eq",  "ne",
                                                   "lt",  "le",   "gt",  "ge"};
  return !op.is_helper && !op.scalar && op.count == 1 &&
         std::ranges::all_of(op.origin->modifiers,
                             [](const std::string& one) { return known.contains(one); });
}

}  // namespace

// The stride of one instruction's result, from those of its sources.
class BlockStrides::Rules {
 public:
  Rules(BlockStrides& block, const sim::Event& event, std::array<std::int64_t, 3> strides)
      : block_(block), event_(event), op_(event.op), strides_(strides) {}

  std::uint64_t result() {
    using Rule = std::uint64_t (Rules::*)();
    static const std::map<std::string_view, Rule> rules = {
        {"mov", &Rules::sum},      {"add", &Rules::sum},        {"cvta", &Rules::sum},
        {"cvt", &Rules::convert},  {"sub", &Rules::difference}, {"mul", &Rules::product},
        {"mad", &Rules::product},  {"shl", &Rules::shift},      {"shr", &Rules::shift},
        {"div", &Rules::divide},   {"rem", &Rules::divide},     {"and", &Rules::logic},
        {"or", &Rules::logic},     {"xor", &Rules::logic},      {"not", &Rules::logic},
        {"setp", &Rules::compare}, {"min", &Rules::extreme},    {"max", &Rules::extreme},
        {"selp", &Rules::select}};
    const auto rule = is_plain(op_) ? rules.find(op_.origin->opcode) : rules.end();
    return rule == rules.end() ? unknown() : (this->*rule->second)();
  }

 private:
  std::uint64_t unknown() {
    block_.give_up();
    return 0;
  }

  [[nodiscard]] std::uint64_t stride(std::size_t source) const {
    return static_cast<std::uint64_t>(strides_[source]);
  }

  sim::PerLane<std::uint64_t> values(std::size_t source) {
    if (op_.writes(op_.sources[source])) block_.give_up();  // the result has taken their place
    return event_.warp.registers().get_all(op_.sources[source]);
  }

  // A source that must be the same for every lane of every block.
  std::uint64_t constant(std::size_t source) {
    const sim::PerLane<std::uint64_t> all = values(source);
    const std::uint64_t first = all[sim::first_lane(event_.executed)];
    std::uint64_t differences = stride(source);
    sim::for_lanes(event_.executed, [&](unsigned lane) { differences |= all[lane] ^ first; });
    return differences == 0 ? first : unknown();
  }

  // A source, taken as unsigned, must stay between the same two multiples of `divisor`.
  void keep_quotient(std::size_t source, std::uint64_t divisor) {
    if (strides_[source] == 0) return;
    const sim::PerLane<std::uint64_t> all = values(source);
    std::uint64_t room = divisor;
    sim::for_lanes(event_.executed, [&](unsigned lane) {
      const std::uint64_t rest =
          std::has_single_bit(divisor) ? all[lane] & (divisor - 1) : all[lane] % divisor;
      room = std::min(room, strides_[source] > 0 ? divisor - 1 - rest : rest);
    });
    block_.allow(room, strides_[source]);
  }

  // While its top bit stays as it is, a number wraps round neither as signed nor as unsigned.
  void keep_from_wrapping(std::size_t source) {
    keep_quotient(source, 1ULL << (bits_of(op_.sources[source]) - 1));
  }

  std::uint64_t sum() { return stride(0) + stride(1); }
  std::uint64_t difference() { return stride(0) - stride(1); }

  std::uint64_t convert() {
    if (bits_of(op_.results[0]) > bits_of(op_.sources[0])) keep_from_wrapping(0);
    return stride(0);
  }

  std::uint64_t product() {
    if (strides_[0] == 0 && strides_[1] == 0) return stride(2);
    const std::size_t moving = strides_[0] != 0 ? 0 : 1;
    std::uint64_t factor = constant(1 - moving);
    if (op_.origin->has("wide")) {
      keep_from_wrapping(moving);
      if (op_.origin->has("s32"))
        factor = static_cast<std::uint64_t>(wrapped(factor, op_.sources[0]));
    }
    return stride(moving) * factor + stride(2);
  }

  std::uint64_t shift() {
    const std::uint64_t by = constant(1);
    if (by >= bits_of(op_.sources[0]) - 1) return unknown();
    return op_.is("shl") ? stride(0) << by : quotient(1LL << by);
  }

  std::uint64_t divide() {
    const std::int64_t divisor = wrapped(constant(1), op_.sources[1]);
    const sim::PerLane<std::uint64_t> all = values(0);
    bool has_negative = false;  // their quotients are rounded the other way
    sim::for_lanes(event_.executed, [&](unsigned lane) {
      has_negative = has_negative || wrapped(all[lane], op_.sources[0]) < 0;
    });
    if (divisor <= 0 || has_negative) return unknown();
    const std::uint64_t whole = quotient(divisor);
    return op_.is("div") ? whole : stride(0) - whole * static_cast<std::uint64_t>(divisor);
  }

  // It either moves steadily or, as in `blockIdx.x / tiles`, stands still for a while.
  std::uint64_t quotient(std::int64_t divisor) {
    keep_from_wrapping(0);
    if (strides_[0] % divisor == 0) return static_cast<std::uint64_t>(strides_[0] / divisor);
    keep_quotient(0, static_cast<std::uint64_t>(divisor));
    return 0;
  }

  // The bits below the stride's lowest never change. From there up, the other source has a run of
  // ones or of zeros, and no carry may get past that run.
  std::uint64_t logic() {
    const std::size_t moving = strides_[0] != 0 ? 0 : 1;
    if (strides_[1 - moving] != 0) return unknown();
    const sim::PerLane<std::uint64_t> other = values(1 - moving);
    std::uint64_t ones = ~0ULL;  // in every lane
    std::uint64_t zeros = ~0ULL;
    sim::for_lanes(event_.executed, [&](unsigned lane) {
      ones &= other[lane];
      zeros &= ~other[lane];
    });
    const int lowest = std::countr_zero(stride(moving));
    const bool has_ones = (ones >> lowest & 1) != 0;
    const auto end =
        static_cast<unsigned>(lowest + std::countr_one((has_ones ? ones : zeros) >> lowest));
    if (end < bits_of(op_.results[0])) keep_quotient(moving, 1ULL << end);
    if (!has_ones) return op_.is("and") ? 0 : stride(moving);
    return op_.is("and") ? stride(moving) : op_.is("or") ? 0 : 0 - stride(moving);
  }

  // Every lane must go on finding the first source less than, equal to or more than the second.
  std::uint64_t compare() {
    keep_from_wrapping(0);
    keep_from_wrapping(1);
    const std::int64_t gain = strides_[0] - strides_[1];
    const sim::PerLane<std::uint64_t> first = values(0);
    const sim::PerLane<std::uint64_t> second = values(1);
    std::uint64_t room = ~0ULL;
    // The one that gains on the other must stay below it, unless it is above it already.
    sim::for_lanes(event_.executed, [&](unsigned lane) {
      const std::uint64_t chaser = gain > 0 ? first[lane] : second[lane];
      const std::uint64_t chased = gain > 0 ? second[lane] : first[lane];
      if (chaser <= chased) room = std::min(room, std::max<std::uint64_t>(chased - chaser, 1) - 1);
    });
    block_.allow(room, gain);
    return 0;
  }

  std::uint64_t extreme() {
    compare();
    const sim::PerLane<std::uint64_t> first = values(0);
    const sim::PerLane<std::uint64_t> result = event_.warp.registers().get_all(op_.results[0]);
    sim::Mask took_first = 0;
    for (unsigned lane = 0; lane < sim::kLanes; ++lane)
      took_first |= result[lane] == first[lane] ? sim::kLaneBit[lane] : 0;
    return one_of(took_first);
  }

  std::uint64_t select() { return one_of(event_.warp.registers().predicate(op_.sources[2])); }

  std::uint64_t one_of(sim::Mask take_first) {
    if ((event_.executed & ~take_first) == 0 || strides_[0] == strides_[1]) return stride(0);
    return (event_.executed & take_first) == 0 ? stride(1) : unknown();
  }

  BlockStrides& block_;
  const sim::Event& event_;
  const sim::Op& op_;
  std::array<std::int64_t, 3> strides_;
};

BlockStrides::BlockStrides(const sim::Block& block, std::uint64_t followers)
    : launch_(block.launch()),
      reach_(followers),
      places_(static_cast<std::size_t>(
          (launch_.program.constant_bytes + launch_.program.stored_bytes) / sim::kSlotBytes)),
      registers_(places_ * block.warps().size()) {
  // All strides come from `%ctaid` and its like. The reach ends where one stops moving evenly.
  for (const auto& [slot, special] : launch_.program.specials) {
    if (!special.follows_block) continue;
    const auto later = [&, &special = special](std::uint64_t by) -> std::int64_t {
      const sim::ThreadPlace place{
          launch_.grid, launch_.block, block.assignment().index + by, 0, 0, launch_.cluster, 0};
      return special.read(place, special.axis);
    };
    const std::int64_t stride = later(1) - later(0);
    std::uint64_t steady = 0;
    for (std::int64_t expected = later(1); steady < reach_ && later(steady + 1) == expected;
         expected += stride)
      ++steady;
    reach_ = steady;
    for (unsigned warp = 0; warp < block.warps().size(); ++warp) entry(warp, slot).stride = stride;
  }
}

BlockStrides::Register& BlockStrides::entry(unsigned warp, Slot slot) {
  const std::int32_t place = (launch_.program.constant_bytes + slot.place) / sim::kSlotBytes;
  return registers_[warp * places_ + static_cast<std::size_t>(place)];
}

// Something that moves by `stride` with each block must not move further than `room`.
void BlockStrides::allow(std::uint64_t room, std::int64_t stride) {
  if (stride != 0) reach_ = std::min(reach_, room / static_cast<std::uint64_t>(std::abs(stride)));
}

void BlockStrides::follow(const sim::Event& event) {
  if (reach_ == 0 || event.executed == 0) return;
  const sim::Op& op = event.op;
  const unsigned warp = event.warp.index();
  // A shuffle reads other lanes than its own.
  const sim::Mask readers = op.flow == sim::Flow::kNext ? event.executed : sim::kAllLanes;
  bool moves = false;
  op.each_source([&](Slot slot) {
    moves = moves || entry(warp, slot).stride != 0;
    if ((readers & ~entry(warp, slot).lanes) != 0) give_up();
  });
  const auto stride_of = [&](Slot slot) { return slot ? entry(warp, slot).stride : 0; };
  if (op.stores) return op.fragments ? give_up() : follow_store(event, stride_of(op.sources[0]));

  const std::array strides = {stride_of(op.sources[0]), stride_of(op.sources[1]),
                              stride_of(op.sources[2])};
  const std::uint64_t result = moves ? Rules(*this, event, strides).result() : 0;
  op.each_result([&](Slot slot) {
    const std::int64_t stride = wrapped(result, slot);
    if (stride < -kLargestStride || stride > kLargestStride) give_up();
    if (!op.sources[0] && !op.loads) give_up();  // it reads a clock
    // Lanes that took no part keep their old stride, which is forgotten if it is another.
    Register& written = entry(warp, slot);
    written = {stride, event.executed | (stride == written.stride ? written.lanes : 0)};
  });
}

void BlockStrides::follow_store(const sim::Event& event, std::int64_t stride) {
  for (const sim::Access& access : event.accesses) {
    const bool is_private =
        access.space == ptx::Space::kShared || access.space == ptx::Space::kLocal;
    if (is_private && stride == 0) continue;
    const unsigned step = std::max(access.bytes, 2U);  // a Bitmap has one bit for two bytes
    const auto [low, high] = std::ranges::minmax(access.addresses);
    const sim::Allocation* array = launch_.memory.find(low, high - low + access.bytes);
    if (access.space != ptx::Space::kGlobal || array == nullptr || stride % step != 0 ||
        store_stride_.value_or(stride) != stride)
      return give_up();
    store_stride_ = stride;
    allow(stride > 0 ? array->address + array->size - access.bytes - high : low - array->address,
          stride);
  }
}

}  // namespace warpwise::sampling
