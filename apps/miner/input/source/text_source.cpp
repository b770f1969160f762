#include "input/source/text_source.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "input/limits.h"
#include "text/json.h"
#include "text/scan.h"

namespace miner::app {
namespace {

// A read, and the items made from it, stay in the second-level cache; see bench/suites/readers.py.
constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr std::size_t kMaxUtf8Growth = 4;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Sums in bytes, which compilers turn into far better vector code than std::count.
std::uint64_t count_line_ends(const char* text, std::size_t size) {
  constexpr std::size_t kRun = 240;
  std::uint64_t total = 0;
  for (; size >= kRun; text += kRun, size -= kRun) {
    std::uint8_t ends = 0;
    for (std::size_t index = 0; index < kRun; ++index) ends += text[index] == '\n';
    total += ends;
  }
  return total + std::count(text, text + size, '\n');
}

// How many bytes at the end belong to a character whose rest is still to come.
std::size_t unfinished_bytes(std::string_view text) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, text.size()); ++back) {
    const auto byte = static_cast<unsigned char>(text[text.size() - back]);
    if (byte < 0x80) break;
    if (byte >= 0xC0) return back < (byte >= 0xF0 ? 4U : byte >= 0xE0 ? 3U : 2U) ? back : 0;
  }
  return 0;
}

TextPrefix extended(TextPrefix prefix, std::string_view text) {
  if (text.empty()) return prefix;
  const auto* bytes = reinterpret_cast<const Bytef*>(text.data());
  return {prefix.bytes + text.size(),
          static_cast<std::uint32_t>(crc32_z(prefix.checksum, bytes, text.size()))};
}

}  // namespace

TextSource::TextSource(const std::string& path, std::string encoding)
    : bytes_(path), encoding_(std::move(encoding)) {
  make_room();
  if (encoding_.empty()) return;
  decoder_ = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(*decoder_) == -1) {
    throw Failure(ExitStatus::bad_options,
                  fmt::format("--encoding {} is not known. Usual ones are windows-1252, latin1 and "
                              "utf-16; iconv --list names them all.",
                              encoding_));
  }
}

TextSource::~TextSource() {
  if (decoder_) iconv_close(*decoder_);
}

bool TextSource::fill() {
  if (ready_ - begin_ > kMaxLineBytes) {
    throw failure_at(text().data(),
                     fmt::format("this line or row is longer than the limit of {} MiB. Check "
                                 "--format, and look for a quote that is never closed.",
                                 kMaxLineBytes >> 20),
                     ExitStatus::limit);
  }
  make_room();
  const std::size_t from = end_;
  if (const std::size_t got = read_decoded(); got > 0) {
    end_ += got;
    unify_line_ends(from);
    accept(end_ - unfinished_bytes({buffer_.get() + ready_, end_ - ready_}));
    return true;
  }
  if (line_open_ || ready_ < end_) {
    buffer_[end_++] = '\n';
    accept(end_);
    return true;
  }
  if (checked_.bytes < expected_.bytes) throw other_input();
  return false;
}

std::string_view TextSource::take_lines(std::string_view other_stops) {
  std::size_t searched = 0;
  while (true) {
    std::size_t stop = text().substr(searched).rfind('\n');
    if (stop == std::string_view::npos) stop = text().substr(searched).find_last_of(other_stops);
    if (stop != std::string_view::npos) {
      const std::string_view taken = text().substr(0, searched + stop + 1);
      consume(taken.size());
      return taken;
    }
    searched = text().size();
    if (!fill()) return {};
  }
}

std::string_view TextSource::take_line() {
  std::size_t searched = 0;
  std::size_t end = 0;
  while ((end = text().find('\n', searched)) == std::string_view::npos) {
    searched = text().size();
    if (!fill()) return {};
  }
  const std::string_view line = text().substr(0, end + 1);
  consume(line.size());
  return line;
}

std::string_view TextSource::sample() {
  constexpr std::size_t kSampleBytes = std::size_t{1} << 20;
  constexpr std::size_t kSampleLines = 100;
  constexpr int kPatienceMilliseconds = 200;
  while (true) {
    std::size_t size = 0;
    for (std::size_t line = 0; line < kSampleLines && size < kSampleBytes; ++line) {
      const std::size_t end = text().find('\n', size);
      if (end == std::string_view::npos) break;
      size = end + 1;
      if (line + 1 == kSampleLines || size >= kSampleBytes) return text().substr(0, size);
    }
    if ((size > 0 && !bytes_.arrives_within(kPatienceMilliseconds)) || !fill()) {
      return text().substr(0, size);
    }
  }
}

std::string_view TextSource::long_sample() {
  constexpr std::size_t kLongSampleBytes = std::size_t{256} << 10;
  while (text().size() < kLongSampleBytes && bytes_.arrives_within(0) && fill()) {
  }
  return text().substr(0, text().rfind('\n', kLongSampleBytes) + 1);
}

void TextSource::rewind() {
  bytes_.rewind();
  if (decoder_) iconv(*decoder_, nullptr, nullptr, nullptr, nullptr);
  undecoded_.clear();
  begin_ = ready_ = end_ = 0;
  lines_before_ = 0;
  after_return_ = line_open_ = false;
  checked_ = dropped_ = {};
}

std::uint64_t TextSource::line_of(const char* place) const {
  return lines_before_ + count_line_ends(buffer_.get(), place - buffer_.get()) + 1;
}

