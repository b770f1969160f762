#include "arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace miner::python {
namespace {

// The cells that are turned into records at once, so that those stay in cache, and the least run of
// a column that is worth a jump to it (the one-hot table of the python suite).
constexpr std::size_t kCellsAtOnce = 1 << 18;
constexpr std::size_t kMinColumnRun = 4096;

// Finds true cells with no branch on their values, which on sparse data would mostly be
// mispredicted.
class CellScanner {
 public:
  /// Calls `visit` with the index of each cell that is not 0, in no fixed order. Meanwhile it
  /// fetches the cells that lie `ahead` further on.
  template <class Visit>
  void scan(const std::uint8_t* cells, std::size_t size, std::size_t ahead, Visit visit) {
    if (marks_.size() < size / 64 + 1) marks_.resize(size / 64 + 1);
    Marks* const marks = marks_.data();
    std::size_t marked = 0;
    std::size_t at = 0;
    for (; at + kTile <= size; at += kTile) {
      __builtin_prefetch(cells + at + ahead);
      __builtin_prefetch(cells + at + ahead + kTile / 2);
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
      scanner.scan(cells + first * width, count * width, kMinColumnRun,
                   [&, across = static_cast<std::uint32_t>(width)](std::uint32_t at) {
                     hits.emplace_back(at / across, at % across);
                   });
    }
    for (std::size_t column = 0; !by_rows && column < width; ++column) {
      scanner.scan(cells + column * rows + first, count, rows,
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

nb::tuple sort_groups(const Vector<std::int64_t>& groups, std::size_t count) {
  std::vector<std::int64_t> offsets(count + 1);
  const std::span<std::int64_t> next = std::span(offsets).subspan(1);
  for (const std::size_t group : span_of(groups)) {
    if (group >= count) throw nb::value_error("a row number is out of range");
    ++next[group];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});
  std::vector<std::int64_t> order(groups.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[next[groups.data()[i]]++] = i;
  return nb::make_tuple(to_numpy(std::move(order)), to_numpy(std::move(offsets)));
}

nb::tuple pivot_runs(const Vector<std::int32_t>& ranks, std::int32_t shard, std::int32_t shards) {
  struct Run {
    std::int32_t pivot;
    std::int64_t start;
  };
  std::vector<Run> open;  // Their pivots descend.
  std::vector<std::int64_t> pivots;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> ends;
  const auto size = static_cast<std::int64_t>(ranks.size());
  for (std::int64_t at = 0; at <= size; ++at) {
    const std::int32_t rank = at < size ? ranks.data()[at] : -1;
    std::int64_t start = at;
    for (; !open.empty() && (rank < 0 || open.back().pivot < rank); open.pop_back()) {
      start = open.back().start;
      if (open.back().pivot % shards != shard) continue;
      pivots.push_back(open.back().pivot);
      starts.push_back(start);
      ends.push_back(at);
    }
    if (rank >= 0 && (open.empty() || open.back().pivot != rank)) open.push_back({rank, start});
  }
  return nb::make_tuple(to_numpy(std::move(pivots)), to_numpy(std::move(starts)),
                        to_numpy(std::move(ends)));
}

nb::tuple gather(const Vector<std::int32_t>& values, const Vector<std::int64_t>& starts,
                 const Vector<std::int64_t>& ends) {
  std::vector<std::int64_t> offsets(std::min(starts.size(), ends.size()) + 1);
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
    const std::size_t start = starts.data()[i];
    const std::size_t end = ends.data()[i];
    if (start > end || end > values.size()) throw nb::value_error("a stretch is out of range");
    offsets[i + 1] = offsets[i] + (end - start);
  }
  std::vector<std::int32_t> gathered(offsets.back());
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
    constexpr std::size_t kAhead = 16;
    if (i + kAhead < starts.size()) __builtin_prefetch(values.data() + starts.data()[i + kAhead]);
    std::copy_n(values.data() + starts.data()[i], offsets[i + 1] - offsets[i],
                gathered.data() + offsets[i]);
  }
  return nb::make_tuple(to_numpy(std::move(gathered)), to_numpy(std::move(offsets)));
}

}  // namespace miner::python
