#include "window/snapshot.h"

#include <algorithm>
#include <cstring>

namespace miner {

std::vector<Slot> Snapshot::slots_of(std::span<const Item> wanted) const {
  if (wanted.empty()) return {};
  ItemTable distinct;
  distinct.reserve(wanted.size());
  for (const Item item : wanted) distinct.intern(item);
  std::vector<Slot> found(distinct.items().size(), ItemTable::kNone);
  for (Slot slot = 0; slot < items.size(); ++slot) {
    if (counts[slot] == 0) continue;
    if (const Slot at = distinct.find(items[slot]); at != ItemTable::kNone) found[at] = slot;
  }
  std::vector<Slot> slots;
  slots.reserve(wanted.size());
  for (const Item item : wanted) slots.push_back(found[distinct.find(item)]);
  return slots;
}

void Snapshot::bit_sequences(std::span<const Slot> slots, Word* out,
                             const std::function<void()>& poll) const {
  if (slots.empty() || size == 0) return;
  const std::size_t stride = words();
  std::vector<Word*> sequence_of(items.size(), nullptr);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (poll) poll();
    sequence_of[slots[i]] = out + i * stride;
    std::fill_n(out + i * stride, stride, 0);
  }

  for (const Segment& segment : segments) {
    if (poll) poll();
    const Block& block = *segment.block;
    const std::size_t first_word = segment.begin / kWordBits;
    const std::size_t whole_words = segment.end / kWordBits - first_word;
    const std::size_t bit = first_bit() + segment.index;

    std::size_t copied = 0;
    for (const Slot slot : block.dense) copied += sequence_of[slot] != nullptr ? 1 : 0;
    if (copied < slots.size()) {
      for (std::size_t i = 0; i < segment.size(); ++i) {
        for (const Slot slot : block.record(segment.begin + i)) {
          if (Word* sequence = sequence_of[slot]) {
            sequence[(bit + i) / kWordBits] |= Word{1} << ((bit + i) % kWordBits);
          }
        }
      }
      continue;
    }
    for (std::size_t i = 0; i < block.dense.size(); ++i) {
      Word* sequence = sequence_of[block.dense[i]];
      if (sequence == nullptr) continue;
      Word* words = sequence + bit / kWordBits;
      std::copy_n(block.bit_sequence(i) + first_word, whole_words, words);
      if (segment.end % kWordBits != 0) words[whole_words] = last_words[i];
      words[0] &= ~Word{0} << (bit % kWordBits);
    }
  }
}

void Snapshot::boundaries(Word* out) const {
  std::fill_n(out, words(), 0);
  for (const Segment& segment : segments) {
    const std::uint8_t* const starts = segment.block->starts.get();
    std::size_t bit = first_bit() + segment.index;
    for (std::size_t i = segment.begin, step = 0; i < segment.end; i += step, bit += step) {
      Word flags = starts[i];
      step = i % 8 == 0 && i + 8 <= segment.end ? 8 : 1;
      if (step == 8) std::memcpy(&flags, starts + i, 8);
      // The product gathers the lowest bit of each byte in the highest byte.
      out[bit / kWordBits] |= (flags * 0x0102040810204080 >> 56) << (bit % kWordBits);
    }
  }
}

}  // namespace miner
