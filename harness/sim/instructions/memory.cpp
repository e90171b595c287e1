// Loads, stores and fences. Memory here is sequentially consistent, so scopes, cache hints
// and fences change nothing, and matter only to observers.
#include "sim/instructions/memory.hpp"

#include <cstring>

#include "sim/lane_tests.hpp"
#include "sim/program_builder.hpp"
#include "sim/usual_access.hpp"

namespace warpwise::sim {
namespace {

using ptx::Space;

// Calls `use(places)`, with the quicker kind of places where that will do.
template <typename Use>
void with_places(const Op& op, Warp& warp, Mask mask, Access::Kind kind, Use use) {
  PlacesInArray in_array;
  resolve_in_array(op, warp, mask, kind, in_array) ? use(in_array)
                                                   : use(resolve(op, warp, mask, kind));
}

// A warp that covers several rows of a tile mostly reads one word in each, or a run of them.
[[gnu::always_inline]] inline bool read_in_eights(U32* row, const PlacesInArray& places) {
  using Eight [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = S32;
  const S32 step = places.offsets[1];
  if (step != 0 && step != sizeof(U32)) return false;
  const Eight steps = step == 0 ? Eight{} : Eight{0, 4, 8, 12, 16, 20, 24, 28};
  PerLane<S32> expected;
#pragma GCC unroll 4
  for (unsigned i = 0; i < kLanes / 8; ++i)
    reinterpret_cast<Eight*>(expected.data())[i] = steps + places.offsets[8 * i];
  if (lanes_where([&](unsigned lane) { return places.offsets[lane] == expected[lane]; }) !=
      kAllLanes)
    return false;
#pragma GCC unroll 4
  for (unsigned i = 0; i < kLanes / 8; ++i) {
    S32 word = 0;
    std::memcpy(&word, places[8 * i], sizeof word);
    reinterpret_cast<Eight*>(row)[i] =
        step == 0 ? Eight{} + word : *reinterpret_cast<const Eight*>(places[8 * i]);
  }
  return true;
}

// One word for each lane of a whole warp.
[[gnu::always_inline]] inline void gather_words(U32* row, const PlacesInArray& places) {
  if (read_in_eights(row, places)) return;
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kLanes; ++lane) std::memcpy(&row[lane], places[lane], 4);
}

// Most of a long launch's time goes on loads and stores of whole words. `kCount` are a vector.
template <unsigned kCount>
[[gnu::always_inline]] inline void read_words(const Op& op, Registers& registers, Mask mask,
                                              const PlacesInArray& places) {
  std::array<U32, std::size_t{kLanes} * kCount> words;
  if (places.pattern == PlacesInArray::Pattern::kOnePlace) {
    std::memcpy(words.data(), places.first, sizeof(U32) * kCount);
    for (unsigned i = 0; i < kCount; ++i) registers.fill_row(op.results[i], words[i], mask);
    return;
  }
  if (places.pattern == PlacesInArray::Pattern::kOneRun) {
    if (kCount == 1) return copy_rows<kSlotBytes>(registers.row<U32>(op.results[0]), places.first);
    copy_rows<sizeof words>(words.data(), places.first);
  } else if (kCount == 1 && mask == kAllLanes) {
    return gather_words(registers.row<U32>(op.results[0]), places);
  } else {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kLanes; ++lane)
      std::memcpy(&words[lane * kCount], places[lane], sizeof(U32) * kCount);
  }
  std::array<PerLane<U32>, kCount> rows;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < kCount; ++i) rows[i][lane] = words[lane * kCount + i];
  }
  for (unsigned i = 0; i < kCount; ++i) registers.set_row(op.results[i], rows[i], mask);
}

bool is_polling_load(const Op& op) {
  return op.ordering != Ordering::kPlain && op.space != Space::kLocal;
}

template <unsigned kCount>
[[gnu::noinline]] void load_words(const Op& op, Warp& warp, Mask mask) {
  PlacesInArray places;
  if (!resolve_in_array(op, warp, mask, Access::Kind::kLoad, places))
    return run_load(op, warp, mask);
  read_words<kCount>(op, warp.registers(), mask, places);
  if (is_polling_load(op)) note_poll(op, warp, mask);
}

