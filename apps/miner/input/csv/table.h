#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "input/csv/header.h"
#include "input/csv/reader.h"
#include "text/scan.h"

namespace miner::app {

/// The rows under a header. Rows of empty cells are skipped, and so is the header where it comes
/// again, as in files that were joined. Where that could as well be data, it is refused.
class CsvTable {
 public:
  /// With `header_is_no_row`, the caller knows that the names could not be a row's values.
  CsvTable(TextSource& source, CsvHeader header, bool header_is_no_row)
      : header_(std::move(header)),
        reader_(source, header_.separator),
        header_is_no_row_(header_is_no_row) {}

  /// Moves to the next row. False at the end of the input.
  bool next();

  /// Trimmed, and empty where the row is short.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < reader_.cells().size() ? trim(reader_.cells()[column]) : std::string_view();
  }

  [[nodiscard]] std::size_t width() const { return reader_.cells().size(); }
  [[nodiscard]] const CsvHeader& header() const { return header_; }
  [[nodiscard]] const char* place() const { return reader_.place(); }

 private:
  [[nodiscard]] bool blank_from(std::size_t column) const;
  [[nodiscard]] bool repeats_header() const;
  void note_numbered_columns();

  CsvHeader header_;
  CsvReader reader_;
  bool header_is_no_row_;
  bool at_first_row_ = true;
  std::vector<std::size_t> numbered_;  ///< Columns with digits in their cells, but not their name.
};

}  // namespace miner::app
