#pragma once

#include <miner/patterns.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "query/budget.h"
#include "rules/columns.h"
#include "window/snapshot.h"

namespace miner::rules {

/// The exact count of any subset of some mined itemsets. It is looked up if it was mined too, as
/// with Kind::all, and else counted in the window. Any threads may share it, each with a Reader.
class SubsetCounts {
 public:
  SubsetCounts(const Snapshot& snapshot, const Patterns& itemsets, kernels::Target target,
               Budget& budget);

  class Reader {
   public:
    explicit Reader(const SubsetCounts& counts)
        : counts_(counts), scratch_(counts.budget_), recent_(counts.budget_) {}

    /// `items` are in the order that the itemsets have them in.
    Count count(std::span<const Item> items);

   private:
    // Short subsets are shared by many itemsets, and the dearest to count.
    struct Counted {
      std::uint32_t count;
      std::uint32_t length;
      std::array<Item, 6> items;
    };

    Count count_in_window(std::span<const Item> items, std::uint64_t hash);

    const SubsetCounts& counts_;
    Columns::Scratch scratch_;
    Buffer<Counted> recent_;
  };

 private:
  // Of one item, or of a mined itemset. Empty where `count` is 0.
  struct Entry {
    const Item* items;
    std::uint32_t count;
    std::uint32_t check;  // Bits of the hash above the length.
  };

  void add(std::span<const Item> items, Count count);
  [[nodiscard]] std::size_t place(std::span<const Item> items, std::uint64_t hash) const;
  const Columns& columns() const;

  const Snapshot& snapshot_;
  const Patterns& itemsets_;
  kernels::Target target_;
  Budget& budget_;
  Buffer<Entry> table_;

  mutable std::mutex mutex_;
  mutable std::optional<Columns> columns_;  // Built at the first need.
  mutable std::atomic<bool> has_columns_ = false;
};

}  // namespace miner::rules
