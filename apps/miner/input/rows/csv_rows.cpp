// The formats long, onehot and table, from CSV.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "input/csv/table.h"
#include "input/rows/formats.h"
#include "text/scan.h"

namespace miner::app {
namespace {

std::optional<bool> truth_of(std::string_view cell) {
  if (cell.size() == 3 && (cell.ends_with(".0") || cell.ends_with(",0"))) cell.remove_suffix(2);
  if (cell.empty() || cell == "0") return false;
  if (cell == "1") return true;
  for (const std::string_view word : {"false", "f", "no", "n", "?"}) {
    if (same_name(cell, word)) return false;
  }
  for (const std::string_view word : {"true", "t", "yes", "y", "x"}) {
    if (same_name(cell, word)) return true;
  }
  return std::nullopt;
}

class CsvRows final : public RowReader {
 public:
  CsvRows(TextSource& source, const InputOptions& options, TimeParser& times, Labels* labels)
      : RowReader(source, options, times, labels),
        table_(open_table(source, options)),
        item_column_(column(options.item)),
        time_column_(column(options.time)),
        key_column_(column(options.key)),
        group_column_(column(options.group)) {
    // A column without a name is a data frame's index.
    for (std::size_t index = 0; index < names().size(); ++index) {
      const bool taken = index == time_column_ || index == key_column_ || index == group_column_;
      if (!taken && !names()[index].empty()) item_columns_.push_back(index);
    }
  }

 private:
  static CsvTable open_table(TextSource& source, const InputOptions& options) {
    const std::vector<ColumnName> asked = asked_columns(options);
    const bool may_have_title = !options.skip_lines;
    CsvHeader header = asked.empty()
                           ? find_table_header(source, options.separator, may_have_title)
                           : find_named_header(source, options.separator, asked, may_have_title);
    const bool is_no_row =
        !options.time.empty() || (options.format == Format::onehot &&
                                  !std::all_of(header.names.begin(), header.names.end(), truth_of));
    return {source, std::move(header), is_no_row};
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return table_.header().names; }

  // Past the last column, every cell is empty.
  [[nodiscard]] std::size_t column(const std::string& name) const {
    return name.empty() ? SIZE_MAX : table_.header().find(name).value_or(SIZE_MAX);
  }

  bool read() override {
    while (table_.next()) {
      place_ = table_.place();
      if (options_.format == Format::long_form) {
        const std::string_view label = table_.cell(item_column_);
        if (label.empty()) continue;
        add_item(label);
      } else {
        options_.format == Format::onehot ? add_true_cells() : add_cells();
      }
      time_ = table_.cell(time_column_);
      key_ = table_.cell(key_column_);
      group_ = table_.cell(group_column_);
      return true;
    }
    return false;
  }

  void add_true_cells() {
    for (const std::size_t index : item_columns_) {
      if (index >= table_.width()) break;
      const auto truth = truth_of(table_.cell(index));
      if (!truth) {
        throw failure(fmt::format(
            "{} in the column {} is neither true nor false, as 1 and 0 are. If that column holds "
            "ids, name it with --group; for other values, use --format table.",
            excerpt(table_.cell(index)), excerpt(names()[index])));
      }
      if (*truth) add_item(names()[index]);
    }
  }

  void add_cells() {
    for (const std::size_t index : item_columns_) {
      if (index >= table_.width()) break;
      const std::string_view cell = table_.cell(index);
      if (!cell.empty()) add_item(label_.assign(names()[index]).append(1, '=').append(cell));
    }
  }

  CsvTable table_;
  std::size_t item_column_;
  std::size_t time_column_;
  std::size_t key_column_;
  std::size_t group_column_;
  std::vector<std::size_t> item_columns_;
  std::string label_;
};

}  // namespace

std::unique_ptr<RowReader> open_csv_rows(TextSource& source, const InputOptions& options,
                                         TimeParser& times, Labels* labels) {
  return std::make_unique<CsvRows>(source, options, times, labels);
}

}  // namespace miner::app
