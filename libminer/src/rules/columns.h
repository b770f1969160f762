#pragma once

#include <miner/patterns.h>

#include <cstdint>
#include <span>

#include "kernels/wide.h"
#include "query/budget.h"
#include "window/snapshot.h"

namespace miner::rules {

/// The records that hold each item of some itemsets: a bit-sequence for a common item and a list
/// for a rare one, so that memory follows the window's content.
class Columns {
 public:
  /// One thread's working memory.
  struct Scratch {
    explicit Scratch(Budget& budget) : columns(budget), records(budget), bits(budget) {}

    Buffer<Slot> columns;
    Buffer<std::uint32_t> records;
    Buffer<Word> bits;
  };

  Columns(const Snapshot& snapshot, const Patterns& itemsets, kernels::Target target,
          Budget& budget);

  /// The count of some of those items.
  Count count(std::span<const Item> items, Scratch& scratch) const;

 private:
  struct Column {
    std::size_t begin = 0;  // In `bits_` or in `records_`.
    std::uint32_t count = 0;
  };

  [[nodiscard]] bool has_bits(const Column& column) const { return column.count >= words_; }
  Count count_by_bits(Scratch& scratch) const;
  Count count_by_lists(Scratch& scratch) const;

  const kernels::WideKernels& kernels_;
  Budget& budget_;
  std::size_t words_;
  ItemTable numbers_;
  Buffer<Column> columns_;  // By number.
  Buffer<Word> bits_;
  Buffer<std::uint32_t> records_;
};

}  // namespace miner::rules
