// Labels to items and back.
//
// A label of up to 8 bytes is its own hash key, so the common lookup is a multiplication and one
// comparison of words. A longer one is keyed by its hash, and then compared in full.
#pragma once

#include <miner/query.h>
#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace miner::app {

/// The order of labels in every output: numerals first, by value, and then the rest by their bytes.
bool label_before(std::string_view left, std::string_view right);

/// Items are small and dense. Any threads may share a const table.
class Labels {
 public:
  static constexpr std::size_t kPackedBytes = 8;

  Labels();

  /// The item of a label, which is added if it is new.
  Item intern(std::string_view label);

  /// The same for a label of 1 to 8 bytes, none of them zero, with its first byte lowest.
  Item intern_packed(std::uint64_t packed) {
    for (std::size_t slot = home(packed);; slot = (slot + 1) & mask_) {
      if (slots_[slot].key == packed) [[likely]] {
        return slots_[slot].item;
      }
      if (slots_[slot].key == 0) return add_packed(packed);
    }
  }

  /// Makes an intern() that comes a little later faster, where the table is larger than the cache.
  void prefetch(std::string_view label) const;

  /// Valid until the table next changes.
  [[nodiscard]] std::string_view text(Item item) const { return texts_[item]; }

  /// Changes whenever items were given back, and so may now stand for other labels.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  /// Every item is below this.
  [[nodiscard]] std::size_t item_limit() const { return texts_.size(); }

  /// Whether `item` stands for a label now.
  [[nodiscard]] bool holds(Item item) const { return item < keys_.size() && keys_[item] != 0; }

  /// label_before() on items, for Query::order. It refers to this table.
  [[nodiscard]] ItemOrder order() const;

  /// Whether the table has doubled since the last sweep.
  [[nodiscard]] bool wants_sweep() const { return size() >= sweep_at_; }

  /// Gives back each item that is not marked. `effort` is what marking took, in items visited: the
  /// next sweep waits for enough new labels to pay for it.
  void sweep(const std::vector<bool>& marked, std::size_t effort);

  /// Replaces the table by one in which item i has the label texts[i], or is free.
  void restore(const std::vector<std::optional<std::string>>& texts);

 private:
  struct Slot {
    std::uint64_t key = 0;  ///< 0 is empty.
    Item item = 0;
  };

  static constexpr std::size_t kFirstSweep = 1 << 16;

  [[nodiscard]] std::size_t size() const { return texts_.size() - free_.size(); }
  [[nodiscard]] std::size_t home(std::uint64_t key) const {
    return ((key ^ (key >> 29)) * 0x9E3779B97F4A7C15) >> shift_;
  }
  Item add_packed(std::uint64_t packed);
  Item add(std::string_view label, std::uint64_t key);
  void place(Item item);
  void rehash();

  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  int shift_ = 0;
  std::vector<std::string> texts_;
  std::vector<std::uint64_t> keys_;   ///< 0 for a free item.
  std::vector<std::uint64_t> ranks_;  ///< Agree with label_before() where they differ.
  std::vector<Item> free_;
  std::size_t sweep_at_ = kFirstSweep;
  std::uint64_t generation_ = 0;
};

}  // namespace miner::app
