#include "input/csv/table.h"

#include <fmt/core.h>

namespace miner::app {

bool CsvTable::next() {
  while (reader_.next()) {
    if (!blank_from(header_.names.size())) [[unlikely]] {
      throw reader_.failure(
          fmt::format("this row has {} cells, and the header {}. Put quotes around a cell that "
                      "holds the separator, or check --separator.",
                      reader_.cells().size(), header_.names.size()));
    }
    if (blank_from(0)) continue;
    if (!repeats_header()) {
      if (!header_is_no_row_) note_numbered_columns();
      return true;
    }
    if (!header_is_no_row_ && numbered_.empty()) {
      throw reader_.failure(
          "this row is the same as the header, and could be data or the header of a joined file. "
          "If it is data, rename a column in the header; otherwise remove the row.");
    }
  }
  return false;
}

inline bool CsvTable::blank_from(std::size_t column) const {
  for (; column < reader_.cells().size(); ++column) {
    if (!cell(column).empty()) return false;
  }
  return true;
}

inline bool CsvTable::repeats_header() const {
  // With one column, a name in another letter case is far more likely a value.
  if (header_.names.size() == 1) return cell(0) == header_.names[0];
  for (std::size_t column = header_.names.size(); column-- > 0;) {
    const std::string_view text = cell(column);
    const std::string& name = header_.names[column];
    if (text.size() != name.size() || !same_name(text, name)) return false;
  }
  return true;
}

// One such column is enough, so only one is checked in each row.
inline void CsvTable::note_numbered_columns() {
  if (std::exchange(at_first_row_, false)) {
    for (std::size_t column = 0; column < header_.names.size(); ++column) {
      const std::string& name = header_.names[column];
      if (!name.empty() && same_name(cell(column), name)) return numbered_.clear();
      if (has_digit(cell(column)) && !has_digit(name)) numbered_.push_back(column);
    }
  }
  while (!numbered_.empty()) {
    const std::string_view value = cell(numbered_.back());
    if (value.empty() || has_digit(value)) return;
    numbered_.pop_back();
  }
}

}  // namespace miner::app
