// The runs of one cycle of symbols in a window, and the counts that follow from their lengths.
//
// A run is a stretch that goes round the cycle at least twice, and cannot be extended. A repeat
// within one is named by its phase, the place in the cycle where it starts, and its length.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <deque>

#include "query/budget.h"

namespace miner {

class Cycle {
 public:
  struct Run {
    Count begin;  ///< A position in the tracker's stream.
    std::uint32_t length;
    std::uint32_t phase;  ///< Of its first symbol.

    [[nodiscard]] Count end() const { return begin + length; }
  };

  Cycle(std::uint32_t period, Budget& budget) : period_(period), runs_(budget), rests_(budget) {}

  [[nodiscard]] std::uint32_t period() const { return period_; }

  /// Oldest first.
  [[nodiscard]] const std::deque<Run, Charged<Run>>& runs() const { return runs_; }

  void add(const Run& run);
  void lengthen_newest(std::uint32_t symbols);

  /// Cuts the oldest run to start at `begin`. Drops it, and is false, if less than `least` is left.
  bool trim_oldest(Count begin, std::uint32_t least);

  /// At least the count of any repeat of `length`, which no run is shorter than.
  [[nodiscard]] Count most_occurrences(std::uint32_t length) const {
    return (symbols_ - runs_.size() * length) / period_ + runs_.size();
  }

  [[nodiscard]] std::uint32_t count(std::uint32_t phase, std::uint32_t length) const;

  /// Where a repeat that occurs does so first.
  [[nodiscard]] Count position(std::uint32_t phase, std::uint32_t length) const;

  /// The length of the longest repeat from `phase` that has `min_count`, or 0.
  [[nodiscard]] std::uint32_t longest(std::uint32_t phase, Count min_count);

  /// How many symbols on from one phase another is.
  [[nodiscard]] std::uint32_t distance(std::uint32_t from, std::uint32_t to) const {
    return to >= from ? to - from : to + period_ - from;
  }

 private:
  // What a run has from a phase on: whole turns of the cycle, and symbols more.
  struct Rest {
    std::uint32_t turns;
    std::uint32_t symbols;
  };

  std::uint32_t period_;
  std::deque<Run, Charged<Run>> runs_;
  Count symbols_ = 0;  // In all runs.
  Buffer<Rest> rests_;
};

}  // namespace miner
