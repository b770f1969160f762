// The IBM Quest models (Agrawal and Srikant, 1994 and 1995). A pool of potential patterns is drawn
// once; each basket or sequence is then filled with weighted picks from it, some items dropped.
// Needs only the standard library, so that benchmarks can include it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "random.h"

namespace miner::app {

/// Items are 0 to `items` − 1. Both counts and both means are at least 1.
struct QuestOptions {
  std::uint32_t items = 0;         ///< N in Li et al.; I in Koh and Chou.
  std::uint32_t patterns = 0;      ///< The size of the pool: |L|; P in Koh and Chou.
  double mean_length = 0;          ///< Of a basket or a sequence: T.
  double mean_pattern_length = 0;  ///< I in Li et al.
  std::uint64_t seed = 1;
};

/// T5.I4 with 1,000 items, as in Li et al.
inline constexpr QuestOptions kQuestBaskets{1000, 2000, 5, 4};

/// I100 P100, as in Koh and Chou.
inline constexpr QuestOptions kQuestSequences{100, 100, 10, 4};

/// An endless series of sequences. Joined, they are a symbol stream with repeats hidden in it.
class SequenceModel {
 public:
  explicit SequenceModel(const QuestOptions& options = kQuestSequences)
      : random_(options.seed), mean_length_(to_fixed(options.mean_length)) {
    const Fixed mean_pattern_length = to_fixed(options.mean_pattern_length);
    for (std::uint32_t index = 0; index < options.patterns; ++index) {
      add_pattern(std::min<std::size_t>(draw_length(mean_pattern_length), options.items),
                  options.items);
    }
  }

  /// The next one, never empty. It lasts until the next call.
  std::span<const std::uint32_t> next() {
    const std::size_t length = draw_length(mean_length_);
    sequence_.clear();
    while (sequence_.size() < length) {
      if (pick_.empty()) pick_pattern();
      // A pick that does not fit goes in anyway half of the time, and otherwise opens the next.
      const bool fits = sequence_.empty() || sequence_.size() + pick_.size() <= length;
      if (!fits && random_.below(2) == 0) break;
      sequence_.insert(sequence_.end(), pick_.begin(), pick_.end());
      pick_.clear();
    }
    return sequence_;
  }

 private:
  struct PotentialPattern {
    std::vector<std::uint32_t> items;
    Fixed corruption;  ///< The chance of dropping one more item from a pick.
  };

  static constexpr Fixed kCorruptionMean = to_fixed(0.5);
  static constexpr Fixed kCorruptionDeviation = to_fixed(0.316);  // A variance of 0.1.

  std::size_t draw_length(Fixed mean) { return 1 + random_.poisson(mean - kFixedOne); }

  void add_pattern(std::size_t length, std::uint32_t item_count) {
    // A share of its items, exponential with mean 1/2, comes from the pattern before it.
    std::vector<std::uint32_t> items;
    if (!pool_.empty()) items = pool_.back().items;
    const std::size_t shared = (length * random_.exponential() / 2 + kFixedOne / 2) / kFixedOne;
    while (items.size() > std::min(shared, length)) drop_one(items);
    while (items.size() < length) {
      const auto item = static_cast<std::uint32_t>(random_.below(item_count));
      if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
    }
    const Fixed corruption = kCorruptionMean + random_.normal() * kCorruptionDeviation / kFixedOne;
    pool_.push_back({std::move(items), corruption});
    weights_.add(1 + random_.exponential());
  }

  void pick_pattern() {
    const PotentialPattern& pattern = pool_[weights_.pick(random_)];
    pick_ = pattern.items;
    while (pick_.size() > 1 && random_.uniform() < pattern.corruption) drop_one(pick_);
  }

  void drop_one(std::vector<std::uint32_t>& items) {
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(random_.below(items.size())));
  }

  Random random_;
  Fixed mean_length_;
  std::vector<PotentialPattern> pool_;
  WeightedChoice weights_;
  std::vector<std::uint32_t> pick_;
  std::vector<std::uint32_t> sequence_;
};

/// An endless series of baskets.
class BasketModel {
 public:
  explicit BasketModel(const QuestOptions& options = kQuestBaskets) : sequences_(options) {}

  /// The next one: distinct items, ascending, never empty. It lasts until the next call.
  std::span<const std::uint32_t> next() {
    const auto sequence = sequences_.next();
    basket_.assign(sequence.begin(), sequence.end());
    std::sort(basket_.begin(), basket_.end());
    basket_.erase(std::unique(basket_.begin(), basket_.end()), basket_.end());
    return basket_;
  }

 private:
  SequenceModel sequences_;
  std::vector<std::uint32_t> basket_;
};

}  // namespace miner::app
