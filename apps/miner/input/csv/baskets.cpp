#include "input/csv/baskets.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <utility>

#include "input/csv/sample.h"
#include "text/scan.h"

namespace miner::app {
namespace {

// Fewer rows say nothing about which labels are usual.
constexpr std::size_t kLeastBaskets = 20;

// Where at most one row in this many is a stranger, a first one is hardly there by chance.
constexpr std::size_t kRowsPerStranger = 200;

std::string spelled(char separator) {
  return separator == '\t' ? "tab" : fmt::format("'{}'", separator);
}

Failure unsure_separator(const TextSource& source, char one, char other) {
  return source.failure_at(source.text().data(),
                           fmt::format("cells could be separated by {0} or by {1}. Say which, with "
                                       "--separator {0} or --separator {1}.",
                                       spelled(one), spelled(other)));
}

const Reading& likeliest_baskets(const TextSource& source, const std::vector<Reading>& readings) {
  if (readings.size() == 1) return readings[0];
  const auto split_rows = [](const Reading* reading) {
    return std::count_if(reading->rows.begin(), reading->rows.end(),
                         [](const SampleRow& row) { return row.cells.size() > 1; });
  };
  const char usual = usual_separator(source);
  std::vector<const Reading*> ranked;
  ranked.reserve(readings.size());
  for (const Reading& reading : readings) ranked.push_back(&reading);
  std::stable_sort(ranked.begin(), ranked.end(), [&](const Reading* left, const Reading* right) {
    return split_rows(left) > split_rows(right);
  });
  const Reading* first = ranked[0];
  const Reading* second = ranked[1];
  if (split_rows(first) == 0) return readings[kSeparators.find(usual)];
  if (first->separator == '\t') return *first;
  // A comma with a blank after it is as likely to be part of a label.
  const bool as_in_prose =
      std::all_of(first->rows.begin(), first->rows.end(), [&](const auto& row) {
        return row.cells.size() == 1 ||
               row.text.find(std::string{first->separator, ' '}) != std::string::npos;
      });
  if (split_rows(second) == 0) {
    const bool seldom = 2 * split_rows(first) <= std::ssize(first->rows);
    if (first->separator != usual && as_in_prose && (usual == '\t' || seldom)) {
      throw unsure_separator(source, first->separator, usual);
    }
    return *first;
  }
  if (first->quoted_cells != second->quoted_cells && second->separator != '\t') {
    return first->quoted_cells > second->quoted_cells ? *first : *second;
  }
  if (second->separator == '\t' && (usual == '\t' || as_in_prose)) return *second;
  if (as_in_prose || split_rows(first) < 3 * split_rows(second)) {
    throw unsure_separator(source, first->separator, second->separator);
  }
  return *first;
}

enum Trait : unsigned { kBlank = 1, kDigit = 2, kCapital = 4, kSmall = 8, kMark = 16 };
constexpr int kTraits = 5;

unsigned traits_of(std::string_view label) {
  unsigned traits = 0;
  for (const char byte : label) {
    if (is_letter(byte)) traits |= byte < 'a' ? kCapital : kSmall;
    if (is_digit(byte)) traits |= kDigit;
    if (is_blank(byte)) traits |= kBlank;
    if (byte == ':' || byte == '#') traits |= kMark;
  }
  return traits;
}

/// How the labels of some rows are usually written.
class Style {
 public:
  explicit Style(Rows rows) {
    constexpr std::size_t kLabelsPerOddOne = 30;
    std::array<std::size_t, kTraits> having{};
    std::size_t labels = 0;
    for (const SampleRow* row : rows) {
      labels += row->filled;
      for (const std::string& cell : row->cells) {
        long_ = std::max(long_, 2 * cell.size());
        const unsigned traits = traits_of(cell);
        for (int trait = 0; trait < kTraits; ++trait) having[trait] += traits >> trait & 1;
      }
    }
    for (int trait = 0; trait < kTraits; ++trait) {
      if (having[trait] * kLabelsPerOddOne > labels) usual_ |= 1U << trait;
    }
  }

  /// In how many ways each label of `row` is written otherwise, at the least.
  [[nodiscard]] int departures(const SampleRow& row) const {
    int least = kTraits;
    for (const std::string& cell : row.cells) {
      if (cell.empty()) continue;
      least =
          std::min(least, std::popcount(traits_of(cell) & ~usual_) + (cell.size() > long_ ? 1 : 0));
    }
    return least;
  }

