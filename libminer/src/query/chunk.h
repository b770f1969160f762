#pragma once

#include <miner/patterns.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "kernels/aligned.h"
#include "query/budget.h"

namespace miner {

/// Patterns packed one after another, so that storing one allocates nothing. Each is its count,
/// its length, and then either its items or a pointer to them.
class Chunk {
 public:
  /// Whether the items are copied, or stay in storage that outlives the chunk.
  enum class Hold { copy, view };

  /// An empty chunk with room for `cells`, to follow one of `previous_capacity`. They start small,
  /// for small answers, and double. Whoever drops it refunds its bytes().
  static Chunk after(std::size_t previous_capacity, std::size_t cells, Budget& budget) {
    Chunk chunk;
    chunk.capacity_ = std::max(std::clamp(2 * previous_capacity, kMinCells, kMaxCells), cells);
    budget.charge(chunk.bytes());
    chunk.cells_ = kernels::make_aligned<Item>(chunk.capacity_);
    return chunk;
  }

  static std::size_t cells_for(std::size_t length, Hold hold) {
    return 2 + (hold == Hold::copy ? length : kPointerCells);
  }

  [[nodiscard]] bool has_room(std::size_t cells) const { return used_ + cells <= capacity_; }

  /// Needs room. Returns the items as the chunk holds them.
  std::span<const Item> add(std::span<const Item> items, Count count, Hold hold) {
    Item* const cells = cells_.get() + used_;
    used_ += cells_for(items.size(), hold);
    ++patterns_;
    items_ += items.size();
    cells[0] = static_cast<Item>(count);
    cells[1] = static_cast<Item>(items.size()) | (hold == Hold::view ? kViewFlag : 0);
    if (hold == Hold::copy) {
      std::copy(items.begin(), items.end(), cells + 2);
      return {cells + 2, items.size()};
    }
    const Item* const data = items.data();
    std::memcpy(cells + 2, &data, sizeof data);
    return items;
  }

  /// The pattern that starts at `cell`, which moves on to the next.
  Pattern read(std::size_t& cell) const {
    const Item* const cells = cells_.get() + cell;
    __builtin_prefetch(cells + kCellsFetchedAhead);
    const Hold hold = (cells[1] & kViewFlag) != 0 ? Hold::view : Hold::copy;
    const std::size_t length = cells[1] & ~kViewFlag;
    const Item* data = cells + 2;
    if (hold == Hold::view) std::memcpy(&data, cells + 2, sizeof data);
    cell += cells_for(length, hold);
    return {{data, length}, cells[0]};
  }

  /// Calls `visit(Pattern)` for each, in order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t cell = 0; cell != used_;) visit(read(cell));
  }

  [[nodiscard]] std::size_t cells() const { return used_; }
  [[nodiscard]] std::size_t patterns() const { return patterns_; }
  [[nodiscard]] Count items() const { return items_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t bytes() const { return capacity_ * sizeof(Item); }

 private:
  static constexpr std::size_t kPointerCells = sizeof(std::uintptr_t) / sizeof(Item);
  static constexpr std::size_t kMinCells = 256;
  static constexpr std::size_t kMaxCells = 16'384;

  // Each length tells where the next pattern is, so a read cannot run ahead by itself, and the
  // cells were often written by another core (./run scaling, streamed).
  static constexpr std::size_t kCellsFetchedAhead = 512;

  // Counts and lengths are below 2^31, by kMaxWindowSize.
  static constexpr Item kViewFlag = Item{1} << 31;

  kernels::AlignedArray<Item> cells_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::size_t patterns_ = 0;
  Count items_ = 0;
};

}  // namespace miner