// Without tiles, an inner loop is mostly these: a whole warp reads words of one global array.
void load_global_word(const Op& op, Warp& warp, Mask mask) {
  PlacesInArray places;
  if (mask != kAllLanes || !resolve_in<Space::kGlobal, U64>(
                               op, warp, kAllLanes, Access::Kind::kLoad, sizeof(U32), places))
    return load_words<1>(op, warp, mask);
  read_words<1>(op, warp.registers(), kAllLanes, places);
}

// A tiled kernel's inner loop is mostly these: a whole warp reads words of one shared array.
void load_shared_word(const Op& op, Warp& warp, Mask mask) {
  const U32* bases = warp.registers().row<U32>(op.sources[0]);
  const U32 first = bases[0] + static_cast<U32>(op.offset);
  PlacesInArray places;
  const U32 spread = find_offsets(bases, kAllLanes, places.offsets);
  const auto holds_all = [&](const SharedVariable& variable) {
    return U64{first - variable.extent.offset} + spread + sizeof(U32) <= variable.extent.size;
  };
  if (mask != kAllLanes || (first | spread) % sizeof(U32) != 0 ||
      std::ranges::none_of(warp.block().shared_variables(), holds_all))
    return load_words<1>(op, warp, mask);

  warp.trail += first;
  if (warp.interest() == Interest::kEverything) {
    Access& access = access_in(warp, Space::kShared, Access::Kind::kLoad, sizeof(U32));
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kLanes; ++lane)
      access.addresses[lane] = first + static_cast<U32>(places.offsets[lane]);
    access.lanes = kAllLanes;
    access.spread = spread;
  }
  places.first = warp.block().shared_memory() + first;
  gather_words(warp.registers().row<U32>(op.results[0]), places);
}

template <typename T, typename InMemory = T>
void load_row(Registers& registers, Slot result, const auto& places, unsigned offset, Mask mask) {
  PerLane<T> values;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    InMemory value;
    std::memcpy(&value, places[lane] + offset, sizeof value);
    values[lane] = value;
  }
  registers.set_row(result, values, mask);
}

void load(const Op& op, Warp& warp, Mask mask) {
  with_places(op, warp, mask, Access::Kind::kLoad, [&](const auto& places) {
    Registers& registers = warp.registers();
    const unsigned bytes = op.type.bytes();
    for (unsigned i = 0; i < op.count; ++i) {
      const Slot result = op.results[i];
      const bool widens = !op.type.is_signed() && result.width == Slot::Width::k32;
      if (bytes == 4 && result.width == Slot::Width::k32) {
        load_row<U32>(registers, result, places, i * bytes, mask);
      } else if (bytes == 8 && result.width == Slot::Width::k64) {
        load_row<U64>(registers, result, places, i * bytes, mask);
      } else if (bytes == 2 && widens) {
        load_row<U32, std::uint16_t>(registers, result, places, i * bytes, mask);
      } else if (bytes == 1 && widens) {
        load_row<U32, std::uint8_t>(registers, result, places, i * bytes, mask);
      } else {
        for_lanes(mask, [&](unsigned lane) {
          registers.set(result, lane, extend(read_bytes(places[lane] + i * bytes, bytes), op.type));
        });
      }
    }
    if (is_polling_load(op)) note_poll(op, warp, places.valid);
  });
}

// A kernel's parameter at a known place is the same for every lane.
void load_parameter(const Op& op, Warp& warp, Mask mask) {
  const U64 value =
      read_bytes(warp.block().launch().parameters.data() + op.offset, op.type.bytes());
  warp.registers().fill(op.results[0], extend(value, op.type), mask);
}

// memcmp() is a call, and a branch on data that nothing could foresee.
bool differ(const std::byte* one, const std::byte* other, auto size) {
  constexpr unsigned kPiece = std::min<unsigned>(decltype(size)::value, 8);
  U64 bits = 0;
  for (unsigned at = 0; at < size; at += kPiece)
    bits |= read_bytes(one + at, kPiece) ^ read_bytes(other + at, kPiece);
  return bits != 0;
}

// Stores `size` bytes for each lane, the first lane's from `values` and the others' after them.
// Returns the lanes that changed what was there, if an observer may ask.
Mask store_lanes(const Warp& warp, const auto& places, const void* values, auto size,
                 unsigned offset = 0) {
  const auto of = [&](unsigned lane) {
    return static_cast<const std::byte*>(values) + std::size_t{lane} * size;
  };
  Mask changed = 0;
  const bool compares = warp.interest() == Interest::kEverything;
  for_lanes(places.valid, [&](unsigned lane) {
    if (compares) changed |= Mask{differ(places[lane] + offset, of(lane), size)} << lane;
    std::memcpy(places[lane] + offset, of(lane), size);
  });
  return changed;
}

