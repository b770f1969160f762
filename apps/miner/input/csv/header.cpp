#include "input/csv/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "input/csv/sample.h"
#include "text/scan.h"

namespace miner::app {
namespace {

CsvHeader take_header(TextSource& source, char separator, const SampleRow& row) {
  source.consume(row.text.data() + row.text.size() - source.text().data());
  return {separator, row.cells};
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

Match best_match(const std::vector<Reading>& readings, std::span<const ColumnName> wanted,
                 char usual) {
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
      const bool plainer = merit(match) == merit(best) && reading.separator == usual &&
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

// Whether the first row could name the others' columns.
bool reads_as_header(Rows rows) {
  const auto is_number = [](const std::string& cell) {
    return !cell.empty() && cell.find_first_not_of("0123456789.,-") == std::string::npos;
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
  Match match = best_match(readings, wanted, usual_separator(source));
  // A slow pipe may have sent only a title so far.
  for (std::size_t seen = source.sample().size(); match.found < wanted.size();) {
    if (source.bytes().arrives_within(0) || !source.fill()) break;
    readings = read_samples(source, separator);
    match = best_match(readings, wanted, usual_separator(source));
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

}  // namespace miner::app
