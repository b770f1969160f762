// The itemset tracker's own copy of the window, indexed to count any itemset.
//
// Each occurrence of an item links to the one before. An item that is not rare also gets a circular
// bit-sequence when it is first counted, and a slide then flips one bit of it.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/intersection.h"
#include "query/budget.h"
#include "trackers/meter.h"
#include "window/item_table.h"

namespace miner {

class TrackedRecords {
 public:
  /// A record holds these by ascending slot.
  struct Occurrence {
    Slot slot;
    std::uint32_t previous;  ///< The number of the last record before that has the item.
  };

  struct Entry {
    std::uint32_t count = 0;
    std::uint32_t node = 0;    ///< The tracker's. While it is not 0, the item keeps its slot.
    std::uint32_t newest = 0;  ///< Records are numbered modulo 2^32.
    std::uint32_t column = kNoColumn;
  };

  TrackedRecords(kernels::Target target, Budget& budget, Meter& meter);
  TrackedRecords(const TrackedRecords&) = delete;
  ~TrackedRecords() { budget_.refund(table_bytes_); }

  /// Call it before the records number more than they have.
  void reserve(std::size_t records) {
    if (records > column_bits_) lengthen_columns(records);
  }

  /// Adds a record of distinct items. The result lasts until the next push.
  std::span<const Occurrence> push(std::span<const Item> items);

  [[nodiscard]] std::span<const Occurrence> oldest() const { return record(first_); }
  void pop();

  /// The tracker has no more use for the item.
  void unpin(Slot slot);

  /// How many records hold all of two or more items.
  std::uint32_t count(std::span<const Slot> slots);

  /// Calls `visit(std::span<const Occurrence>, index)` for each record that holds the item, newest
  /// first. The oldest record has index 0.
  template <class Visit>
  void for_each_holder(Slot slot, Visit visit) const {
    std::uint32_t number = entries_[slot].newest;
    for (std::uint32_t left = entries_[slot].count; left != 0; --left) {
      const std::uint32_t index = number - first_number_;
      const auto holder = record(first_ + index);
      meter_.spend(4 + holder.size() / 2);
      visit(holder, index);
      number = find(holder, slot)->previous;
    }
  }

  [[nodiscard]] Entry& operator[](Slot slot) { return entries_[slot]; }
  [[nodiscard]] Item item(Slot slot) const { return table_.items()[slot]; }
  [[nodiscard]] std::size_t slots() const { return entries_.size(); }
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1 - first_; }
  [[nodiscard]] std::size_t occurrences() const { return starts_.back() - starts_[first_]; }

 private:
  static constexpr std::uint32_t kNoColumn = ~std::uint32_t{0};

  [[nodiscard]] std::span<const Occurrence> record(std::size_t at) const {
    return {occurrences_.data() + starts_[at], occurrences_.data() + starts_[at + 1]};
  }

  // Null if the record lacks the item.
  static const Occurrence* find(std::span<const Occurrence> record, Slot slot) {
    const Occurrence* at = record.data();
    for (std::size_t length = record.size(); length > 1; length -= length / 2) {
      at += at[length / 2].slot <= slot ? length / 2 : 0;
    }
    return at->slot == slot ? at : nullptr;
  }

  [[nodiscard]] std::size_t bit_of(std::size_t index) const {
    const std::size_t bit = first_bit_ + index;
    return bit < column_bits_ ? bit : bit - column_bits_;
  }

  void flip(const Entry& entry, std::size_t bit) {
    if (entry.column == kNoColumn) return;
    columns_[entry.column][bit / kernels::kWordBits] ^= kernels::Word{1}
                                                        << (bit % kernels::kWordBits);
  }

  void make_room(std::size_t length);
  void reserve_slots(std::size_t more);
  void lengthen_columns(std::size_t records);
  const kernels::Word* column_of(Slot slot);

  Budget& budget_;
  Meter& meter_;
  const kernels::CountIntersection count_intersection_;

  ItemTable table_;
  std::size_t table_bytes_ = 0;
  Buffer<Entry> entries_{budget_};  // By slot.

  // Records before `first_` have left. `starts_` ends with the end of the newest.
  Buffer<Occurrence> occurrences_{budget_};
  Buffer<std::size_t> starts_{1, 0, budget_};
  std::size_t first_ = 0;
  std::uint32_t first_number_ = 0;

  Buffer<Buffer<kernels::Word>> columns_{budget_};
  Buffer<std::uint32_t> free_columns_{budget_};
  std::size_t column_bits_ = 0;
  std::size_t first_bit_ = 0;  // Of the oldest record.

  Buffer<Slot> unsorted_{budget_};
  Buffer<const kernels::Word*> operands_{budget_};
};

}  // namespace miner
