#include "input/csv/sample.h"

#include <miner/types.h>

#include <algorithm>
#include <set>
#include <utility>

#include "input/csv/reader.h"
#include "text/scan.h"

namespace miner::app {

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

char usual_separator(const TextSource& source) {
  return source.name().find(".tsv") != std::string::npos ? '\t' : ',';
}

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

std::size_t title_rows(Rows rows) {
  std::size_t count = 0;
  for (std::size_t index = 1; index < rows.size(); ++index) {
    if (rows[index]->empty_above && std::exchange(count, index) != 0) return 0;
  }
  if (count == 0 || count > kMostTitleRows) return 0;
  return share_a_cell(rows.first(count), rows.subspan(count)) ? 0 : count;
}

}  // namespace miner::app
