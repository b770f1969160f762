#include "itemsets/twins.h"

#include <algorithm>
#include <utility>

#include "itemsets/costs.h"

namespace miner::itemsets {
namespace {

// Starts with all slots in one group, and lets each record split the groups that it cuts.
class TwinFinder {
 public:
  TwinFinder(std::size_t slots, Budget& budget)
      : group_of_(slots, 0, budget), groups_(slots + 1, Group{}, budget), unused_(budget) {
    groups_[0].size = slots;
    unused_.reserve(slots + 1);
    for (std::uint32_t group = slots; group != 0; --group) unused_.push_back(group);
  }

  void add(std::span<const Slot> record) {
    ++records_;
    for (const Slot slot : record) {
      Group& old = groups_[group_of_[slot]];
      if (old.last_record != records_) {
        old.last_record = records_;
        old.successor = unused_.back();
        unused_.pop_back();
      }
      if (--old.size == 0) unused_.push_back(group_of_[slot]);
      group_of_[slot] = old.successor;
      ++groups_[old.successor].size;
    }
  }

  // The same for twins alone, and at most the number of slots.
  [[nodiscard]] std::uint32_t group_of(Slot slot) const { return group_of_[slot]; }

 private:
  struct Group {
    std::uint32_t size = 0;
    std::uint32_t last_record = 0;
    std::uint32_t successor = 0;  // Takes the members that are in that record.
  };

  Buffer<std::uint32_t> group_of_;
  Buffer<Group> groups_;
  Buffer<std::uint32_t> unused_;
  std::uint32_t records_ = 0;
};

bool are_wide(const SelectedRecords& records, std::size_t frequent_items) {
  if (frequent_items < kWideRecord) return false;
  Cost pairs = 0;
  std::size_t cells = 0;
  records.for_each([&](std::span<const Slot> record) {
    const std::size_t width = std::min(record.size(), frequent_items);
    cells += record.size();
    if (width >= kWideRecord) pairs += Cost{width} * width;
  });
  return pairs >= Cost{kPairsToLookForTwins} * cells;
}

}  // namespace

void link_twins(const SelectedRecords& records, std::span<const Slot> slots, Database& database,
                Buffer<std::uint8_t>& is_later) {
  if (!are_wide(records, slots.size())) return;
  Budget& budget = is_later.get_allocator().budget();
  const std::size_t slot_count = records.snapshot.counts.size();
  TwinFinder finder(slot_count, budget);
  records.for_each([&](std::span<const Slot> record) { finder.add(record); });
  Buffer<Label> earliest(slot_count + 1, 0, budget);  // By group.
  database.next_twins.resize(slots.size());
  for (Label label = slots.size(); label-- > 0;) {
    const Label next = std::exchange(earliest[finder.group_of(slots[label])], label);
    database.next_twins[label] = next;
    if (next == 0) continue;
    is_later[next] = 1;
    ++database.later_twins;
  }
}

}  // namespace miner::itemsets
