#include "problems/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warpwise {
namespace {

constexpr int kMapRows = 12;
constexpr int kMapCols = 66;
constexpr std::uint64_t kEnoughWrongCells = 4096;  // for a sample to show their pattern
constexpr std::int64_t kCellsAtOnce = 4096;

// Takes an output's cells a run at a time. The last extent is its columns, and the rest its rows.
class Comparison {
 public:
  Comparison(const Operand& output, void* got)
      : got_{got, output.element},
        cols_(output.extents.back()),
        rows_(static_cast<int>(output.size() / cols_)) {
    mismatch.array = output.name;
    mismatch.extent = {rows_, cols_};
    mismatch.map_scale = {(rows_ - 1) / kMapRows + 1, (cols_ - 1) / kMapCols + 1};
  }

  [[nodiscard]] bool is_unwritten(std::int64_t cell) const {
    return got_.holds(cell, kUnwrittenBits);
  }

  void add(RightValues right, std::int64_t first, std::int64_t count) {
    cells_ += static_cast<double>(count);
    const auto bytes_of = [&](Elements all) {
      return static_cast<const std::byte*>(all.data) + first * all.element.bytes;
    };
    if (is_integer(got_.element) &&
        std::memcmp(bytes_of(got_), bytes_of(right.values),
                    static_cast<std::size_t>(count * got_.element.bytes)) == 0)
      return;
    if (got_.element == Element{} && are_right_floats(right, first, count)) return;
    for (std::int64_t cell = first; cell < first + count; ++cell) {
      squares_of_all_ += right.values.value(cell) * right.values.value(cell);
      if (!right.admit(got_, cell, cell)) add_wrong(right, cell);
    }
  }

  // A cell that is known to be wrong, and whose right value has not been computed.
  void add_unwritten(std::int64_t cell) {
    ++mismatch.wrong_cells;
    ++mismatch.unwritten_cells;
    draw(cell, '_');
  }

  // What the wrong values say, wherever they are.
  [[nodiscard]] Cause cause_in_values() const {
    if (mismatch.unwritten_cells == mismatch.wrong_cells) return Cause::kNeverWritten;
    if (is_integer(got_.element) && are_added_to_filling_) return Cause::kNotCleared;
    if (!is_exact_ && is_rounding_only())
      return got_.element.bytes == 2 ? Cause::kShortSums : Cause::kRounding;
    if (are_nan_) return Cause::kNotANumber;
    return is_exact_ && rows_ == 1 && cols_ == 1 ? Cause::kTerms : Cause::kUnknown;
  }

  // What their places say too, once the whole output has been added.
  void find_cause(RightValues right) {
    mismatch.cause = cause_in_values();
    mismatch.edge = wrong_edge(right);
    // Wrong values in most of the rows or columns are no fault of the edge.
    const bool is_narrow = 2 * mismatch.edge[0] <= rows_ && 2 * mismatch.edge[1] <= cols_;
    const bool may_be_edge =
        mismatch.cause == Cause::kNeverWritten || (mismatch.cause == Cause::kUnknown && is_narrow);
    if (may_be_edge && mismatch.edge != std::array{0, 0}) mismatch.cause = Cause::kEdge;
    if (is_transposed(right)) mismatch.cause = Cause::kTransposed;
  }

  Mismatch mismatch;

 private:
  // A short cut for the commonest type, with no branch for each cell.
  [[nodiscard]] bool are_right_floats(RightValues right, std::int64_t first,
                                      std::int64_t count) const {
    const auto* got = static_cast<const float*>(got_.data);
    const auto* expected = static_cast<const float*>(right.values.data);
    std::int64_t within = 0;
    for (std::int64_t cell = first; cell < first + count; ++cell)
      within += std::int64_t{std::abs(double{got[cell]} - expected[cell]) <= right.bounds[cell]};
    return within == count;
  }

  void add_wrong(RightValues right, std::int64_t cell) {
    if (mismatch.wrong_cells++ == 0) {
      mismatch.first = {static_cast<int>(cell / cols_), static_cast<int>(cell % cols_)};
      mismatch.got = is_unwritten(cell) ? std::string(kNeverWritten) : text_of(got_, cell);
      mismatch.expected = text_of(right.values, cell);
      is_exact_ = right.bounds[cell] == 0;
    }
    mismatch.unwritten_cells += is_unwritten(cell) ? 1 : 0;
    draw(cell, is_unwritten(cell) ? '_' : 'X');
    squared_error_ += std::pow(got_.value(cell) - right.values.value(cell), 2);
    squares_of_wrong_ += std::pow(right.values.value(cell), 2);
    are_nan_ = are_nan_ && std::isnan(got_.value(cell));
    are_added_to_filling_ =
        are_added_to_filling_ && got_.holds(cell, kUnwrittenBits + right.values.bits(cell));
  }

