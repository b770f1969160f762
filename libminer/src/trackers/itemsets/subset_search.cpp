#include "trackers/itemsets/subset_search.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace miner {
namespace {

using kernels::kLineWords;
using kernels::kWordBits;
using kernels::Word;

// An item is rare if it is in fewer than one record of so many (standing suite, low thresholds).
constexpr std::size_t kRareOneIn = 16;

// It bounds the stack.
constexpr std::size_t kMaxDepth = 128;

}  // namespace

SubsetSearch::SubsetSearch(TrackedRecords& records, const Plan& plan, Budget& budget, Meter& meter)
    : records_(records),
      budget_(budget),
      meter_(meter),
      wide_(kernels::wide_kernels(plan.target)),
      closed_(plan.query.kind != Kind::all),
      max_length_(plan.max_length) {
  levels_.reserve(kMaxDepth);
}

void SubsetSearch::run(std::span<const TrackedRecords::Occurrence> record, std::uint32_t min_count,
                       const Visit& visit) {
  min_count_ = min_count;
  visit_ = &visit;
  items_.clear();
  for (const auto& occurrence : record) {
    if (records_[occurrence.slot].count >= min_count) items_.push_back(occurrence.slot);
  }
  std::sort(items_.begin(), items_.end(),
            [&](Slot a, Slot b) { return meter_.spend(1), records_[a].count < records_[b].count; });
  const std::size_t bits = records_.column_words() * kWordBits;
  const auto is_rare = [&](Slot slot) { return records_[slot].count * kRareOneIn < bits; };
  rare_ = std::ranges::partition_point(items_, is_rare) - items_.begin();
  if (tallies_.size() < items_.size()) {
    grow_metered(tallies_, items_.size(), meter_);
    grow_metered(met_, items_.size() + 1, meter_);
    grow_metered(perfect_, items_.size() + 1, meter_);
    grow_metered(frequent_, items_.size() + 1, meter_);
  }
  if (ranges_.size() < bits) grow_metered(ranges_, bits, meter_);

  list_shared();
  for (std::uint32_t first = 0; first < rare_; ++first) search_rare(first);
  if (rare_ < items_.size()) search_common();
}

void SubsetSearch::list_shared() {
  const TrackedRecords::Circle circle = records_.circle();
  for (const std::uint32_t bit : sharing_) {
    meter_.spend(1);
    ranges_[bit] = {};
  }
  const auto for_each_occurrence = [&](auto visit) {
    for (std::uint32_t item = 0; item < rare_; ++item) {
      const auto holders = records_.holders(items_[item]);
      meter_.spend(8 + holders.size());
      for (const std::uint32_t number : holders) visit(item, circle.bit_of(number));
    }
  };
  std::size_t total = 0;
  for (std::uint32_t item = 0; item < rare_; ++item) total += records_[items_[item]].count;
  if (total > ~std::uint32_t{0}) throw Overrun();
  shared_.clear();
  shared_.resize(total);
  sharing_.clear();
  sharing_.resize(total + 1);
  std::uint32_t* sharing = sharing_.data();
  for_each_occurrence([&](std::uint32_t /*item*/, std::size_t bit) {
    *sharing = bit;
    sharing += ranges_[bit].size++ == 0 ? 1 : 0;
  });
  sharing_.resize(sharing - sharing_.data());
  std::uint32_t end = 0;
  for (const std::uint32_t bit : sharing_) {
    meter_.spend(1);
    ranges_[bit].begin = end += ranges_[bit].size;
  }
  for_each_occurrence(
      [&](std::uint32_t item, std::size_t bit) { shared_[--ranges_[bit].begin] = item; });
}

void SubsetSearch::search_rare(std::uint32_t first) {
  const TrackedRecords::Circle circle = records_.circle();
  holders_ = records_.holders(items_[first]);
  const auto for_each_shared = [&](auto visit) {
    for (std::size_t row = 0; row < holders_.size(); ++row) {
      const auto [begin, size] = ranges_[circle.bit_of(holders_[row])];
      meter_.spend(2 + size / 2);
      for (const std::uint32_t item : std::span(shared_.data() + begin, size)) visit(item, row);
    }
  };
  std::uint32_t* met = met_.data();
  for_each_shared([&](std::uint32_t item, std::size_t /*row*/) {
    *met = item;
    met += tallies_[item]++ == 0 ? 1 : 0;
  });
  // An earlier item with as many has all its rows, and so has met its closed sets.
  bool covered = false;
  column_items_.clear();
  for (const std::uint32_t item : std::span(met_.data(), met)) {
    const std::uint32_t tally = std::exchange(tallies_[item], 0);
    covered |= closed_ && item < first && tally == holders_.size();
    if (tally >= min_count_) column_items_.push_back(item);
  }
  if (covered) return;
  std::ranges::sort(column_items_);
  const auto rare_columns = static_cast<std::uint32_t>(column_items_.size());
  for (std::uint32_t item = rare_; item < items_.size(); ++item) column_items_.push_back(item);
  start_matrix(kernels::round_up_to_line(kernels::words_for(holders_.size())));

  // The tallies stand in for a map to columns. The infrequent items share a spare one.
  const auto spare = static_cast<std::uint32_t>(column_items_.size());
  for (std::uint32_t column = 0; column < rare_columns; ++column) {
    tallies_[column_items_[column]] = spare - column;
  }
  if (rare_columns == 1) {
    for (std::size_t row = 0; row < holders_.size(); ++row) set_bit(0, row);
  } else {
    for_each_shared(
        [&](std::uint32_t item, std::size_t row) { set_bit(spare - tallies_[item], row); });
  }
  const std::uint32_t own = spare - tallies_[first];
  for (std::uint32_t column = 0; column < rare_columns; ++column)
    tallies_[column_items_[column]] = 0;

  for (std::uint32_t column = rare_columns; column < spare; ++column) {
    const Word* const whole = records_.column(items_[column_items_[column]]);
    meter_.spend(holders_.size() / 2);
    for (std::size_t begin = 0; begin < holders_.size(); begin += kWordBits) {
      Word word = 0;
      for (std::size_t row = std::min(begin + kWordBits, holders_.size()); row-- > begin;) {
        const std::size_t bit = circle.bit_of(holders_[row]);
        word = word << 1 | (whole[bit / kWordBits] >> bit % kWordBits & 1);
      }
      matrix_[column * words_ + begin / kWordBits] = word;
    }
  }
  extend(0, own, matrix_.data() + own * words_);
}