void note_changes(Warp& warp, Mask changed) {
  if (warp.interest() < Interest::kEverything) return;
  for (std::size_t i = 0; i < warp.access_count; ++i)
    warp.accesses[i].unchanged = warp.accesses[i].lanes & ~changed;
}

template <unsigned kCount>
void store_words(const Op& op, Warp& warp, Mask mask) {
  PlacesInArray places;
  if (!resolve_in_array(op, warp, mask, Access::Kind::kStore, places))
    return run_store(op, warp, mask);
  if (places.valid == 0) return;
  std::array<const U32*, kCount> rows;
  for (unsigned i = 0; i < kCount; ++i) rows[i] = warp.registers().row<U32>(op.sources[i + 1]);
  std::array<U32, std::size_t{kLanes} * kCount> words;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < kCount; ++i) words[lane * kCount + i] = rows[i][lane];
  }
  if (places.pattern == PlacesInArray::Pattern::kOneRun && warp.interest() < Interest::kEverything)
    return copy_rows<sizeof words>(places.first, words.data());
  if (places.pattern == PlacesInArray::Pattern::kOneRun && kCount == 1) {
    PerLane<U32> old;
    copy_rows<sizeof old>(old.data(), places.first);
    copy_rows<sizeof old>(places.first, rows[0]);
    return note_changes(warp,
                        ~lanes_where([&](unsigned lane) { return old[lane] == words[lane]; }));
  }
  if (places.pattern == PlacesInArray::Pattern::kOnePlace && kCount == 1 && mask == kAllLanes) {
    std::array<U32, kLanes + 1> in_turn;  // what each lane finds there, and what the last leaves
    std::memcpy(in_turn.data(), places.first, sizeof(U32));
    copy_rows<kSlotBytes>(&in_turn[1], rows[0]);
    std::memcpy(places.first, &in_turn.back(), sizeof(U32));
    return note_changes(warp,
                        ~lanes_where([&](unsigned lane) { return in_turn[lane] == words[lane]; }));
  }
  note_changes(warp, store_lanes(warp, places, words.data(),
                                 std::integral_constant<std::size_t, sizeof(U32) * kCount>()));
}

void store(const Op& op, Warp& warp, Mask mask) {
  with_places(op, warp, mask, Access::Kind::kStore, [&](const auto& places) {
    Mask changed = 0;
    for (unsigned i = 0; i < op.count && places.valid != 0; ++i) {
      const PerLane<U64> wide = warp.registers().get_all(op.sources[i + 1]);
      with_unsigned_type(op.type.bytes(), [&]<typename T>(T /*type*/) {
        PerLane<T> values;
        for (unsigned lane = 0; lane < kLanes; ++lane) values[lane] = static_cast<T>(wide[lane]);
        changed |= store_lanes(warp, places, values.data(),
                               std::integral_constant<std::size_t, sizeof(T)>(), i * sizeof(T));
      });
    }
    note_changes(warp, changed);
  });
}

Scope take_scope(Decoder& d) {
  const std::string_view scope = d.take_any({"cta", "cluster", "gpu", "gl", "sys"});
  return scope == "cta" ? Scope::kBlock : scope == "cluster" ? Scope::kCluster : Scope::kDevice;
}

Ordering take_ordering(Decoder& d) {
  const std::string_view order =
      d.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "weak"});
  if (order == "volatile") return Ordering::kVolatile;
  if (order == "relaxed" || order == "acquire") return Ordering::kAtomic;
  return order.empty() || order == "weak" ? Ordering::kPlain : Ordering::kReleasing;
}

void decode_load(Decoder& d) {
  Op op = memory_op(d, load, 1);
  const std::vector<ptx::Operand> results = d.elements(0);
  require(results.size() == op.count);
  for (unsigned i = 0; i < op.count; ++i) op.results[i] = d.result(results[i], op.type);

  if (op.type.bytes() == 4 && are_words(std::span(op.results).first(op.count)))
    op.run = word_load(op.count);
  if (op.run == word_load(1) && op.ordering == Ordering::kPlain) {
    const bool is_narrow = op.sources[0].width == Slot::Width::k32;
    if (op.space == Space::kShared && is_narrow) op.run = load_shared_word;
    if (op.space == Space::kGlobal && !is_narrow) op.run = load_global_word;
  }
  const ptx::Operand& base = d.operand(1).elements.front();
  if (op.space == Space::kParam && op.count == 1 && base.kind == ptx::Operand::Kind::kName) {
    op.run = load_parameter;
    op.is_known_parameter = true;
    op.offset += static_cast<S64>(d.builder().symbol(base.name).value_or(Symbol{}).address);
    require(op.offset >= 0 && op.offset + op.type.bytes() <= d.builder().program().parameter_bytes);
  }
  d.emit(op);
}

