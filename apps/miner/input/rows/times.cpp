#include "input/rows/times.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "text/scan.h"

namespace miner::app {
namespace {

constexpr Time kDay = 86'400 * kSecond;
constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
constexpr std::string_view kWeekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                          "friday", "saturday", "sunday"};

// The spreadsheet days of 1970, and of the years 1990 to 2060.
constexpr std::int64_t kSheetEpoch = 25'569;
constexpr std::int64_t kLeastSheetDay = 32'874;
constexpr std::int64_t kMostSheetDay = 58'441;

constexpr bool is_sheet_day(std::uint64_t whole) {
  return whole >= kLeastSheetDay && whole <= kMostSheetDay;
}

// By these, a date with a digit too many or too few is told from a time.
constexpr std::uint64_t kLeastFiveDigits = 10'000;
constexpr std::uint64_t kLeastCompactDate = 19'000'101;
constexpr std::uint64_t kLeastTenDigits = 1'000'000'000;

constexpr unsigned bit(DateOrder order) { return 1U << static_cast<unsigned>(order); }
constexpr unsigned kAnyOrder = bit(DateOrder::dmy) | bit(DateOrder::mdy) | bit(DateOrder::ymd);

std::optional<Time> midnight_of(int year, int month, int day) {
  namespace calendar = std::chrono;
  if (month > 12 || day > 31) return std::nullopt;
  const auto date = calendar::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return calendar::sys_days(date).time_since_epoch().count() * kDay;
}

int full_year(int two_digits) { return two_digits + (two_digits < 69 ? 2000 : 1900); }

bool starts_as_year(std::string_view text) {
  return text.starts_with("19") || text.starts_with("20");
}

}  // namespace

