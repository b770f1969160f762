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

struct SampleRow {
  std::vector<std::string> cells;
  std::size_t filled = 0;
  std::string_view text;
};

// The sample as one separator splits it, without its empty rows.
struct Reading {
  char separator = ',';
  std::string_view text;
  std::vector<SampleRow> rows;
  std::size_t quoted_cells = 0;
};

Reading read_sample(std::string_view text, char separator) {
  Reading reading{.separator = separator, .text = text};
  CsvSplitter splitter(separator);
  while (!text.empty()) {
    const char* const start = text.data();
    if (splitter.split(text) != CsvSplitter::Outcome::row) {
      take_until(text, '\n');
      continue;
    }
    SampleRow row{.text = {start, text.data()}};
    for (const std::string_view cell :
         splitter.cells().first(std::min<std::size_t>(splitter.cells().size(), kMaxRecordWidth))) {
      row.filled += !row.cells.emplace_back(trim(cell)).empty();
    }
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

// How many lines at the start look like a title: a few that stand above the only empty ones, and
// share no cell with the many below.
std::size_t title_lines(const Reading& reading) {
  constexpr std::size_t kMostTitleRows = 5;
  constexpr std::size_t kLeastBaskets = 20;
  std::vector<const SampleRow*> rows;
  std::size_t title_rows = 0;
  for (const SampleRow& row : reading.rows) {
    if (row.filled == 0) continue;
    if (!rows.empty() && rows.back()->text.end() != row.text.begin()) {
      if (std::exchange(title_rows, rows.size()) != 0) return 0;
    }
    rows.push_back(&row);
  }
  if (title_rows == 0 || title_rows > kMostTitleRows || rows.size() < kLeastBaskets) return 0;
  std::set<std::string_view> below;
  for (const SampleRow* row : std::span(rows).subspan(title_rows)) {
    below.insert(row->cells.begin(), row->cells.end());
  }
  for (const SampleRow* row : std::span(rows).first(title_rows)) {
    for (const std::string& cell : row->cells) {
      if (!cell.empty() && below.contains(cell)) return 0;
    }
  }
  return std::count(reading.text.begin(), rows[title_rows]->text.begin(), '\n');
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

CsvHeader find_named_header(TextSource& source, char separator,
                            std::span<const ColumnName> wanted) {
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

CsvHeader find_table_header(TextSource& source, char separator) {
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
  const std::size_t width = usual_width(reading).first;
  for (const SampleRow& row : reading.rows) {
    // A title may be padded to the full width, and a data frame's index has no name.
    const bool unnamed_index = width == 2 && row.cells[0].empty();
    if (row.filled >= std::min<std::size_t>(width, 2) - unnamed_index &&
        (row.cells.size() >= width || 2 * row.filled > width + 1)) {
      return take_header(source, reading.separator, row);
    }
  }
  for (const SampleRow& row : reading.rows) {
    if (row.filled > 0) return take_header(source, reading.separator, row);
  }
  return {};
}

char find_basket_separator(TextSource& source, char separator, bool may_have_title) {
  const std::vector<Reading> readings = read_samples(source, separator);
  const Reading& reading = likeliest_baskets(source, readings);
  if (const std::size_t lines = may_have_title ? title_lines(reading) : 0; lines != 0) {
    throw source.failure_at(
        source.text().data(),
        fmt::format("{} could be a title or a basket. Give --skip-lines {} to leave it out, or "
                    "--skip-lines 0 to keep it.",
                    excerpt(trim(reading.rows[0].text)), lines));
  }
  return reading.separator;
}

}  // namespace miner::app
