// `wmma` on 16 x 16 x 16 tiles, and 16 x 16 x 8 in TF32. It is not a unit of its own: as on a card,
// it is made of ordinary loads and stores, `ldmatrix` and `mma`.
#include "sim/fragments.hpp"
#include "sim/instructions/matrix.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

// A tile in memory, whose address is operand `address_index` and whose stride is the third.
class TileInMemory {
 public:
  TileInMemory(Decoder& d, std::size_t address_index, ptx::Type type)
      : d_(d), bytes_(type.bytes()), base_{.space = d.take_space()} {
    d.set_address(base_, address_index);
    stride_ = d.operand_count() > 2 ? d.source(2, ptx::kU32) : d.constant(16, ptx::kU32);
  }

  [[nodiscard]] bool is_shared() const { return base_.space == ptx::Space::kShared; }

  // An access of `words` in each lane, at the row and column in memory that `coord_of` gives it.
  Op access(Op::Run run, unsigned words, const std::function<Coord(unsigned)>& coord_of) {
    Op op = base_;
    PerLane<Coord> coords;
    for (unsigned lane = 0; lane < kLanes; ++lane) coords[lane] = coord_of(lane);
    const auto address = [coords, bytes = bytes_](const Values& v) {
      const Coord coord = coords[v.c];
      return v.a + (coord.row * v.b + coord.col) * bytes;
    };
    const Slot lane = d_.builder().special("%laneid").value_or(Slot{});
    const Slot result = d_.builder().new_register(base_.sources[0].width);
    op.sources[0] = d_.emit_scalar(address, result, {base_.sources[0], stride_, lane}).results[0];
    op.run = run;
    op.stores = run == run_store;
    op.loads = !op.stores;
    op.is_helper = false;
    op.type = ptx::kU32;
    op.count = words;
    return op;
  }

 private:
  Decoder& d_;
  unsigned bytes_;
  Op base_;
  Slot stride_;
};

// A fragment of half precision has each of its four registers twice.
unsigned registers_of(ptx::Type factors) {
  return factors.kind == ptx::Type::Kind::kBfloat ? 4 : 8;
}

U32 same_word(U32 word) { return word; }

void load_factor(Decoder& d, bool is_a) {
  const bool is_transposed = (d.take_any({"row", "col"}) == "row") != is_a;
  const ptx::Type type = take_factor_type(d);
  const std::vector<Slot> results = fragment_results(d, registers_of(type));
  TileInMemory tile(d, 1, type);
  const auto in_memory = [=](unsigned square, Coord inside) {
    const Coord corner = (is_a ? in_a : in_bt)(0, 2 * square);
    return is_transposed ? Coord{corner.col + inside.row, corner.row + inside.col}
                         : Coord{corner.row + inside.row, corner.col + inside.col};
  };

  if (tile.is_shared()) {
    Op op = tile.access(load_squares, 4, [=](unsigned lane) {
      return in_memory(lane / 8, {lane % 8, 0});
    });
    op.role = Role::kMoveSquares;
    op.target = 4;
    std::copy_n(results.begin(), 4, op.results.begin());
    d.emit(op);
  }
  for (unsigned square = 0; square < 4; ++square) {
    if (!tile.is_shared()) {
      Op op = tile.access(run_load, 1,
                          [=](unsigned lane) { return in_memory(square, in_square(lane, 0)); });
      op.results[0] = results[square];
      d.emit(op);
    }
    if (is_transposed) d.emit(transpose_square, results[square], {results[square]});
    if (results.size() > 4) d.emit(lanewise<same_word>, results[square + 4], {results[square]});
  }
}

void load_tf32_factor(Decoder& d, bool is_a) {
  const bool is_transposed = (d.take_any({"row", "col"}) == "row") != is_a;
  const std::vector<Slot> results = fragment_results(d, 4);
  require(d.operand_count() > 2);  // without a stride, a row of this tile is not always 16 long
  TileInMemory tile(d, 1, ptx::kF32);
  for (unsigned index = 0; index < results.size(); ++index) {
    Op op = tile.access(run_load, 1, [=](unsigned lane) {
      const unsigned line = lane / 4 + 8 * (is_a ? index % 2 : index / 2);
      const unsigned step = lane % 4 + 4 * (is_a ? index / 2 : index % 2);
      return is_transposed ? Coord{step, line} : Coord{line, step};
    });
    op.results[0] = results[index];
    d.emit(op);
  }
}

