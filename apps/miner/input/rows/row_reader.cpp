#include "input/rows/row_reader.h"

#include <fmt/core.h>

#include <functional>
#include <optional>

#include "input/rows/formats.h"
#include "text/scan.h"

namespace miner::app {
namespace {

bool holds_json(TextSource& source) {
  while (trim(source.text()).size() < 2 && source.fill()) {
  }
  const std::string_view start = trim(source.text());
  return start.starts_with('{') ||
         (start.starts_with('[') && trim(start.substr(1)).starts_with('{'));
}

}  // namespace

std::vector<ColumnName> asked_columns(const InputOptions& options) {
  std::vector<ColumnName> columns{{"--item", options.item},
                                  {"--time", options.time},
                                  {"--key", options.key},
                                  {"--group", options.group}};
  std::erase_if(columns, [](const ColumnName& column) { return column.name.empty(); });
  return columns;
}

std::unique_ptr<RowReader> RowReader::open(TextSource& source, const InputOptions& options,
                                           TimeParser& times, Labels* labels) {
  source.skip_lines(options.skip_lines.value_or(0));
  if (options.format == Format::long_form && holds_json(source)) {
    return open_json_rows(source, options, times, labels);
  }
  return open_csv_rows(source, options, times, labels);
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
