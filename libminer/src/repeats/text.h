#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "query/budget.h"
#include "repeats/alphabet.h"
#include "window/snapshot.h"

namespace miner::repeats {

/// An index into a Text. A window and its boundaries fit, by kMaxWindowSize.
using Position = std::uint32_t;

inline Word big_endian(Word word) {
  static_assert(std::endian::native == std::endian::little);
  return __builtin_bswap64(word);
}

struct Range {
  Position begin;
  Position end;
};

/// Reads codes that are packed into big-endian words, the first in the highest bits: so one load
/// compares many symbols, and the order of words is that of strings. Loops hold one by value.
class Codes {
 public:
  /// How many bits of a word are read from any place in a byte.
  static constexpr unsigned kReadBits = 57;

  Codes(const Word* words, unsigned bits)
      : bytes_(reinterpret_cast<const std::byte*>(words)), bits_(bits) {
    for (unsigned i = 0; i < per_word(); ++i) highs_ |= Word{1} << (kWordBits - 1 - i * bits);
    lows_ = highs_ - (highs_ >> (bits - 1));
  }

  [[nodiscard]] unsigned bits() const { return bits_; }

  /// How many whole codes fill `bits`, of at most 64.
  [[nodiscard]] unsigned fit(unsigned bits) const { return bits * inverse_ >> 16; }
  [[nodiscard]] unsigned per_word() const { return fit(kReadBits); }

  /// A word that starts with the per_word() codes from `at` on.
  [[nodiscard]] Word from(std::size_t at) const {
    const std::size_t bit = at * bits_;
    Word word = 0;
    std::memcpy(&word, bytes_ + bit / 8, sizeof word);
    return big_endian(word) << bit % 8;
  }

  [[nodiscard]] Code operator[](std::size_t at) const { return from(at) >> (kWordBits - bits_); }

  /// How many codes, up to per_word(), `a` and `b` begin with that are equal and no stop.
  [[nodiscard]] unsigned shared(Word a, Word b) const {
    const Word stops = ~(((a & lows_) + lows_) | a) & highs_;
    return fit(std::countl_zero((a ^ b) | stops | Word{1} << (kWordBits - 1 - kReadBits)));
  }

  /// Likewise for the codes from two positions on, up to `most`.
  [[nodiscard]] std::size_t match(std::size_t a, std::size_t b, std::size_t most) const {
    for (std::size_t length = 0;; length += per_word()) {
      const unsigned more = shared(from(a + length), from(b + length));
      if (more < per_word() || length + more >= most) return std::min(length + more, most);
    }
  }

  /// Writes items[code] for `size` codes from `at` on. It may skip stops.
  void spell(std::size_t at, std::size_t size, const Item* items, Item* out) const {
    const unsigned shift = kWordBits - bits_;
    for_each(at, at + size, 1,
             [=](std::size_t i, Word next) { out[i - at] = items[next >> shift]; });
  }

  /// Calls `visit(position, word)` from `begin` up to `end`, with a word that starts with the
  /// `depth` codes from that position on. It may skip stops.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, unsigned depth, Visit visit) const {
    const Codes codes = *this;
    const unsigned stride = per_word() - depth + 1;
    while (begin < end) {
      const std::size_t pause = std::min(end, begin + stride);
      Word word = codes.from(begin);
      if (word == 0) begin = pause;
      for (; begin < pause; word <<= codes.bits_) visit(begin++, word);
    }
  }

 private:
  const std::byte* bytes_;
  unsigned bits_;
  unsigned inverse_ = (1U << 16) / bits_ + 1;
  Word highs_ = 0;  // The highest bit of each code in a word.
  Word lows_ = 0;   // Their other bits.
};

/// The window as codes, with a stop first, at each boundary and last.
class Text {
 public:
  Text(const Snapshot& snapshot, const Alphabet& alphabet, unsigned threads, Budget& budget);

  /// A copy of `whole` with stops everywhere but in `kept`, which may overlap.
  Text(const Text& whole, std::span<const Range> kept, Budget& budget);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Two words of stops follow the text.
  [[nodiscard]] Codes codes() const { return {words_.data(), bits_}; }

 private:
  [[nodiscard]] std::size_t words_needed() const { return size_ * bits_ / kWordBits + 4; }

  unsigned bits_;
  std::size_t size_ = 0;
  Buffer<Word> words_;
};

}  // namespace miner::repeats
