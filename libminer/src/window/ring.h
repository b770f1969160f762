// The window's storage: a ring of blocks. Each holds its records as compact lists of slots, which
// eviction needs anyway, and word-aligned bit-sequences for the items dense enough to pay for one.
//
// A slide bumps the offset of the oldest record, and touches only the items that enter and leave.
// An item whose count falls to 0 gives back its slot at once (Item-Prune). Memory follows the
// window's content: about 4 bytes an occurrence, and at most two part-used blocks.
#pragma once

#include <miner/types.h>
#include <miner/window.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "window/block.h"
#include "window/item_table.h"
#include "window/snapshot.h"

namespace miner {

/// Not thread-safe. A copy shares the blocks, so only the original may be pushed to.
class Ring {
 public:
  /// An empty ring whose first record will have position `position` + 1.
  Ring(Content content, WindowOptions options, Count position = 0);

  /// Takes the record, or throws and does not. `time` is ignored without a span.
  void push_record(std::span<const Item> record, Time time);
  void push_symbol(Item symbol, Time time);

  /// As push_symbol() for each. `times` ascend, and are null without a span.
  void push_symbols(std::span<const Item> symbols, const Time* times);

  void boundary() noexcept { ends_with_boundary_ = true; }

  /// Throws if `now` is before the last time given.
  void advance(Time now);

  [[nodiscard]] Snapshot snapshot() const;

  [[nodiscard]] Content content() const noexcept { return content_; }
  [[nodiscard]] const WindowOptions& options() const noexcept { return options_; }
  [[nodiscard]] Count position() const noexcept { return position_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::optional<Time> now() const noexcept { return now_; }
  [[nodiscard]] std::size_t distinct_items() const noexcept { return table_.size(); }
  [[nodiscard]] Item item(Slot slot) const noexcept { return table_.items()[slot]; }
  [[nodiscard]] std::size_t bytes() const noexcept;

  /// Calls `visit(std::span<const Slot> record, bool follows_boundary)` for the newest `count`
  /// records, oldest first. `count` is at most size().
  template <class Visit>
  void for_each_newest(std::size_t count, Visit visit) const {
    const auto visit_block = [&](const Block& block, Count from, Count to) {
      for (std::size_t i = from - block.first; i < to - block.first; ++i) {
        visit(block.record(i), block.starts && block.starts[i] != 0);
      }
    };
    if (count == 0) return;
    Count from = position_ - count;
    if (from < newest_->first) {
      auto block = blocks_.end() - 1;
      while ((*block)->first > from) --block;
      for (; block->get() != newest_; from = (*++block)->first) {
        visit_block(**block, from, block[1]->first);
      }
    }
    visit_block(*newest_, from, position_);
  }

 private:
  // What a push notes for each slot, besides its count.
  struct Recent {
    Word word = 0;       // The unfinished word of its bit-sequence.
    Count position = 0;  // Of its last record, so that an item given twice counts once.
  };

  void prepare(std::size_t slots);
  void make_room(std::size_t slots);
  void open_block();
  void widen_newest(std::size_t slots);
  [[nodiscard]] std::vector<Slot> dense_slots() const;
  [[nodiscard]] std::shared_ptr<Block> make_block(std::size_t capacity, std::size_t slots,
                                                  std::vector<Slot> dense) const;
  void append_symbols(std::span<const Item> symbols) noexcept;
  void finish_records(std::size_t count) noexcept;
  void evict(std::size_t count) noexcept;
  void check_size() const;

  Content content_;
  WindowOptions options_;
  Count position_;
  std::size_t size_ = 0;
  std::size_t occurrences_ = 0;
  std::optional<Time> now_;
  bool ends_with_boundary_ = false;

  ItemTable table_;
  std::vector<std::uint32_t> counts_;
  std::vector<Recent> recent_;

  std::deque<std::shared_ptr<Block>> blocks_;
  Block* newest_ = nullptr;
  std::size_t newest_size_ = 0;
  std::size_t oldest_offset_ = 0;  // Of the oldest record within the first block.
};

}  // namespace miner