void decode_store(Decoder& d) {
  Op op = memory_op(d, store, 0);
  const std::vector<ptx::Operand> values = d.elements(1);
  require(values.size() == op.count && op.space != Space::kParam);
  for (unsigned i = 0; i < op.count; ++i) op.sources[i + 1] = d.raw(values[i], op.type);
  if (op.type.bytes() == 4 && are_words(std::span(op.sources).subspan(1, op.count)))
    op.run = word_store(op.count);
  d.emit(op);
}

// These only ever affect timing.
void decode_hint(Decoder& d) {
  d.take_all("");
  d.emit(run_nothing, {});
}

void decode_fence(Decoder& d) {
  Role role = Role::kFence;
  if (d.take("proxy")) {
    if (!d.take("async")) return decode_hint(d);  // the other proxies are not kept apart here
    d.take_any({"global", "shared::cta", "shared::cluster"});
    role = Role::kProxyFence;
  }
  if (d.take("mbarrier_init")) role = Role::kOther;
  take_ordering(d);
  d.emit({.run = run_nothing, .role = role, .scope = take_scope(d)});
}

}  // namespace

// A digest of the values and their addresses tells one reading from the next.
void note_poll(const Op& op, Warp& warp, Mask lanes) {
  const auto digest_of = [&](const auto* results) {
    U32 of_values = 0;
    U32 of_addresses = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const U32 factor = has_lane(lanes, lane) ? 0x9E3779B9 * (2 * lane + 1) : 0;
      of_values += static_cast<U32>(results[lane] + (U64{results[lane]} >> 32)) * factor;
      of_addresses += static_cast<U32>(warp.accesses[0].addresses[lane]) * factor;
    }
    return U64{of_addresses} << 32 | of_values;
  };
  const Slot result = op.results[0];
  warp.note_poll(op, result.width == Slot::Width::k32
                         ? digest_of(warp.registers().row<U32>(result))
                         : digest_of(warp.registers().get_all(result).data()));
}

Op memory_op(Decoder& d, Op::Run run, std::size_t address_index) {
  d.take("nc");
  d.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.take_all("L1::");
  d.take_all("L2::");
  const std::string_view vector = d.take_any({"v2", "v4"});
  Op op{.run = run,
        .type = d.take_type(),
        .count = vector.empty()   ? 1U
                 : vector == "v2" ? 2U
                                  : 4U,
        .space = d.take_space(),
        .ordering = take_ordering(d),
        .scope = take_scope(d),
        .loads = d.opcode() != "st",
        .stores = !d.opcode().starts_with("ld")};
  if (op.loads && op.stores && op.ordering == Ordering::kPlain) op.ordering = Ordering::kAtomic;
  d.set_address(op, address_index);
  if (op.ordering != Ordering::kPlain &&
      (op.space == Space::kGeneric || op.space == Space::kGlobal)) {
    d.builder().program().blocks_communicate = true;
  }
  return op;
}

void run_load(const Op& op, Warp& warp, Mask mask) { load(op, warp, mask); }
void run_store(const Op& op, Warp& warp, Mask mask) { store(op, warp, mask); }

Op::Run word_load(unsigned count) {
  return count == 1 ? load_words<1> : count == 2 ? load_words<2> : load_words<4>;
}

Op::Run word_store(unsigned count) {
  return count == 1 ? store_words<1> : count == 2 ? store_words<2> : store_words<4>;
}

Family memory_family() {
  return {{"ld", decode_load},          {"ldu", decode_load},
          {"st", decode_store},         {"membar", decode_fence},
          {"fence", decode_fence},      {"prefetch", decode_hint},
          {"prefetchu", decode_hint},   {"griddepcontrol", decode_hint},
          {"createpolicy", decode_hint}};
}

}  // namespace warpwise::sim
