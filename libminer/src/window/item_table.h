#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace miner {

/// The small, dense number that stands for an item while the item is in use.
using Slot = std::uint32_t;

/// Gives each distinct item a slot, and takes slots back for reuse. Open addressing with
/// backward-shift deletion, so an endless stream of passing items leaves nothing behind.
class ItemTable {
 public:
  static constexpr Slot kNone = ~Slot{0};

  /// After this, the next `more` calls of intern() cannot fail.
  void reserve(std::size_t more) {
    if (free_.size() < more) grow(more, {});
  }

  /// The same, and calls `poll` every millisecond or so. If that throws, nothing has changed.
  void reserve(std::size_t more, const std::function<void()>& poll) {
    if (free_.size() < more) grow(more, poll);
  }

  /// The item's slot, new if it had none. Needs reserve().
  Slot intern(Item item) noexcept {
    Bucket& bucket = buckets_[locate(item)];
    if (bucket.slot == kNone) [[unlikely]] {
      bucket = {item, free_.back()};
      free_.pop_back();
      items_[bucket.slot] = item;
    }
    return bucket.slot;
  }

  /// The item's slot, or kNone.
  [[nodiscard]] Slot find(Item item) const noexcept {
    return buckets_.empty() ? kNone : buckets_[locate(item)].slot;
  }

  void release(Slot slot) noexcept;

  /// The item in each slot. That of a free slot is arbitrary.
  [[nodiscard]] const std::vector<Item>& items() const noexcept { return items_; }

  /// The number of slots in use.
  [[nodiscard]] std::size_t size() const noexcept { return items_.size() - free_.size(); }

  [[nodiscard]] std::size_t bytes() const noexcept {
    return buckets_.size() * sizeof(Bucket) + items_.size() * (sizeof(Item) + sizeof(Slot));
  }

 private:
  struct Bucket {
    Item item = 0;
    Slot slot = kNone;
  };

  // Fibonacci hashing: consecutive items, the usual case, hardly ever collide.
  [[nodiscard]] std::size_t home(Item item) const noexcept {
    return (item * std::uint64_t{0x9E3779B97F4A7C15}) >> shift_;
  }

  [[nodiscard]] std::size_t locate(Item item) const noexcept {
    std::size_t at = home(item);
    while (buckets_[at].item != item && buckets_[at].slot != kNone) at = (at + 1) & mask_;
    return at;
  }

  void grow(std::size_t more, const std::function<void()>& poll);

  std::vector<Bucket> buckets_;
  std::vector<Item> items_;
  std::vector<Slot> free_;  // Has room for every slot, so that release() cannot fail.
  std::size_t mask_ = 0;
  std::size_t shift_ = 0;
};

}  // namespace miner
