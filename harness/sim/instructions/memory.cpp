// Loads, stores, atomics and fences. Memory here is sequentially consistent, so scopes, cache hints
// and fences change nothing, and matter only to observers.
#include "sim/addressing.hpp"
#include "sim/cluster.hpp"
#include "sim/instructions/float_rules.hpp"
#include "sim/instructions/table.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

using ptx::Space;
using ptx::Type;

// A memcpy whose size is not a constant is a call, and a slow one for so few bytes.
template <typename Visit>
auto with_unsigned_type(unsigned bytes, Visit visit) {
  return bytes == 4   ? visit(U32{})
         : bytes == 8 ? visit(U64{})
         : bytes == 2 ? visit(std::uint16_t{})
                      : visit(std::uint8_t{});
}

U64 read_bytes(const std::byte* from, unsigned bytes) {
  return with_unsigned_type(bytes, [&](auto value) {
    std::memcpy(&value, from, sizeof value);
    return U64{value};
  });
}

void write_bytes(std::byte* to, U64 bits, unsigned bytes) {
  with_unsigned_type(bytes, [&](auto value) {
    value = static_cast<decltype(value)>(bits);
    std::memcpy(to, &value, sizeof value);
  });
}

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

// Calls `use(places)`, with the quicker kind of places where that will do.
template <typename Use>
void with_places(const Op& op, Warp& warp, Mask mask, Access::Kind kind, Use use) {
  PlacesInArray in_array;
  resolve_in_array(op, warp, mask, kind, in_array) ? use(in_array)
                                                   : use(resolve(op, warp, mask, kind));
}

bool are_words(std::span<const Slot> slots) {
  return std::ranges::all_of(slots, [](Slot slot) { return slot.width == Slot::Width::k32; });
}

// Most of a long launch's time goes on loads and stores of whole words. `kCount` are a vector.
template <unsigned kCount>
void read_words(const Op& op, Registers& registers, Mask mask, const PlacesInArray& places) {
  std::array<U32, std::size_t{kLanes} * kCount> words;
  if (places.pattern == PlacesInArray::Pattern::kOnePlace) {
    std::memcpy(words.data(), places.first, sizeof(U32) * kCount);
    for (unsigned i = 0; i < kCount; ++i) registers.fill_row(op.results[i], words[i], mask);
    return;
  }
  if (places.pattern == PlacesInArray::Pattern::kOneRun) {
    copy_rows<sizeof words>(words.data(), places.first);
  } else if (kCount == 1 && mask == kAllLanes) {
    U32* row = registers.row<U32>(op.results[0]);
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kLanes; ++lane) std::memcpy(&row[lane], places[lane], 4);
    return;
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

bool may_poll(const Op& op) { return op.ordering != Ordering::kPlain && op.space != Space::kLocal; }

template <unsigned kCount>
void load_words(const Op& op, Warp& warp, Mask mask) {
  PlacesInArray places;
  if (!resolve_in_array(op, warp, mask, Access::Kind::kLoad, places))
    return run_load(op, warp, mask);
  read_words<kCount>(op, warp.registers(), mask, places);
  if (may_poll(op)) note_poll(op, warp, mask);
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
    if (may_poll(op)) note_poll(op, warp, places.valid);
  });
}

// A kernel's parameter at a known place is the same for every lane.
void load_parameter(const Op& op, Warp& warp, Mask mask) {
  const U64 value =
      read_bytes(warp.block().launch().parameters.data() + op.offset, op.type.bytes());
  warp.registers().fill(op.results[0], extend(value, op.type), mask);
}

// Stores `size` bytes for each lane, the first lane's from `values` and the others' after them.
// Returns the lanes that changed what was there, if an observer may ask.
Mask store_lanes(const Warp& warp, const auto& places, const void* values, auto size,
                 unsigned offset = 0) {
  const auto of = [&](unsigned lane) {
    return static_cast<const std::byte*>(values) + std::size_t{lane} * size;
  };
  Mask changed = 0;
  const bool compares = !warp.is_only_global_watched();
  for_lanes(places.valid, [&](unsigned lane) {
    if (compares && std::memcmp(places[lane] + offset, of(lane), size) != 0)
      changed |= kLaneBit[lane];
    std::memcpy(places[lane] + offset, of(lane), size);
  });
  return changed;
}

