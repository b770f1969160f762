// An itemset tracker's own copy of the window, indexed to count any itemset.
//
// Each occurrence of an item links to the one before. When an item is first counted, it gets a
// circular bit-sequence or, if it is rare, a list of its records. A slide then flips one bit of the
// one, or adds one number to the other. So memory follows the occurrences.
#pragma once

#include <miner/types.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/intersection.h"
#include "query/budget.h"
#include "query/plan.h"
#include "trackers/meter.h"
#include "window/item_table.h"

namespace miner {

class TrackedRecords {
 public:
  struct Occurrence {
    Slot slot;
    std::uint32_t previous;  ///< The number of the last record before that has the item.
  };

  struct Entry {
    std::uint32_t count = 0;
    std::uint32_t node = 0;    ///< The tracker's. While it is not 0, the item keeps its slot.
    std::uint32_t newest = 0;  ///< Records are numbered modulo 2^32.
    std::uint32_t index = kNoIndex;
  };

  TrackedRecords(const Plan& plan, Budget& budget, Meter& meter);
  TrackedRecords(const TrackedRecords&) = delete;
  ~TrackedRecords() { budget_.refund(table_bytes_); }

  /// Call it before the records number more than they have.
  void reserve(std::size_t records) {
    if (records > column_bits_) lengthen_columns(records);
  }

  /// Adds a record of distinct items. The result lasts until the next push.
  std::span<const Occurrence> push(std::span<const Item> items);

  [[nodiscard]] std::span<const Occurrence> oldest() const { return record_at(first_); }
  void pop();

  /// The tracker has no more use for the item.
  void unpin(Slot slot);

  /// How many records hold all of two or more items, which it reorders.
  std::uint32_t count(std::span<Slot> slots);

  /// Calls `visit(number)` for each record that holds the item, and keeps a list of them if that is
  /// how it will be counted.
  template <class Visit>
  void index(Slot slot, Visit visit) {
    if (deserves_column(slot)) return for_each_holder(slot, visit);
    for (const std::uint32_t number : holders(slot)) {
      meter_.spend(record(number).size());
      visit(number);
    }
  }

  /// Lists the holders of all items with `min_count` in one pass, which beats following each one's
  /// links. None may have an index yet.
  void list_holders(std::uint32_t min_count);

  /// The numbers of the records that hold the item, oldest first. They last until the next push.
  std::span<const std::uint32_t> holders(Slot slot);

  /// The item's bit-sequence, of column_words().
  const kernels::Word* column(Slot slot);
  [[nodiscard]] std::size_t column_words() const { return column_bits_ / kernels::kWordBits; }

  [[nodiscard]] std::span<const Occurrence> record(std::uint32_t number) const {
    return record_at(first_ + (number - first_number_));
  }

  /// Maps a record's number to its place in the bit-sequences and back, until the window moves.
  struct Circle {
    std::uint32_t first_number;
    std::size_t first_bit;
    std::size_t bits;

    [[nodiscard]] std::size_t bit_of(std::uint32_t number) const {
      const std::size_t bit = first_bit + (number - first_number);
      return bit < bits ? bit : bit - bits;
    }
    [[nodiscard]] std::uint32_t number_at(std::size_t bit) const {
      return first_number + (bit < first_bit ? bit + bits : bit) - first_bit;
    }
  };
  [[nodiscard]] Circle circle() const { return {first_number_, first_bit_, column_bits_}; }

  [[nodiscard]] std::uint32_t oldest_number() const { return first_number_; }
  [[nodiscard]] std::uint32_t newest_number() const { return first_number_ + size() - 1; }

  /// Turns slots into their items, in the query's order.
  void name_in_order(std::span<Item> slots) const;

  [[nodiscard]] const Entry& operator[](Slot slot) const { return entries_[slot]; }
  [[nodiscard]] Entry& operator[](Slot slot) { return entries_[slot]; }
  [[nodiscard]] Slot slot_of(Item item) const { return table_.find(item); }
  [[nodiscard]] std::size_t slots() const { return entries_.size(); }
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1 - first_; }
  [[nodiscard]] std::size_t occurrences() const { return held_; }

 private:
  static constexpr std::uint32_t kNoIndex = ~std::uint32_t{0};

  // Each is empty until it is needed.
  struct Index {
    Buffer<kernels::Word> column;
    Buffer<std::uint32_t> holders;  // After some that have left.
  };

  [[nodiscard]] std::span<const Occurrence> record_at(std::size_t at) const {
    return {occurrences_.data() + starts_[at], occurrences_.data() + starts_[at + 1]};
  }

  // A record wider than this is kept by ascending slot.
  static constexpr std::size_t kMaxScannedWidth = 32;

  // Null if the record lacks the item.
  static const Occurrence* find(std::span<const Occurrence> record, Slot slot) {
    const auto at = record.size() > kMaxScannedWidth
                        ? std::ranges::lower_bound(record, slot, {}, &Occurrence::slot)
                        : std::ranges::find(record, slot, &Occurrence::slot);
    return at != record.end() && at->slot == slot ? &*at : nullptr;
  }

  // Calls `visit(number)` for each record that holds the item, newest first.
  template <class Visit>
  void for_each_holder(Slot slot, Visit visit) const {
    std::uint32_t number = entries_[slot].newest;
    for (std::uint32_t left = entries_[slot].count; left != 0; --left) {
      const auto holder = record(number);
      meter_.spend(4 + holder.size() / 2);
      visit(number);
      number = find(holder, slot)->previous;
    }
  }

  // An empty one stays so.
  static void flip(Buffer<kernels::Word>& column, std::size_t bit) {
    if (!column.empty())
      column[bit / kernels::kWordBits] ^= kernels::Word{1} << (bit % kernels::kWordBits);
  }

  void make_room(std::size_t length);
  void reserve_slots(std::size_t more);
  void lengthen_columns(std::size_t records);
  Index& index_of(Slot slot);
  void drop_index(Entry& entry);
  [[nodiscard]] bool deserves_column(Slot slot) const;
  std::span<const std::uint32_t> keep_holders(std::span<const std::uint32_t> numbers, Slot slot);

  const Plan& plan_;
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
  std::size_t held_ = 0;  // Occurrences. The meter asks for it while they are being moved.
  std::uint32_t first_number_ = 0;

  Buffer<Index> indexes_{budget_};
  Buffer<std::uint32_t> free_indexes_{budget_};
  std::size_t column_bits_ = 0;
  std::size_t first_bit_ = 0;  // Of the oldest record.

  Buffer<kernels::Word> marks_{budget_};
  Buffer<std::uint32_t> common_{budget_};
  Buffer<std::uint32_t> earlier_common_{budget_};
  Buffer<const kernels::Word*> operands_{budget_};
};

}  // namespace miner
