#include "rules/columns.h"

#include <algorithm>
#include <utility>

#include "query/pace.h"

namespace miner::rules {

Columns::Columns(const Snapshot& snapshot, const Patterns& itemsets, kernels::Target target,
                 Budget& budget)
    : kernels_(kernels::wide_kernels(target)),
      budget_(budget),
      words_(snapshot.words()),
      columns_(budget),
      bits_(budget),
      records_(budget) {
  Pace pace(budget);
  for (const Pattern& itemset : itemsets) {
    pace.step(itemset.items.size());
    numbers_.reserve(itemset.items.size());
    for (const Item item : itemset.items) numbers_.intern(item);
  }
  columns_.resize(numbers_.items().size());

  Buffer<Slot> number_of(snapshot.items.size(), budget);
  std::size_t words = 0;
  std::size_t records = 0;
  pace.for_each(0, number_of.size(), [&](std::size_t slot) {
    const std::uint32_t count = snapshot.counts[slot];
    number_of[slot] = count == 0 ? ItemTable::kNone : numbers_.find(snapshot.items[slot]);
    if (number_of[slot] == ItemTable::kNone) return;
    Column& column = columns_[number_of[slot]];
    column.count = count;
    // A list is filled from its end.
    column.begin = has_bits(column) ? std::exchange(words, words + words_) : records += count;
  });
  pace.fill(bits_, words, Word{0});
  records_.resize(records);

  // Records are numbered from the newest, so that the lists ascend.
  std::uint32_t record = snapshot.size;
  snapshot.for_each_record([&](std::span<const Slot> slots) {
    pace.step(1 + slots.size());
    --record;
    for (const Slot slot : slots) {
      if (number_of[slot] == ItemTable::kNone) continue;
      Column& column = columns_[number_of[slot]];
      if (has_bits(column)) {
        bits_[column.begin + record / kWordBits] |= Word{1} << record % kWordBits;
      } else {
        records_[--column.begin] = record;
      }
    }
  });
}

Count Columns::count(std::span<const Item> items, Scratch& scratch) const {
  scratch.columns.clear();
  for (const Item item : items) {
    scratch.columns.push_back(numbers_.find(item));
    Slot& rarest = scratch.columns.front();
    Slot& added = scratch.columns.back();
    if (columns_[added].count < columns_[rarest].count) std::swap(added, rarest);
  }
  return has_bits(columns_[scratch.columns.front()]) ? count_by_bits(scratch)
                                                     : count_by_lists(scratch);
}

Count Columns::count_by_bits(Scratch& scratch) const {
  const auto bits_of = [&](Slot number) { return bits_.data() + columns_[number].begin; };
  Pace pace(budget_);
  scratch.bits.resize(words_);
  const Word* common = bits_of(scratch.columns.front());
  for (std::size_t i = 1; i + 1 < scratch.columns.size(); ++i) {
    pace.step(words_);
    kernels_.intersect(common, bits_of(scratch.columns[i]), scratch.bits.data(), words_);
    common = scratch.bits.data();
  }
  return kernels_.and_popcount(common, bits_of(scratch.columns.back()), words_);
}

Count Columns::count_by_lists(Scratch& scratch) const {
  Pace pace(budget_);
  const Column& rarest = columns_[scratch.columns.front()];
  scratch.records.resize(rarest.count);
  std::span<const std::uint32_t> common(records_.data() + rarest.begin, rarest.count);
  for (const Slot number : std::span(scratch.columns).subspan(1)) {
    const Column& column = columns_[number];
    pace.step(common.size());
    std::uint32_t* kept = scratch.records.data();
    if (has_bits(column)) {
      for (const std::uint32_t record : common) {
        *kept = record;
        kept += bits_[column.begin + record / kWordBits] >> record % kWordBits & 1;
      }
    } else {
      const std::uint32_t* next = records_.data() + column.begin;
      const std::uint32_t* const last = next + column.count - 1;
      for (const std::uint32_t record : common) {
        while (next != last && *next < record) ++next;
        *kept = record;
        kept += *next == record ? 1 : 0;
      }
    }
    common = {scratch.records.data(), kept};
  }
  return common.size();
}

}  // namespace miner::rules
