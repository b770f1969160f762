#include "itemsets/locate.h"

#include <algorithm>
#include <vector>

#include "kernels/wide.h"

namespace miner {

kernels::AlignedArray<Word> locate_itemset(const Snapshot& snapshot,
                                           std::span<const Item> pattern) {
  // A wide itemset is taken a few items at a time, to bound the memory.
  constexpr std::size_t kItemsAtOnce = 32;
  const std::size_t words = snapshot.words();
  auto rows = kernels::make_aligned<Word>(words);
  std::vector<Slot> slots = snapshot.slots_of(pattern);
  std::sort(slots.begin(), slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  const bool possible = slots.back() != ItemTable::kNone;
  std::fill_n(rows.get(), words, possible ? ~Word{0} : 0);

  const kernels::WideKernels& wide = kernels::wide_kernels(kernels::available_targets().front());
  const auto sequences = kernels::make_aligned<Word>(std::min(slots.size(), kItemsAtOnce) * words);
  for (std::span<const Slot> rest = slots;
       !rest.empty() && wide.and_popcount(rows.get(), rows.get(), words) != 0;) {
    const std::size_t size = std::min(rest.size(), kItemsAtOnce);
    snapshot.bit_sequences(rest.first(size), sequences.get());
    for (std::size_t i = 0; i < size; ++i) {
      wide.intersect(rows.get(), sequences.get() + i * words, rows.get(), words);
    }
    rest = rest.subspan(size);
  }
  return rows;
}

}  // namespace miner
