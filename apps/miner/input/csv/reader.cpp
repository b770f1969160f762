#include "input/csv/reader.h"

#include <fmt/core.h>
#include <miner/types.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "input/limits.h"
#include "text/scan.h"

namespace miner::app {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// The quote that closes the cell whose text starts at `from`.
std::size_t closing_quote(std::string_view text, std::size_t from, bool& escaped) {
  std::size_t quote = text.find('"', from);
  while (quote != kNone && quote + 1 < text.size() && text[quote + 1] == '"') {
    escaped = true;
    quote = text.find('"', quote + 2);
  }
  return quote;
}

}  // namespace

CsvSplitter::Outcome CsvSplitter::split(std::string_view& text) {
  const auto is_special = [separator = separator_](char byte) {
    return (byte == separator) | (byte == '\n') | (byte == '"');
  };
  if (text.empty()) return Outcome::unfinished;
  const char* cell = text.data();
  const char* const end = cell + text.size();
  const bool goes_on = std::exchange(next_row_, nullptr) == cell;
  const char* block = goes_on ? block_ : cell;
  std::uint64_t stops = goes_on ? stops_ : byte_mask(block, is_special);
  count_ = 0;
  for (;; stops &= stops - 1) {
    for (; stops == 0; stops = byte_mask(block, is_special)) {
      if ((block += 64) >= end) return Outcome::unfinished;
    }
    const char* const stop = block + std::countr_zero(stops);
    if (stop >= end) return Outcome::unfinished;
    if (*stop == '"') return split_quoted(text);
    add({cell, stop});
    cell = stop + 1;
    if (*stop != '\n') continue;
    text = {cell, end};
    if (cell != end) next_row_ = cell;
    block_ = block;
    stops_ = stops & (stops - 1);
    return Outcome::row;
  }
}

CsvSplitter::Outcome CsvSplitter::split_quoted(std::string_view& text) {
  const auto ends_cell = [&](std::size_t at) { return text[at] == separator_ || text[at] == '\n'; };
  const auto skip_padding = [&](std::size_t at) {
    while (at < text.size() && is_blank(text[at]) && !ends_cell(at)) ++at;
    return at;
  };
  const auto plain_end = [&](std::size_t at) {
    while (at < text.size() && !ends_cell(at)) ++at;
    return at;
  };
  count_ = 0;
  unescaped_.clear();
  for (std::size_t stop = 0;; ++stop) {
    const std::size_t start = skip_padding(stop);
    if (start < text.size() && text[start] == '"') {
      bool escaped = false;
      const std::size_t close = closing_quote(text, start + 1, escaped);
      if (close == kNone) return Outcome::unfinished;
      stop = skip_padding(close + 1);
      if (stop == text.size()) return Outcome::unfinished;
      if (ends_cell(stop)) {
        const std::string_view quoted = text.substr(start + 1, close - start - 1);
        add(escaped ? unescape(quoted) : quoted);
      } else {
        // As in `"Heroes" live`, from a writer that does not quote.
        stop = plain_end(start);
        if (stop < close) return Outcome::stray_quote;
        add(text.substr(start, stop - start));
      }
    } else {
      stop = plain_end(start);
      add(text.substr(start, stop - start));
    }
    if (stop == text.size()) return Outcome::unfinished;
    if (text[stop] == '\n') {
      text.remove_prefix(stop + 1);
      return Outcome::row;
    }
  }
}

std::string_view CsvSplitter::unescape(std::string_view quoted) {
  std::string& cell = unescaped_.emplace_back();
  for (std::size_t index = 0; index < quoted.size(); index += quoted[index] == '"' ? 2 : 1) {
    cell += quoted[index];
  }
  return cell;
}

bool CsvReader::next_at_hand() {
  std::string_view text = source_.text();
  row_ = text.data();
  const CsvSplitter::Outcome outcome = splitter_.split(text);
  if (outcome == CsvSplitter::Outcome::stray_quote) {
    throw failure(
        "text follows the quote that closes a cell. Write a quote inside a cell twice, or check "
        "--separator.");
  }
  if (cells().size() > kMaxRecordWidth) {
    throw failure(fmt::format("this row has more than the limit of {} cells. Check --format and "
                              "--separator.",
                              kMaxRecordWidth),
                  ExitStatus::limit);
  }
  source_.consume(text.data() - row_);
  return outcome == CsvSplitter::Outcome::row;
}

bool CsvReader::fill() {
  // A row is split from its start after each call, so a long one has to double in between.
  const std::size_t goal = std::min(2 * source_.text().size(), kMaxLineBytes);
  if (source_.fill()) {
    while (source_.text().size() < goal && source_.bytes().arrives_within(0) && source_.fill()) {
    }
    return true;
  }
  if (source_.text().empty()) return false;
  throw source_.failure_at(source_.text().data(),
                           "a quote opens a cell and is never closed. Close it, or remove it.");
}

}  // namespace miner::app
