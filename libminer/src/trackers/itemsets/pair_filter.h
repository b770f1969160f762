// Bounds the counts of pairs of items from above, in counters that pairs share by their hash (Park,
// Chen and Yu). Most pairs that occur are far from frequent, and so need no entry in the pair
// table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "trackers/itemsets/pair_table.h"

namespace miner {

class PairFilter {
 public:
  struct Counter {
    std::uint32_t count : 31 = 0;
    std::uint32_t listed : 1 = 0;  ///< Whether the pair table may have one of its pairs.
  };

  PairFilter(Budget& budget, Meter& meter) : budget_(budget), meter_(meter) {}

  [[nodiscard]] std::size_t size() const { return counters_.size(); }

  /// Whether it holds so many occurrences that its bounds are loose.
  [[nodiscard]] bool overloaded() const { return occurrences_ > capacity_; }

  /// Empties it, with room to tell `capacity` occurrences of pairs apart at this threshold.
  void reset(std::size_t capacity, std::uint32_t threshold) {
    capacity_ = std::max(capacity, kMinCapacity);
    if (capacity_ > kMaxCapacity) throw Overrun();
    occurrences_ = 0;
    counters_ = Buffer<Counter>(budget_);
    grow_metered(counters_, kThresholdPerLoad * capacity_ / threshold + 1, meter_);
  }

  [[nodiscard]] Counter& operator()(std::uint32_t a, std::uint32_t b) {
    return counters_[bucket_of_pair(a, b, counters_.size())];
  }

  void add(Counter& counter) {
    if (++occurrences_ == 2 * kMaxCapacity) throw Overrun();
    ++counter.count;
  }

  void remove(Counter& counter) {
    --occurrences_;
    --counter.count;
  }

  void unlist_all() {
    for (Counter& counter : counters_) {
      meter_.spend(1);
      counter.listed = 0;
    }
  }

 private:
  // At capacity, the mean counter is this part of the threshold (standing suite, many items).
  static constexpr std::size_t kThresholdPerLoad = 3;
  static constexpr std::size_t kMinCapacity = 1024;
  static constexpr std::size_t kMaxCapacity = std::size_t{1} << 30;

  Budget& budget_;
  Meter& meter_;
  Buffer<Counter> counters_{1, Counter{}, budget_};
  std::size_t occurrences_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace miner
