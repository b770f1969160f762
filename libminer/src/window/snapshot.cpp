#include "window/snapshot.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/lists.h"

namespace miner {
namespace {

// Up to this many bit-sequences are quicker to find one by one than to build together (the
// interfaces suite, count_of).
constexpr std::size_t kFewSequences = 6;

// Writes the words of a segment's records for one slot, from the word of its first record on.
void find_records(const Segment& segment, Slot slot, Word* out) {
  const auto find = kernels::list_kernels(kernels::available_targets().front()).find;
  const Block& block = *segment.block;
  const std::size_t first_word = segment.begin / kWordBits;
  std::fill_n(out, kernels::words_for(segment.end) - first_word, 0);
  const std::size_t end = block.offset(segment.end);
  for (std::size_t index = segment.begin;; ++index) {
    const std::size_t at = find(slot, block.slots.get(), block.offset(index), end);
    if (at == end) return;
    if (!block.offsets) index = at;
    while (block.offset(index + 1) <= at) ++index;
    out[index / kWordBits - first_word] |= Word{1} << (index % kWordBits);
  }
}

}  // namespace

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
  if (size != 0) bit_sequences(slots, out, segments, poll);
}

void Snapshot::bit_sequences(std::span<const Slot> slots, Word* out, std::span<const Segment> part,
                             const std::function<void()>& poll) const {
  const std::size_t stride = words();
  std::vector<Word*> sequence_of(items.size(), nullptr);
  for (std::size_t i = 0; i < slots.size(); ++i) sequence_of[slots[i]] = out + i * stride;
  std::vector<Word> word_of;

  for (const Segment& segment : part) {
    if (poll) poll();
    const Block& block = *segment.block;
    const std::size_t bit = first_bit() + segment.index;
    const auto is_wanted = [&](Slot slot) { return sequence_of[slot] != nullptr; };
    const std::size_t missing = slots.size() - std::ranges::count_if(block.dense, is_wanted);
    if (missing > kFewSequences) {
      // Every item's word is built, which is quicker than a branch on whether it is wanted.
      word_of.resize(items.size());
      for (std::size_t i = segment.begin, at = bit / kWordBits; i < segment.end; ++at) {
        const std::size_t end = std::min((i / kWordBits + 1) * kWordBits, segment.end);
        block.for_each_item(std::exchange(i, end), end,
                            [to = word_of.data()](Slot slot, std::size_t index) {
                              to[slot] |= Word{1} << (index % kWordBits);
                            });
        for (std::size_t k = 0; k < slots.size(); ++k) {
          out[k * stride + at] = std::exchange(word_of[slots[k]], 0);
        }
      }
      continue;
    }
    for (std::size_t k = 0; missing != 0 && k < slots.size(); ++k) {
      if (std::ranges::find(block.dense, slots[k]) != block.dense.end()) continue;
      find_records(segment, slots[k], out + k * stride + bit / kWordBits);
    }
    const std::size_t first_word = segment.begin / kWordBits;
    const std::size_t whole_words = segment.end / kWordBits - first_word;
    for (std::size_t i = 0; i < block.dense.size(); ++i) {
      if (!is_wanted(block.dense[i])) continue;
      Word* const to = sequence_of[block.dense[i]] + bit / kWordBits;
      std::copy_n(block.bit_sequence(i) + first_word, whole_words, to);
      if (segment.end % kWordBits != 0) to[whole_words] = last_words[i];
      to[0] &= ~Word{0} << (bit % kWordBits);
    }
  }

  if (&part.back() != &segments.back()) return;
  for (const Slot slot : slots) {
    std::fill(sequence_of[slot] + kernels::words_for(first_bit() + size),
              sequence_of[slot] + stride, 0);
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