 private:
  unsigned usual_ = 0;
  std::size_t long_ = 16;
};

// How many rows at the start look like a title or a header, though no empty row sets them apart.
// They are strangers, which share no label with another row. So is a basket of rare items, and it
// takes more: the commoner such rows are, the more the first must differ in how it is written.
std::size_t strange_rows(Rows rows) {
  std::unordered_map<std::string_view, const SampleRow*> only_holder;
  for (const SampleRow* row : rows) {
    for (const std::string& cell : row->cells) {
      const auto [entry, added] = only_holder.try_emplace(cell, row);
      if (entry->second != row) entry->second = nullptr;
    }
  }
  const auto is_stranger = [&](const SampleRow* row) {
    return std::all_of(row->cells.begin(), row->cells.end(), [&](const std::string& cell) {
      return cell.empty() || only_holder[cell] == row;
    });
  };
  const std::size_t leading =
      std::find_if_not(rows.begin(), rows.end(), is_stranger) - rows.begin();
  if (leading == 0 || leading == rows.size()) return 0;

  const Rows below = rows.subspan(std::min(leading, kMostTitleRows));
  const Style style(below);
  const auto is_odd = [&](const SampleRow* row) {
    return is_stranger(row) && style.departures(*row) > 0;
  };
  const auto rows_for = [&](auto is_one) {
    return kRowsPerStranger * std::count_if(below.begin(), below.end(), is_one);
  };
  const int departures = below.size() < kLeastBaskets       ? 3
                         : rows_for(is_odd) <= below.size() ? 1
                                                            : 2;
  const bool strangers_are_rare = rows_for(is_stranger) + kRowsPerStranger <= below.size();
  const auto is_title = [&](const SampleRow* row) {
    const bool as_a_heading =
        row->filled == 1 && (traits_of(row->cells[row->extent - 1]) & (kBlank | kCapital)) != 0;
    return style.departures(*row) >= departures || (strangers_are_rare && as_a_heading);
  };
  return std::find_if_not(rows.begin(), below.begin(), is_title) - rows.begin();
}

void refuse_titles(const TextSource& source, Rows rows, std::size_t titles) {
  if (titles == 0) return;
  throw source.failure_at(
      source.text().data(),
      fmt::format("{} could be a title or a basket. Give --skip-lines {} to leave it out, or "
                  "--skip-lines 0 to keep it.",
                  excerpt(trim(rows[0]->text)), lines_above(source, *rows[titles])));
}

// Ids have digits and never come again, where the items beside them mostly do.
void refuse_ids(const TextSource& source, Rows rows) {
  if (rows.size() <= kLeastBaskets) return;
  const Rows below = rows.subspan(1);  // The first may be a header.
  std::unordered_map<std::string_view, std::size_t> counts;
  for (const SampleRow* row : below) {
    for (const std::string& cell : row->cells) ++counts[cell];
  }
  std::size_t with_usual_item = 0;
  for (const SampleRow* row : below) {
    if (counts[row->cells[0]] != 1 || (traits_of(row->cells[0]) & kDigit) == 0) return;
    with_usual_item += std::ranges::any_of(
        row->cells, [&](const std::string& cell) { return !cell.empty() && counts[cell] > 1; });
  }
  if (4 * with_usual_item < 3 * below.size()) return;
  throw source.failure_at(
      below[0]->text.data(),
      fmt::format("the first cell of each row, such as {}, could be its id or an item. Give "
                  "--skip-columns 1 to leave it out, or --skip-columns 0 to keep it.",
                  excerpt(below[0]->cells[0])));
}

Reading without_first_columns(Reading reading, std::size_t columns) {
  for (SampleRow& row : reading.rows) {
    for (std::size_t column = 0; column < std::min(columns, row.cells.size()); ++column) {
      row.filled -= std::exchange(row.cells[column], {}).empty() ? 0 : 1;
    }
  }
  return reading;
}

}  // namespace

char find_basket_separator(TextSource& source, const InputOptions& options) {
  const std::size_t skipped = options.skip_columns.value_or(0);
  const Reading reading = without_first_columns(
      likeliest_baskets(source, read_samples(source, options.separator)), skipped);
  const std::vector<const SampleRow*> rows = filled_rows(reading);
  if (!options.skip_columns) refuse_ids(source, rows);
  if (options.skip_lines || rows.empty()) return reading.separator;
  if (rows.size() >= kLeastBaskets) refuse_titles(source, rows, title_rows(rows));
  if (!share_a_cell(Rows(rows).first(1), Rows(rows).subspan(1))) {
    const Reading longer =
        without_first_columns(read_sample(source.long_sample(), reading.separator), skipped);
    const std::vector<const SampleRow*> more_rows = filled_rows(longer);
    refuse_titles(source, more_rows, strange_rows(more_rows));
  }
  return reading.separator;
}

}  // namespace miner::app