Failure TextSource::failure_at(const char* place, const std::string& message,
                               ExitStatus status) const {
  return {status, fmt::format("{}, line {}: {}", name(), line_of(place), message)};
}

TextPrefix TextSource::consumed() const { return extended(dropped_, {buffer_.get(), begin_}); }

void TextSource::make_room() {
  const std::size_t kept = end_ - begin_;
  const std::size_t room = decoder_ ? 2 * kReadBytes * kMaxUtf8Growth : kReadBytes;
  if (tracking_) dropped_ = consumed();
  lines_before_ += count_line_ends(buffer_.get(), begin_);
  if (kept + room + kTextPadding > capacity_) {
    capacity_ = 2 * (kept + room) + kTextPadding;
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(buffer_.get() + begin_, kept, larger.get());
    buffer_ = std::move(larger);
  } else if (begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, kept);
  }
  ready_ -= begin_;
  end_ = kept;
  begin_ = 0;
}

std::size_t TextSource::read_decoded() {
  char* const start = buffer_.get() + end_;
  if (!decoder_) return bytes_.read(start, kReadBytes);
  char* output = start;
  while (output == start) {
    const std::size_t held = undecoded_.size();
    undecoded_.resize(held + kReadBytes);
    const std::size_t got = bytes_.read(undecoded_.data() + held, kReadBytes);
    undecoded_.resize(held + got);
    if (undecoded_.empty()) break;
    char* input = undecoded_.data();
    std::size_t input_left = undecoded_.size();
    std::size_t output_left = capacity_ - kTextPadding - end_;
    const bool whole = iconv(*decoder_, &input, &input_left, &output, &output_left) != SIZE_MAX;
    if (!whole && (errno == EILSEQ || (errno == EINVAL && got == 0))) {
      throw failure_at(output, fmt::format("the text is not {}. Check --encoding.", encoding_));
    }
    undecoded_.erase(0, undecoded_.size() - input_left);
  }
  return output - start;
}

void TextSource::unify_line_ends(std::size_t from) {
  char* kept = buffer_.get() + from;
  const char* next = kept;
  const char* const end = buffer_.get() + end_;
  while (next < end) {
    if (after_return_ && *next == '\n') ++next;
    const auto* found = static_cast<const char*>(std::memchr(next, '\r', end - next));
    after_return_ = found != nullptr;
    const std::size_t run = (after_return_ ? found : end) - next;
    if (kept != next) std::memmove(kept, next, run);
    kept += run;
    next += run;
    if (after_return_) {
      *kept++ = '\n';
      ++next;
    }
  }
  end_ = kept - buffer_.get();
}

// Files that were joined have one each. Returns where `end` has moved to.
std::size_t TextSource::drop_byte_order_marks(std::size_t end) {
  const std::string_view text(buffer_.get(), end);
  std::size_t mark = text.find(kByteOrderMark, ready_);
  if (mark == std::string_view::npos) return end;
  std::size_t kept = mark;
  while (mark != std::string_view::npos) {
    const std::size_t from = mark + kByteOrderMark.size();
    mark = text.find(kByteOrderMark, from);
    const std::size_t run = std::min(mark, end_) - from;
    std::memmove(buffer_.get() + kept, buffer_.get() + from, run);
    kept += run;
  }
  const std::size_t dropped = end_ - kept;
  end_ = kept;
  return end - dropped;
}

void TextSource::accept(std::size_t end) {
  check_encoding({buffer_.get() + ready_, end - ready_});
  end = drop_byte_order_marks(end);
  const std::string_view fresh(buffer_.get() + ready_, end - ready_);
  if (fresh.empty()) return;
  line_open_ = fresh.back() != '\n';
  ready_ = end;
  if (checked_.bytes < expected_.bytes) check_prefix(fresh);
}

void TextSource::check_encoding(std::string_view text) const {
  const auto is_text = [](std::string_view part) {
    return part.find('\0') == std::string_view::npos && is_utf8(part);
  };
  if (is_text(text)) return;
  while (is_text(text.substr(0, text.find('\n')))) text.remove_prefix(text.find('\n') + 1);
  throw failure_at(
      text.data(),
      text.find('\0') != std::string_view::npos
          ? "the text is not UTF-8: it holds zero bytes. If it is UTF-16, give "
            "--encoding utf-16; if it is a workbook, save it as CSV; if it is packed by other "
            "means than gzip, unpack it."
          : "the text is not UTF-8. Name its encoding, as in --encoding windows-1252.");
}

void TextSource::check_prefix(std::string_view text) {
  text = text.substr(0, expected_.bytes - checked_.bytes);
  const TextPrefix but_last = extended(checked_, text.substr(0, text.size() - 1));
  checked_ = extended(but_last, text.substr(text.size() - 1));
  if (checked_.bytes < expected_.bytes || checked_ == expected_) return;
  // The saved run had ended its last line itself.
  if (extended(but_last, "\n") != expected_) throw other_input();
  throw failure_at(&text.back(),
                   "this line was only partly written when the saved run read it, and the "
                   "checkpoint counts that part as a whole line. Replay the input without "
                   "--resume, and save only when it ends with a line end.");
}

Failure TextSource::other_input() const {
  return {ExitStatus::bad_input,
          fmt::format("{} does not start with what the saved run had read. Give that input, or "
                      "leave out --same-input if this one comes after it.",
                      name())};
}

}  // namespace miner::app
