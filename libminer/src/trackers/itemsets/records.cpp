#include "trackers/itemsets/records.h"

#include <algorithm>

namespace miner {
namespace {

using kernels::kWordBits;
using kernels::Word;

// A record in a list takes about as long as this many bits of a bit-sequence. Past the first few
// kilobytes, an item needs a record for far fewer, to bound the memory (standing suite, many
// items).
constexpr std::size_t kBitsPerHolder = 2048;
constexpr std::size_t kStoredBitsPerHolder = 256;
constexpr std::size_t kFreeBits = 32'768;
constexpr std::size_t kWordsPerStep = 32;

// A look into one record takes about as long as passing this many in a list.
constexpr std::size_t kHoldersPerLook = 64;

constexpr std::size_t kMinSpare = 1024;

}  // namespace

TrackedRecords::TrackedRecords(const Plan& plan, Budget& budget, Meter& meter)
    : plan_(plan),
      budget_(budget),
      meter_(meter),
      count_intersection_(kernels::count_intersection_for(plan.target)) {}

std::span<const TrackedRecords::Occurrence> TrackedRecords::push(std::span<const Item> items) {
  const std::size_t length = items.size();
  meter_.spend(4 + 2 * length);
  if (table_.size() + length > entries_.size()) reserve_slots(length);
  if (starts_.size() == starts_.capacity() || starts_.back() + length > occurrences_.size()) {
    make_room(length);
  }
  const std::span record(occurrences_.data() + starts_.back(), length);
  for (std::size_t i = 0; i < length; ++i) record[i].slot = table_.intern(items[i]);
  if (length > kMaxScannedWidth) {
    std::sort(record.begin(), record.end(),
              [&](Occurrence a, Occurrence b) { return meter_.spend(1), a.slot < b.slot; });
  }

  const auto number = static_cast<std::uint32_t>(first_number_ + size());
  const std::size_t bit = circle().bit_of(number);
  for (Occurrence& occurrence : record) {
    Entry& entry = entries_[occurrence.slot];
    occurrence.previous = std::exchange(entry.newest, number);
    ++entry.count;
    if (entry.index == kNoIndex) continue;
    Index& index = indexes_[entry.index];
    flip(index.column, bit);
    Buffer<std::uint32_t>& holders = index.holders;
    if (holders.empty()) continue;
    if (holders.size() >= 2 * std::size_t{entry.count}) {
      holders.erase(holders.begin(), holders.end() - (entry.count - 1));
    }
    holders.push_back(number);
  }
  starts_.push_back(starts_.back() + length);
  held_ += length;
  return record;
}

void TrackedRecords::pop() {
  meter_.spend(1 + oldest().size());
  for (const Occurrence& occurrence : oldest()) {
    Entry& entry = entries_[occurrence.slot];
    if (entry.index != kNoIndex) flip(indexes_[entry.index].column, first_bit_);
    if ((--entry.count | entry.node) != 0) continue;
    drop_index(entry);
    table_.release(occurrence.slot);
  }
  first_bit_ = circle().bit_of(first_number_ + 1);
  held_ -= oldest().size();
  ++first_;
  ++first_number_;
}

void TrackedRecords::unpin(Slot slot) {
  Entry& entry = entries_[slot];
  entry.node = 0;
  drop_index(entry);
  if (entry.count == 0) table_.release(slot);
}

std::uint32_t TrackedRecords::count(std::span<Slot> slots) {
  const auto rarer = [&](Slot a, Slot b) { return entries_[a].count < entries_[b].count; };
  if (!deserves_column(*std::min_element(slots.begin(), slots.end(), rarer))) {
    std::sort(slots.begin(), slots.end(), rarer);
    std::span<const std::uint32_t> common = holders(slots[0]);
    for (const Slot slot : slots.subspan(1)) common = keep_holders(common, slot);
    return static_cast<std::uint32_t>(common.size());
  }
  operands_.clear();
  for (const Slot slot : slots) operands_.push_back(column(slot));
  meter_.spend(slots.size() * (2 + column_words() / kWordsPerStep));
  return static_cast<std::uint32_t>(count_intersection_(operands_, column_words()));
}

void TrackedRecords::name_in_order(std::span<Item> slots) const {
  for (Item& each : slots) each = table_.items()[each];
  std::ranges::sort(slots, [&](Item a, Item b) { return meter_.spend(2), plan_.before(a, b); });
}

bool TrackedRecords::deserves_column(Slot slot) const {
  const std::size_t count = entries_[slot].count;
  return column_bits_ <= std::min(count * kBitsPerHolder, count * kStoredBitsPerHolder + kFreeBits);
}

// Those of `numbers` whose records hold the item. They last until the call after the next.
std::span<const std::uint32_t> TrackedRecords::keep_holders(std::span<const std::uint32_t> numbers,
                                                            Slot slot) {
  std::swap(common_, earlier_common_);
  if (common_.size() <= numbers.size()) grow_metered(common_, numbers.size() + 1, meter_);
  std::uint32_t* kept = common_.data();
  const Circle circle = this->circle();
  const auto keep_marked = [&](std::span<const std::uint32_t> list, const Word* bits) {
    meter_.spend(8 + list.size());
    for (const std::uint32_t number : list) {
      const std::size_t bit = circle.bit_of(number);
      *kept = number;
      kept += bits[bit / kWordBits] >> (bit % kWordBits) & 1;
    }
  };
  if (deserves_column(slot)) {
    keep_marked(numbers, column(slot));
  } else if (numbers.size() * kHoldersPerLook < entries_[slot].count) {
    for (const std::uint32_t number : numbers) {
      meter_.spend(kHoldersPerLook);
      if (find(record(number), slot) != nullptr) *kept++ = number;
    }
  } else {
    // Unlike the steps of a merge, these do not wait for one another.
    if (marks_.size() < column_words()) grow_metered(marks_, column_words(), meter_);
    for (const std::uint32_t number : numbers) flip(marks_, circle.bit_of(number));
    keep_marked(holders(slot), marks_.data());
    for (const std::uint32_t number : numbers) marks_[circle.bit_of(number) / kWordBits] = 0;
  }
  return {common_.data(), kept};
}

std::span<const std::uint32_t> TrackedRecords::holders(Slot slot) {
  Buffer<std::uint32_t>& holders = index_of(slot).holders;
  const std::size_t count = entries_[slot].count;
  if (holders.empty()) {
    grow_metered(holders, count, meter_);
    for_each_holder(slot, [at = holders.end()](std::uint32_t number) mutable { *--at = number; });
  }
  return std::span(holders).last(count);
}

void TrackedRecords::list_holders(std::uint32_t min_count) {
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    meter_.spend(2);
    if (entries_[slot].count >= min_count) index_of(slot).holders.reserve(entries_[slot].count);
  }
  for (std::uint32_t number = first_number_; number - first_number_ < size(); ++number) {
    meter_.spend(1 + record(number).size());
    for (const Occurrence& occurrence : record(number)) {
      const std::uint32_t index = entries_[occurrence.slot].index;
      if (index != kNoIndex) indexes_[index].holders.push_back(number);
    }
  }
}

