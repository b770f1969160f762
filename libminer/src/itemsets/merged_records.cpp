#include "itemsets/merged_records.h"

#include <algorithm>
#include <bit>

#include "query/pace.h"

namespace miner::itemsets {

MergedRecords::MergedRecords(std::span<const Slot> slots, std::size_t slot_count, Budget& budget)
    : budget_(budget),
      column_of_(slot_count, kInfrequent, budget),
      newest_(budget),
      marks_(slots.size(), 0, budget),
      columns_(budget),
      rows_(budget),
      table_(1024, 0, budget) {
  for (std::uint32_t column = 0; column < slots.size(); ++column)
    column_of_[slots[column]] = column;
}

void MergedRecords::add(std::span<const Slot> record) {
  newest_.resize(record.size());
  std::uint32_t size = 0;
  std::uint64_t hash = 0;  // A sum, so that the order of the items does not matter.
  for (const Slot slot : record) {
    const std::uint32_t column = column_of_[slot];
    newest_[size] = column;
    size += column != kInfrequent ? 1 : 0;
    const std::uint64_t spread = static_cast<std::uint32_t>(column + 1) * 0x9E3779B97F4A7C15;
    hash += spread * (spread >> 32);
  }
  if (size == 0) return;
  newest_.resize(size);

  const std::size_t mask = table_.size() - 1;
  std::size_t at = hash >> std::countl_zero(mask);
  for (; table_[at] != 0; at = (at + 1) & mask) {
    if (Row& row = rows_[table_[at] - 1]; row.hash == hash && is_newest_record(row)) {
      ++row.weight;
      return;
    }
  }
  rows_.push_back({hash, columns_.size(), size, 1});
  columns_.insert(columns_.end(), newest_.begin(), newest_.end());
  table_[at] = rows_.size();
  if (2 * rows_.size() > mask) grow_table();
}

bool MergedRecords::is_newest_record(const Row& row) {
  if (row.size != newest_.size()) return false;
  if (std::ranges::equal(columns_of(row), newest_)) return true;
  for (const std::uint32_t column : newest_) marks_[column] = 1;
  const bool same =
      std::ranges::all_of(columns_of(row), [&](auto column) { return marks_[column] != 0; });
  for (const std::uint32_t column : newest_) marks_[column] = 0;
  return same;
}

void MergedRecords::grow_table() {
  table_.assign(4 * table_.size(), 0);
  const std::size_t mask = table_.size() - 1;
  Pace(budget_).for_each(0, rows_.size(), [&](std::size_t index) {
    std::size_t at = rows_[index].hash >> std::countl_zero(mask);
    while (table_[at] != 0) at = (at + 1) & mask;
    table_[at] = index + 1;
  });
}

// Where the rows of each digit start.
std::array<std::size_t, MergedRecords::kDigits + 1> MergedRecords::first_words() const {
  std::array<std::size_t, kDigits> rows{};
  for (const Row& row : rows_) {
    for (std::uint32_t rest = row.weight; rest != 0; rest &= rest - 1)
      ++rows[std::countr_zero(rest)];
  }
  std::array<std::size_t, kDigits + 1> first{};
  for (std::size_t digit = 0; digit < kDigits; ++digit) {
    first[digit + 1] = first[digit] + kernels::words_for(rows[digit]);
  }
  return first;
}

void MergedRecords::write_columns(Arena& arena, Node& node) const {
  auto next_rows = first_words();
  const std::size_t words = kernels::round_up_to_line(next_rows.back());
  for (std::size_t& next : next_rows) next *= kWordBits;

  Pace pace(budget_);
  const std::size_t size = (2 + marks_.size()) * words;
  Word* const selected = arena.take<Word>(size);
  Word* const shifts = selected + words;
  Word* const matrix = shifts + words;
  pace.for_each(0, size, [=](std::size_t i) { selected[i] = 0; });
  for (const Row& row : rows_) {
    for (std::uint32_t rest = row.weight; rest != 0; rest &= rest - 1) {
      const std::size_t at = next_rows[std::countr_zero(rest)]++;
      const Word bit = Word{1} << (at % kWordBits);
      selected[at / kWordBits] |= bit;
      shifts[at / kWordBits] = std::countr_zero(rest);
      for (const std::size_t column : columns_of(row))
        matrix[column * words + at / kWordBits] |= bit;
      pace.step(row.size);
    }
  }
  node.form = Form::wide;
  node.wide = {matrix, words, shifts, selected};
}

}  // namespace miner::itemsets
