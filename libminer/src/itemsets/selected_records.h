#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "itemsets/locate.h"
#include "query/budget.h"
#include "query/plan.h"
#include "window/snapshot.h"

namespace miner::itemsets {

/// The records that a search reads: those of the window that hold all of `with`.
class SelectedRecords {
 public:
  using Part = std::span<const Segment>;

  SelectedRecords(const Snapshot& window, const Plan& plan, const Budget& budget)
      : snapshot(window), plan_(plan), budget_(budget) {
    if (!plan.with.empty()) bits_ = locate_itemset(window, plan.with);
  }

  /// Laid out as the snapshot's bit-sequences are. Null if all are selected.
  [[nodiscard]] const Word* bits() const { return bits_.get(); }

  /// Calls `visit(std::span<const Slot>)` for each.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each(snapshot.segments, visit);
  }

  template <class Visit>
  void for_each(Part part, Visit visit) const {
    for (const Segment& segment : part) {
      budget_.check();
      const Block& block = *segment.block;
      if (!bits_) {
        for (std::size_t i = segment.begin; i < segment.end; ++i) visit(block.record(i));
        continue;
      }
      // A segment starts at the same place within a word in its block and in the bit-sequence.
      const Word* word = &bits_[(snapshot.first_bit() + segment.index) / kWordBits];
      for (std::size_t i = segment.begin / kWordBits * kWordBits; i < segment.end; i += kWordBits) {
        for (Word bits = *word++; bits != 0; bits &= bits - 1) {
          visit(block.record(i + std::countr_zero(bits)));
        }
      }
    }
  }

  /// Runs of segments, one for each thread that reading `cells` is work enough for.
  [[nodiscard]] std::vector<Part> parts(std::uint64_t cells) const {
    const Part segments = snapshot.segments;
    const std::size_t worth =
        cells / (kCellsPerPart + kCellsPerSlotOfAPart * snapshot.counts.size());
    const std::size_t size =
        std::clamp<std::size_t>(worth, 1, std::min<std::size_t>(plan_.threads, segments.size()));
    std::vector<Part> parts;
    for (auto begin = segments.begin(); begin != segments.end();) {
      const std::size_t records = (parts.size() + 1) * snapshot.size / size;
      const auto end = std::find_if(begin + 1, segments.end(),
                                    [&](const Segment& each) { return each.index >= records; });
      parts.emplace_back(std::exchange(begin, end), end);
    }
    return parts;
  }

  const Snapshot& snapshot;

 private:
  // A thread pays for itself with this much of the window to go through (the itemsets suite).
  static constexpr std::size_t kCellsPerPart = 100'000;
  static constexpr std::size_t kCellsPerSlotOfAPart = 4;

  const Plan& plan_;
  const Budget& budget_;
  kernels::AlignedArray<Word> bits_;
};

}  // namespace miner::itemsets