void note_changes(Warp& warp, Mask changed) {
  if (warp.is_only_global_watched()) return;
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
  if (places.pattern == PlacesInArray::Pattern::kOneRun && warp.is_only_global_watched())
    return copy_rows<sizeof words>(places.first, words.data());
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

U64 is_global(const Warp& warp) { return warp.accesses[0].space == Space::kGlobal ? 1 : 0; }

bool defers(const Op& op, const Warp& warp) {
  return op.is_deferrable && warp.block().cluster().deferred;
}

// Returns the lanes that are left: those of a generic address that are not in global memory.
Mask defer(const Op& op, Warp& warp, const Places& places) {
  Mask lanes = 0;
  for (const Access& access : std::span(warp.accesses).first(warp.access_count))
    lanes |= access.space == Space::kGlobal ? access.lanes & places.valid : 0;
  Registers& registers = warp.registers();
  if (auto& deferred = warp.block().cluster().deferred)
    deferred->add(op, places.pointers, registers.get_all(op.sources[1]), lanes);
  // Observers get the total so far. For the first atomic on a word, that is the true old value.
  for_lanes(op.results[0] ? lanes : 0, [&](unsigned lane) {
    const auto read = [&]<typename Word>(Word /*type*/) {
      return U64{
          std::atomic_ref(*reinterpret_cast<Word*>(places[lane])).load(std::memory_order_relaxed)};
    };
    registers.set(op.results[0], lane, with_unsigned_type(op.type.bytes(), read));
  });
  return places.valid & ~lanes;
}

// Op::scalar takes an element's old value, the two operands, and whether the memory is global.
void read_modify_write(const Op& op, Warp& warp, Mask mask) {
  const Places places = resolve(op, warp, mask, Access::Kind::kAtomic);
  Registers& registers = warp.registers();
  const unsigned bytes = op.type.bytes();
  for_lanes(defers(op, warp) ? defer(op, warp, places) : places.valid, [&](unsigned lane) {
    std::array<U64, 4> old{};
    for (unsigned i = 0; i < op.count; ++i) {
      std::byte* place = places[lane] + i * bytes;
      old[i] = read_bytes(place, bytes);
      const U64 next = op.scalar({old[i], registers.get(op.sources[i + 1], lane),
                                  registers.get(op.sources[2], lane), is_global(warp)});
      write_bytes(place, next, bytes);
    }
    for (unsigned i = 0; i < op.count; ++i) registers.set(op.results[i], lane, old[i]);
  });
  if (op.results[0] && !op.is_deferrable) note_poll(op, warp, places.valid);
}

// The commonest atomics, with no call for each lane.
template <bool kIsFloat>
void add_words(const Op& op, Warp& warp, Mask mask) {
  PlacesInArray places;
  if (defers(op, warp) || !resolve_in_array(op, warp, mask, Access::Kind::kAtomic, places))
    return read_modify_write(op, warp, mask);
  const U32* terms = warp.registers().row<U32>(op.sources[1]);
  PerLane<U32> old{};
  for_lanes(places.valid, [&](unsigned lane) {
    U32 word = 0;
    std::memcpy(&word, places[lane], sizeof word);
    old[lane] = word;
    if constexpr (kIsFloat) {
      const auto a = std::bit_cast<float>(word);
      const auto b = std::bit_cast<float>(terms[lane]);
      // With normal numbers, flushing changes nothing.
      word = std::isnormal(a) && std::isnormal(b) && std::isnormal(a + b)
                 ? std::bit_cast<U32>(a + b)
                 : static_cast<U32>(op.scalar({word, terms[lane], 0, is_global(warp)}));
    } else {
      word += terms[lane];
    }
    std::memcpy(places[lane], &word, sizeof word);
  });
  if (!op.results[0]) return;
  warp.registers().set_row(op.results[0], old, places.valid);
  if (!op.is_deferrable) note_poll(op, warp, places.valid);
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
        .loads = run != store,
        .stores = run != load};
  if (run == read_modify_write && op.ordering == Ordering::kPlain) op.ordering = Ordering::kAtomic;
  d.set_address(op, address_index);
  if (op.ordering != Ordering::kPlain &&
      (op.space == Space::kGeneric || op.space == Space::kGlobal)) {
    d.builder().program().blocks_communicate = true;
  }
  return op;
}

