#include "text/scan.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace miner::app {
namespace {

std::string case_folded(std::string_view text) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                   static_cast<utf8proc_ssize_t>(text.size()), &folded, UTF8PROC_CASEFOLD);
  const std::unique_ptr<void, decltype(&std::free)> owner(folded, std::free);
  return size < 0 ? std::string(text) : std::string(folded, folded + size);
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
    return (one & other & 0x80) != 0 && case_folded(left) == case_folded(right);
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
