#include "input/rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "input/batch_readers.h"
#include "input/csv_table.h"
#include "input/json.h"
#include "input/text.h"

namespace miner::app {
namespace {

std::vector<ColumnName> asked_columns(const InputOptions& options) {
  std::vector<ColumnName> columns{{"--item", options.item},
                                  {"--time", options.time},
                                  {"--key", options.key},
                                  {"--group", options.group}};
  std::erase_if(columns, [](const ColumnName& column) { return column.name.empty(); });
  return columns;
}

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

class JsonRows final : public RowReader {
 public:
  JsonRows(TextSource& source, const InputOptions& options, TimeParser& times, Labels* labels)
      : RowReader(source, options, times, labels),
        asked_(asked_columns(options)),
        fields_(names_of(asked_)) {}

 private:
  static std::vector<std::string> names_of(const std::vector<ColumnName>& columns) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const ColumnName& column : columns) names.push_back(column.name);
    return names;
  }

  bool read() override {
    for (std::string_view line; !(line = source_.take_line()).empty();) {
      place_ = line.data();
      if ((line = trim(line)).empty()) continue;
      if (const char* fault = fields_.parse(line)) {
        throw failure(fmt::format("{}. JSON Lines has one flat object on each line.", fault));
      }
      if (first_line_.empty()) first_line_ = excerpt(line);
      bool has_item = false;
      for (const std::string_view value : fields_.values(0)) {
        if (trim(value).empty()) continue;
        add_item(trim(value));
        has_item = true;
      }
      if (!has_item) continue;
      if (options_.content == Content::records && fields_.values(0).size() > kMaxRecordWidth) {
        throw failure(too_wide(), ExitStatus::limit);
      }
      std::size_t field = 0;
      if (!options_.time.empty()) time_ = only_value(++field);
      if (!options_.key.empty()) key_ = only_value(++field);
      if (!options_.group.empty()) group_ = only_value(++field);
      return true;
    }
    require_fields();
    return false;
  }

  [[nodiscard]] std::string_view only_value(std::size_t field) const {
    const auto values = fields_.values(field);
    if (values.size() > 1) {
      throw failure(fmt::format("the field {} holds several values, and {} takes one.",
                                excerpt(asked_[field].name), asked_[field].option));
    }
    return values.empty() ? std::string_view() : trim(values[0]);
  }

  // Any one line may lack a field.
  void require_fields() const {
    for (std::size_t field = 0; field < asked_.size() && !first_line_.empty(); ++field) {
      if (fields_.seen(field)) continue;
      throw Failure(
          ExitStatus::bad_input,
          fmt::format("{}: no line has a field {} for {}. The first is {}.", source_.name(),
                      excerpt(asked_[field].name), asked_[field].option, first_line_));
    }
  }

  std::vector<ColumnName> asked_;
  JsonFields fields_;
  std::string first_line_;
};

bool holds_json(TextSource& source) {
  while (trim(source.text()).size() < 2 && source.fill()) {
  }
  const std::string_view start = trim(source.text());
  return start.starts_with('{') ||
         (start.starts_with('[') && trim(start.substr(1)).starts_with('{'));
}

}  // namespace

std::unique_ptr<RowReader> RowReader::open(TextSource& source, const InputOptions& options,
                                           TimeParser& times, Labels* labels) {
  source.skip_lines(options.skip_lines.value_or(0));
  if (options.format == Format::long_form && holds_json(source)) {
    return std::make_unique<JsonRows>(source, options, times, labels);
  }
  return std::make_unique<CsvRows>(source, options, times, labels);
}

bool RowReader::next() {
  do {
    items_.clear();
    if (!read()) {
      place_ = source_.text().data();
      return false;
    }
  } while (!complete());

  if (!options_.time.empty()) {
    using Outcome = TimeParser::Outcome;
    if (const Outcome outcome = times_.parse(time_, row_.time); outcome != Outcome::time) {
      const bool unsure = outcome == Outcome::unsure_order || outcome == Outcome::unsure_unit;
      if (unsure) throw UnsureTime(failure(times_.explain(outcome, time_)));
      throw failure(times_.explain(outcome, time_));
    }
  }
  if (!options_.key.empty()) {
    row_.key = labels_ != nullptr ? labels_->intern(key_)
                                  : static_cast<Item>(std::hash<std::string_view>()(key_));
  }
  row_.group = group_;
  row_.items = items_;
  return true;
}

inline bool RowReader::complete() const {
  const bool lacks_time = time_.empty() && !options_.time.empty();
  if (!lacks_time && (!group_.empty() || options_.group.empty())) return true;
  if (options_.skip_incomplete) return false;
  throw failure(fmt::format(
      "this row has an item, but nothing under {} for {}. Fill it in, or leave out such rows with "
      "--incomplete skip.",
      excerpt(lacks_time ? options_.time : options_.group), lacks_time ? "--time" : "--group"));
}

bool RowReader::settle_time() {
  const std::string unsure(time_);
  labels_ = nullptr;
  std::optional<Failure> stray;
  for (Time time = 0; read();) {
    const bool had_number = times_.has_plain_number();
    if (time_.empty() || times_.parse(time_, time) != TimeParser::Outcome::time) continue;
    if (!had_number && times_.has_plain_number()) {
      stray = failure(fmt::format(
          "{} is no date, but {} above it could be one. Correct or remove the rows that are wrong; "
          "if numbers are seconds, give --time-unit s.",
          excerpt(time_), excerpt(unsure)));
    }
    if (times_.parse(unsure, time) == TimeParser::Outcome::time) return true;
  }
  if (stray) throw Failure(*stray);
  return false;
}

}  // namespace miner::app
