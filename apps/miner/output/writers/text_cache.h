#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "output/buffer.h"

namespace miner::app {

/// Short texts that are slow to make and come again and again, as those of numbers do. Each is kept
/// in the one slot that its key hashes to.
template <std::size_t kSlotBytes>
class TextCache {
 public:
  /// `spell(char* text)` writes the text of `key`, of at most kSlotBytes - 9, and returns its end.
  template <class Spell>
  void write(std::uint64_t key, Buffer& buffer, Spell spell) {
    if (slots_.empty()) [[unlikely]] {
      slots_.resize(std::size_t{1} << kBits);
    }
    Slot& slot = slots_[key * 0x9E3779B97F4A7C15 >> (64 - kBits)];
    if (slot.key != key || slot.length == 0) [[unlikely]] {
      slot.key = key;
      slot.length = static_cast<std::uint8_t>(spell(slot.text) - slot.text);
    }
    char* const out = buffer.reserve(sizeof slot);
    std::memcpy(out, &slot, sizeof slot);
    buffer.advance(out + slot.length);
  }

 private:
  // 256 kB, which stays in the second-level cache (the writers suite).
  static constexpr int kBits = kSlotBytes == 64 ? 12 : 13;

  struct alignas(kSlotBytes) Slot {
    char text[kSlotBytes - 9] = {};
    std::uint8_t length = 0;
    std::uint64_t key = 0;
  };

  std::vector<Slot> slots_;
};

}  // namespace miner::app
