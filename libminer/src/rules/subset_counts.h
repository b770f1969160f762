#pragma once

#include <miner/patterns.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "query/budget.h"
#include "query/plan.h"
#include "rules/columns.h"
#include "window/snapshot.h"

namespace miner::rules {

/// The hash of a set is the sum of its items', so that moving one item takes one step.
using Hash = std::uint64_t;

inline Hash hash_of(Item item) {
  constexpr Hash kOdd = 0x9E3779B97F4A7C15;
  Hash hash = (item + Hash{1}) * kOdd;
  hash = (hash ^ hash >> 32) * kOdd;
  return hash ^ hash >> 29;
}

/// The exact count of any subset of some mined itemsets. It is looked up if it was mined too, as
/// with Kind::all, and else counted in the window. Any threads may share it, each with a Reader.
class SubsetCounts {
 public:
  /// `plan` is that of `itemsets`.
  SubsetCounts(const Snapshot& snapshot, const Patterns& itemsets, const Plan& plan,
               Budget& budget);

  /// If true, every non-empty subset was mined and no two share a hash, so a hash alone finds one.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] Count count_by_hash(Hash hash) const { return table_[place(hash)].count; }

  void prefetch(Hash hash) const { __builtin_prefetch(&table_[home(hash)]); }

  class Reader {
   public:
    explicit Reader(const SubsetCounts& counts)
        : counts_(counts), scratch_(counts.budget_), recent_(counts.budget_) {}

    /// `items` are in the order that the itemsets have them in.
    Count count(std::span<const Item> items, Hash hash);

   private:
    // Short subsets are shared by many itemsets, and the dearest to count.
    struct Counted {
      std::uint32_t count;
      std::uint32_t length;
      std::array<Item, 6> items;
    };

    Count count_in_window(std::span<const Item> items, Hash hash);

    const SubsetCounts& counts_;
    Columns::Scratch scratch_;
    Buffer<Counted> recent_;
  };

 private:
  // Of one item, or of a mined itemset. Empty where `count` is 0.
  struct Entry {
    Hash hash;
    std::uint32_t count;
    std::uint32_t index;  // The item's slot, or the itemset's index plus the number of slots.
  };

  static std::size_t index_below(std::size_t size, Hash hash) {
    return static_cast<__uint128_t>(hash) * size >> 64;
  }
  [[nodiscard]] std::size_t home(Hash hash) const { return index_below(table_.size(), hash); }

  // The entry with this hash, or else an empty one.
  [[nodiscard]] std::size_t place(Hash hash) const {
    std::size_t at = home(hash);
    while (table_[at].hash != hash && table_[at].count != 0)
      at = (at == 0 ? table_.size() : at) - 1;
    return at;
  }

  void add(const Entry& entry);
  [[nodiscard]] std::span<const Item> items_of(const Entry& entry) const;
  const Columns& columns() const;

  const Snapshot& snapshot_;
  const Patterns& itemsets_;
  kernels::Target target_;
  Budget& budget_;
  Buffer<Entry> table_;
  bool complete_;

  mutable std::mutex mutex_;
  mutable std::optional<Columns> columns_;  // Built at the first need.
  mutable std::atomic<bool> has_columns_ = false;
};

}  // namespace miner::rules
