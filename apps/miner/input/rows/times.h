#pragma once

#include <miner/types.h>

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "checkpoint/codec.h"
#include "input/options.h"

namespace miner::app {

/// Reads one column's times. Where a spelling has two meanings it never guesses: each value rules
/// out the meanings under which it would be no time, and it is unsure while those left disagree.
class TimeParser {
 public:
  enum class Outcome {
    time,
    no_time,
    other_order,   ///< A date, but not in the order of the others.
    other_kind,    ///< A date among small numbers, or the reverse, as 0 among 20240301.
    unsure_order,  ///< As 01/02/2024.
    unsure_unit,   ///< As 45352.5, which is how a spreadsheet writes a date.
  };

  TimeParser(DateOrder order, TimeUnit unit);

  /// `text` is trimmed and not empty.
  Outcome parse(std::string_view text, Time& time) {
    if (text != last_text_) {
      if (const Outcome outcome = parse_anew(text); outcome != Outcome::time) return outcome;
      last_text_ = text;
    }
    time = last_time_;
    return Outcome::time;
  }

  /// The cause and the way out, for an outcome other than a time.
  [[nodiscard]] std::string explain(Outcome outcome, std::string_view text) const;

  /// Whether a number came that is no date of any kind.
  [[nodiscard]] bool has_plain_number() const { return has_number_; }

  void save(Encoder& encoder) const;
  void load(Decoder& decoder);

 private:
  class Scanner;

  Outcome parse_anew(std::string_view text);
  Outcome parse_number(std::string_view text);
  Outcome parse_date(Scanner& text, Time& time);
  Outcome choose_order(const int (&fields)[3], bool short_year, Time& time);

  bool is_seconds(std::uint64_t whole);

  TimeUnit unit_;
  bool order_given_;
  unsigned orders_;  ///< A bit for each DateOrder that is still possible.

  // A column has dates or small numbers, never both.
  bool has_date_ = false;
  bool has_number_ = false;

  // Until it is sure that small numbers are seconds: the distinct ones for and against.
  bool counts_seconds_ = false;
  std::set<std::uint64_t> plain_numbers_;
  std::set<std::uint64_t> sheet_days_;

  std::string last_text_;
  Time last_time_ = 0;
};

}  // namespace miner::app
