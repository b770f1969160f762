// Tells a CSV file's separator and header from its first rows. Each function takes the separator
// that the user gave, or 0, and consumes what stands above the first row that counts. With
// `may_have_title`, a row that could be a title or not is refused.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/source/text_source.h"

namespace miner::app {

/// A column that the user asked for, and the option that did.
struct ColumnName {
  std::string option;
  std::string name;
};

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names;  ///< Trimmed. Empty if the input is.

  /// The column of that name, whatever its case; one spelled exactly so comes first.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
};

/// The header is the first row that holds all of `wanted`, which is not empty, and is no title.
CsvHeader find_named_header(TextSource& source, char separator, std::span<const ColumnName> wanted,
                            bool may_have_title);

/// The header is the first row that names each column in use, and is no title.
CsvHeader find_table_header(TextSource& source, char separator, bool may_have_title);

}  // namespace miner::app
