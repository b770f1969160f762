// The distinct records of a window, with their weights. A stream of requests for the same few songs
// or bundles is sparse, but has so few distinct records that bit columns suit it after all.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "itemsets/arena.h"
#include "itemsets/node.h"
#include "window/item_table.h"

namespace miner::itemsets {

/// Records are equal if they have the same frequent items, in any order.
class MergedRecords {
 public:
  /// `slots` has the slot of each column, all below `slot_count`.
  MergedRecords(std::span<const Slot> slots, std::size_t slot_count, Budget& budget);

  void add(std::span<const Slot> record);

  /// The items of the distinct records, in all.
  [[nodiscard]] std::size_t cells() const { return columns_.size(); }

  /// The length of a column: a record has a row for each binary digit of its weight.
  [[nodiscard]] std::size_t words() const { return first_words().back(); }

  /// Makes `node` wide.
  void write_columns(Arena& arena, Node& node) const;

 private:
  static constexpr std::size_t kDigits = 31;
  static constexpr std::uint32_t kInfrequent = ~std::uint32_t{0};

  struct Row {
    std::uint64_t hash;
    std::size_t begin;  // In `columns_`.
    std::uint32_t size;
    std::uint32_t weight;
  };

  [[nodiscard]] std::span<const std::uint32_t> columns_of(const Row& row) const {
    return std::span(columns_).subspan(row.begin, row.size);
  }

  [[nodiscard]] bool is_newest_record(const Row& row);
  [[nodiscard]] std::array<std::size_t, kDigits + 1> first_words() const;
  void grow_table();

  Budget& budget_;
  Buffer<std::uint32_t> column_of_;  // By slot.
  Buffer<std::uint32_t> newest_;     // The columns of the record that is being added.
  Buffer<std::uint8_t> marks_;       // By column. All 0 between calls.
  Buffer<std::uint32_t> columns_;
  Buffer<Row> rows_;
  Buffer<std::uint32_t> table_;  // Indices into `rows_`, plus 1.
};

}  // namespace miner::itemsets
