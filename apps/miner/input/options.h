#pragma once

#include <miner/types.h>

#include <optional>
#include <string>

namespace miner::app {

/// The app counts times and durations in microseconds; times from 1970, in UTC.
inline constexpr Time kSecond = 1'000'000;

/// No time or duration is further from 0, so a few can be added without overflow.
inline constexpr Time kMaxTime = kSecond * 86'400 * 366 * 10'000;

/// As good as for ever, and still fits a clock that counts nanoseconds.
inline constexpr Time kCentury = kMaxTime / 100;

/// What a window is filled with.
enum class Content { records, symbols };

enum class Format {
  words,
  sequences,
  lines,
  chars,
  fasta,
  spmf,
  baskets,
  onehot,
  table,
  long_form
};

/// Whether a format has named columns, and so may have times, groups and keys.
constexpr bool has_columns(Format format) {
  return format == Format::onehot || format == Format::table || format == Format::long_form;
}

/// How a date such as 01/02/03 is read.
enum class DateOrder { unknown, dmy, mdy, ymd };

/// What a time that is a plain number counts. Days are a spreadsheet's.
enum class TimeUnit { unknown, seconds, milliseconds, days };

struct InputOptions {
  std::string path{};
  Content content = Content::records;
  Format format = Format::words;
  bool format_given = false;
  std::string encoding{};  ///< Empty is UTF-8.
  char separator = 0;      ///< 0 is told from the text.
  std::optional<Count> skip_lines{};
  std::optional<Count> skip_columns{};  ///< Of baskets.

  // Column names; empty where not given.
  std::string item{};
  std::string group{};
  std::string time{};
  std::string key{};

  Time gap = 0;
  Time lateness = 0;
  DateOrder date_order = DateOrder::unknown;
  TimeUnit time_unit = TimeUnit::unknown;
  bool skip_incomplete = false;  ///< Rows that lack their time or group.
};

}  // namespace miner::app
