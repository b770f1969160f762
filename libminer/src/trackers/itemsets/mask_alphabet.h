#pragma once

#include <miner/patterns.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "query/plan.h"
#include "trackers/meter.h"
#include "window/block.h"
#include "window/item_table.h"

namespace miner {

/// The items of the seeds, in the query's order. In a mask, each has the bit of its index.
class MaskAlphabet {
 public:
  MaskAlphabet(const Patterns& seeds, const Plan& plan, Budget& budget, Meter& meter)
      : items_(budget) {
    for (const Pattern& seed : seeds) {
      meter.spend(seed.items.size());
      table_.reserve(seed.items.size());
      for (const Item item : seed.items) {
        table_.intern(item);
        if (table_.size() > items_.size()) items_.push_back(item);
      }
    }
    std::sort(items_.begin(), items_.end(),
              [&](Item a, Item b) { return meter.spend(2), plan.before(a, b); });
    bits_.resize(table_.items().size());
    for (std::size_t bit = 0; bit < items_.size(); ++bit) bits_[table_.find(items_[bit])] = bit;
  }

  [[nodiscard]] std::size_t words() const { return kernels::words_for(items_.size()); }
  [[nodiscard]] Item item(std::size_t bit) const { return items_[bit]; }

  /// Ignores an item that it lacks.
  void add(Item item, Word* mask) const {
    const Slot slot = table_.find(item);
    if (slot == ItemTable::kNone) return;
    mask[bits_[slot] / kWordBits] |= Word{1} << (bits_[slot] % kWordBits);
  }

 private:
  ItemTable table_;
  Buffer<Item> items_;
  Buffer<std::uint32_t> bits_{items_.get_allocator()};  // By slot.
};

}  // namespace miner
