#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "query/budget.h"
#include "trackers/meter.h"
#include "window/snapshot.h"

namespace miner {

/// How a window has moved. A symbol is a record of one item.
struct Slide {
  struct Record {
    std::uint32_t length;
    bool follows_boundary;
  };

  explicit Slide(Budget& budget) : records(budget), items(budget) {}

  template <class ItemOf>
  void add(std::span<const Slot> record, bool follows_boundary, ItemOf item_of) {
    Record& added = records.emplace_back();
    added.length = static_cast<std::uint32_t>(record.size());
    added.follows_boundary = follows_boundary;
    for (const Slot slot : record) items.push_back(item_of(slot));
  }

  /// Replaces the records with the last `count` of a window.
  void take_newest(const Snapshot& snapshot, std::size_t count, Meter& meter);

  /// Calls `visit(std::span<const Item>)` for each record that entered.
  template <class Visit>
  void for_each_record(Visit visit) const {
    const Item* next = items.data();
    for (const Record& record : records) {
      visit(std::span(std::exchange(next, next + record.length), record.length));
    }
  }

  Buffer<Record> records;   ///< Those that entered, oldest first.
  Buffer<Item> items;       ///< Theirs, one record after another.
  std::size_t leaving = 0;  ///< How many of the tracker's oldest records left.
  Count min_count = 1;      ///< The threshold from now on.
};

}  // namespace miner
