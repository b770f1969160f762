// A list of at most 64 positions, sorted by their next word of codes. Its patterns are then read a
// length at a time from masks with a bit for each position, which takes few branches.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include "kernels/repeats.h"
#include "repeats/text.h"

namespace miner::repeats {

class ShortList {
 public:
  static constexpr std::size_t kMostPositions = kernels::RepeatKernels::kFewKeys;

  /// Sorts `positions`, at least two, which begin `length` equal symbols.
  ShortList(const Codes text, const kernels::RepeatKernels& kernels, Position* positions,
            std::size_t size, std::size_t length, bool with_left) {
    std::array<Word, kMostPositions + kernels::kLineWords> keys;
    std::array<Word, kMostPositions> sorted;
    std::array<Position, kMostPositions> unsorted;
    std::array<Code, kMostPositions> lefts;
    std::size_t i = 0;
    do {
      unsorted[i] = positions[i];
      keys[i] = (text.from(unsorted[i] + length) & -kMostPositions) | i;
      lefts[i] = with_left ? text[unsorted[i] - 1] : kStop;
    } while (++i < size);
    kernels.sort_few(keys.data(), size, sorted.data());

    std::fill_n(sharing_.begin(), text.per_word() + 1, 0);
    positions[0] = unsorted[sorted[0] % kMostPositions];
    Code left = lefts[sorted[0] % kMostPositions];
    Word changes = 0;
    Word levels = 0;
    for (Word bit = i = 1; i < size; ++i, bit *= 2) {
      const std::size_t from = sorted[i] % kMostPositions;
      positions[i] = unsorted[from];
      const unsigned shared = text.shared(sorted[i - 1], sorted[i]);
      sharing_[shared] |= bit;
      levels |= Word{1} << shared;
      changes |= bit & -(Word{left != lefts[from]} | Word{left == kStop});
      left = lefts[from];
    }
    left_changes_ = changes;
    levels_ = levels;
  }

  /// Bit i is set if positions i and i + 1 go on with exactly `codes` equal symbols.
  [[nodiscard]] Word sharing(unsigned codes) const { return sharing_[codes]; }

  /// Bit i is set if sharing(i) is not 0.
  [[nodiscard]] Word levels() const { return levels_; }

  /// Bit i is set if no one symbol precedes both.
  [[nodiscard]] Word left_changes() const { return left_changes_; }

 private:
  std::array<Word, Codes::kReadBits + 1> sharing_;
  Word levels_;
  Word left_changes_;
};

/// In the next three, bit i of `joined` says that positions i and i + 1 are in one run.
///
/// The last position of each run that holds one of `marks`: a carry takes it there.
inline Word ends_of_marked(Word joined, Word marks) {
  return (joined + (joined & marks)) & ~joined;
}

/// The positions from which `count` in a row, at least 2, are in one run.
inline Word starts_of(std::size_t count, Word joined) {
  for (std::size_t width = 1; width + 1 < count;) {
    const std::size_t step = std::min(width, count - 1 - width);
    joined &= joined >> step;
    width += step;
  }
  return joined;
}

/// The run whose last position is the lowest bit of `ends`.
inline Range first_run(Word joined, Word ends) {
  return {static_cast<Position>(std::bit_width(~joined & (ends - 1) & ~ends)),
          static_cast<Position>(std::countr_zero(ends) + 1)};
}

}  // namespace miner::repeats
