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

struct NarrowKernels {
  /// Writes the bands in which the column at `position` has a selected row, with just those rows
  /// selected. Returns how many.
  std::size_t (*select)(const Band* bands, std::size_t size, std::uint32_t position, Band* out);

  /// Counts the positions below `end`, but for `skip`. Returns how many of the frequent ones lie
  /// below `skip`.
  std::uint32_t (*tally)(const Band* bands, std::size_t size, std::uint32_t end, std::uint32_t skip,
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