void decode_load(Decoder& d) {
  Op op = memory_op(d, load, 1);
  const std::vector<ptx::Operand> results = d.elements(0);
  require(results.size() == op.count);
  for (unsigned i = 0; i < op.count; ++i) op.results[i] = d.result(results[i], op.type);

  if (op.type.bytes() == 4 && are_words(std::span(op.results).first(op.count)))
    op.run = op.count == 1 ? load_words<1> : op.count == 2 ? load_words<2> : load_words<4>;
  const ptx::Operand& base = d.operand(1).elements.front();
  if (op.space == Space::kParam && op.count == 1 && base.kind == ptx::Operand::Kind::kName) {
    op.run = load_parameter;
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

Scalar float_addition(Type type) {
  return [type, format = Format::of(type)](const Values& v) {
    const FloatRules rules{.flushes = type == ptx::kF32 && v.d != 0};  // only global memory flushes
    if (format.is_double() && v.d != 0) {  // and it passes an FP64 NaN on without making it quiet
      if (std::isnan(format.widen(v.b))) return v.b;
      if (std::isnan(format.widen(v.a))) return v.a;
    }
    const auto one = [&](unsigned shift) {
      const double a = rules.read(v.a >> shift, format);
      const double b = rules.read(v.b >> shift, format);
      return rules.write(format.is_double() ? a + b : sum_to_odd(a, b, Rounding::kNearest), format)
             << shift;
    };
    return type.is_pair ? one(0) | one(16) : one(0);
  };
}

Scalar atomic_operation(Decoder& d, Type type) {
  using V = const Values&;
  if (type.is_float()) {
    d.take("noftz");
    require(d.take("add"));
    return float_addition(type);
  }
  if (d.take("add")) return [](V v) { return v.a + v.b; };
  if (d.take("and")) return [](V v) { return v.a & v.b; };
  if (d.take("or")) return [](V v) { return v.a | v.b; };
  if (d.take("xor")) return [](V v) { return v.a ^ v.b; };
  if (d.take("exch")) return [](V v) { return v.b; };
  if (d.take("cas")) return [](V v) { return v.a == v.b ? v.c : v.a; };
  if (d.take("inc")) return [](V v) { return v.a >= v.b ? 0 : v.a + 1; };
  if (d.take("dec")) return [](V v) { return v.a == 0 || v.a > v.b ? v.b : v.a - 1; };
  const std::string_view which = d.take_any({"min", "max"});
  require(!which.empty());
  const U64 sign =
      type.is_signed() ? 1ULL << (type.bits - 1) : 0;  // flipping it orders them as unsigned
  return [sign, is_min = which == "min"](V v) {
    return ((v.a ^ sign) < (v.b ^ sign)) == is_min ? v.a : v.b;
  };
}

void decode_atomic(Decoder& d) {
  const std::size_t address_index = d.opcode() == "atom" ? 1 : 0;
  Op op = memory_op(d, read_modify_write, address_index);
  if (address_index == 1) {
    const std::vector<ptx::Operand> results = d.elements(0);
    require(results.size() == op.count);
    for (unsigned i = 0; i < op.count; ++i) op.results[i] = d.result(results[i], op.type);
  }
  if (op.count == 1) {
    op.sources[1] = d.source(address_index + 1, op.type);
  } else {
    const std::vector<ptx::Operand> values = d.elements(address_index + 1);
    require(values.size() == op.count && op.type.is_float());
    for (unsigned i = 0; i < op.count; ++i) op.sources[i + 1] = d.raw(values[i], op.type);
  }
  if (d.has("cas")) op.sources[2] = d.source(address_index + 2, op.type);
  if (d.has("add") && op.count == 1 && op.type.bytes() == 4 && !op.type.is_pair &&
      are_words({&op.sources[1], 1}) && (!op.results[0] || are_words({op.results.data(), 1})))
    op.run = op.type.is_float() ? add_words<true> : add_words<false>;
  op.scalar = atomic_operation(d, op.type);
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

void run_load(const Op& op, Warp& warp, Mask mask) { load(op, warp, mask); }
void run_store(const Op& op, Warp& warp, Mask mask) { store(op, warp, mask); }

Op::Run word_store(unsigned count) {
  return count == 1 ? store_words<1> : count == 2 ? store_words<2> : store_words<4>;
}

Family memory_family() {
  return {{"ld", decode_load},          {"ldu", decode_load},
          {"st", decode_store},         {"atom", decode_atomic},
          {"red", decode_atomic},       {"membar", decode_fence},
          {"fence", decode_fence},      {"prefetch", decode_hint},
          {"prefetchu", decode_hint},   {"griddepcontrol", decode_hint},
          {"createpolicy", decode_hint}};
}

}  // namespace warpwise::sim
