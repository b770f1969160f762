#include "kernels/repeats.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace miner::kernels {
namespace {

constexpr std::size_t kWords = 3 * kLineWords;
constexpr std::size_t kRow = kLineWords + kWords;
constexpr std::size_t kFirstBit = kLineWords * kWordBits;

bool bit(const Word* words, std::size_t at) {
  return (words[at / kWordBits] >> at % kWordBits & 1) != 0;
}

// Three rows of mostly set bits, each with a line before it.
AlignedArray<Word> dense_rows() {
  std::mt19937_64 random(1);
  auto rows = make_aligned<Word>(3 * kRow);
  std::fill_n(rows.get(), 3 * kRow, ~Word{0});
  for (int i = 0; i < 200; ++i) rows[random() % (3 * kRow)] &= ~(Word{1} << random() % kWordBits);
  return rows;
}

TEST(RepeatKernels, ShiftAndCarriesAcrossWordsAndVectors) {
  const auto rows = dense_rows();
  const Word* const follow = rows.get();
  const Word* const appear = follow + kRow;
  const Word* const joined = appear + kRow;
  for (const Target target : available_targets()) {
    const auto out = make_aligned<Word>(kRow);
    repeat_kernels(target).shift_and(follow + kLineWords, appear + kLineWords, joined + kLineWords,
                                     kWords, out.get() + kLineWords);
    for (std::size_t at = kFirstBit - 63; at < kRow * kWordBits; ++at) {
      ASSERT_EQ(bit(out.get(), at), bit(follow, at - 1) && bit(appear, at - 1) && bit(joined, at))
          << name_of(target) << " at " << at;
    }
  }
}

TEST(RepeatKernels, CountsCandidatesThatBeginBeforeTheTile) {
  constexpr std::uint32_t kLongest = 63;
  const auto rows = dense_rows();
  const Word* const joined = rows.get();
  const auto appear = [&](std::size_t symbol) { return joined + (1 + symbol) * kRow; };

  // The pattern 1010..., with both symbols tried after each length.
  std::vector<TrieStep> steps;
  std::vector<std::uint32_t> candidates;
  std::vector<std::uint32_t> expected;
  for (std::uint32_t length = 1; length <= kLongest; ++length) {
    steps.push_back({.length = length, .symbol = length % 2, .candidates = 2});
    for (const std::uint32_t candidate : {0, 1}) {
      candidates.push_back(candidate);
      expected.push_back(0);
      for (std::size_t end = kFirstBit; end < kRow * kWordBits; ++end) {
        bool occurs = bit(appear(candidate), end);
        for (std::size_t i = 1, at = end - length; i <= length; ++i, ++at) {
          occurs = occurs && bit(appear(i % 2), at) && bit(joined, at + 1);
        }
        expected.back() += occurs ? 1 : 0;
      }
    }
  }
  ASSERT_NE(expected.back(), 0);

  const Tile tile{appear(0) + kLineWords, kRow, joined + kLineWords, kWords};
  const auto scratch = make_aligned<Word>((kLongest + 1) * kRow);
  for (const Target target : available_targets()) {
    std::vector<std::uint32_t> counts(expected.size(), 0);
    repeat_kernels(target).count_candidates(steps, candidates.data(), tile, scratch.get(),
                                            counts.data());
    EXPECT_EQ(counts, expected) << name_of(target);
  }
}

TEST(RepeatKernels, SortsAnyFewKeysAsUnsignedNumbers) {
  std::array<Word, RepeatKernels::kFewKeys + kLineWords> keys{};
  std::ranges::generate(keys, std::mt19937_64(2));
  for (std::size_t size = 0; size <= RepeatKernels::kFewKeys; ++size) {
    std::vector<Word> expected(keys.begin(), keys.begin() + size);
    std::ranges::sort(expected);
    for (const Target target : available_targets()) {
      std::vector<Word> sorted(size);
      repeat_kernels(target).sort_few(keys.data(), size, sorted.data());
      EXPECT_EQ(sorted, expected) << name_of(target);
    }
  }
}

}  // namespace
}  // namespace miner::kernels
