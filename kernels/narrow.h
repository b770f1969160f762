// Kernels over many short bit columns, stored word by word: the first word of every column, then
// the second. Vectors run across columns, so nothing is summed over lanes and empty words are
// skipped.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/aligned.h"
#include "kernels/tally.h"
#include "kernels/target.h"

namespace miner::kernels {

/// 64 rows of a matrix, and a selection of them.
struct Band {
  Word* cells;  ///< Each column's word. Aligned, and padded to whole lines.
  Word rows;
  Word shift;  ///< A row weighs 2^shift.
};

/// A band's place in a matrix with fewer bands.
struct Fold {
  std::uint32_t band;
  std::uint32_t rotation;
};

/// The rows of a matrix whose bands all weigh 1, each as a bit for every column. A line more may
/// be read after the last.
struct RowBits {
  const Word* bits;
  std::size_t stride;  ///< In words. Row r of band b is the (64 b + r + 1)th; the 0th is empty.
};

struct NarrowKernels {
  /// Writes the bands in which the column at `position` has a selected row, with just those rows
  /// selected. Returns how many.
  std::size_t (*select)(const Band* bands, std::size_t size, std::uint32_t position, Band* out);

  /// Counts the positions below `end`, but for `skip`. Returns how many of the frequent ones lie
  /// below `skip`.
  std::uint32_t (*tally)(const Band* bands, std::size_t size, std::uint32_t end, std::uint32_t skip,
                         Tally& tally);

  /// Whether a column from `begin` up to `end` is in all selected rows.
  bool (*covered)(const Band* bands, std::size_t size, std::uint32_t begin, std::uint32_t end);

  /// Writes where each row of the column at `position` starts in `rows`, and a few empty rows more.
  void (*list_rows)(const Band* bands, std::size_t size, std::uint32_t position, std::size_t stride,
                    std::uint32_t* starts);

  /// Whether a column from `begin` up to `end` is in all `count` listed rows.
  bool (*covered_by_rows)(const Word* rows, const std::uint32_t* starts, std::size_t count,
                          std::uint32_t begin, std::uint32_t end);

  /// As tally(), for `tally.whole` rows that are few for their bands. It sums the listed rows, 512
  /// columns at a time in bit-sliced counters, and counts only the columns that reach `min_count`.
  /// Those after `skip` are not counted even then, and are listed as frequent with `tally.whole`.
  std::uint32_t (*tally_by_rows)(const Word* rows, const std::uint32_t* starts, const Band* bands,
                                 std::size_t size, std::uint32_t end, std::uint32_t skip,
                                 Tally& tally);

  /// As WideKernels::grow. `common` gets `size` bands.
  Grown (*grow)(const Band* bands, std::size_t size, std::uint32_t end, std::uint32_t first_count,
                std::uint32_t min_count, std::uint32_t* taken, Band* common);

  /// Plans a matrix with fewer bands: those of one weight share a band where a rotation keeps their
  /// selected rows apart. That drops unselected rows as pext would, on any CPU. Fills in `folds`,
  /// and `rows` and `shift` of `out`, and returns the number of new bands.
  std::size_t (*plan_folds)(const Band* bands, std::size_t size, Fold* folds, Band* out);

  /// Fills the planned matrix. Its column j is made from the words `cells[offsets[j]]`.
  void (*fold)(const Band* bands, std::size_t size, const Fold* folds, const std::size_t* offsets,
               std::uint32_t columns, const Band* out);

  /// Sorts distinct keys into descending order. `keys` has room for a line more.
  void (*sort_keys)(Key* keys, std::size_t size);
};

const NarrowKernels& narrow_kernels(Target target);

}  // namespace miner::kernels
