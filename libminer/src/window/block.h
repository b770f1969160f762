#pragma once

#include <miner/types.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/aligned.h"
#include "window/item_table.h"

namespace miner {

using kernels::kWordBits;
using kernels::Word;

/// An item in one record of 32 has a bit-sequence no larger than its occurrences.
inline constexpr std::size_t kDenseOneIn = 32;

/// What a ring holds. Within the ring, a symbol is a record of exactly one item.
enum class Content { records, symbols };

/// A stretch of the ring, a whole number of words long. It is only ever appended to, and a
/// bit-sequence only by whole words, so snapshots read it while the pusher fills the rest.
struct Block {
  Count first = 0;  ///< How many records came before it.
  std::size_t capacity = 0;
  std::size_t size = 0;  ///< Set when it is closed, and for the pusher alone.
  std::size_t slot_capacity = 0;

  kernels::AlignedArray<Slot> slots;
  kernels::AlignedArray<std::uint32_t> offsets;  ///< Into `slots`. Null for symbols.
  kernels::AlignedArray<Time> times;             ///< Null without a span.
  kernels::AlignedArray<std::uint8_t> starts;    ///< 1 after a boundary. Null for records.

  /// The slots that were dense when the block was opened, and a bit-sequence for each. It stays
  /// right when its slot passes to another item, because by then all its bits have left the window.
  std::vector<Slot> dense;
  kernels::AlignedArray<Word> bits;

  [[nodiscard]] std::size_t offset(std::size_t index) const {
    return offsets ? offsets[index] : index;
  }

  /// The items of the records from `begin` up to `end`, one after another.
  [[nodiscard]] std::span<const Slot> records(std::size_t begin, std::size_t end) const {
    return {slots.get() + offset(begin), slots.get() + offset(end)};
  }

  [[nodiscard]] std::span<const Slot> record(std::size_t index) const {
    return records(index, index + 1);
  }

  /// Calls `visit(slot, index)` for each item of the records from `begin` up to `end`, which are a
  /// word's worth at most. Short records go in one flat loop, since the end of each would be a
  /// mispredicted branch.
  template <class Visit>
  [[gnu::always_inline]] void for_each_item(std::size_t begin, std::size_t end, Visit visit) const {
    constexpr std::size_t kMostFlat = 32 * kWordBits;
    const std::span<const Slot> all = records(begin, end);
    if (!offsets || all.size() >= kMostFlat || end - begin == 1) {
      for (std::size_t index = begin; index < end; ++index) {
        for (const Slot slot : record(index)) visit(slot, index);
      }
      return;
    }
    std::array<std::uint8_t, kMostFlat> records_begun;
    std::fill_n(records_begun.begin(), all.size() + 1, 0);
    for (std::size_t index = begin + 1; index < end; ++index) {
      ++records_begun[offsets[index] - offsets[begin]];
    }
    for (std::size_t i = 0; i < all.size(); ++i) visit(all[i], begin += records_begun[i]);
  }

  [[nodiscard]] Word* bit_sequence(std::size_t dense_index) const {
    return bits.get() + dense_index * (capacity / kWordBits);
  }
};

}  // namespace miner
