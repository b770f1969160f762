#include "trackers/slide.h"

#include <algorithm>

namespace miner {

void Slide::take_newest(const Snapshot& snapshot, std::size_t count, Meter& meter) {
  const std::size_t first = snapshot.size - count;
  const auto first_in = [&](const Segment& segment) {
    return std::min(segment.begin + std::max(first, segment.index) - segment.index, segment.end);
  };
  std::size_t total = 0;
  for (const Segment& segment : snapshot.segments) {
    total += segment.block->records(first_in(segment), segment.end).size();
  }
  records.clear();
  items.clear();
  records.reserve(count);
  items.reserve(total);
  for (const Segment& segment : snapshot.segments) {
    const Block& block = *segment.block;
    for (std::size_t i = first_in(segment); i < segment.end; ++i) {
      meter.spend(1 + block.record(i).size() / 4);
      add(block.record(i), block.starts && block.starts[i] != 0,
          [&](Slot slot) { return snapshot.items[slot]; });
    }
  }
}

}  // namespace miner
