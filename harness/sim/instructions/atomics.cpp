// `atom` and `red`.
#include <cstring>

#include "sim/addressing.hpp"
#include "sim/cluster.hpp"
#include "sim/instructions/float_rules.hpp"
#include "sim/instructions/memory.hpp"

namespace warpwise::sim {
namespace {

using ptx::Space;
using ptx::Type;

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
  // None has a use for a count, and reading one would pull its cache line from core to core.
  const bool is_wanted =
      op.results[0] && warp.interest() == Interest::kEverything && !adds_integers(op);
  for_lanes(is_wanted ? lanes : 0, [&](unsigned lane) {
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

}  // namespace

Family atomic_family() { return {{"atom", decode_atomic}, {"red", decode_atomic}}; }

}  // namespace warpwise::sim
