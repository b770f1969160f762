#include "repeats/text.h"

#include <numeric>
#include <utility>

#include "parallel/tasks.h"
#include "query/pace.h"

namespace miner::repeats {
namespace {

constexpr std::size_t kSymbolsPerTask = 65'536;

// Writes the words that it completes, and keeps the last, which it shares with the next packer.
struct Packer {
  // Adds the low `bits`, fewer than 64, of `codes`.
  void add(Word codes, unsigned bits) {
    if (bits < room) {
      room -= bits;
      word |= codes << room;
      return;
    }
    const unsigned over = bits - room;
    *out++ = big_endian(word | codes >> over);
    room = kWordBits - over;
    word = codes << 1 << (room - 1);
  }

  Word* out;
  unsigned room;
  Word word;
};

// A stretch of one block, and the position of its first code.
struct Piece {
  const Slot* slots;
  const std::uint8_t* starts;
  std::size_t size;
  std::size_t stops;
  std::size_t position;
};

Packer pack(Packer packer, const Piece& piece, const Code* codes, unsigned bits) {
  const Slot* const slots = piece.slots;
  const std::uint8_t* const starts = piece.starts;
  // A stop is a code of zeros, so one after a boundary is just twice as wide.
  const auto width = [&](std::size_t i) { return bits + starts[i] * bits; };
  std::size_t i = 0;
  for (; bits < 8 && i + 4 <= piece.size; i += 4) {
    Word four = 0;
    unsigned used = 0;
    for (std::size_t j = i; j < i + 4; ++j) {
      four = four << width(j) | codes[slots[j]];
      used += width(j);
    }
    packer.add(four, used);
  }
  for (; i < piece.size; ++i) packer.add(codes[slots[i]], width(i));
  return packer;
}

}  // namespace

Text::Text(const Snapshot& snapshot, const Alphabet& alphabet, unsigned threads, Budget& budget)
    : bits_(std::bit_width(alphabet.size())), size_(1), words_(budget) {
  Buffer<Piece> pieces(budget);
  pieces.reserve(snapshot.segments.size() + snapshot.size / kSymbolsPerTask);
  for (const Segment& segment : snapshot.segments) {
    for (std::size_t begin = segment.begin; begin < segment.end; begin += kSymbolsPerTask) {
      pieces.push_back({segment.block->slots.get() + begin, segment.block->starts.get() + begin,
                        std::min(kSymbolsPerTask, segment.end - begin)});
    }
  }
  if (snapshot.size <= kSymbolsPerTask) threads = 1;
  parallel_for(threads, pieces.size(), [&](std::size_t i) {
    budget.check();
    pieces[i].stops = std::accumulate(pieces[i].starts, pieces[i].starts + pieces[i].size, 0U);
  });
  for (Piece& piece : pieces)
    piece.position = std::exchange(size_, size_ + piece.size + piece.stops);
  const std::size_t whole_words = size_++ * bits_ / kWordBits;  // The packers write these.
  words_.resize(words_needed());
  std::fill(words_.data() + whole_words, words_.data() + words_.size(), 0);

  Buffer<Packer> packers(pieces.size(), budget);
  parallel_for(threads, pieces.size(), [&](std::size_t i) {
    budget.check();
    const std::size_t bit = pieces[i].position * bits_;
    const Packer empty{&words_[bit / kWordBits],
                       static_cast<unsigned>(kWordBits - bit % kWordBits)};
    packers[i] = pack(empty, pieces[i], alphabet.codes.data(), bits_);
  });
  for (const Packer& packer : packers) *packer.out |= big_endian(packer.word);
}

Text::Text(const Text& whole, std::span<const Range> kept, Budget& budget)
    : bits_(whole.bits_), size_(whole.size_), words_(budget) {
  Pace pace(budget);
  pace.fill(words_, words_needed(), Word{0});
  for (const Range& range : kept) {
    const std::size_t begin = std::size_t{range.begin} * bits_;
    const std::size_t last = std::size_t{range.end} * bits_ - 1;
    pace.for_each(begin / kWordBits, last / kWordBits + 1, [&](std::size_t i) {
      Word mask = ~Word{0};
      if (i == begin / kWordBits) mask >>= begin % kWordBits;
      if (i == last / kWordBits) mask &= ~Word{0} << ~last % kWordBits;
      words_[i] |= whole.words_[i] & big_endian(mask);
    });
  }
}

}  // namespace miner::repeats
