// Twins are items that are in just the same records, as most items of very wide records are. A
// closed or maximal set has all of them or none, so the search takes one to stand for the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "query/budget.h"
#include "window/item_table.h"

namespace miner::itemsets {

/// Starts with all slots in one group, and lets each record split the groups that it cuts.
class TwinFinder {
 public:
  TwinFinder(std::size_t slots, Budget& budget)
      : group_of_(slots, 0, budget), groups_(slots + 1, Group{}, budget), unused_(budget) {
    groups_[0].size = slots;
    unused_.reserve(slots + 1);
    for (std::uint32_t group = slots; group != 0; --group) unused_.push_back(group);
  }

  void add(std::span<const Slot> record) {
    ++records_;
    for (const Slot slot : record) {
      Group& old = groups_[group_of_[slot]];
      if (old.last_record != records_) {
        old.last_record = records_;
        old.successor = unused_.back();
        unused_.pop_back();
      }
      if (--old.size == 0) unused_.push_back(group_of_[slot]);
      group_of_[slot] = old.successor;
      ++groups_[old.successor].size;
    }
  }

  /// The same for twins alone, and at most the number of slots.
  [[nodiscard]] std::uint32_t group_of(Slot slot) const { return group_of_[slot]; }

 private:
  struct Group {
    std::uint32_t size = 0;
    std::uint32_t last_record = 0;
    std::uint32_t successor = 0;  // Takes the members that are in that record.
  };

  Buffer<std::uint32_t> group_of_;
  Buffer<Group> groups_;
  Buffer<std::uint32_t> unused_;
  std::uint32_t records_ = 0;
};

}  // namespace miner::itemsets
