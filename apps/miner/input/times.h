#pragma once

#include <miner/types.h>

#include <string>
#include <string_view>

#include "input/options.h"
#include "state/codec.h"

namespace miner::app {

/// Reads one column's times. Where a spelling has two meanings it never guesses: each value rules
/// out the meanings under which it would be no time, and it is unsure while those left disagree.
class TimeParser {
 public:
  enum class Outcome {
    time,
    no_time,
    other_order,   ///< A date, but not in the order of the others.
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
  static std::string explain(Outcome outcome, std::string_view text);

  void save(Encoder& encoder) const;
  void load(Decoder& decoder);

 private:
  class Scanner;

  Outcome parse_anew(std::string_view text);
  Outcome parse_number(std::string_view text);
  Outcome parse_date(Scanner& text, Time& time);
  Outcome choose_order(const int (&fields)[3], bool short_year, Time& time);

  TimeUnit unit_;
  bool order_given_;
  unsigned orders_;              ///< A bit for each DateOrder that is still possible.
  bool counts_seconds_ = false;  ///< A small number came that is no date of any kind.
  std::string last_text_;
  Time last_time_ = 0;
};

}  // namespace miner::app
