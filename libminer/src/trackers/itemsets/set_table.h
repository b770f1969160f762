// A hash table of itemsets, each given as slots in any order. A set with a count of 0 stays until
// such sets are the greater part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "query/budget.h"
#include "trackers/meter.h"
#include "window/item_table.h"

namespace miner {

class SetTable {
 public:
  using Id = std::uint32_t;
  static constexpr Id kNone = 0;

  struct Set {
    std::size_t begin = 0;     ///< Of its slots.
    std::uint32_t length = 0;  ///< 0 if the id is free.
    std::uint32_t hash = 0;
    std::uint32_t count = 0;

    /// If `witnessed`, it stays closed until the record with this number leaves.
    std::uint32_t witness = 0;
    bool witnessed = false;
    bool touched = false;
    bool qualified = false;
  };

  SetTable(Budget& budget, Meter& meter) : budget_(budget), meter_(meter) { rehash(0); }

  [[nodiscard]] Set& operator[](Id id) { return sets_[id]; }
  [[nodiscard]] const Set& operator[](Id id) const { return sets_[id]; }

  [[nodiscard]] std::span<const Slot> slots(Id id) const {
    return {slots_.data() + sets_[id].begin, sets_[id].length};
  }

  /// Call it before a slot of `slots` or more is named.
  void reserve(std::size_t slots) {
    if (marks_.size() < slots) grow_metered(marks_, slots, meter_);
  }

  /// May be kNone.
  [[nodiscard]] Id find(std::span<const Slot> slots);

  /// It must be new.
  Id add(std::span<const Slot> slots);

  /// Frees the sets with a count of 0, once enough have been added to pay for that.
  void tidy() {
    if (slots_.size() > sweep_at_) sweep();
  }

 private:
  static constexpr std::size_t kMinSlotsBeforeSweep = 1024;

  struct Bucket {
    std::uint32_t hash = 0;
    Id id = kNone;
  };

  void insert(Id id);
  void rehash(std::size_t sets);
  void sweep();

  Budget& budget_;
  Meter& meter_;
  Buffer<Set> sets_{1, Set{}, budget_};
  Buffer<Id> free_{budget_};
  Buffer<Slot> slots_{budget_};
  std::size_t sweep_at_ = kMinSlotsBeforeSweep;
  Buffer<Bucket> buckets_{budget_};
  Buffer<std::uint8_t> marks_{budget_};  // By slot, for a comparison.
};

}  // namespace miner
