// The inner loops of the repeat search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/aligned.h"
#include "kernels/target.h"

namespace miner::kernels {

/// One pattern Px of a trie, which is walked depth first.
struct TrieStep {
  std::uint32_t length;      ///< Of Px, below kWordBits.
  std::uint32_t symbol;      ///< x
  std::uint32_t candidates;  ///< How many symbols to try after Px.
};

/// A stretch of the appearing bit-sequences, in whole lines. The word before each is readable.
struct Tile {
  const Word* appear;  ///< Symbol x's is at appear + x * stride.
  std::size_t stride;
  const Word* joined;  ///< The positions that may continue an occurrence.
  std::size_t words;
};

struct RepeatKernels {
  /// The most keys that sort_few takes.
  static constexpr std::size_t kFewKeys = 64;

  /// Koh and Chou's step. From where x may follow P (`follow`) and where x appears, writes where a
  /// symbol may follow Px: shift(follow AND appear) AND joined. Takes whole lines, and reads and
  /// writes the word before them too, so that 63 steps in a row carry correctly into a tile.
  void (*shift_and)(const Word* follow, const Word* appear, const Word* joined, std::size_t words,
                    Word* out);

  /// Walks `steps` over one tile, and adds to `counts` how often each step's pattern is followed by
  /// each of its `candidates`. `rows` is scratch: for each length from 0, a line and a tile.
  void (*count_candidates)(std::span<const TrieStep> steps, const std::uint32_t* candidates,
                           const Tile& tile, Word* rows, std::uint32_t* counts);

  /// Sorts at most kFewKeys distinct keys into `out`. A line past them is readable.
  void (*sort_few)(const Word* keys, std::size_t size, Word* out);
};

const RepeatKernels& repeat_kernels(Target target);

}  // namespace miner::kernels
