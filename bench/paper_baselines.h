// The two papers' own methods, written plainly, on the engine's kernels.
#pragma once

#include <miner/types.h>

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "kernels/repeats.h"
#include "kernels/wide.h"

namespace miner::bench {

using kernels::kLineWords;
using kernels::kWordBits;
using kernels::Word;

/// A bit for each position of the window, oldest first, after a line that the kernels may use.
class BitSequence {
 public:
  BitSequence(std::size_t words, Word fill)
      : memory_(kernels::make_aligned<Word>(kLineWords + words)) {
    std::fill_n(memory_.get(), kLineWords, 0);
    std::fill_n(get(), words, fill);
  }

  [[nodiscard]] Word* get() const { return memory_.get() + kLineWords; }

 private:
  kernels::AlignedArray<Word> memory_;
};

/// Both papers' window: a bit-sequence for each item, and every one is shifted at each slide.
class ShiftingWindow {
 public:
  explicit ShiftingWindow(std::size_t size)
      : capacity_(size), words_(kernels::round_up_to_line(kernels::words_for(size))) {}

  void push(std::span<const Item> record) {
    if (size_ == capacity_) drop_oldest();
    for (const Item item : record) {
      Column& column = columns_.try_emplace(item, words_).first->second;
      column.bits.get()[size_ / kWordBits] |= Word{1} << size_ % kWordBits;
      ++column.count;
    }
    ++size_;
  }

  /// FTP-MQS: level by level, Apriori's candidates are counted by AND. Returns how many itemsets
  /// are frequent.
  [[nodiscard]] Count mine_itemsets(Count min_count) const {
    return mine(min_count, [&](const Level& level, Level& next) {
      for (auto first = level.begin(); first != level.end(); ++first) {
        const std::vector<Item>& items = first->first;
        std::vector<Item> candidate;
        for (auto second = std::next(first); second != level.end(); ++second) {
          if (!std::equal(items.begin(), items.end() - 1, second->first.begin())) break;
          candidate = items;
          candidate.push_back(second->first.back());
          const Word* a = first->second.get();
          const Word* b = second->second.get();
          if (!has_subsets(level, candidate) || wide_.and_popcount(a, b, words_) < min_count)
            continue;
          wide_.intersect(a, b, next.try_emplace(candidate, words_, 0).first->second.get(), words_);
        }
      }
    });
  }

  /// Koh and Chou's Re-mining: level by level, P and Q are joined where P's suffix is Q's prefix,
  /// and counted by shift and AND. Returns how many repeats are frequent.
  [[nodiscard]] Count mine_repeats(Count min_count) const {
    const BitSequence ones(words_, ~Word{0});
    const BitSequence shifted(words_, 0);
    return mine(min_count, [&](const Level& level, Level& next) {
      for (const auto& [items, bits] : level) {
        repeats_.shift_and(bits.get(), ones.get(), ones.get(), words_, shifted.get());
        const std::vector<Item> suffix(items.begin() + 1, items.end());
        for (auto second = level.lower_bound(suffix); second != level.end(); ++second) {
          if (!std::equal(suffix.begin(), suffix.end(), second->first.begin())) break;
          const Word* appear = second->second.get();
          if (wide_.and_popcount(shifted.get(), appear, words_) < min_count) continue;
          std::vector<Item> longer = items;
          longer.push_back(second->first.back());
          Word* out = next.try_emplace(std::move(longer), words_, 0).first->second.get();
          wide_.intersect(shifted.get(), appear, out, words_);
        }
      }
    });
  }

 private:
  struct Column {
    explicit Column(std::size_t words) : bits(words, 0) {}

    BitSequence bits;
    Count count = 0;
  };

  /// The frequent patterns of one length.
  using Level = std::map<std::vector<Item>, BitSequence>;

  void drop_oldest() {
    const std::size_t last = words_ - 1;
    for (auto& [item, column] : columns_) {
      Word* const bits = column.bits.get();
      column.count -= bits[0] & 1;
      for (std::size_t i = 0; i < last; ++i)
        bits[i] = bits[i] >> 1 | bits[i + 1] << (kWordBits - 1);
      bits[last] >>= 1;
    }
    std::erase_if(columns_,
                  [](const auto& entry) { return entry.second.count == 0; });  // Item-Prune
    --size_;
  }

  template <class Extend>
  Count mine(Count min_count, Extend extend) const {
    Level level;
    for (const auto& [item, column] : columns_) {
      if (column.count < min_count) continue;
      std::copy_n(column.bits.get(), words_,
                  level.try_emplace({item}, words_, 0).first->second.get());
    }
    Count patterns = 0;
    while (!level.empty()) {
      patterns += level.size();
      Level next;
      extend(level, next);
      level = std::move(next);
    }
    return patterns;
  }

  // The two that it was joined from are known to be there.
  static bool has_subsets(const Level& level, const std::vector<Item>& candidate) {
    std::vector<Item> subset;
    for (std::size_t skipped = 0; skipped + 2 < candidate.size(); ++skipped) {
      subset = candidate;
      subset.erase(subset.begin() + static_cast<std::ptrdiff_t>(skipped));
      if (!level.contains(subset)) return false;
    }
    return true;
  }

  const kernels::WideKernels& wide_ = kernels::wide_kernels(kernels::available_targets().front());
  const kernels::RepeatKernels& repeats_ =
      kernels::repeat_kernels(kernels::available_targets().front());
  std::size_t capacity_;
  std::size_t words_;
  std::size_t size_ = 0;
  std::map<Item, Column> columns_;
};

}  // namespace miner::bench
