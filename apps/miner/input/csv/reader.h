#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "failure.h"
#include "input/source/text_source.h"

namespace miner::app {

/// Splits CSV rows as RFC 4180 has them, with any separator. A quote inside a cell that does not
/// start with one is plain text.
class CsvSplitter {
 public:
  enum class Outcome {
    row,
    unfinished,   ///< The text ends within the row.
    stray_quote,  ///< Text follows the quote that closes a cell, so the cell's end is unsure.
  };

  explicit CsvSplitter(char separator) : separator_(separator) {}

  /// Splits the first row of `text`, which TextSource has padded, and removes it if it is whole.
  /// The rest of `text` must stay as it is until a call finds no row.
  Outcome split(std::string_view& text);

  /// Unquoted but not trimmed, and valid until the next split().
  [[nodiscard]] std::span<const std::string_view> cells() const { return {cells_.data(), count_}; }

 private:
  Outcome split_quoted(std::string_view& text);
  std::string_view unescape(std::string_view quoted);

  void add(std::string_view cell) {
    if (count_ == cells_.size()) cells_.resize(2 * count_ + 16);
    cells_[count_++] = cell;
  }

  char separator_;
  std::vector<std::string_view> cells_;
  std::size_t count_ = 0;
  std::deque<std::string> unescaped_;

  // Short rows share a block of 64 bytes, so what is left of its mask serves the next one.
  const char* next_row_ = nullptr;
  const char* block_ = nullptr;
  std::uint64_t stops_ = 0;
};

/// The rows of a source, from where it stands.
class CsvReader {
 public:
  CsvReader(TextSource& source, char separator) : source_(source), splitter_(separator) {}

  /// Moves to the next row. False at the end of the input.
  bool next() {
    while (!next_at_hand()) {
      if (!fill()) return false;
    }
    return true;
  }

  /// The two halves of next(), for a caller with work to do before a read that may wait.
  bool next_at_hand();
  bool fill();

  [[nodiscard]] std::span<const std::string_view> cells() const { return splitter_.cells(); }

  /// Where this row starts, for TextSource::failure_at().
  [[nodiscard]] const char* place() const { return row_; }

  /// A failure that names this row's line.
  [[nodiscard]] Failure failure(const std::string& message,
                                ExitStatus status = ExitStatus::bad_input) const {
    return source_.failure_at(row_, message, status);
  }

 private:
  TextSource& source_;
  CsvSplitter splitter_;
  const char* row_ = nullptr;
};

}  // namespace miner::app
