#pragma once

#include <miner/types.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/console/channel.h"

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

  /// Appends at least one item, with the separator between them.
  void write(std::span<const Item> items, Channel& channel) {
    const Slot* slots = slots_.data();
    char* out = channel.reserve(items.size() * sizeof(Slot));
    for (std::size_t index = 0; index < items.size(); ++index) {
      const Slot& slot = slots[items[index]];
      if (slot.length != 0) [[likely]] {
        const std::size_t length = slot.length;
        std::memcpy(out, &slot, sizeof(Slot));
        out += length;
      } else {
        channel.advance(out);
        const std::string_view text = spelled(items[index]);
        out = channel.reserve(text.size() + (items.size() - index) * sizeof(Slot));
        std::memcpy(out, text.data(), text.size());
        out += text.size();
      }
    }
    channel.advance(out - separator_.size());
  }

  /// The same, to a string.
  void write(std::span<const Item> items, std::string& text);

 private:
  struct Slot {
    char text[15] = {};
    std::uint8_t length = 0;  ///< 0 until it is spelled, and where it does not fit.
  };

  /// With its separator.
  std::string_view spelled(Item item);

  const Labels& labels_;
  Spell spell_;
  std::string_view separator_;
  std::uint64_t generation_ = 0;
  std::vector<Slot> slots_;
  std::vector<std::string> long_;
};

}  // namespace miner::app
