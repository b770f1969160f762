// Sparse storage for the set tree's cells: a hash table of the pairs of nodes that have occurred.
// Nothing is erased alone. When it fills, the pairs that have since left the window are swept out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "query/budget.h"
#include "trackers/meter.h"

namespace miner {

/// Among at most 2^32. It ascends with the hash at any size, so that a sweep goes in order.
inline std::size_t bucket_of_pair(std::uint32_t a, std::uint32_t b, std::size_t buckets) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  const std::uint64_t spread = (std::uint64_t{std::max(a, b)} << 32 | std::min(a, b)) * kOdd;
  return ((spread ^ spread >> 32) * kOdd >> 32) * buckets >> 32;
}

class PairTable {
 public:
  struct Entry {
    std::uint32_t low = 0;  ///< 0 in an empty bucket.
    std::uint32_t high = 0;
    std::uint32_t cell = 0;
    std::uint32_t written = 0;  ///< The number of the newest record at the time.
  };

  PairTable(Budget& budget, Meter& meter) : budget_(budget), meter_(meter) {}

  [[nodiscard]] std::size_t buckets() const { return entries_.size(); }
  [[nodiscard]] bool full() const { return 3 * size_ >= 2 * entries_.size(); }

  void prefetch(std::uint32_t a, std::uint32_t b) const {
    __builtin_prefetch(entries_.data() + bucket_of_pair(a, b, buckets()));
  }

  /// The pair's entry, or the empty one where it belongs.
  [[nodiscard]] Entry& find(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t low = std::min(a, b);
    const std::uint32_t high = std::max(a, b);
    for (std::size_t at = bucket_of_pair(a, b, buckets());;
         at = at + 1 == entries_.size() ? 0 : at + 1) {
      Entry& entry = entries_[at];
      if (((entry.low == low) & (entry.high == high)) | (entry.low == 0)) return entry;
    }
  }

  /// It must not be full.
  void write(std::uint32_t a, std::uint32_t b, std::uint32_t cell, std::uint32_t number) {
    Entry& entry = find(a, b);
    size_ += entry.low == 0 ? 1 : 0;
    entry = {std::min(a, b), std::max(a, b), cell, number};
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) {
      meter_.spend(1);
      if (entry.low != 0) visit(entry);
    }
  }

  /// Keeps the entries for which `keep(const Entry&)`, with room for nearly as many again.
  template <class Keep>
  void sweep(Keep keep) {
    Buffer<Entry> old = std::exchange(entries_, Buffer<Entry>(budget_));
    size_ = 0;
    for (const Entry& entry : old) {
      meter_.spend(1);
      if (entry.low != 0 && keep(entry)) old[size_++] = entry;
    }
    const std::size_t buckets = std::max(size_ * 5 / 2, kMinBuckets);
    if (buckets > ~std::uint32_t{0}) throw Overrun();
    grow_metered(entries_, buckets, meter_);
    for (std::size_t i = 0; i < size_; ++i) {
      meter_.spend(1);
      find(old[i].low, old[i].high) = old[i];
    }
  }

 private:
  static constexpr std::size_t kMinBuckets = 256;

  Budget& budget_;
  Meter& meter_;
  Buffer<Entry> entries_{kMinBuckets, Entry{}, budget_};
  std::size_t size_ = 0;
};

}  // namespace miner
