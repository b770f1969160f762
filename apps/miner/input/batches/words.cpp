// The `words` and `sequences` reader.
//
// Blanks and line ends become bit masks, a block at a time, so no branch depends on a single byte
// or on where a line ends. A word of up to 8 bytes is loaded whole and is its own hash key.
#include <algorithm>
#include <bit>
#include <memory>

#include "input/batches/readers.h"
#include "input/limits.h"
#include "text/scan.h"

namespace miner::app {
namespace {

// A block's masks cover 64 bytes, so they show the end of each short word that starts in its
// stride.
constexpr std::size_t kStride = 64 - Labels::kPackedBytes;
constexpr std::uint64_t kStrideBits = (std::uint64_t{1} << kStride) - 1;

constexpr std::uint64_t kFirstBytes[] = {0,
                                         0xFF,
                                         0xFFFF,
                                         0xFFFFFF,
                                         0xFFFFFFFF,
                                         0xFFFFFFFFFF,
                                         0xFFFFFFFFFFFF,
                                         0xFFFFFFFFFFFFFF,
                                         0xFFFFFFFFFFFFFFFF};

class WordSplitter {
 public:
  explicit WordSplitter(Labels& labels) : labels_(labels) {}

  // `text` ends with a blank. With kLines, an offset falls wherever line ends do.
  template <bool kLines>
  Batch split(std::string_view text) {
    reserve(text.size() / 2 + 2);
    Item* const items = items_.get();
    std::size_t* offset = offsets_.get();
    *offset++ = 0;
    std::size_t count = 0;
    std::uint64_t after_blank = 1;
    std::uint64_t after_line_end = 0;
    for (std::size_t base = 0; base < text.size(); base += kStride) {
      const char* const block = text.data() + base;
      const std::size_t left = text.size() - base;
      const std::uint64_t outside = left < 64 ? ~std::uint64_t{0} << left : 0;
      const std::uint64_t blanks = byte_mask(block, [](char b) { return is_blank(b); }) | outside;
      std::uint64_t starts = ~blanks & (blanks << 1 | after_blank) & kStrideBits;
      after_blank = blanks >> (kStride - 1) & 1;

      // The carry from a line end runs through the blanks after it, up to the line's first word.
      std::uint64_t first_words = 0;
      if constexpr (kLines) {
        const std::uint64_t ends = byte_mask(block, [](char b) { return b == '\n'; }) & ~outside;
        first_words = (blanks & kStrideBits) + (ends & kStrideBits) + after_line_end;
        after_line_end = first_words >> kStride;
      }
      for (; starts != 0; starts &= starts - 1) {
        const int start = std::countr_zero(starts);
        if constexpr (kLines) {
          *offset = count;
          offset += first_words >> start & 1;
        }
        items[count++] = intern(block + start, blanks >> start);
      }
    }
    if (after_line_end != 0) *offset++ = count;
    return {{items, count}, {offsets_.get(), offset}};
  }

 private:
  Item intern(const char* word, std::uint64_t blanks) {
    constexpr std::uint64_t kPackedEnds = (std::uint64_t{2} << Labels::kPackedBytes) - 1;
    if ((blanks & kPackedEnds) != 0) [[likely]] {
      return labels_.intern_packed(load_word(word) & kFirstBytes[std::countr_zero(blanks)]);
    }
    const char* end = word + (blanks != 0 ? std::countr_zero(blanks) : Labels::kPackedBytes);
    while (!is_blank(*end)) ++end;
    return labels_.intern({word, end});
  }

  void reserve(std::size_t words) {
    if (words <= capacity_) return;
    capacity_ = 2 * words;
    items_ = std::make_unique_for_overwrite<Item[]>(capacity_);
    offsets_ = std::make_unique_for_overwrite<std::size_t[]>(capacity_);
  }

  Labels& labels_;
  std::size_t capacity_ = 0;
  std::unique_ptr<Item[]> items_;
  std::unique_ptr<std::size_t[]> offsets_;
};

}  // namespace

void read_words(TextSource& source, LineEnd line_end, Labels& labels, const BatchSink& sink) {
  WordSplitter splitter(labels);
  const std::string_view stops = line_end == LineEnd::ends_record ? "" : " \t";
  for (std::string_view text; !(text = source.take_lines(stops)).empty();) {
    if (line_end == LineEnd::blank) {
      sink(splitter.split<false>(text));
    } else if (line_end == LineEnd::ends_sequence) {
      sink(splitter.split<true>(text));
    } else {
      text.remove_prefix(std::find_if_not(text.begin(), text.end(), is_blank) - text.begin());
      const Batch batch = splitter.split<true>(text);
      // Only a batch's first line can be longer than one read.
      if (batch.offsets.size() > 1 && batch.offsets[1] > kMaxRecordWidth) {
        throw source.failure_at(text.data(), too_wide(), ExitStatus::limit);
      }
      sink(batch);
    }
  }
}

}  // namespace miner::app
