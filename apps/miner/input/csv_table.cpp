#include "input/csv_table.h"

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
    if (!blank_from(0) && !repeats_header()) return true;
  }
  return false;
}

inline bool CsvTable::blank_from(std::size_t column) const {
  for (; column < reader_.cells().size(); ++column) {
    if (!cell(column).empty()) return false;
  }
  return true;
}

// With one column, the header's name could as well be a value.
inline bool CsvTable::repeats_header() const {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  for (std::size_t column = header_.names.size(); column-- > 1;) {
    if (cell(column) != header_.names[column]) return false;
  }
  std::string_view first = cell(0);
  if (first.starts_with(kByteOrderMark)) first.remove_prefix(kByteOrderMark.size());
  return header_.names.size() > 1 && first == header_.names[0];
}

}  // namespace miner::app
