#include "text/spell.h"

#include <fmt/compile.h>
#include <utf8proc.h>

#include <algorithm>
#include <chrono>

namespace miner::app {
namespace {

constexpr utf8proc_int32_t kNotUtf8 = -1;

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code;
};

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = static_cast<unsigned char>(text.front());
  utf8proc_ssize_t length = 1;
  if (code >= 0x80) {
    length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                              static_cast<utf8proc_ssize_t>(text.size()), &code);
  }
  const Character character{text.substr(0, std::max<utf8proc_ssize_t>(length, 1)),
                            length < 0 ? kNotUtf8 : code};
  text.remove_prefix(character.bytes.size());
  return character;
}

// Controls, line separators, and the marks that turn the direction of writing.
bool is_active(utf8proc_int32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// Puts `mark` before each character of `marked`.
std::string escaped(std::string_view text, std::string_view marked = {}, char mark = 0) {
  std::string result;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    if (!is_active(code)) {
      if (marked.find(bytes) != std::string_view::npos) result += mark;
      result += bytes;
    } else if (code == '\n' || code == '\r' || code == '\t') {
      result += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else {
      result += fmt::format("\\u{:04x}", code == kNotUtf8 ? 0xfffd : code);
    }
  }
  return result;
}

std::size_t take_width(std::string_view& text) {
  const auto code = take_character(text).code;
  return code < 0x80 ? 1 : utf8proc_charwidth(code);
}

}  // namespace

std::string visible(std::string_view text) { return escaped(text); }

std::string json_string(std::string_view text) { return '"' + escaped(text, "\"\\", '\\') + '"'; }

std::string word(std::string_view text, std::string_view separators) {
  std::string quoted = json_string(text);
  const bool plain = !text.empty() && quoted.size() == text.size() + 2 &&
                     text.find_first_of(separators) == std::string_view::npos;
  return plain ? std::string(text) : std::move(quoted);
}

bool starts_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of(' ');
  return start != std::string_view::npos &&
         std::string_view("=+-@").find(text[start]) != std::string_view::npos;
}

std::string csv_escaped(std::string_view text) { return escaped(text, "\"", '"'); }

std::string csv_cell(std::string_view text) {
  return (starts_formula(text) ? "\"'" : "\"") + csv_escaped(text) + '"';
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_width(text);
  return width;
}

std::string fitted(std::string_view text, std::size_t width) {
  std::size_t used = 0;
  std::size_t kept = 0;  // The bytes that leave a column for the ellipsis.
  for (std::string_view rest = text; !rest.empty();) {
    used += take_width(rest);
    if (used > width) return std::string(text.substr(0, kept)) + "…";
    if (used < width) kept = text.size() - rest.size();
  }
  return std::string(text);
}

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string iso_time(Timestamp time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  std::string text =
      fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                  clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if (const auto micros = clock.subseconds().count(); micros != 0) {
    text += micros % 1000 == 0 ? fmt::format(FMT_COMPILE(".{:03}"), micros / 1000)
                               : fmt::format(FMT_COMPILE(".{:06}"), micros);
  }
  text += 'Z';
  return text;
}

}  // namespace miner::app