/// Each take function consumes what it finds, and nothing otherwise.
class TimeParser::Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] bool at_letter() const { return !done() && is_letter(rest_[0]); }

  [[nodiscard]] std::size_t digits_ahead() const {
    return std::find_if_not(rest_.begin(), rest_.end(), is_digit) - rest_.begin();
  }

  bool take(char wanted) {
    if (done() || rest_[0] != wanted) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take(std::string_view word) {
    if (!same_name(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// Blanks, with the no-break and narrow ones that some locales put before AM.
  void take_blanks() {
    while (take(' ') || (!done() && rest_[0] & 0x80 && (take("\u00A0") || take("\u202F")))) {
    }
  }

  /// What stands between the fields of a date.
  bool take_punctuation() {
    const std::size_t before = rest_.size();
    take('-') || take('/') || take('.');
    take(',');
    take_blanks();
    return rest_.size() < before;
  }

  /// Up to `most` digits. Returns how many.
  template <class Number>
  int take_digits(Number& number, int most) {
    int count = 0;
    for (number = 0; count < most && !done() && is_digit(rest_[0]); ++count) {
      number = number * 10 + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return count;
  }

  /// A fraction after a point or a comma, in millionths.
  Time take_fraction() {
    if (rest_.size() < 2 || !is_digit(rest_[1]) || !(take('.') || take(','))) return 0;
    Time fraction = 0;
    for (int count = take_digits(fraction, 6); count < 6; ++count) fraction *= 10;
    rest_.remove_prefix(digits_ahead());
    return fraction;
  }

  /// One of `names`, or three letters or more of it. Returns its number from 1, or 0.
  int take_name(std::span<const std::string_view> names) {
    const std::size_t size =
        std::find_if_not(rest_.begin(), rest_.end(), is_letter) - rest_.begin();
    for (std::size_t index = 0; size >= 3 && index < names.size(); ++index) {
      if (size <= names[index].size() && take(names[index].substr(0, size))) {
        return static_cast<int>(index + 1);
      }
    }
    return 0;
  }

  /// The st of 1st.
  void take_ordinal() { at_letter() && (take("st") || take("nd") || take("rd") || take("th")); }

  /// As 9:05, 09:05:30.25, 09.05.30, 090530 or 9:05 PM. Returns the time since midnight.
  std::optional<Time> take_clock() {
    Scanner text = *this;
    int hour = 0;
    int minute = 0;
    int second = 0;
    const std::size_t digits = text.digits_ahead();
    const bool compact = digits == 4 || digits == 6;
    if (text.take_digits(hour, 2) == 0) return std::nullopt;
    const auto take_field = [&](int& field) {
      Scanner ahead = text;
      if (!compact && !ahead.take(':') && !ahead.take('.')) return false;
      if (ahead.take_digits(field, 2) != 2) return false;
      text = ahead;
      return true;
    };
    const bool has_minute = take_field(minute);
    const Time fraction = has_minute && take_field(second) ? text.take_fraction() : 0;
    if (text.digits_ahead() != 0) return std::nullopt;
    text.take_blanks();
    const bool morning = text.at_letter() && (text.take("am") || text.take("a.m."));
    const bool evening = !morning && text.at_letter() && (text.take("pm") || text.take("p.m."));
    if (morning || evening) {
      if (hour > 12) return std::nullopt;
      hour = hour % 12 + (evening ? 12 : 0);
    } else if (!has_minute) {
      return std::nullopt;
    }
    const Time clock = ((hour * 60 + minute) * 60 + second) * kSecond + fraction;
    if (minute > 59 || second > 60 || (hour > 23 && clock != kDay)) return std::nullopt;
    *this = text;
    return clock;
  }

  /// As Z, UTC, +01, -0500 or GMT+5:30. Returns how far it is ahead of UTC.
  Time take_zone() {
    take_blanks();
    at_letter() && (take("z") || take("utc") || take("gmt"));
    Scanner text = *this;
    const bool behind = text.take('-');
    if (!behind && !text.take('+')) return 0;
    int hours = 0;
    int minutes = 0;
    if (text.take_digits(hours, 2) == 0) return 0;
    const bool colon = text.take(':');
    const int digits = text.take_digits(minutes, 2);
    if (digits == 1 || (colon && digits == 0) || hours > 18 || minutes > 59) return 0;
    *this = text;
    return (behind ? -kSecond : kSecond) * 60 * (hours * 60 + minutes);
  }

 private:
  std::string_view rest_;
};

TimeParser::TimeParser(DateOrder order, TimeUnit unit)
    : unit_(unit),
      order_given_(order != DateOrder::unknown),
      orders_(order_given_ ? bit(order) : kAnyOrder) {}

TimeParser::Outcome TimeParser::parse_anew(std::string_view text) {
  Scanner scanner(text);
  const std::size_t digits = scanner.digits_ahead();
  const bool looks_like_date = (digits == 8 || digits == 12 || digits == 14) &&
                               unit_ == TimeUnit::unknown && starts_as_year(text);
  if (looks_like_date && has_number_) return Outcome::other_kind;
  // A date with milliseconds; as Unix time it would lie five centuries ahead.
  if (digits == 17 && unit_ == TimeUnit::unknown && starts_as_year(text)) return Outcome::no_time;
  if (!looks_like_date) {
    if (const Outcome outcome = parse_number(text); outcome != Outcome::no_time) return outcome;
  }
  Time time = 0;
  const Outcome outcome = parse_date(scanner, time);
  if (outcome != Outcome::time) return outcome;
  if (!scanner.done()) {
    // What stands between the date and the clock.
    scanner.take_punctuation() ? scanner.at_letter() && scanner.take("at ")
                               : scanner.take("t") || scanner.take(':') || scanner.take('_');
    const auto clock = scanner.take_clock();
    if (!clock && !scanner.done() && !scanner.at_letter()) return Outcome::no_time;
    time += clock.value_or(0);
    if (!scanner.done()) time -= scanner.take_zone();
  }
  if (!scanner.done()) return Outcome::no_time;
  if (has_number_) return Outcome::other_kind;
  has_date_ = true;
  last_time_ = time;
  return Outcome::time;
}

TimeParser::Outcome TimeParser::parse_number(std::string_view text) {
  Scanner scanner(text);
  const bool negative = scanner.take('-');
  std::uint64_t whole = 0;
  if (scanner.take_digits(whole, 19) == 0) return Outcome::no_time;
  const Time fraction = scanner.take_fraction();
  if (!scanner.done()) return Outcome::no_time;

  // Each unit covers the years 1973 to 5138.
  constexpr std::uint64_t kLeastMilliseconds = 100'000'000'000;
  Time ticks = unit_ == TimeUnit::days ? kDay : unit_ == TimeUnit::milliseconds ? 1000 : kSecond;
  if (unit_ == TimeUnit::unknown) {
    if (whole >= kLeastMilliseconds * kSecond) whole /= 1000;
    if (whole >= kLeastMilliseconds) ticks = whole >= kLeastMilliseconds * 1000 ? 1 : 1000;
  }
  if (whole > static_cast<std::uint64_t>(kMaxTime / 2 / ticks)) return Outcome::no_time;
  if (unit_ == TimeUnit::unknown && (whole < kLeastTenDigits || starts_as_year(text))) {
    if (has_date_) return Outcome::other_kind;
    if (whole < kLeastCompactDate && !is_seconds(whole)) return Outcome::unsure_unit;
    has_number_ = true;
  } else if (unit_ == TimeUnit::days) {
    const bool plain = whole < kLeastFiveDigits || whole >= 10 * kLeastFiveDigits;
    if (plain ? has_date_ : has_number_ && is_sheet_day(whole)) return Outcome::other_kind;
    has_number_ |= plain;
    has_date_ |= is_sheet_day(whole);
  }
  Time time = static_cast<Time>(whole) * ticks + fraction * ticks / kSecond;
  if (negative) time = -time;
  // A fraction of a day is never exact, and is meant as whole seconds.
  if (unit_ == TimeUnit::days) time = (time + kSecond / 2) / kSecond * kSecond - kSheetEpoch * kDay;
  last_time_ = time;
  return Outcome::time;
}

// A stray 0 or a typo must not turn a spreadsheet's dates into seconds, so those that could be
// dates have to be outnumbered.
bool TimeParser::is_seconds(std::uint64_t whole) {
  constexpr std::size_t kLeastEvidence = 3;
  if (counts_seconds_) return true;
  (is_sheet_day(whole) ? sheet_days_ : plain_numbers_).insert(whole);
  counts_seconds_ = plain_numbers_.size() >= std::max(kLeastEvidence, sheet_days_.size() + 1);
  return !is_sheet_day(whole);
}

TimeParser::Outcome TimeParser::parse_date(Scanner& text, Time& time) {
  if (text.at_letter() && text.take_name(kWeekdays) != 0) text.take_punctuation();
  int year = 0;
  int month = 0;
  int day = 0;
  Time clock = 0;
  const auto take_month = [&] {
    return text.at_letter() ? (month = text.take_name(kMonths)) != 0
                            : text.take_digits(month, 2) > 0;
  };
  const auto take_year = [&] {
    const int digits = text.take_digits(year, 4);
    if (digits == 2) year = full_year(year);
    return digits == 2 || digits == 4;
  };

  const std::size_t digits = text.digits_ahead();
  bool read = false;
  if (digits >= 4) {  // 2024-03-01, 20240301
    const bool compact = digits >= 8;
    read = take_year() && (compact || text.take_punctuation()) && take_month() &&
           (compact || text.take_punctuation()) && text.take_digits(day, 2) > 0 &&
           (compact || text.digits_ahead() == 0);
  } else if (digits == 0) {  // March 1st, 2024; Mar 1 09:00:00 UTC 2024
    read = take_month() && text.take_punctuation() && text.take_digits(day, 2) > 0;
    text.take_ordinal();
    read = read && text.take_punctuation();
    if (Scanner ahead = text; ahead.take_digits(year, 2) > 0 && ahead.take(':')) {
      const auto before_year = text.take_clock();
      clock = before_year.value_or(0) - text.take_zone();
      text.take_blanks();
      read = read && before_year && take_year() && text.done();
    } else {
      read = read && take_year();
    }
  } else {  // 1 Mar 2024, 01/03/2024
    text.take_digits(day, 2);
    text.take_ordinal();
    text.take_punctuation();
    const bool named = text.at_letter();
    read = digits <= 2 && take_month() && (text.take_punctuation() || named);
    const bool short_year = text.digits_ahead() == 2;
    read = read && take_year();
    if (read && !named) return choose_order({day, month, year}, short_year, time);
  }
  const auto midnight = read ? midnight_of(year, month, day) : std::nullopt;
  if (!midnight) return Outcome::no_time;
  time = *midnight + clock;
  return Outcome::time;
}

TimeParser::Outcome TimeParser::choose_order(const int (&fields)[3], bool short_year, Time& time) {
  const auto [first, second, year] = fields;
  const std::pair<DateOrder, std::optional<Time>> readings[] = {
      {DateOrder::dmy, midnight_of(year, second, first)},
      {DateOrder::mdy, midnight_of(year, first, second)},
      {DateOrder::ymd,
       short_year ? midnight_of(full_year(first), second, year % 100) : std::nullopt}};
  unsigned valid = 0;
  std::optional<Time> chosen;
  bool unsure = false;
  for (const auto& [order, midnight] : readings) {
    if (!midnight) continue;
    valid |= bit(order);
    if ((orders_ & bit(order)) == 0) continue;
    unsure |= chosen && chosen != midnight;
    chosen = midnight;
  }
  if (!chosen) return valid != 0 ? Outcome::other_order : Outcome::no_time;
  orders_ &= valid;
  time = *chosen;
  return unsure ? Outcome::unsure_order : Outcome::time;
}

std::string TimeParser::explain(Outcome outcome, std::string_view text) const {
  if (outcome == Outcome::other_kind) {
    return fmt::format(
        "{} {}. Correct or remove the rows that are wrong{}.", excerpt(text),
        has_date_ ? "is no date, as other times in its column are"
                  : "looks like a date, but a time above it is a plain number",
        unit_ == TimeUnit::unknown ? "; if numbers are seconds, give --time-unit s" : "");
  }
  const char* const cause =
      outcome == Outcome::unsure_order
          ? "does not tell the day from the month or year. Give --date-order dmy, mdy or ymd."
      : outcome == Outcome::other_order
          ? "has its day and month in another order than the other dates, or than --date-order. "
            "Spell them all alike."
      : outcome == Outcome::unsure_unit
          ? "could be seconds, or a spreadsheet's date as a number. Give --time-unit s or "
            "--time-unit days."
          : "is not a time. Check --time; usual spellings are 2024-03-01 09:30:00, "
            "2024-03-01T09:30+01:00, 1 Mar 2024, and Unix seconds or milliseconds.";
  return fmt::format("{} {}", excerpt(text), cause);
}

void TimeParser::save(Encoder& encoder) const {
  encoder.number(orders_);
  encoder.flag(counts_seconds_);
  encoder.flag(has_date_);
  encoder.flag(has_number_);
}

void TimeParser::load(Decoder& decoder) {
  const auto orders = static_cast<unsigned>(decoder.number(kAnyOrder));
  if (!order_given_) orders_ = orders;
  counts_seconds_ = decoder.flag();
  has_date_ = decoder.flag();
  has_number_ = decoder.flag();
  if (unit_ == TimeUnit::seconds || unit_ == TimeUnit::milliseconds) has_number_ = false;
}

}  // namespace miner::app