  void draw(std::int64_t cell, char as) {
    const auto [tall, wide] = mismatch.map_scale;
    if (mismatch.map.empty()) {
      mismatch.map.assign(static_cast<unsigned>((rows_ - 1) / tall + 1),
                          std::string(static_cast<unsigned>((cols_ - 1) / wide + 1), '.'));
    }
    const auto index = static_cast<int>(cell);
    char& mark = mismatch.map[static_cast<unsigned>(index / cols_ / tall)]
                             [static_cast<unsigned>(index % cols_ / wide)];
    if (mark != 'X') mark = as;
  }

  // Short formats are off by under 1%. A term missing from a sum of up to 16,000 is off by more.
  [[nodiscard]] bool is_rounding_only() const {
    if (is_integer(got_.element)) return false;
    if (got_.element.bytes > 2)
      return std::sqrt(squared_error_) <= std::sqrt(squares_of_wrong_) / 128;
    // Here the bound shrinks with the value, so it is the smallest cells that fail.
    return std::sqrt(squared_error_ / static_cast<double>(mismatch.wrong_cells)) <=
           std::sqrt(squares_of_all_ / cells_) / 32;
  }

  [[nodiscard]] bool is_transposed(RightValues right) const {
    for (int cell = 0; cell < rows_ * cols_; ++cell) {
      if (!right.admit(got_, cell % cols_ * rows_ + cell / cols_, cell)) return false;
    }
    return true;
  }

  // How many last rows and last columns are just the wrong cells; {0, 0} if that is not the
  // pattern.
  [[nodiscard]] std::array<int, 2> wrong_edge(RightValues right) const {
    std::int64_t good_rows = 0;
    std::int64_t good_cols = 0;
    for (int cell = 0; cell < rows_ * cols_; ++cell) {
      if (!right.admit(got_, cell, cell)) continue;
      good_rows = cell / cols_ + 1;
      good_cols = std::max<std::int64_t>(good_cols, cell % cols_ + 1);
    }
    const auto right_cells = rows_ * cols_ - static_cast<std::int64_t>(mismatch.wrong_cells);
    if (right_cells == 0 || right_cells != good_rows * good_cols) return {0, 0};
    return {static_cast<int>(rows_ - good_rows), static_cast<int>(cols_ - good_cols)};
  }

  Elements got_;
  int cols_;
  int rows_;
  double cells_ = 0;
  double squares_of_all_ = 0;
  // The rest is about the wrong cells.
  double squares_of_wrong_ = 0;
  double squared_error_ = 0;
  bool is_exact_ = false;
  bool are_nan_ = true;
  bool are_added_to_filling_ = true;
};

}  // namespace

std::string text_of(Elements array, std::int64_t index) {
  if (array.element.encoding == Encoding::kSigned) return std::to_string(array.signed_value(index));
  if (array.element.encoding == Encoding::kUnsigned) return std::to_string(array.bits(index));
  return array.element.bytes == 8 ? fmt::format("{}", array.value(index))
                                  : fmt::format("{}", static_cast<float>(array.value(index)));
}

Mismatch compare(const Operand& output, void* got, RightValues right) {
  Comparison comparison(output, got);
  comparison.add(right, 0, output.size());
  if (comparison.mismatch.wrong_cells > 0) comparison.find_cause(right);
  return comparison.mismatch;
}

Mismatch compare_sample(const Operand& output, void* got, Reference& reference,
                        const EachRun& each_run) {
  Comparison comparison(output, got);
  Mismatch& mismatch = comparison.mismatch;
  mismatch.is_of_sample = true;
  // Millions of cells may be unwritten, and their right values would take minutes. An integer's
  // filling is a value like any other, so it proves nothing.
  if (!is_integer(output.element)) {
    each_run([&](std::int64_t first, std::int64_t count) {
      for (std::int64_t cell = first; cell < first + count; ++cell) {
        if (!comparison.is_unwritten(cell)) continue;
        mismatch.wrong_cells > 0 ? comparison.add_unwritten(cell)
                                 : comparison.add(reference.of(output, cell, 1), cell, 1);
      }
    });
  }
  if (mismatch.wrong_cells == 0) {
    each_run([&](std::int64_t first, std::int64_t count) {
      while (count > 0 && mismatch.wrong_cells < kEnoughWrongCells) {
        const std::int64_t some = std::min(count, kCellsAtOnce);
        comparison.add(reference.briefly(output, first, some), first, some);
        mismatch.compared_cells += static_cast<std::uint64_t>(some);
        first += some;
        count -= some;
      }
    });
  }
  if (mismatch.wrong_cells > 0) mismatch.cause = comparison.cause_in_values();
  return mismatch;
}

}  // namespace warpwise
