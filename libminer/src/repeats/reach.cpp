// From each occurrence of the symbol, reads outwards a word at a time for as long as enough other
// occurrences have read the same. They are counted by hash, and a collision only lengthens a reach.
#include "repeats/reach.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "query/pace.h"

namespace miner::repeats {
namespace {

// Reading a word costs about as much as searching this many positions saves.
constexpr std::size_t kPositionsPerRead = 4;

enum class Side { left, right };

struct Reader {
  Word hash;
  std::uint32_t occurrence;
};

// For each occurrence, a number of symbols to one side that no wanted repeat goes past.
Buffer<std::uint32_t> reaches(Side side, const Buffer<Position>& occurrences, const Text& text,
                              const Wanted& wanted, Budget& budget) {
  const Codes codes = text.codes();
  const std::size_t stride = codes.per_word();
  Pace pace(budget);
  Buffer<std::uint32_t> reach(budget);
  pace.fill(reach, occurrences.size(), static_cast<std::uint32_t>(wanted.max_length));
  Buffer<Reader> readers(occurrences.size(), budget);
  pace.for_each(0, readers.size(), [&](std::uint32_t i) { readers[i] = {0, i}; });

  Buffer<std::uint32_t> counts(budget);
  std::size_t reads = 0;
  for (std::size_t read = stride; read < wanted.max_length && !readers.empty() &&
                                  (reads += readers.size()) <= text.size() / kPositionsPerRead;
       read += stride) {
    const unsigned shift = kWordBits - 2 - std::bit_width(readers.size());
    pace.fill(counts, std::size_t{1} << (kWordBits - shift), std::uint32_t{0});
    pace.for_each(0, readers.size(), [&](std::size_t i) {
      const std::size_t at = occurrences[readers[i].occurrence];
      const Word word = side == Side::right ? codes.from(at + 1 + read - stride)
                                            : codes.from(std::max(at, read) - read);
      const Word key = word >> (kWordBits - stride * codes.bits());
      const Word hash = (std::rotl(readers[i].hash, 31) + key) * 0x9E3779B97F4A7C15;
      readers[i].hash = codes.shared(word, word) < stride ? 0 : hash | 1;
      counts[hash >> shift] += readers[i].hash & 1;
    });
    std::erase_if(readers, [&](const Reader& reader) {
      pace.step();
      const bool ends = reader.hash == 0 || counts[reader.hash >> shift] < wanted.min_count;
      if (ends) reach[reader.occurrence] = read - 1;
      return ends;
    });
  }
  return reach;
}

}  // namespace

Buffer<Range> reach_of(Code code, Count count, const Text& text, const Wanted& wanted,
                       Budget& budget) {
  const Codes codes = text.codes();
  Buffer<Range> stretches(budget);
  if (count * codes.per_word() > text.size()) {
    stretches.push_back({0, static_cast<Position>(text.size())});
    return stretches;
  }

  constexpr std::size_t kPositionsPerCheck = 65'536;
  Buffer<Position> occurrences(budget);
  occurrences.reserve(count);
  const unsigned shift = kWordBits - codes.bits();
  for (std::size_t at = 0; at < text.size(); at += kPositionsPerCheck) {
    budget.check();
    codes.for_each(at, std::min(at + kPositionsPerCheck, text.size()), 1,
                   [&](Position position, Word word) {
                     if (word >> shift == code) occurrences.push_back(position);
                   });
  }
  const Buffer<std::uint32_t> left = reaches(Side::left, occurrences, text, wanted, budget);
  const Buffer<std::uint32_t> right = reaches(Side::right, occurrences, text, wanted, budget);

  stretches.reserve(count);
  Pace(budget).for_each(0, count, [&](std::size_t i) {
    const Position at = occurrences[i];
    Range next{at - std::min(at, left[i]),
               static_cast<Position>(std::min(std::size_t{at} + 1 + right[i], text.size()))};
    for (; !stretches.empty() && stretches.back().end >= next.begin; stretches.pop_back()) {
      next = {std::min(next.begin, stretches.back().begin),
              std::max(next.end, stretches.back().end)};
    }
    stretches.push_back(next);
  });
  return stretches;
}

}  // namespace miner::repeats
