#include "cli/values.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "failure.h"
#include "input/options.h"
#include "text/scan.h"

namespace miner::app {
namespace {

Failure wrong(std::string_view option, std::string_view wanted, std::string_view text) {
  return {ExitStatus::bad_options,
          fmt::format("{} takes {}, not {}", option, wanted, excerpt(text))};
}

// Removes and returns the number that starts `text`, if it is finite and not negative.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || std::signbit(number)) return std::nullopt;
  text = trim(text.substr(end - text.data()));
  return number;
}

std::optional<Time> take_time_unit(std::string_view& text) {
  constexpr Time kMinute = 60 * kSecond;
  constexpr Time kHour = 60 * kMinute;
  constexpr Time kDay = 24 * kHour;
  constexpr std::pair<std::string_view, Time> kUnits[] = {
      {"us", 1},        {"ms", kSecond / 1000}, {"s", kSecond},
      {"sec", kSecond}, {"m", kMinute},         {"min", kMinute},
      {"h", kHour},     {"hour", kHour},        {"hours", kHour},
      {"d", kDay},      {"day", kDay},          {"days", kDay},
      {"w", 7 * kDay},  {"week", 7 * kDay},     {"weeks", 7 * kDay}};
  std::size_t size = 0;
  while (size < text.size() && is_letter(text[size])) ++size;
  for (const auto& [name, ticks] : kUnits) {
    if (name != text.substr(0, size)) continue;
    text = trim(text.substr(size));
    return ticks;
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) {
    throw wrong(option, "a whole number, in digits alone", text);
  }
  if (error != std::errc() || count > most) {
    throw wrong(option, fmt::format("a number up to {}", most), text);
  }
  if (count < least) throw wrong(option, fmt::format("a number from {} up", least), text);
  return count;
}

double parse_number(std::string_view option, std::string_view text) {
  // Dividing by 100 would round a second time.
  const std::string spelled = text.ends_with('%')
                                  ? fmt::format("{}e-2", text.substr(0, text.size() - 1))
                                  : std::string(text);
  std::string_view rest = spelled;
  const auto number = take_number(rest);
  if (!number || !rest.empty()) throw wrong(option, "a number such as 0.05 or 5%", text);
  return *number;
}

Time parse_duration(std::string_view option, std::string_view text, Time least) {
  double total = 0;
  std::string_view rest = text;
  do {
    const bool first = rest.size() == text.size();
    const auto number = take_number(rest);
    const auto unit = first && rest.empty() ? kSecond : take_time_unit(rest);
    if (!number || !unit) {
      throw wrong(option, "a duration such as 500ms, 30s, 5m, 1h, 7d or 2w", text);
    }
    total += *number * static_cast<double>(*unit);
  } while (!rest.empty());
  if (total > static_cast<double>(kMaxTime)) throw wrong(option, "at most 10,000 years", text);
  if (total < static_cast<double>(least)) throw wrong(option, "a duration above 0", text);
  return std::llround(total);
}

std::uint64_t parse_size(std::string_view option, std::string_view text) {
  constexpr std::string_view kPrefixes = "KMGT";
  std::string_view rest = text;
  double bytes = take_number(rest).value_or(-1);
  if (const auto power = rest.empty() ? kPrefixes.npos : kPrefixes.find(rest[0] & ~' ');
      power != kPrefixes.npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
    rest.remove_prefix(rest.substr(1).starts_with('i') ? 2 : 1);
  }
  if (bytes < 0 || bytes > 0x1p62 || !(rest.empty() || same_name(rest, "B"))) {
    throw wrong(option, "a size such as 500M or 4G", text);
  }
  return static_cast<std::uint64_t>(std::ceil(bytes));
}

char parse_separator(std::string_view option, std::string_view text) {
  constexpr std::pair<std::string_view, char> kNames[] = {
      {"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}, {"comma", ','}, {"semicolon", ';'}};
  for (const auto& [name, separator] : kNames) {
    if (same_name(name, text)) return separator;
  }
  if (text.size() != 1 || (text[0] & 0x80) != 0 || text.find_first_of("\"\r\n") == 0) {
    throw wrong(option, "one ASCII character such as ';', or the word tab", text);
  }
  return text[0];
}

}  // namespace miner::app