// Each register is one 8 x 8 square.
void move_half_sums(Decoder& d, bool is_load, bool is_transposed, ptx::Type type) {
  require(type.is_half());
  const std::vector<Slot> squares =
      is_load ? fragment_results(d, 4) : fragment_sources(d, 1, 4, ptx::kU32);
  TileInMemory tile(d, is_load ? 1 : 0, type);
  for (unsigned index = 0; index < squares.size(); ++index) {
    Slot square = squares[index];
    if (is_transposed && !is_load)
      square = d.emit(transpose_square, d.temporary(ptx::kU32), {square}).results[0];
    Op op = tile.access(is_load ? run_load : run_store, 1, [=](unsigned lane) {
      const Coord corner = in_a(0, 2 * index);
      const Coord inside = in_square(lane, 0);
      return is_transposed ? Coord{corner.col + inside.row, corner.row + inside.col}
                           : Coord{corner.row + inside.row, corner.col + inside.col};
    });
    (is_load ? op.results[0] : op.sources[1]) = square;
    d.emit(op);
    if (is_transposed && is_load) d.emit(transpose_square, square, {square});
  }
}

void move_sums(Decoder& d, bool is_load) {
  const bool is_transposed = d.take_any({"row", "col"}) == "col";
  if (const ptx::Type type = d.take_type(); type != ptx::kF32)
    return move_half_sums(d, is_load, is_transposed, type);
  const std::vector<Slot> sums =
      is_load ? fragment_results(d, 8) : fragment_sources(d, 1, 8, ptx::kF32);
  TileInMemory tile(d, is_load ? 1 : 0, ptx::kF32);
  const unsigned width = is_transposed ? 1 : 2;
  for (unsigned index = 0; index < sums.size(); index += width) {
    Op op = tile.access(is_load ? run_load : run_store, width, [=](unsigned lane) {
      const Coord coord = in_a(lane, index);
      return is_transposed ? Coord{coord.col, coord.row} : coord;
    });
    std::copy_n(&sums[index], width, is_load ? op.results.data() : &op.sources[1]);
    d.emit(op);
  }
}

// The types are those of the sums and the addends, with the factors' between them. Factors of half
// precision go unsaid.
void multiply_tiles(Decoder& d, unsigned depth) {
  d.take("row");
  d.take("col");
  const bool is_tf32 = d.take("tf32");
  require(is_tf32 == (depth == 8));
  const ptx::Type factors{d.take("bf16") ? ptx::Type::Kind::kBfloat : ptx::Type::Kind::kFloat, 16};
  const ptx::Type type = d.take_type();
  const std::vector<Slot> sums = sums_of(d, 8, type);
  Fragments fragments{sums, {}, 16 * 16 * depth};
  for (const std::size_t operand : {1U, 2U}) {
    const std::vector<Slot> slots =
        fragment_sources(d, operand, is_tf32 ? 4 : registers_of(factors), ptx::kU32);
    fragments.sources.insert(fragments.sources.end(), slots.begin(), slots.begin() + 4);
  }
  for (const Slot addend : addends_of(d, 3, 8, d.take_type())) fragments.sources.push_back(addend);
  if (is_tf32) return emit_tf32_multiply(d, std::move(fragments), 4);
  emit_multiply(d, std::move(fragments), factors, 4);
  narrow_sums(d, sums, type);
}

void decode_wmma(Decoder& d) {
  const std::string_view shape = d.take_any({"m16n16k16", "m16n16k8"});
  require(!shape.empty());
  emit_gather(d);
  if (d.take("mma")) return multiply_tiles(d, shape == "m16n16k8" ? 8 : 16);
  const bool is_load = d.take_any({"load", "store"}) == "load";
  const std::string_view matrix = d.take_any({"a", "b", "c", "d"});
  if (matrix != "a" && matrix != "b") return move_sums(d, is_load);
  (d.take("tf32") ? load_tf32_factor : load_factor)(d, matrix == "a");
}

}  // namespace

Family wmma_family() { return {{"wmma", decode_wmma}}; }

}  // namespace warpwise::sim
