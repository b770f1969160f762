#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "kernels/repeats.h"
#include "window/snapshot.h"

namespace miner::repeats {

/// The appearing bit-sequences of some symbols, unrolled from the ring for the kernels.
class Appearances {
 public:
  Appearances(
      const Snapshot& snapshot, std::span<const Slot> slots,
      const std::function<void()>& poll = [] {})
      : words_(snapshot.words()),
        memory_(kernels::make_aligned<Word>(bytes(snapshot, slots.size()) / sizeof(Word))) {
    Word* const joined = memory_.get() + kernels::kLineWords;
    snapshot.boundaries(joined);
    for (std::size_t i = 0; i < words_; ++i) joined[i] = ~joined[i];
    // Nothing precedes the oldest position, whatever lies before it in memory.
    joined[-1] = 0;
    joined[0] &= ~Word{1};
    snapshot.bit_sequences(slots, joined + words_, snapshot.segments, poll);
  }

  static std::size_t bytes(const Snapshot& snapshot, std::size_t symbols) {
    return (kernels::kLineWords + (symbols + 1) * snapshot.words()) * sizeof(Word);
  }

  /// The words from `begin` up to `end`. Symbol i is that of slots[i].
  [[nodiscard]] kernels::Tile tile(std::size_t begin, std::size_t end) const {
    const Word* const joined = memory_.get() + kernels::kLineWords + begin;
    return {.appear = joined + words_, .stride = words_, .joined = joined, .words = end - begin};
  }

 private:
  std::size_t words_;
  kernels::AlignedArray<Word> memory_;
};

}  // namespace miner::repeats