void SubsetSearch::search_common() {
  const TrackedRecords::Circle circle = records_.circle();
  holders_ = {};
  column_items_.resize(items_.size());
  std::iota(column_items_.begin(), column_items_.end(), 0);
  start_matrix(records_.column_words());
  for (std::uint32_t item = 0; item < rare_ && closed_; ++item) {
    for (const std::uint32_t number : records_.holders(items_[item])) {
      set_bit(item, circle.bit_of(number));
    }
  }
  for (std::uint32_t item = rare_; item < items_.size(); ++item) {
    std::copy_n(records_.column(items_[item]), words_, matrix_.data() + item * words_);
  }
  for (std::uint32_t item = rare_; item < items_.size(); ++item) {
    extend(0, item, matrix_.data() + item * words_);
  }
}

// Clears a column for each of `column_items_` and a spare one, and lists them as the first level.
void SubsetSearch::start_matrix(std::size_t words) {
  const std::size_t columns = column_items_.size();
  words_ = words;
  if (matrix_.size() < (columns + 1) * words) grow_metered(matrix_, (columns + 1) * words, meter_);
  Level& first = level(0, columns);
  for (std::uint32_t column = 0; column < columns; ++column) {
    meter_.spend(1 + words / kLineWords);
    std::fill_n(matrix_.data() + column * words, words, 0);
    first.columns[column] = column;
    first.counts[column] = records_[items_[column_items_[column]]].count;
  }
}

SubsetSearch::Level& SubsetSearch::level(std::size_t depth, std::size_t columns) {
  if (depth == kMaxDepth) throw Overrun();
  Level& level = depth == levels_.size() ? levels_.emplace_back(budget_) : levels_[depth];
  if (level.columns.size() < columns) {
    grow_metered(level.columns, columns, meter_);
    grow_metered(level.counts, columns, meter_);
  }
  if (level.rows.size() < words_) grow_metered(level.rows, words_, meter_);
  level.size = static_cast<std::uint32_t>(columns);
  return level;
}

// Adds the column at `position` of a level to the set, which then has `rows`, and searches on.
void SubsetSearch::extend(std::size_t depth, std::uint32_t position, const Word* rows) {
  const Level& parent = levels_[depth];
  const kernels::WideColumns columns{matrix_.data(), words_, nullptr, parent.columns.data()};
  const std::uint32_t count = parent.counts[position];
  meter_.spend(8 + parent.size * (words_ / kLineWords) / 2);
  if (closed_ && wide_.covered(columns, rows, 0, position, parent.counts.data(), count)) return;

  kernels::Tally tally{min_count_, closed_ ? count : ~0U, perfect_.data(), frequent_.data()};
  if (closed_) wide_.tally(columns, rows, 0, position, tally);
  const std::uint32_t excluded = tally.frequent_size;
  perfect_[tally.perfect_size++] = position;
  wide_.tally(columns, rows, position + 1, parent.size, tally);
  const std::size_t length = set_.size();
  if (length + tally.perfect_size > max_length_) return;
  for (const std::uint32_t at : std::span(perfect_).first(tally.perfect_size)) {
    set_.push_back(items_[column_items_[parent.columns[at]]]);
  }

  Level& child = level(depth + 1, tally.frequent_size);
  std::uint32_t rival = 0;
  for (std::uint32_t i = 0; i < child.size; ++i) {
    child.columns[i] = parent.columns[kernels::position_of(frequent_[i])];
    child.counts[i] = kernels::count_of(frequent_[i]);
    rival = std::max(rival, child.counts[i]);
  }
  (*visit_)({set_, count, rival, rows});
  for (std::uint32_t next = excluded; next < child.size && set_.size() < max_length_; ++next) {
    wide_.intersect(rows, matrix_.data() + child.columns[next] * words_, child.rows.data(), words_);
    extend(depth + 1, next, child.rows.data());
  }
  set_.resize(length);
}

}  // namespace miner
