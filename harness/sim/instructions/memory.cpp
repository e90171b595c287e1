// Loads, stores, atomics and fences. Memory here is sequentially consistent, so scopes, cache hints
// and fences change nothing, and matter only to observers.
#include "sim/addressing.hpp"
#include "sim/block.hpp"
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

void note_poll(const Op& op, Warp& warp, const Places& places) {
  const PerLane<U64> results = warp.registers().get_all(op.results[0]);
  U64 digest = 0;
  for_lanes(places.valid, [&](unsigned lane) {
    digest = std::rotl(digest, 7) + results[lane] * 0x9E3779B97F4A7C15 +
             warp.accesses[0].addresses[lane];
  });
  warp.note_poll(op, digest);
}

template <typename T, typename InMemory = T>
void load_row(Registers& registers, Slot result, const Places& places, unsigned offset, Mask mask) {
  PerLane<T> values;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    InMemory value;
    std::memcpy(&value, places.pointers[lane] + offset, sizeof value);
    values[lane] = value;
  }
  registers.set_row(result, values, mask);
}

// Most of a long launch's time goes on loads of whole words.
bool load_unwatched(const Op& op, Warp& warp, Mask mask) {
  if (op.type.bytes() != 4) return false;
  for (unsigned i = 0; i < op.count; ++i) {
    if (op.results[i].width != Slot::Width::k32) return false;
  }
  PerLane<U32> offsets;
  const std::byte* array = resolve_unwatched(op, warp, mask, offsets);
  if (array == nullptr) return false;
  for (unsigned i = 0; i < op.count; ++i, array += 4) {
    auto* values = warp.registers().row<U32>(op.results[i]);
    for (unsigned lane = 0; lane < kLanes; ++lane)
      std::memcpy(&values[lane], array + offsets[lane], 4);
  }
  return true;
}

void load(const Op& op, Warp& warp, Mask mask) {
  const bool is_unwatched =
      op.space == Space::kShared ? warp.is_only_global_watched() : warp.block().observers().empty();
  if (is_unwatched && load_unwatched(op, warp, mask)) return;
  const Places places = resolve(op, warp, mask, Access::Kind::kLoad);
  Registers& registers = warp.registers();
  const unsigned bytes = op.type.bytes();
  for (unsigned i = 0; i < op.count; ++i) {
    const Slot result = op.results[i];
    if (bytes == 4 && result.width == Slot::Width::k32) {
      load_row<U32>(registers, result, places, i * bytes, mask);
    } else if (bytes == 8 && result.width == Slot::Width::k64) {
      load_row<U64>(registers, result, places, i * bytes, mask);
    } else if (bytes < 4 && !op.type.is_signed() && result.width == Slot::Width::k32) {
      (bytes == 2 ? load_row<U32, std::uint16_t>
                  : load_row<U32, std::uint8_t>)(registers, result, places, i * bytes, mask);
    } else {
      for_lanes(mask, [&](unsigned lane) {
        registers.set(result, lane,
                      extend(read_bytes(places.pointers[lane] + i * bytes, bytes), op.type));
      });
    }
  }
  if (op.ordering != Ordering::kPlain && op.space != Space::kLocal) note_poll(op, warp, places);
}

// A kernel's parameter at a known place is the same for every lane.
void load_parameter(const Op& op, Warp& warp, Mask mask) {
  const U64 value =
      read_bytes(warp.block().launch().parameters.data() + op.offset, op.type.bytes());
  warp.registers().fill(op.results[0], extend(value, op.type), mask);
}

// Returns the lanes that changed what was there.
template <typename T>
Mask store_row(const Registers& registers, Slot source, const Places& places, unsigned offset) {
  Mask changed = 0;
  const U32* words = source.width == Slot::Width::k32 ? registers.row<U32>(source) : nullptr;
  for_lanes(places.valid, [&](unsigned lane) {
    const auto value = static_cast<T>(words != nullptr ? words[lane] : registers.get(source, lane));
    T old;
    std::memcpy(&old, places.pointers[lane] + offset, sizeof(T));
    std::memcpy(places.pointers[lane] + offset, &value, sizeof(T));
    changed |= old == value ? 0 : kLaneBit[lane];
  });
  return changed;
}

void store(const Op& op, Warp& warp, Mask mask) {
  const Places places = resolve(op, warp, mask, Access::Kind::kStore);
  const unsigned bytes = op.type.bytes();
  const auto row = bytes == 4   ? store_row<U32>
                   : bytes == 8 ? store_row<U64>
                   : bytes == 2 ? store_row<std::uint16_t>
                                : store_row<std::uint8_t>;
  Mask changed = 0;
  for (unsigned i = 0; i < op.count; ++i)
    changed |= row(warp.registers(), op.sources[i + 1], places, i * bytes);
  for (std::size_t i = 0; i < warp.access_count; ++i)
    warp.accesses[i].unchanged = warp.accesses[i].lanes & ~changed;
}

// Op::scalar takes an element's old value, the two operands, and whether the memory is global.
void read_modify_write(const Op& op, Warp& warp, Mask mask) {
  const Places places = resolve(op, warp, mask, Access::Kind::kAtomic);
  Registers& registers = warp.registers();
  const U64 is_global = warp.accesses[0].space == Space::kGlobal ? 1 : 0;
  const unsigned bytes = op.type.bytes();
  for_lanes(places.valid, [&](unsigned lane) {
    std::array<U64, 4> old{};
    for (unsigned i = 0; i < op.count; ++i) {
      std::byte* place = places.pointers[lane] + i * bytes;
      old[i] = read_bytes(place, bytes);
      const U64 next = op.scalar({old[i], registers.get(op.sources[i + 1], lane),
                                  registers.get(op.sources[2], lane), is_global});
      write_bytes(place, next, bytes);
    }
    for (unsigned i = 0; i < op.count; ++i) registers.set(op.results[i], lane, old[i]);
  });
  if (op.results[0]) note_poll(op, warp, places);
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
  d.emit(op);
}

Scalar float_addition(Type type) {
  return [type, format = Format::of(type)](const Values& v) {
    const FloatRules rules{.flushes = type == ptx::kF32 && v.d != 0};  // only global memory flushes
    if (type == ptx::kF32) {  // with normal numbers, flushing changes nothing
      const auto a = std::bit_cast<float>(static_cast<U32>(v.a));
      const auto b = std::bit_cast<float>(static_cast<U32>(v.b));
      if (std::isnormal(a) && std::isnormal(b) && std::isnormal(a + b))
        return U64{std::bit_cast<U32>(a + b)};
    }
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

Family memory_family() {
  return {{"ld", decode_load},          {"ldu", decode_load},
          {"st", decode_store},         {"atom", decode_atomic},
          {"red", decode_atomic},       {"membar", decode_fence},
          {"fence", decode_fence},      {"prefetch", decode_hint},
          {"prefetchu", decode_hint},   {"griddepcontrol", decode_hint},
          {"createpolicy", decode_hint}};
}

}  // namespace warpwise::sim
