#include "repeats/alphabet.h"

#include <algorithm>

#include "query/pace.h"

namespace miner::repeats {

Alphabet::Alphabet(const Snapshot& snapshot, const Plan& plan, Count min_count, Budget& budget)
    : slots(budget), items(budget), codes(snapshot.items.size(), kStop, budget), with(budget) {
  const auto holds = [](const std::vector<Item>& sorted, Item item) {
    return std::binary_search(sorted.begin(), sorted.end(), item);
  };
  Pace pace(budget);
  slots.reserve(std::min<std::size_t>(codes.size(), snapshot.size / min_count));
  for (Slot slot = 0; slot < codes.size(); ++slot) {
    pace.step();
    if (snapshot.counts[slot] >= min_count && !holds(plan.without, snapshot.items[slot])) {
      slots.push_back(slot);
    }
  }
  std::sort(slots.begin(), slots.end(), [&](Slot a, Slot b) {
    pace.step();
    return plan.before(snapshot.items[a], snapshot.items[b]);
  });
  items.resize(slots.size() + 1);
  items[kStop] = 0;
  for (Code code = 1; code <= slots.size(); ++code) {
    pace.step();
    codes[slots[code - 1]] = code;
    items[code] = snapshot.items[slots[code - 1]];
    if (holds(plan.with, items[code])) with.push_back(code);
  }
}

}  // namespace miner::repeats
