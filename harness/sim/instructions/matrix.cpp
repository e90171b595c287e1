// `mma.sync`, and the instructions that move its fragments: `ldmatrix`, `stmatrix` and `movmatrix`.
#include "sim/instructions/matrix.hpp"

#include <cstring>

#include "sim/addressing.hpp"
#include "sim/block.hpp"
#include "sim/tensor_core.hpp"

namespace warpwise::sim {
namespace {

// Eight lanes give the addresses of one square's rows.
Mask lanes_with_rows(unsigned squares) { return kAllLanes >> (kLanes - 8 * squares); }

void store_squares(const Op& op, Warp& warp, Mask /*mask*/) {
  const Places places = resolve(op, warp, lanes_with_rows(op.target), Access::Kind::kStore);
  for_lanes(places.valid, [&](unsigned lane) {
    const U32* pairs = warp.registers().row<U32>(op.sources[1 + lane / 8]);
    std::memcpy(places.pointers[lane], pairs + std::size_t{lane} % 8 * 4, kChunkBytes);
  });
}

void decode_square_access(Decoder& d) {
  const bool is_load = d.opcode() == "ldmatrix";
  const std::string_view number = d.take_any({"x1", "x2", "x4"});
  const bool is_transposed = d.take("trans");
  require(d.take("m8n8") && d.take("b16") && !number.empty());
  Op op{.run = is_load ? load_squares : store_squares,
        .role = Role::kMoveSquares,
        .target = static_cast<U32>(number[1] - '0'),
        .type = ptx::kU32,
        .count = 4,
        .space = d.take_space(),
        .loads = is_load};
  emit_gather(d);
  d.set_address(op, is_load ? 1 : 0);

  const std::vector<Slot> squares =
      is_load ? fragment_results(d, op.target) : fragment_sources(d, 1, op.target, ptx::kU32);
  for (std::size_t i = 0; i < squares.size(); ++i) {
    (is_load ? op.results[i] : op.sources[i + 1]) =
        !is_load && is_transposed
            ? d.emit(transpose_square, d.temporary(ptx::kU32), {squares[i]}).results[0]
            : squares[i];
  }
  d.emit(op).is_helper = false;
  if (!is_load || !is_transposed) return;
  for (const Slot square : squares) d.emit(transpose_square, square, {square});
}

void decode_square_move(Decoder& d) {
  require(d.take("m8n8") && d.take("trans") && d.take("b16"));
  emit_gather(d);
  d.emit(transpose_square, d.result(ptx::kU32), {d.source(1, ptx::kU32)});
}

// Op::target is how many of the sources are a's.
void multiply_fragments(const Op& op, Warp& warp, Mask /*mask*/) {
  const std::span<const Slot> sources = op.fragments->sources;
  const std::size_t sums = op.fragments->results.size();
  std::array<Strip, 2> a;
  std::array<Strip, 2> bt;
  if (op.target < 4) a = bt = {};  // it is only half as deep
  read_fragment(a, warp.registers(), sources.first(op.target), in_a, Format::of(op.type));
  read_fragment(bt, warp.registers(), sources.first(sources.size() - sums).subspan(op.target),
                in_bt, Format::of(op.type));
  multiply_add(warp, op.fragments->results, sources.last(sums), a, bt, Format::of(op.type));
  add_product_work(op, warp);
}

// A TF32 is an FP32 whose last 13 bits are ignored. Each register is eight rows by four steps of k.
void multiply_tf32_fragments(const Op& op, Warp& warp, Mask /*mask*/) {
  const std::span<const Slot> sources = op.fragments->sources;
  const std::size_t sums = op.fragments->results.size();
  std::array<Strip, 2> a{};
  std::array<Strip, 2> bt{};
  for (std::size_t slot = 0; slot < sources.size() - sums; ++slot) {
    const bool is_a = slot < op.target;
    const std::size_t index = is_a ? slot : slot - op.target;
    Strip& strip = is_a ? a[index % 2] : bt[index / 2];
    const std::size_t first_step = 4 * (is_a ? index / 2 : index % 2);
    const U32* bits = warp.registers().row<U32>(sources[slot]);
    for (unsigned lane = 0; lane < kLanes; ++lane)
      strip.values[first_step + lane % 4][Strip::place_of(lane / 4)] =
          std::bit_cast<float>(bits[lane] >> 13 << 13);
  }
  multiply_add(warp, op.fragments->results, sources.last(sums), a, bt, Format::of(ptx::kF32));
  add_product_work(op, warp);
}

void decode_mma(Decoder& d) {
  const std::string_view shape = d.take_any({"m16n8k16", "m16n8k8", "m16n8k4"});
  const unsigned depth = shape == "m16n8k16" ? 16 : shape == "m16n8k8" ? 8 : 4;
  const bool is_tf32 = d.take("tf32");
  require(!shape.empty() && d.take("row") && d.take("col") && depth != (is_tf32 ? 16 : 4));
  const ptx::Type type = d.take_type();
  const ptx::Type factors = is_tf32 ? ptx::kF32 : take_factor_type(d);
  require((is_tf32 || d.take_type() == factors) && d.take_type() == type);
  const unsigned a_slots = depth * factors.bytes() / 8;

  emit_gather(d);
  const std::vector<Slot> sums = sums_of(d, 4, type);
  Fragments fragments{sums, {}, 16 * 8 * depth};
  for (const auto& part :
       {fragment_sources(d, 1, a_slots, ptx::kU32), fragment_sources(d, 2, a_slots / 2, ptx::kU32),
        addends_of(d, 3, 4, type)}) {
    fragments.sources.insert(fragments.sources.end(), part.begin(), part.end());
  }
  if (is_tf32) return emit_tf32_multiply(d, std::move(fragments), a_slots);
  emit_multiply(d, std::move(fragments), factors, a_slots);
  narrow_sums(d, sums, type);
}

}  // namespace

void emit_gather(Decoder& decoder) {
  decoder.take("sync");
  decoder.take("aligned");
  decoder.emit({.flow = Flow::kGather});
}

std::vector<Slot> fragment_sources(Decoder& decoder, std::size_t index, std::size_t count,
                                   ptx::Type type) {
  std::vector<Slot> slots;
  for (const ptx::Operand& operand : decoder.elements(index))
    require(slots.emplace_back(decoder.raw(operand, type)).width == Slot::Width::k32);
  require(slots.size() == count);
  return slots;
}

std::vector<Slot> fragment_results(Decoder& decoder, std::size_t count) {
  std::vector<Slot> slots;
  for (const ptx::Operand& operand : decoder.elements(0))
    require(slots.emplace_back(decoder.result(operand, ptx::kU32)).width == Slot::Width::k32);
  require(slots.size() == count);
  return slots;
}

ptx::Type take_factor_type(Decoder& decoder) {
  const ptx::Type type = decoder.take_type();
  require(type.is_half() && !type.is_pair);
  return type;
}

void emit_multiply(Decoder& decoder, Fragments fragments, ptx::Type factors, unsigned a_slots) {
  decoder.emit({.run = multiply_fragments,
                .is_helper = false,
                .target = a_slots,
                .type = factors,
                .fragments = std::make_shared<Fragments>(std::move(fragments))});
}

void emit_tf32_multiply(Decoder& decoder, Fragments fragments, unsigned a_slots) {
  decoder.emit({.run = multiply_tf32_fragments,
                .target = a_slots,
                .type = ptx::kF32,
                .fragments = std::make_shared<Fragments>(std::move(fragments))});
}

std::vector<Slot> addends_of(Decoder& decoder, std::size_t index, std::size_t count,
                             ptx::Type type) {
  if (type == ptx::kF32) return fragment_sources(decoder, index, count, type);
  require(type.is_half());
  std::vector<Slot> addends;
  for (const Slot pair : fragment_sources(decoder, index, count / 2, ptx::kU32)) {
    for (const unsigned shift : {0U, 16U}) {
      const auto widen = [shift, format = Format::of(type)](const Values& v) {
        return std::bit_cast<U32>(static_cast<float>(format.widen(v.a >> shift)));
      };
      addends.push_back(
          decoder.emit_scalar(widen, decoder.temporary(ptx::kF32), {pair}).results[0]);
    }
  }
  return addends;
}

std::vector<Slot> sums_of(Decoder& decoder, std::size_t count, ptx::Type type) {
  if (type == ptx::kF32) return fragment_results(decoder, count);
  require(type.is_half());
  std::vector<Slot> sums(count);
  for (Slot& sum : sums) sum = decoder.temporary(ptx::kF32);
  return sums;
}

void narrow_sums(Decoder& decoder, std::span<const Slot> sums, ptx::Type type) {
  if (type == ptx::kF32) return;
  const auto narrow = [format = Format::of(type)](const Values& v) {
    const auto one = [&](U64 bits) {
      return format.narrow(std::bit_cast<float>(static_cast<U32>(bits)), Rounding::kNearest);
    };
    return one(v.a) | one(v.b) << 16;
  };
  const std::vector<Slot> pairs = fragment_results(decoder, sums.size() / 2);
  for (std::size_t i = 0; i < pairs.size(); ++i)
    decoder.emit_scalar(narrow, pairs[i], {sums[2 * i], sums[2 * i + 1]});
}

void add_product_work(const Op& op, Warp& warp) {
  constexpr unsigned kProductsForAnInstruction = 512;  // they take the host about as long
  warp.block().add_work(op.fragments->products / kProductsForAnInstruction, op);
  // Rounding as a card does takes several times as long again.
  if (warp.block().launch().detail == Detail::kEveryBit)
    warp.block().add_extra_work(4 * op.fragments->products / kProductsForAnInstruction);
}

void load_squares(const Op& op, Warp& warp, Mask /*mask*/) {
  const Places places = resolve(op, warp, lanes_with_rows(op.target), Access::Kind::kLoad);
  for (unsigned lane = 0; lane < 8 * op.target; ++lane) {
    U32* pairs = warp.registers().row<U32>(op.results[lane / 8]);
    std::memcpy(pairs + std::size_t{lane} % 8 * 4, places.pointers[lane], kChunkBytes);
  }
}

void transpose_square(const Op& op, Warp& warp, Mask /*mask*/) {
  std::array<std::array<std::uint16_t, 8>, 8> square;
  std::memcpy(&square, warp.registers().row<U32>(op.sources[0]), sizeof square);
  for (unsigned row = 0; row < 8; ++row) {
    for (unsigned col = 0; col < row; ++col) std::swap(square[row][col], square[col][row]);
  }
  std::memcpy(warp.registers().row<U32>(op.results[0]), &square, sizeof square);
}

Family matrix_family() {
  return {{"mma", decode_mma},
          {"ldmatrix", decode_square_access},
          {"stmatrix", decode_square_access},
          {"movmatrix", decode_square_move}};
}

}  // namespace warpwise::sim
