#include "one_hot.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace miner::python {
namespace {

// The cells that are turned into records at once, so that those stay in cache, and the least run of
// a column that is worth a jump to it (the one-hot table of the python suite).
constexpr std::size_t kCellsAtOnce = 1 << 18;
constexpr std::size_t kMinColumnRun = 1 << 15;
constexpr std::size_t kCellsAhead = 2048;

// Finds true cells with no branch on their values, which on sparse data would mostly be
// mispredicted.
class CellScanner {
 public:
  /// Calls `visit` with the index of each cell that is not 0, in no fixed order.
  template <class Visit>
  void scan(const std::uint8_t* cells, std::size_t size, Visit visit) {
    if (marks_.size() < size / 64 + 1) marks_.resize(size / 64 + 1);
    Marks* const marks = marks_.data();
    std::size_t marked = 0;
    std::size_t at = 0;
    for (; at + kTile <= size; at += kTile) {
      __builtin_prefetch(cells + at + kCellsAhead);
      __builtin_prefetch(cells + at + kCellsAhead + kTile / 2);
      // Bit i of byte j stands for cell at + 16 i + j.
      Lanes bytes{};
      for (std::size_t i = 0; i < 8; ++i) {
        Lanes row;
        std::memcpy(&row, cells + at + kLanes * i, kLanes);
        bytes |= (row != 0) & static_cast<signed char>(1 << i);
      }
      for (std::size_t half = 0; half < kLanes; half += 8) {
        static_assert(std::endian::native == std::endian::little);
        std::uint64_t bits = 0;
        std::memcpy(&bits, reinterpret_cast<const char*>(&bytes) + half, 8);
        marks[marked] = {bits, at + half};
        marked += bits != 0;
      }
    }
    for (; at < size; ++at) {
      if (cells[at] != 0) visit(at);
    }
    while (marked != 0) {
      const std::size_t count = std::exchange(marked, 0);
      for (std::size_t i = 0; i < count; ++i) {
        const auto [bits, first] = marks[i];
        const unsigned bit = std::countr_zero(bits);
        visit(first + bit % 8 * kLanes + bit / 8);
        marks[marked] = {bits & (bits - 1), first};
        marked += (bits & (bits - 1)) != 0;
      }
    }
  }

 private:
  static constexpr std::size_t kLanes = 16;
  static constexpr std::size_t kTile = 8 * kLanes;

  using Lanes [[gnu::vector_size(kLanes)]] = signed char;

  struct Marks {
    std::uint64_t bits;
    std::size_t first;
  };

  std::vector<Marks> marks_;
};

}  // namespace

nb::tuple true_cells(const Matrix& matrix) {
  const auto* const cells = reinterpret_cast<const std::uint8_t*>(matrix.data());
  const std::size_t rows = matrix.shape(0);
  const std::size_t width = matrix.shape(1);
  const bool by_rows = width <= 1 || matrix.stride(1) == 1;
  const std::size_t step =
      std::max(kCellsAtOnce / std::max<std::size_t>(width, 1), by_rows ? 1 : kMinColumnRun);
  std::vector<std::int32_t> columns;
  std::vector<std::int64_t> offsets(rows + 1);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> hits;  // A row of this step, and a column.
  CellScanner scanner;
  for (std::size_t first = 0; first < rows; first += step) {
    const std::size_t count = std::min(step, rows - first);
    hits.clear();
    if (by_rows) {
      scanner.scan(cells + first * width, count * width,
                   [&, across = static_cast<std::uint32_t>(width)](std::uint32_t at) {
                     hits.emplace_back(at / across, at % across);
                   });
    }
    for (std::size_t column = 0; !by_rows && column < width; ++column) {
      scanner.scan(cells + column * rows + first, count,
                   [&](std::size_t row) { hits.emplace_back(row, column); });
    }
    std::int64_t* const next = &offsets[first + 1];
    for (const auto& hit : hits) ++next[hit.first];
    std::exclusive_scan(next, next + count, next, offsets[first]);
    columns.resize(columns.size() + hits.size());
    for (const auto& [row, column] : hits) columns[next[row]++] = column;
  }
  return nb::make_tuple(to_numpy(std::move(columns)), to_numpy(std::move(offsets)));
}

}  // namespace miner::python
