// What the readers agree on about blanks, letter case and quoting in messages.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace miner::app {

static_assert(std::endian::native == std::endian::little, "words are loaded first byte lowest");

/// Text from a TextSource is padded: this many bytes may be read past its end.
inline constexpr std::size_t kTextPadding = 128;

/// A space, a tab, a line end, a vertical tab or a form feed.
constexpr bool is_blank(char byte) {
  return (byte == ' ') | (static_cast<unsigned char>(byte - '\t') <= '\r' - '\t');
}

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr bool is_letter(char byte) { return (byte | ' ') >= 'a' && (byte | ' ') <= 'z'; }

inline bool has_digit(std::string_view text) {
  return std::any_of(text.begin(), text.end(), is_digit);
}

/// trim(), for text that may need it.
std::string_view trim_slowly(std::string_view text);

/// Without the blanks and no-break spaces at either end.
inline std::string_view trim(std::string_view text) {
  const auto plain = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  return text.empty() || (plain(text.front()) && plain(text.back())) ? text : trim_slowly(text);
}

/// Removes and returns the text up to the first `stop`, and drops that too.
inline std::string_view take_until(std::string_view& text, char stop) {
  const std::string_view taken = text.substr(0, text.find(stop));
  text.remove_prefix(taken.size() + (taken.size() < text.size()));
  return taken;
}

/// Removes and returns the next word. Empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  std::size_t start = 0;
  while (start < text.size() && is_blank(text[start])) ++start;
  std::size_t end = start;
  while (end < text.size() && !is_blank(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

inline std::uint64_t load_word(const void* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Bit i tells whether block[i] passes `test`, for 64 bytes. The first loop becomes vector code.
template <class Test>
std::uint64_t byte_mask(const char* block, Test test) {
  constexpr std::uint64_t kGatherLowBits = 0x0102040810204080;
  std::uint8_t passed[64];
  for (int index = 0; index < 64; ++index) passed[index] = test(block[index]);
  std::uint64_t mask = 0;
  for (int index = 0; index < 64; index += 8) {
    mask |= (load_word(passed + index) * kGatherLowBits >> 56) << index;
  }
  return mask;
}

/// Whether two UTF-8 texts differ in letter case at most.
bool same_name(std::string_view left, std::string_view right);

/// The user's text for a message: in quotes, and cut if it is long.
std::string excerpt(std::string_view text);

}  // namespace miner::app
