// Splits a position list by the symbols that come next, up to a word of them at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/lists.h"
#include "kernels/repeats.h"
#include "query/budget.h"
#include "query/pace.h"
#include "repeats/text.h"

namespace miner::repeats {

/// The occurrences of one pattern: a stretch of the one array of positions.
struct List {
  Range range;
  std::uint32_t length;   ///< Of the pattern.
  std::uint32_t entropy;  ///< Of a symbol in the last split, in 256ths of a bit.

  [[nodiscard]] std::size_t size() const { return range.end - range.begin; }
};

/// The positions before and at `at` go on with `shared` equal symbols.
struct Gap {
  std::uint32_t at;
  std::int32_t shared;
};

/// A list once it is ordered by its next `codes` symbols, so that the occurrences of each longer
/// pattern are a run. Between two gaps lie positions that agree, or too few to be frequent. The
/// last gap is at the list's size, and shares −1.
struct Split {
  std::span<const Gap> gaps;
  unsigned codes;
  std::uint32_t entropy;
};

/// For one thread. A Split lasts until the next call.
class Splitter {
 public:
  Splitter(const Text& text, std::size_t symbols, kernels::Target target, Budget& budget);

  /// Fills `positions` with those of the text's symbols, and splits them, on several threads.
  Split split_text(Position* positions, std::size_t most_codes, Count least, unsigned threads);

  /// `positions` are those of `list`. `least` is the lowest count of use, at least 2.
  Split split(const List& list, Position* positions, std::size_t most_codes, Count least);

 private:
  // The positions with one key.
  struct Bin {
    Word key;
    std::uint32_t count;  // Then the place of the next one.
  };

  class GapWriter;

  [[nodiscard]] bool is_noisy(const List& list, const Position* positions) const;
  Split split_by_one(const List& list, Position* positions, Count least);
  Split split_directly(const List& list, Position* positions, unsigned codes, Count least);
  bool fill_bins(const List& list, const Position* positions, unsigned codes);
  void sort_keys(Word* keys, std::size_t size, unsigned bit);
  Split split_by_bins(const List& list, Position* positions, unsigned codes, Count least);

  const Codes codes_;
  const std::size_t text_size_;
  const std::size_t symbols_;
  const kernels::RepeatKernels& kernels_;
  const kernels::ListKernels& list_kernels_;
  Budget& budget_;
  Pace pace_{budget_};

  Buffer<Gap> gaps_{budget_};
  Buffer<Position> places_{budget_};  // By key: a count, then the place of the next one.
  Buffer<Bin> bins_{budget_};         // A hash table, empty between splits.
  unsigned bin_bits_ = 0;             // Of the part in use.
  Buffer<Word> keys_{budget_};
  std::size_t key_count_ = 0;

  struct Binned {
    Position position;
    std::uint32_t bin;
  };
  Buffer<Binned> binned_{budget_};

  struct Tally {
    std::uint32_t count;
    std::uint32_t bin;  // 0 for all that are rare.
  };
  Buffer<std::uint32_t> others_{budget_};  // The codes, then the positions, of the less likely.
  Buffer<Tally> tallies_{budget_};         // By code, and all 0 between splits.
};

}  // namespace miner::repeats