const Word* TrackedRecords::column(Slot slot) {
  Index& index = index_of(slot);
  if (index.column.empty()) {
    grow_metered(index.column, column_words(), meter_);
    const auto mark = [&](std::uint32_t number) { flip(index.column, circle().bit_of(number)); };
    if (index.holders.empty()) {
      for_each_holder(slot, mark);
    } else {
      std::ranges::for_each(holders(slot), mark);
    }
  }
  return index.column.data();
}

TrackedRecords::Index& TrackedRecords::index_of(Slot slot) {
  Entry& entry = entries_[slot];
  if (entry.index == kNoIndex) {
    if (free_indexes_.empty()) {
      free_indexes_.push_back(indexes_.size());
      indexes_.push_back({Buffer<Word>(budget_), Buffer<std::uint32_t>(budget_)});
    }
    entry.index = free_indexes_.back();
    free_indexes_.pop_back();
  }
  return indexes_[entry.index];
}

void TrackedRecords::drop_index(Entry& entry) {
  if (entry.index == kNoIndex) return;
  indexes_[entry.index] = {Buffer<Word>(budget_), Buffer<std::uint32_t>(budget_)};
  free_indexes_.push_back(std::exchange(entry.index, kNoIndex));
}

// They are made again when they are next counted.
void TrackedRecords::lengthen_columns(std::size_t records) {
  const std::size_t bits = std::max(records, column_bits_ + column_bits_ / 2);
  column_bits_ = kernels::round_up_to_line(kernels::words_for(bits)) * kWordBits;
  first_bit_ = 0;
  for (Index& index : indexes_) {
    meter_.spend(4);
    index.column = Buffer<Word>(budget_);
  }
}

void TrackedRecords::reserve_slots(std::size_t more) {
  table_.reserve(more, [&] { budget_.check(); });
  budget_.charge(table_.bytes() - table_bytes_);
  table_bytes_ = table_.bytes();
  grow_metered(entries_, table_.items().size(), meter_);
}

// Moves the records to the front, with room for half as much again.
void TrackedRecords::make_room(std::size_t length) {
  const std::size_t records = size();
  const std::size_t shift = starts_[first_];
  for (std::size_t i = 0; i < records && first_ != 0; ++i) {
    const auto moving = record_at(first_ + i);
    meter_.spend(1 + moving.size() / 8);
    starts_[i] = starts_[first_ + i] - shift;
    if (shift != 0) std::copy(moving.begin(), moving.end(), occurrences_.data() + starts_[i]);
  }
  const std::size_t end = starts_.back() - shift;
  first_ = 0;
  grow_metered(starts_, records + records / 2 + kMinSpare, meter_);
  starts_.resize(records + 1);
  starts_.back() = end;
  grow_metered(occurrences_, end + end / 2 + length + records / 4 + kMinSpare, meter_);
}

}  // namespace miner
