// Which form suits a projection. Costs are in nanoseconds, and every figure here is fitted on the
// itemsets suite of `./run bench`. The choice of
// lists shows in the order of an answer, so it rests on the data alone, in whole numbers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "itemsets/node.h"

namespace miner::itemsets {

__extension__ using Cost = unsigned __int128;

/// Dropping the excluded items that are no longer frequent pays with this many candidates.
inline constexpr std::uint32_t kCandidatesToDropExcluded = 3;

/// Twins are looked for if the pairs in records this wide are so many for each cell of the window.
inline constexpr std::size_t kWideRecord = 512;
inline constexpr std::size_t kPairsToLookForTwins = 16;

inline constexpr std::uint32_t kMostRowsToNarrow = 128;

struct Shape {
  std::uint64_t min_count = 0;
  std::uint64_t rows = 0;
  std::uint64_t candidates = 0;
  std::uint64_t excluded = 0;
  std::uint64_t candidate_cells = 0;  ///< The sum of the candidates' counts.
  std::uint64_t candidate_words = 0;  ///< The same, with each count capped at a column's words.
  std::uint64_t scanned_cells = 0;    ///< What reading the rows as lists goes through.
  std::uint64_t merged_words = 0;     ///< Of a column, if equal rows are merged.

  [[nodiscard]] Cost words() const {
    return merged_words != 0 ? merged_words : kernels::words_for(rows);
  }

  /// The columns that a typical child counts.
  [[nodiscard]] Cost counted() const { return candidates / 2 + excluded; }

  /// Of clearing a matrix of bits.
  [[nodiscard]] Cost matrix_cost() const { return words() * (candidates + excluded) / 4; }
};

inline Cost cost_as_lists(const Shape& shape) {
  constexpr Cost kPerRow = 4;
  constexpr Cost kPerChild = 64;
  return shape.candidate_cells * (kPerRow * shape.rows + shape.scanned_cells) / shape.rows +
         shape.candidates * kPerChild;
}

inline Cost cost_as_wide(const Shape& shape) {
  constexpr Cost kWordsCountedPerNs = 16;
  constexpr Cost kWordsToStartAColumn = 24;
  constexpr Cost kWordsRepackedPerNs = 2;
  // The nearer that a typical pair is to frequent, the more columns each child has to repack.
  const Cost mean_count = shape.candidate_cells / shape.candidates;
  const Cost repacked = std::min(
      shape.counted(), shape.counted() * mean_count * mean_count / shape.rows / shape.min_count);
  const Cost child = shape.counted() * (shape.words() + kWordsToStartAColumn) / kWordsCountedPerNs +
                     repacked * shape.words() / kWordsRepackedPerNs;
  return shape.matrix_cost() + shape.candidates * child;
}

/// Twice that of looking up every row, since it may come to nothing.
inline Cost cost_of_merging(const Shape& shape) {
  constexpr Cost kPerRow = 25;
  constexpr Cost kPerCell = 2;
  return 2 * (shape.rows * kPerRow + shape.candidate_cells * kPerCell);
}

// A narrow child is counted band by band or row by row. Each step covers this many columns a
// nanosecond, after a start that costs as much as so many columns more.
inline constexpr std::uint64_t kColumnsPerNsInABand = 8;
inline constexpr std::uint64_t kColumnsToStartABand = 32;
inline constexpr std::uint64_t kColumnsPerNsInARow = 256;
inline constexpr std::uint64_t kColumnsToStartARow = 512;

inline Cost cost_as_narrow(const Shape& shape) {
  const Cost by_bands =
      shape.candidate_words * (shape.counted() + kColumnsToStartABand) / kColumnsPerNsInABand;
  const Cost by_rows = shape.matrix_cost() + shape.candidate_cells *
                                                 (shape.counted() + kColumnsToStartARow) /
                                                 kColumnsPerNsInARow;
  return shape.matrix_cost() + shape.candidates * shape.words() / 2 + std::min(by_bands, by_rows);
}

/// The form in which the level below a projection is cheapest to count.
inline Form cheapest_form(const Shape& shape, bool narrow_allowed) {
  // Narrow matrices are copied at each step, which only pays while few rows stay.
  constexpr std::uint64_t kFewRows = 256;
  constexpr Cost kFewBitsAWord = 8;
  const bool sparse = shape.rows <= kFewRows ||
                      shape.candidate_cells < shape.candidates * shape.words() * kFewBitsAWord;
  const Cost lists = cost_as_lists(shape);
  const Cost wide = cost_as_wide(shape);
  if (narrow_allowed && sparse) {
    const Cost narrow = cost_as_narrow(shape);
    if (narrow <= wide) return narrow < lists ? Form::narrow : Form::lists;
  }
  return wide < lists ? Form::wide : Form::lists;
}

/// Whether to count `columns` columns row by row, over `rows` rows of a node with `bands` bands.
inline bool should_sum_rows(std::uint64_t rows, std::uint64_t bands, std::uint64_t columns) {
  return rows * (columns + kColumnsToStartARow) <
         std::min(rows, bands) * columns * (kColumnsPerNsInARow / kColumnsPerNsInABand);
}

/// Whether a narrow node with `cells` bits set has children enough that are counted that way.
inline bool should_keep_row_bits(const Node& node, std::uint64_t cells) {
  const std::uint64_t bands = node.narrow.size;
  const std::uint64_t rows = node.counts[node.candidates / 2];
  const std::uint64_t words = bands * kWordBits * kernels::words_for(node.total);
  const Cost saved = Cost{node.candidates} * std::min(rows, bands) *
                     (node.total - node.candidates / 2) / kColumnsPerNsInABand / 2;
  const bool fits_offsets = words < 1U << 31;
  return fits_offsets && should_sum_rows(rows, bands, node.total) && saved > cells + words / 8;
}

inline constexpr std::uint32_t kWholeShare = 4096;

/// Whether a narrow child should look for an excluded item in all its rows before it is counted,
/// given the share of the latest children that had one. Long similar records make that high.
inline bool should_look_for_cover(const Node& parent, std::uint32_t covered_share) {
  constexpr std::uint32_t kManyCandidates = 1024;
  return covered_share > kWholeShare * 3 / 10 || parent.candidates >= kManyCandidates;
}

/// Whether a wide node has so few rows left that they fold into a few words.
inline bool should_narrow(const Node& node) {
  constexpr std::uint32_t kLeastCandidates = 6;
  return node.count <= kMostRowsToNarrow && node.candidates >= kLeastCandidates;
}

/// Whether to repack a wide node under which about `column_counts` columns will be counted.
inline bool should_repack(const Node& node, std::uint64_t column_counts) {
  constexpr std::uint64_t kWordsSavedPerNs = 24;
  constexpr std::uint64_t kPerTransposedWord = 24;
  constexpr std::uint64_t kPerRow = 4;
  constexpr std::uint64_t kToStart = 500;
  const std::uint64_t words = node.wide.words;
  const std::uint64_t rows = std::min<std::uint64_t>(node.count, words * kWordBits);
  const std::uint64_t repacking =
      kernels::words_for(node.total) * (words * kPerTransposedWord + rows * kPerRow) + kToStart;
  return words > 2 * kernels::kLineWords &&
         column_counts / kWordsSavedPerNs * (words - kernels::kLineWords) > repacking;
}

}  // namespace miner::itemsets
