#pragma once

#include <miner/types.h>
#include <miner/window.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "window/block.h"

namespace miner {

/// The part of a block that lies in a window.
struct Segment {
  std::shared_ptr<const Block> block;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t index = 0;  ///< Of record `begin` within the window, where the oldest is 0.

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::span<const Slot> slots() const { return block->records(begin, end); }
};

/// A window at one moment: what the miners read. It shares the ring's blocks and never changes.
/// Which slot an item has is an accident of history, and must not show in any answer.
struct Snapshot {
  Content content = Content::records;
  WindowOptions options;
  Count position = 0;
  std::size_t size = 0;
  std::optional<Time> now;
  bool ends_with_boundary = false;

  std::vector<Item> items;            ///< By slot.
  std::vector<std::uint32_t> counts;  ///< By slot; 0 for a free one.
  std::vector<Segment> segments;      ///< Oldest first; none is empty.

  /// The unfinished last word of each bit-sequence of the newest block.
  std::vector<Word> last_words;

  /// The bit of the oldest record in a bit-sequence. A slide bumps this and shifts nothing.
  [[nodiscard]] std::size_t first_bit() const {
    return segments.empty() ? 0 : segments.front().begin % kWordBits;
  }

  /// The length of a bit-sequence, in whole lines.
  [[nodiscard]] std::size_t words() const {
    return kernels::round_up_to_line(kernels::words_for(first_bit() + size));
  }

  /// The slot of each of `wanted`, or ItemTable::kNone where the window lacks the item.
  [[nodiscard]] std::vector<Slot> slots_of(std::span<const Item> wanted) const;

  /// Unrolls the ring: writes the (appearing) bit-sequence of each of the distinct `slots` to
  /// `out`, words() apart. Record i is bit first_bit() + i, and bits outside the window are 0.
  /// Words are copied where a block has them, and built from its records where it has not.
  /// `poll` is called often, and may throw.
  void bit_sequences(std::span<const Slot> slots, Word* out,
                     const std::function<void()>& poll = {}) const;

  /// Writes just the words of `part`, a run of `segments` that is not empty. Parts share no word,
  /// so threads may each take one.
  void bit_sequences(std::span<const Slot> slots, Word* out, std::span<const Segment> part,
                     const std::function<void()>& poll) const;

  /// Likewise, a bit for each symbol that follows a boundary.
  void boundaries(Word* out) const;

  /// Calls `visit(std::span<const Slot>)` for each record, oldest first.
  template <class Visit>
  void for_each_record(Visit visit) const {
    for (const Segment& segment : segments) {
      for (std::size_t i = segment.begin; i < segment.end; ++i) visit(segment.block->record(i));
    }
  }
};

}  // namespace miner
