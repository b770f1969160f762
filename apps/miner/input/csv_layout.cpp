#include "input/csv_layout.h"

#include <fmt/core.h>
#include <miner/types.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "input/csv.h"
#include "input/text.h"

namespace miner::app {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kSeparators = "\t;,|";
constexpr std::size_t kMostTitleRows = 5;

struct SampleRow {
  std::vector<std::string> cells;
  std::size_t filled = 0;
  std::size_t extent = 0;  ///< Up to the last filled cell.
  std::string_view text;
  bool empty_above = false;
};

// The sample as one separator splits it, without its empty rows.
struct Reading {
  char separator = ',';
  std::vector<SampleRow> rows;
  std::size_t quoted_cells = 0;
};

Reading read_sample(std::string_view text, char separator) {
  Reading reading{.separator = separator};
  CsvSplitter splitter(separator);
  bool empty_above = false;
  while (!text.empty()) {
    const char* const start = text.data();
    if (splitter.split(text) != CsvSplitter::Outcome::row) {
      take_until(text, '\n');
      continue;
    }
    SampleRow row{.text = {start, text.data()}};
    for (const std::string_view cell :
         splitter.cells().first(std::min<std::size_t>(splitter.cells().size(), kMaxRecordWidth))) {
      if (row.cells.emplace_back(trim(cell)).empty()) continue;
      ++row.filled;
      row.extent = row.cells.size();
    }
    row.empty_above = std::exchange(empty_above, row.filled == 0);
    if (row.cells.size() > 1) {
      reading.quoted_cells += row.text.find(std::string{'"', separator}) != std::string_view::npos;
      reading.quoted_cells += row.text.find(std::string{separator, '"'}) != std::string_view::npos;
    }
    if (row.filled > 0 || row.cells.size() > 1) reading.rows.push_back(std::move(row));
  }
  return reading;
}

// Spreadsheets name the separator in a first line of their own, as in `sep=;`.
std::vector<Reading> read_samples(TextSource& source, char separator) {
  constexpr std::string_view kHint = "sep=";
  std::string_view text = source.sample();
  if (text.starts_with(kHint) && text.find('\n') == kHint.size() + 1) {
    if (separator == 0) separator = text[kHint.size()];
    source.consume(kHint.size() + 2);
    text = source.sample();
  }
  if (separator != 0) return {read_sample(text, separator)};
  std::vector<Reading> readings;
  for (const char candidate : kSeparators) readings.push_back(read_sample(text, candidate));
  return readings;
}

CsvHeader take_header(TextSource& source, char separator, const SampleRow& row) {
  source.consume(row.text.data() + row.text.size() - source.text().data());
  return {separator, row.cells};
}

std::string spelled(char separator) {
  return separator == '\t' ? "tab" : fmt::format("'{}'", separator);
}

Failure unsure_separator(const TextSource& source, char one, char other) {
  return source.failure_at(source.text().data(),
                           fmt::format("cells could be separated by {0} or by {1}. Say which, with "
                                       "--separator {0} or --separator {1}.",
                                       spelled(one), spelled(other)));
}

using Rows = std::span<const SampleRow* const>;

std::vector<const SampleRow*> filled_rows(const Reading& reading) {
  std::vector<const SampleRow*> rows;
  for (const SampleRow& row : reading.rows) {
    if (row.filled > 0) rows.push_back(&row);
  }
  return rows;
}

std::size_t lines_above(const TextSource& source, const SampleRow& row) {
  return source.line_of(row.text.data()) - 1;
}

Failure unsure_header(const TextSource& source, const SampleRow& upper, const SampleRow& lower) {
  return source.failure_at(
      lower.text.data(),
      fmt::format("the header could be this row, {}, or {} above it. Give --skip-lines {} for this "
                  "one, or --skip-lines {} for that.",
                  excerpt(trim(lower.text)), excerpt(trim(upper.text)), lines_above(source, lower),
                  lines_above(source, upper)));
}

// The row that comes closest to being the header.
struct Match {
  const SampleRow* row = nullptr;
  char separator = 0;
  std::size_t found = 0;
};

Match best_match(const std::vector<Reading>& readings, std::span<const ColumnName> wanted) {
  // More names found, then the wider row, but a title of one cell never beats a header below it.
  const auto merit = [](const Match& match) {
    return std::pair(match.found, match.row == nullptr ? 0 : match.row->filled);
  };
  Match best;
  for (const Reading& reading : readings) {
    for (const SampleRow& row : reading.rows) {
      const auto found = std::count_if(wanted.begin(), wanted.end(), [&](const ColumnName& column) {
        return std::any_of(row.cells.begin(), row.cells.end(),
                           [&](const std::string& cell) { return same_name(cell, column.name); });
      });
      const Match match{&row, reading.separator, static_cast<std::size_t>(found)};
      // On a file of one column, nothing splits and any separator in the data is then an error.
      const bool plainer = merit(match) == merit(best) && reading.separator == ',' &&
                           best.row != nullptr && row.text.data() == best.row->text.data();
      if (merit(match) > merit(best) || plainer) best = match;
      if (match.found == wanted.size() && row.filled > 1) break;
    }
  }
  return best;
}

// A title may hold a column's name too, and so may a row of data.
Match below_title(const TextSource& source, const std::vector<Reading>& readings,
                  std::span<const ColumnName> wanted, const Match& first) {
  const CsvHeader upper{first.separator, first.row->cells};
  for (const Reading& reading : readings) {
    std::vector<const SampleRow*> rows = filled_rows(reading);
    std::erase_if(rows,
                  [&](const SampleRow* row) { return row->text.data() <= first.row->text.data(); });
    for (std::size_t index = 0; index < std::min(rows.size(), kMostTitleRows); ++index) {
      const SampleRow& row = *rows[index];
      if (row.filled == 1 && reading.separator != first.separator) continue;
      const CsvHeader lower{reading.separator, row.cells};
      bool holds_all = true;
      bool moved = lower.separator != upper.separator;
      for (const ColumnName& column : wanted) {
        holds_all &= lower.find(column.name).has_value();
        moved |= lower.find(column.name) != upper.find(column.name);
      }
      if (!holds_all || (row.filled > 1 && row.cells == upper.names)) continue;
      const bool set_apart =
          index == 0 && row.empty_above && rows.size() > 1 && !rows[1]->empty_above;
      if (moved && set_apart && row.filled > 1) return {&row, reading.separator, first.found};
      if (moved || set_apart || row.extent > first.row->extent) {
        throw unsure_header(source, *first.row, row);
      }
    }
  }
  return first;
}

// The width that most rows have, if above 1, and how many have it.
std::pair<std::size_t, std::size_t> usual_width(const Reading& reading) {
  std::map<std::size_t, std::size_t> rows_of_width;
  for (const SampleRow& row : reading.rows) ++rows_of_width[row.cells.size()];
  std::pair<std::size_t, std::size_t> usual{1, 0};
  for (const auto& [width, rows] : rows_of_width) {
    if (width > 1 && rows >= usual.second) usual = {width, rows};
  }
  return usual;
}

const Reading& likeliest_baskets(const TextSource& source, const std::vector<Reading>& readings) {
  if (readings.size() == 1) return readings[0];
  const auto split_rows = [](const Reading* reading) {
    return std::count_if(reading->rows.begin(), reading->rows.end(),
                         [](const SampleRow& row) { return row.cells.size() > 1; });
  };
  const char usual = source.name().find(".tsv") != std::string::npos ? '\t' : ',';
  std::vector<const Reading*> ranked;
  ranked.reserve(readings.size());
  for (const Reading& reading : readings) ranked.push_back(&reading);
  std::stable_sort(ranked.begin(), ranked.end(), [&](const Reading* left, const Reading* right) {
    return split_rows(left) > split_rows(right);
  });
  const Reading* first = ranked[0];
  const Reading* second = ranked[1];
  if (split_rows(first) == 0) return readings[kSeparators.find(usual)];
  if (split_rows(second) == 0 || first->separator == '\t') return *first;
  if (first->quoted_cells != second->quoted_cells && second->separator != '\t') {
    return first->quoted_cells > second->quoted_cells ? *first : *second;
  }
  // A comma with a blank after it is as likely to be part of a label.
  const bool as_in_prose =
      std::all_of(first->rows.begin(), first->rows.end(), [&](const auto& row) {
        return row.cells.size() == 1 || row.text.find(std::string{first->separator, ' '}) != kNone;
      });
  if (second->separator == '\t' && (usual == '\t' || as_in_prose)) return *second;
  if (as_in_prose || split_rows(first) < 3 * split_rows(second)) {
    throw unsure_separator(source, first->separator, second->separator);
  }
  return *first;
}

bool share_a_cell(Rows some, Rows others) {
  std::set<std::string_view> cells;
  for (const SampleRow* row : some) cells.insert(row->cells.begin(), row->cells.end());
  cells.erase("");
  return std::any_of(others.begin(), others.end(), [&](const SampleRow* row) {
    // A header may come again.
    return (some.size() > 1 || row->cells != some[0]->cells || row->filled == 1) &&
           std::any_of(row->cells.begin(), row->cells.end(),
                       [&](const std::string& cell) { return cells.contains(cell); });
  });
}

// How many rows at the start look like a title: a few that stand above the only empty ones, and
// share no cell with those below.
std::size_t title_rows(Rows rows) {
  std::size_t count = 0;
  for (std::size_t index = 1; index < rows.size(); ++index) {
    if (rows[index]->empty_above && std::exchange(count, index) != 0) return 0;
  }
  if (count == 0 || count > kMostTitleRows) return 0;
  return share_a_cell(rows.first(count), rows.subspan(count)) ? 0 : count;
}

// Whether the first row could name the others' columns.
bool reads_as_header(Rows rows) {
  const auto is_number = [](const std::string& cell) {
    return !cell.empty() && cell.find_first_not_of("0123456789.,-") == kNone;
  };
  return rows.size() > 1 && std::none_of(rows[0]->cells.begin(), rows[0]->cells.end(), is_number) &&
         !share_a_cell(rows.first(1), rows.subspan(1));
}

// The index of the first row that names each column in use, or the number of rows. Columns before
// its first name are a data frame's index.
std::size_t first_full_row(Rows rows) {
  std::set<std::size_t> used;
  for (const SampleRow* row : rows) {
    for (std::size_t column = 0; column < row->extent; ++column) {
      if (!row->cells[column].empty()) used.insert(column);
    }
  }
  const auto is_full = [&](const SampleRow* row) {
    std::size_t first = 0;
    while (row->cells[first].empty()) ++first;
    return (row->filled > 1 || used.size() <= 2) &&
           std::cmp_equal(row->filled, std::distance(used.find(first), used.end()));
  };
  return std::find_if(rows.begin(), rows.end(), is_full) - rows.begin();
}

// Whether `titles` surely are, as opposed to a header and its rows above one that is too wide.
bool are_titles(Rows titles, Rows table) {
  std::size_t width = 0;
  for (const SampleRow* row : titles) width = std::max(width, row->filled);
  const auto wider = std::count_if(table.begin() + 1, table.end(),
                                   [&](const SampleRow* row) { return row->extent > width; });
  if (std::cmp_less(2 * wider, table.size() - 1)) return false;
  if (width == 1 && table[0]->extent > 2) return true;
  return (width == 1 || table[0]->empty_above) && reads_as_header(table);
}

}  // namespace

