#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "input/csv.h"
#include "input/csv_layout.h"
#include "input/text.h"

namespace miner::app {

/// The rows under a header. Rows of empty cells are skipped, and so is the header where it comes
/// again, as in files that were joined.
class CsvTable {
 public:
  CsvTable(TextSource& source, CsvHeader header)
      : header_(std::move(header)), reader_(source, header_.separator) {}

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

  CsvHeader header_;
  CsvReader reader_;
};

}  // namespace miner::app
