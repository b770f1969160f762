#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "query/budget.h"
#include "repeats/alphabet.h"
#include "window/snapshot.h"

namespace miner::repeats {

/// An index into a Text. A window and its boundaries fit, by kMaxWindowSize.
using Position = std::uint32_t;

struct Range {
  Position begin;
  Position end;
};

/// Reads codes that are packed into words, the first in the highest bits: so one load compares many
/// symbols, and the order of words is that of strings. Loops hold one by value, in registers.
class Codes {
 public:
  Codes(const Word* words, unsigned bits) : words_(words), bits_(bits) {
    for (unsigned used = bits; used <= kWordBits; used += bits) {
      highs_ |= Word{1} << (kWordBits - 1 - (used - bits));
    }
    lows_ = highs_ - (highs_ >> (bits - 1));
  }

  [[nodiscard]] unsigned bits() const { return bits_; }

  /// How many whole codes fill `bits`, of at most 64.
  [[nodiscard]] unsigned fit(unsigned bits) const { return bits * inverse_ >> 16; }

  /// The 64 bits that start with the code at `at`.
  [[nodiscard]] Word from(std::size_t at) const {
    const std::size_t bit = at * bits_;
    const Word* const word = words_ + bit / kWordBits;
    return word[0] << bit % kWordBits | word[1] >> 1 >> ~bit % kWordBits;
  }

  [[nodiscard]] Code operator[](std::size_t at) const { return from(at) >> (kWordBits - bits_); }

  /// How many whole codes `a` and `b` begin with that are equal and no stop.
  [[nodiscard]] unsigned shared(Word a, Word b) const {
    const Word stops = ~(((a & lows_) + lows_) | a) & highs_;
    const Word ends = (a ^ b) | stops;
    return fit(ends == 0 ? kWordBits : std::countl_zero(ends));
  }

  /// Likewise for the codes from two positions on, up to `most`.
  [[nodiscard]] std::size_t match(std::size_t a, std::size_t b, std::size_t most) const {
    for (std::size_t length = 0;;) {
      const unsigned more = shared(from(a + length), from(b + length));
      length += more;
      if (more < fit(kWordBits) || length >= most) return std::min(length, most);
    }
  }

  /// Writes items[code] for `size` codes from `at` on.
  void spell(std::size_t at, std::size_t size, const Item* items, Item* out) const {
    for_each(
        at, at + size, [&](std::size_t, Word next) { *out++ = items[next >> (64 - bits_)]; }, 1);
  }

  /// Calls `visit(position, word)` from `begin` up to `end`, with a word that starts with the
  /// `depth` codes from that position on.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, Visit visit, unsigned depth) const {
    const unsigned bits = bits_;
    const unsigned per_word = fit(kWordBits) - depth + 1;
    while (begin < end) {
      const std::size_t pause = std::min(end, begin + per_word);
      for (Word word = from(begin); begin < pause; word <<= bits) visit(begin++, word);
    }
  }

 private:
  const Word* words_;
  unsigned bits_;
  unsigned inverse_ = (1U << 16) / bits_ + 1;
  Word highs_ = 0;  // The highest bit of each whole code in a word.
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