std::optional<std::size_t> CsvHeader::find(std::string_view name) const {
  auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    found = std::find_if(names.begin(), names.end(),
                         [&](const std::string& other) { return same_name(name, other); });
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

CsvHeader find_named_header(TextSource& source, char separator, std::span<const ColumnName> wanted,
                            bool may_have_title) {
  std::vector<Reading> readings = read_samples(source, separator);
  Match match = best_match(readings, wanted);
  // A slow pipe may have sent only a title so far.
  for (std::size_t seen = source.sample().size(); match.found < wanted.size();) {
    if (source.bytes().arrives_within(0) || !source.fill()) break;
    readings = read_samples(source, separator);
    match = best_match(readings, wanted);
    if (std::exchange(seen, source.sample().size()) == seen) break;
  }
  if (match.row == nullptr) {
    if (trim(source.text()).empty()) return {};
    throw source.failure_at(source.text().data(),
                            "there is no header with the columns that were "
                            "asked for. Check their names, --separator, and the quotes.");
  }
  if (may_have_title && match.found == wanted.size()) {
    match = below_title(source, readings, wanted, match);
  }
  const CsvHeader header{match.separator, match.row->cells};
  for (const ColumnName& column : wanted) {
    const auto place = header.find(column.name);
    if (!place) {
      throw source.failure_at(
          match.row->text.data(),
          fmt::format("there is no column {} for {}. The header seems to be {}. Name one of its "
                      "columns, or check --separator.",
                      excerpt(column.name), column.option, excerpt(trim(match.row->text))));
    }
    if (std::count(header.names.begin(), header.names.end(), header.names[*place]) > 1) {
      throw source.failure_at(match.row->text.data(),
                              fmt::format("two columns are named {}, so {} is unsure. Rename one.",
                                          excerpt(column.name), column.option));
    }
  }
  return take_header(source, match.separator, *match.row);
}

CsvHeader find_table_header(TextSource& source, char separator, bool may_have_title) {
  const std::vector<Reading> readings = read_samples(source, separator);
  // Text in cells may split a few rows by chance, or even all of them in two, but hardly the
  // header too.
  const auto merit = [](const Reading& reading) {
    const auto [width, rows] = usual_width(reading);
    return std::pair(rows, width);
  };
  const Reading& reading = *std::max_element(
      readings.begin(), readings.end(),
      [&](const Reading& left, const Reading& right) { return merit(left) < merit(right); });
  const std::vector<const SampleRow*> rows = filled_rows(reading);
  if (rows.empty()) return {};
  if (!may_have_title) return take_header(source, reading.separator, *rows[0]);
  const std::size_t full = first_full_row(rows);
  if (full == rows.size()) {
    throw source.failure_at(
        rows[0]->text.data(),
        "no row names all the columns that have cells. Name each column, or give --skip-lines with "
        "the number of lines above the header.");
  }
  const Rows table = Rows(rows).subspan(full);
  if (full > 0 && !are_titles(Rows(rows).first(full), table)) {
    throw source.failure_at(
        table[0]->text.data(),
        fmt::format("this row has more cells than {} above it. If this row is the header, give "
                    "--skip-lines {}. Otherwise name each column, put quotes around a cell that "
                    "holds the separator, or check --separator.",
                    excerpt(trim(rows[0]->text)), lines_above(source, *table[0])));
  }
  // A title may be as wide as the table.
  if (const std::size_t titles = title_rows(table); titles != 0 &&
                                                    table[titles]->extent == table[0]->extent &&
                                                    reads_as_header(table.subspan(titles))) {
    throw unsure_header(source, *table[0], *table[titles]);
  }
  return take_header(source, reading.separator, *table[0]);
}

char find_basket_separator(TextSource& source, char separator, bool may_have_title) {
  const std::vector<Reading> readings = read_samples(source, separator);
  const Reading& reading = likeliest_baskets(source, readings);
  constexpr std::size_t kLeastBaskets = 20;
  const std::vector<const SampleRow*> rows = filled_rows(reading);
  const std::size_t titles = may_have_title && rows.size() >= kLeastBaskets ? title_rows(rows) : 0;
  if (titles != 0) {
    throw source.failure_at(
        source.text().data(),
        fmt::format("{} could be a title or a basket. Give --skip-lines {} to leave it out, or "
                    "--skip-lines 0 to keep it.",
                    excerpt(trim(rows[0]->text)), lines_above(source, *rows[titles])));
  }
  return reading.separator;
}

}  // namespace miner::app
