#include "input/text.h"

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwchar>

namespace miner::app {
namespace {

bool same_past_ascii(std::string_view left, std::string_view right) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) return left == right;
  const auto widen = [](std::string_view text) {
    std::wstring wide(text.size(), L'\0');
    std::mbstowcs(wide.data(), std::string(text).c_str(), wide.size());
    return wide;
  };
  const locale_t before = uselocale(utf8);
  const bool same = wcscasecmp(widen(left).c_str(), widen(right).c_str()) == 0;
  uselocale(before);
  return same;
}

}  // namespace

std::string_view trim_slowly(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

bool same_name(std::string_view left, std::string_view right) {
  for (std::size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
    const char one = left[index];
    const char other = right[index];
    if (one == other || (is_letter(one) && (one ^ other) == ' ')) continue;
    return (one & other & 0x80) != 0 && same_past_ascii(left, right);
  }
  return left.size() == right.size();
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostBytes = 160;
  if (text.size() <= kMostBytes) return '"' + std::string(text) + '"';
  std::size_t size = kMostBytes;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return '"' + std::string(text.substr(0, size)) + "...\"";
}

}  // namespace miner::app
