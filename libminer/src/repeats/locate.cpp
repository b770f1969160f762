#include "repeats/locate.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/repeats.h"
#include "repeats/appearances.h"

namespace miner {
namespace {

using kernels::kLineWords;

// Shift-and-AND takes a bit-sequence and a pass for each symbol; past this, one scan is cheaper.
constexpr std::size_t kLongestByBits = 32;

void locate_by_bits(const Snapshot& snapshot, const std::vector<Slot>& pattern, Word* out) {
  std::vector<Slot> distinct = pattern;
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  const repeats::Appearances appearances(snapshot, distinct);
  const kernels::Tile all = appearances.tile(0, snapshot.words());
  const auto appear = [&](Slot slot) {
    const auto symbol = std::lower_bound(distinct.begin(), distinct.end(), slot) - distinct.begin();
    return all.appear + symbol * all.stride;
  };

  const auto shift_and = kernels::repeat_kernels(kernels::available_targets().front()).shift_and;
  const std::size_t row_words = kLineWords + all.words;
  const auto rows = kernels::make_aligned<Word>(2 * row_words);
  std::fill_n(rows.get(), row_words, ~Word{0});
  Word* follow = rows.get() + kLineWords;
  Word* next = follow + row_words;
  for (std::size_t i = 0; i + 1 < pattern.size(); ++i) {
    shift_and(follow, appear(pattern[i]), all.joined, all.words, next);
    std::swap(follow, next);
  }
  const Word* const last = appear(pattern.back());
  for (std::size_t i = 0; i < all.words; ++i) out[i] = follow[i] & last[i];
}

// Knuth, Morris and Pratt.
void locate_by_scan(const Snapshot& snapshot, const std::vector<Slot>& pattern, Word* out) {
  std::vector<std::size_t> border(pattern.size() + 1, 0);
  const auto advance = [&](std::size_t matched, Slot slot) {
    while (matched == pattern.size() || (matched != 0 && pattern[matched] != slot)) {
      matched = border[matched];
    }
    return pattern[matched] == slot ? matched + 1 : 0;
  };
  for (std::size_t i = 1; i < pattern.size(); ++i) border[i + 1] = advance(border[i], pattern[i]);

  std::size_t matched = 0;
  std::size_t bit = snapshot.first_bit();
  for (const Segment& segment : snapshot.segments) {
    const Block& block = *segment.block;
    for (std::size_t i = segment.begin; i < segment.end; ++i, ++bit) {
      matched = advance(block.starts[i] != 0 ? 0 : matched, block.slots[i]);
      if (matched == pattern.size()) out[bit / kWordBits] |= Word{1} << bit % kWordBits;
    }
  }
}

}  // namespace

kernels::AlignedArray<Word> locate_repeat(const Snapshot& snapshot, std::span<const Item> pattern) {
  auto bits = kernels::make_aligned<Word>(snapshot.words());
  std::fill_n(bits.get(), snapshot.words(), 0);
  if (pattern.size() > snapshot.size) return bits;
  const std::vector<Slot> slots = snapshot.slots_of(pattern);
  if (std::find(slots.begin(), slots.end(), ItemTable::kNone) != slots.end()) return bits;
  (slots.size() <= kLongestByBits ? locate_by_bits : locate_by_scan)(snapshot, slots, bits.get());
  return bits;
}

}  // namespace miner
