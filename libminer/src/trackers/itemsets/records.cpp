#include "trackers/itemsets/records.h"

#include <algorithm>

namespace miner {
namespace {

using kernels::kWordBits;
using kernels::Word;

// Following an item's links costs about as much, for each record, as this many bits of a pair of
// bit-sequences do (standing suite, itemsets).
constexpr std::size_t kBitsPerLink = 4096;
constexpr std::size_t kWordsPerStep = 32;

// Up to here, counting each slot's rank beats a sort, whose branches cannot be predicted.
constexpr std::size_t kMaxRankedWidth = 32;

constexpr std::size_t kMinSpare = 1024;

}  // namespace

TrackedRecords::TrackedRecords(kernels::Target target, Budget& budget, Meter& meter)
    : budget_(budget),
      meter_(meter),
      count_intersection_(kernels::count_intersection_for(target)) {}

std::span<const TrackedRecords::Occurrence> TrackedRecords::push(std::span<const Item> items) {
  const std::size_t length = items.size();
  meter_.spend(4 + 2 * length);
  if (table_.size() + length > entries_.size()) reserve_slots(length);
  if (starts_.size() == starts_.capacity() || starts_.back() + length > occurrences_.size()) {
    make_room(length);
  }
  if (unsorted_.size() < length) unsorted_.resize(length);
  const std::span slots(unsorted_.data(), length);
  for (std::size_t i = 0; i < length; ++i) slots[i] = table_.intern(items[i]);
  const bool sorted = length > kMaxRankedWidth;
  if (sorted) {
    std::sort(slots.begin(), slots.end(), [&](Slot a, Slot b) { return meter_.spend(1), a < b; });
  }

  Occurrence* const out = occurrences_.data() + starts_.back();
  const auto number = static_cast<std::uint32_t>(first_number_ + size());
  const std::size_t bit = bit_of(size());
  for (std::size_t i = 0; i < length; ++i) {
    std::uint32_t rank = sorted ? i : 0;
    if (!sorted) {
      for (const Slot other : slots) rank += other < slots[i] ? 1 : 0;
    }
    Entry& entry = entries_[slots[i]];
    out[rank] = {slots[i], std::exchange(entry.newest, number)};
    ++entry.count;
    flip(entry, bit);
  }
  starts_.push_back(starts_.back() + length);
  return {out, length};
}

void TrackedRecords::pop() {
  meter_.spend(1 + oldest().size());
  for (const Occurrence& occurrence : oldest()) {
    Entry& entry = entries_[occurrence.slot];
    flip(entry, first_bit_);
    if ((--entry.count | entry.node) == 0) table_.release(occurrence.slot);
  }
  ++first_;
  ++first_number_;
  first_bit_ = bit_of(1);
}

void TrackedRecords::unpin(Slot slot) {
  Entry& entry = entries_[slot];
  entry.node = 0;
  if (entry.column != kNoColumn) {
    columns_[entry.column] = Buffer<Word>(budget_);
    free_columns_.push_back(std::exchange(entry.column, kNoColumn));
  }
  if (entry.count == 0) table_.release(slot);
}

std::uint32_t TrackedRecords::count(std::span<const Slot> slots) {
  const Slot rarest = *std::min_element(slots.begin(), slots.end(), [&](Slot a, Slot b) {
    return entries_[a].count < entries_[b].count;
  });
  if (entries_[rarest].count * kBitsPerLink < column_bits_) {
    std::uint32_t count = 0;
    for_each_holder(rarest, [&](std::span<const Occurrence> holder, std::size_t /*index*/) {
      const auto held = [&](Slot slot) { return find(holder, slot) != nullptr; };
      count += std::all_of(slots.begin(), slots.end(), held) ? 1 : 0;
    });
    return count;
  }
  operands_.clear();
  for (const Slot slot : slots) operands_.push_back(column_of(slot));
  const std::size_t words = column_bits_ / kWordBits;
  meter_.spend(slots.size() * (2 + words / kWordsPerStep));
  return static_cast<std::uint32_t>(count_intersection_(operands_, words));
}

const Word* TrackedRecords::column_of(Slot slot) {
  Entry& entry = entries_[slot];
  if (entry.column == kNoColumn) {
    if (free_columns_.empty()) {
      free_columns_.push_back(columns_.size());
      columns_.emplace_back(budget_);
    }
    entry.column = free_columns_.back();
    free_columns_.pop_back();
    grow_metered(columns_[entry.column], column_bits_ / kWordBits, meter_);
    for_each_holder(slot, [&](std::span<const Occurrence> /*holder*/, std::size_t index) {
      flip(entry, bit_of(index));
    });
  }
  return columns_[entry.column].data();
}

// They are made again when they are next counted.
void TrackedRecords::lengthen_columns(std::size_t records) {
  const std::size_t bits = std::max(records, column_bits_ + column_bits_ / 2);
  column_bits_ = kernels::round_up_to_line(kernels::words_for(bits)) * kWordBits;
  first_bit_ = 0;
  columns_.clear();
  free_columns_.clear();
  meter_.spend(entries_.size() / 4);
  for (Entry& entry : entries_) entry.column = kNoColumn;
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
    const auto moving = record(first_ + i);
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
