// Lists the frequent subsets of one record of the window, or only the closed ones.
//
// The record's items are taken rarest first. The sets that start with a rare item are searched on
// short bit columns over the records that hold it, and the rest on the window's bit-sequences. A
// branch is dropped if an item that it excludes is in all its rows.
//
// Cost: the occurrences of the record's rare items, and a pass over some columns for each set.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "kernels/wide.h"
#include "query/plan.h"
#include "trackers/itemsets/records.h"

namespace miner {

class SubsetSearch {
 public:
  struct Found {
    std::span<const Slot> slots;
    std::uint32_t count;

    /// The highest count that it has with another of the record's items, if that is frequent; else
    /// 0. Only known for closed sets.
    std::uint32_t rival;

    const kernels::Word* rows;
  };
  using Visit = std::function<void(const Found&)>;

  /// It lists closed sets unless the kind is `all`, up to the plan's `max_length`. All must outlive
  /// it.
  SubsetSearch(TrackedRecords& records, const Plan& plan, Budget& budget, Meter& meter);

  void run(std::span<const TrackedRecords::Occurrence> record, std::uint32_t min_count,
           const Visit& visit);

  /// Calls `visit(number)` for the records that hold the set being visited, roughly newest first,
  /// until it returns false.
  template <class VisitHolder>
  void for_each_holder(const Found& found, VisitHolder visit) const {
    for (std::size_t word = words_; word-- > 0;) {
      for (kernels::Word bits = found.rows[word]; bits != 0; bits ^= std::bit_floor(bits)) {
        const std::size_t row = word * kernels::kWordBits + std::bit_width(bits) - 1;
        if (!visit(holders_.empty() ? records_.circle().number_at(row) : holders_[row])) return;
      }
    }
  }

 private:
  // The columns that are frequent with a set, in the items' order.
  struct Level {
    explicit Level(Budget& budget) : columns(budget), counts(budget), rows(budget) {}

    std::uint32_t size = 0;
    Buffer<std::uint32_t> columns;
    Buffer<std::uint32_t> counts;  // With the set.
    Buffer<kernels::Word> rows;    // Of the child at hand.
  };

  // Where `shared_` has the rare items that a record shares with this one.
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
  };

  void list_shared();
  void search_rare(std::uint32_t first);
  void search_common();
  void start_matrix(std::size_t words);
  void set_bit(std::uint32_t column, std::size_t row) {
    matrix_[column * words_ + row / kernels::kWordBits] |= kernels::Word{1}
                                                           << row % kernels::kWordBits;
  }
  Level& level(std::size_t depth, std::size_t columns);
  void extend(std::size_t depth, std::uint32_t position, const kernels::Word* rows);

  TrackedRecords& records_;
  Budget& budget_;
  Meter& meter_;
  const kernels::WideKernels& wide_;
  const bool closed_;
  const std::size_t max_length_;

  // For a record. An item is an index into `items_`.
  std::uint32_t min_count_ = 0;
  const Visit* visit_ = nullptr;
  Buffer<Slot> items_{budget_};
  std::uint32_t rare_ = 0;  // How many of them.
  Buffer<std::uint32_t> shared_{budget_};
  Buffer<Range> ranges_{budget_};           // By a record's bit.
  Buffer<std::uint32_t> sharing_{budget_};  // The bits with a range.

  // For a matrix.
  std::span<const std::uint32_t> holders_;  // By row; empty if a row is a record's bit.
  Buffer<std::uint32_t> tallies_{budget_};  // By item.
  Buffer<std::uint32_t> met_{budget_};      // The items with a tally.
  Buffer<std::uint32_t> column_items_{budget_};
  Buffer<kernels::Word> matrix_{budget_};
  std::size_t words_ = 0;

  Buffer<Level> levels_{budget_};
  Buffer<Slot> set_{budget_};
  Buffer<std::uint32_t> perfect_{budget_};
  Buffer<kernels::Key> frequent_{budget_};
};

}  // namespace miner
