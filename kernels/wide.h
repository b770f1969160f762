// Kernels over long bit columns, stored one after another. Vectors run along a column.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/aligned.h"
#include "kernels/tally.h"
#include "kernels/target.h"

namespace miner::kernels {

/// Some columns of a matrix. All arrays of words are aligned to a line.
struct WideColumns {
  const Word* matrix;
  std::size_t words;             ///< Of a column: a whole number of lines.
  const Word* shifts;            ///< A row of word i weighs 2^shifts[i]. Null if all weigh 1.
  const std::uint32_t* columns;  ///< Which column of the matrix stands at each position.

  [[nodiscard]] const Word* at(std::size_t position) const {
    return matrix + columns[position] * words;
  }
};

/// `rows` selects rows, a bit for each. A count is the weight of those that a column has.
struct WideKernels {
  /// The number of bits set in both.
  std::uint64_t (*and_popcount)(const Word* a, const Word* b, std::size_t words);

  /// out = a AND b. `out` may be either.
  void (*intersect)(const Word* a, const Word* b, Word* out, std::size_t words);

  /// Counts the positions from `begin` up to `end`.
  void (*tally)(const WideColumns&, const Word* rows, std::uint32_t begin, std::uint32_t end,
                Tally& tally);

  /// Whether `rows` is a subset of one of those columns. Skips any whose bound is below `count`.
  bool (*covered)(const WideColumns&, const Word* rows, std::uint32_t begin, std::uint32_t end,
                  const std::uint32_t* bounds, std::uint32_t count);

  /// Whether one of them reaches `min_count`.
  bool (*any_frequent)(const WideColumns&, const Word* rows, std::uint32_t begin, std::uint32_t end,
                       std::uint32_t min_count);

  /// Takes position 0, whose count is `first_count`, then each one below `end` with which the rows
  /// common to all taken still reach `min_count`. Writes their positions and those rows.
  Grown (*grow)(const WideColumns&, const Word* rows, std::uint32_t end, std::uint32_t first_count,
                std::uint32_t min_count, std::uint32_t* taken, Word* common_rows);

  /// In a tile of 64 lines, `stride` words apart, swaps bit j of line i with bit i of line j, in
  /// each word of the line. That turns 64 columns into 512 rows, and back.
  void (*transpose)(Word* tile, std::size_t stride);
};

const WideKernels& wide_kernels(Target target);

}  // namespace miner::kernels
