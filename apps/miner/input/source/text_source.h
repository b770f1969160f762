#pragma once

#include <iconv.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "failure.h"
#include "input/source/byte_source.h"

namespace miner::app {

/// Tells the start of one text from that of another.
struct TextPrefix {
  std::uint64_t bytes = 0;
  std::uint32_t checksum = 0;

  friend bool operator==(const TextPrefix&, const TextPrefix&) = default;
};

/// An input as valid UTF-8 without zero bytes or byte-order marks, in which every line, the last
/// too, ends with '\n'.
class TextSource {
 public:
  /// An empty `encoding` is UTF-8.
  TextSource(const std::string& path, std::string encoding);
  TextSource(const TextSource&) = delete;
  TextSource& operator=(const TextSource&) = delete;
  ~TextSource();

  /// What is read and not yet consumed: whole characters, valid until the next fill().
  [[nodiscard]] std::string_view text() const { return {buffer_.get() + begin_, ready_ - begin_}; }
  void consume(std::size_t bytes) { begin_ += bytes; }

  /// Adds to text(). False at the end of the input.
  bool fill();

  /// Consumes and returns the whole lines at hand or, if there are none, the text up to the last of
  /// `other_stops`. Empty at the end of the input.
  std::string_view take_lines(std::string_view other_stops = {});

  /// The same for one line, with its end.
  std::string_view take_line();

  void skip_lines(std::uint64_t count) {
    while (count-- > 0 && !take_line().empty()) {
    }
  }

  /// The first whole lines, not consumed: enough to tell a layout by, or what a slow pipe has sent.
  std::string_view sample();

  /// More of them, to tell what is rare by: as many as come without a wait, up to a limit.
  std::string_view long_sample();

  /// Whether the input is a file, which can be read again.
  [[nodiscard]] bool can_rewind() const { return bytes_.size().has_value(); }
  void rewind();

  /// The line, from 1, of `place`, which was in text() since the last fill().
  [[nodiscard]] std::uint64_t line_of(const char* place) const;

  /// A failure that names the file, and the line of `place`.
  [[nodiscard]] Failure failure_at(const char* place, const std::string& message,
                                   ExitStatus status = ExitStatus::bad_input) const;

  /// Reading then fails unless the input starts so. Call it before the first read.
  void expect(TextPrefix prefix) { expected_ = prefix; }

  /// Makes consumed() work. Call it before the first read.
  void track() { tracking_ = true; }
  [[nodiscard]] TextPrefix consumed() const;

  [[nodiscard]] ByteSource& bytes() { return bytes_; }
  [[nodiscard]] const std::string& name() const { return bytes_.name(); }

 private:
  void make_room();
  std::size_t read_decoded();
  void unify_line_ends(std::size_t from);
  std::size_t drop_byte_order_marks(std::size_t end);
  void accept(std::size_t end);
  void check_encoding(std::string_view text) const;
  void check_prefix(std::string_view text);
  [[nodiscard]] Failure other_input() const;

  ByteSource bytes_;
  std::string encoding_;
  std::optional<iconv_t> decoder_;
  std::string undecoded_;

  // begin_ <= ready_ <= end_. A character that is not yet whole lies past ready_.
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t ready_ = 0;
  std::size_t end_ = 0;
  std::uint64_t lines_before_ = 0;
  bool after_return_ = false;
  bool line_open_ = false;

  TextPrefix expected_;
  TextPrefix checked_;
  bool tracking_ = false;
  TextPrefix dropped_;  ///< What came before the buffer.
};

}  // namespace miner::app
