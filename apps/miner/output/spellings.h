#pragma once

#include <miner/types.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/buffer.h"

namespace miner::app {

class Labels;

/// Each label as one format spells it, escaped once. A spelling is kept with the separator after
/// it in a slot of fixed size, so that writing an item is one load and one store.
class Spellings {
 public:
  using Spell = std::string (*)(std::string_view label);

  Spellings(const Labels& labels, Spell spell, std::string_view separator);

  /// Call it before each report: items may have been added or given back.
  void refresh();

  /// Appends at least one item, with the separator between them. For any threads at once.
  void write(std::span<const Item> items, Buffer& buffer) {
    Slot* const slots = slots_.data();
    char* out = buffer.reserve(items.size() * sizeof(Slot));
    for (std::size_t index = 0; index < items.size(); ++index) {
      Slot& slot = slots[items[index]];
      const std::size_t length = std::atomic_ref(slot.length).load(std::memory_order_acquire);
      if (length - 1 < sizeof slot.text) [[likely]] {
        std::memcpy(out, &slot, sizeof(Slot));
        out += length;
      } else {
        buffer.advance(out);
        const std::string_view text = spelled(items[index]);
        out = buffer.reserve(text.size() + (items.size() - index) * sizeof(Slot));
        std::memcpy(out, text.data(), text.size());
        out += text.size();
      }
    }
    buffer.advance(out - separator_.size());
  }

  /// The same, to a string.
  void write(std::span<const Item> items, std::string& text);

 private:
  struct Slot {
    char text[15] = {};       ///< With kLong, the address of one of long_.
    std::uint8_t length = 0;  ///< 0 until it is spelled. It is set last, and once.
  };

  static constexpr std::uint8_t kLong = 255;

  /// With its separator.
  std::string_view spelled(Item item);
  void fill(Item item);

  const Labels& labels_;
  Spell spell_;
  std::string_view separator_;
  std::uint64_t generation_ = 0;
  std::vector<Slot> slots_;
  std::mutex filling_;
  std::deque<std::string> long_;
};

}  // namespace miner::app
